"""Follows a script on air. Each word that is heard goes on at once, in the script's spelling if it is the script's.

No word is added, dropped or held, so nothing airs before it is said, and a lost place costs only spelling. A mark on
which the script and the recogniser disagree waits for the next word, which shows whether the reader kept to the script.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace

from decoder_core.live.vocabulary import is_mark
from decoder_core.live.words import Word
from decoder_core.script.meaning import contradicts, differs_silently, figures, unlikeness
from decoder_core.script.script import SEED_ATOMS, Atom, Script, atoms_of, ends_a_sentence, joined_text, spelt
from decoder_core.words.spelling import capitalised

MOST_SKIPPED = 4  # atoms, as when a number is said in other words
MOST_TRUST = 4  # each word of the script adds one, and any other takes two
SURE_OF_PLACE = 2
# A word under this confidence gives way to the script's, if that is no more unlike it than this.
DOUBTFUL, DOUBTFUL_NAME, NEAR = 0.8, 0.9, 0.25


class Follower:
    def __init__(self, script: Script) -> None:
        self.script = script
        self.place = 0  # of the atom that is expected
        self._trust = 0
        self._recent: deque[str] = deque(maxlen=SEED_ATOMS)
        self._last: Word | None = None
        self._last_atom: Atom | None = None  # if the last word was the script's
        self._heard_mark = self._given_mark = ""  # after it

    def push(self, word: Word) -> Iterator[Word]:
        bare = word.text.rstrip(".,?!:")
        if word.continues and not is_mark(word.text):  # the rest of a word whose start has aired
            self._last, self._last_atom, self._heard_mark = word, None, word.text[len(bare) :]
            self._given_mark = self._heard_mark
            yield word
            return
        if bare:
            yield from self._word(replace(word, text=bare))
        if mark := word.text[len(bare) :]:
            self._heard_mark += mark
            written = self._last_atom.closing if self._last_atom else None
            if written is None or (written and not self._given_mark):
                yield from self._mark(written or mark, word)

    def _word(self, word: Word) -> Iterator[Word]:
        heard, expected = list(atoms_of(word.text)), self.place
        self._recent += [atom.key for atom in heard]
        written = self._find(word, heard) if heard else []
        before = self._last_atom if written and self.place - len(written) == expected else None
        if self._last and not self._given_mark:
            mark = before.closing if before and before.closing is not None else self._heard_mark
            yield from self._mark(mark, replace(self._last, emitted=word.emitted))
        text = word.text
        if written:
            text = written[0].opening + joined_text([*map(spelt, written, (atom.text for atom in heard))])
            if not before and written[0].text[1:].islower() and self.script.opens_a_sentence(self.place - len(written)):
                text = word.text  # its capital may be only the sentence's
        if ends_a_sentence(self._given_mark) and not self._heard_mark and not (before and before.is_cased):
            text = capitalised(text)
        self._last, self._last_atom = word, written[-1] if written else None
        self._heard_mark = self._given_mark = ""
        if before and written[0].joiner is not None:
            yield replace(word, text=written[0].joiner + text, continues=True)
        else:
            yield replace(word, text=text)

    def _mark(self, mark: str, after: Word) -> Iterator[Word]:
        self._given_mark += mark
        if mark:
            yield replace(after, text=mark, continues=True)

    def _find(self, word: Word, heard: Sequence[Atom]) -> Sequence[Atom]:
        """Move to the word's place. Return its atoms, if there is reason to trust that place."""
        keys, script, count = [atom.key for atom in heard], self.script, len(heard)
        starts = range(self.place, self.place + (MOST_SKIPPED if self._trust else 0) + 1)
        found = next((at for at in starts if script.keys[at : at + count] == keys), None)
        seeds = script.places(self._recent, max(self.place + count - SEED_ATOMS, 0), most=1)
        if found != self.place and seeds and script.keys[(at := seeds[0] + SEED_ATOMS - count) : at + count] == keys:
            found, self._trust = at, max(self._trust, SURE_OF_PLACE - 1)
        elif found != self.place and self._is_misheard(word, script.atoms[self.place : self.place + count], count):
            found, self._trust = self.place, self._trust - 1
        if found is None or (found > self.place and not seeds and not self._may_skip_to(found)):
            self._trust = max(self._trust - 2, 0)
            return []
        is_a_start = found == self.place and script.opens_a_sentence(found) and word.text[0].isupper()
        self.place, self._trust = found + count, min(self._trust + 1 + is_a_start, MOST_TRUST)
        return script.atoms[found : self.place] if self._trust >= SURE_OF_PLACE else []

    def _may_skip_to(self, place: int) -> bool:
        """A short word is too common to show that others were left out, unless it follows a word in their place."""
        return len(self.script.keys[place]) > 3 or (self._last_atom is None and place == self.place + 1)

    def _is_misheard(self, word: Word, written: Sequence[Atom], count: int) -> bool:
        text = joined_text(written)
        if self._trust < SURE_OF_PLACE or len(written) != count or contradicts(word.text, text, word.language):
            return False
        if count > 1 and figures(word.text, word.language):  # "dix-huit" is two atoms, and "18" one
            return False
        is_a_name = written[-1].is_cased and written[-1].text[0].isupper()
        unlike = unlikeness(word.text, text, word.language)
        if word.confidence < (DOUBTFUL_NAME if is_a_name else DOUBTFUL):
            return unlike <= NEAR
        return differs_silently(word.text, text, word.language) or (is_a_name and not unlike)
