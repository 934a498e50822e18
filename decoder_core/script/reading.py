"""The words of a recording as its script writes them, at the times that they were heard.

What was skipped is left out, and what was ad-libbed is written as it was heard.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from decoder_core.live.words import Word
from decoder_core.script.alignment import align
from decoder_core.script.mending import Judge, Mender, Timed, sharing_time
from decoder_core.script.script import Script, atoms_of, ends_a_sentence
from decoder_core.words.spelling import capitalised

_ELIDED = re.compile(r"(?<!\ws)'$")  # "l'", and not "players'"


class Reading:
    """Give it a recording's words in order, in parts of any length."""

    def __init__(self, script: Script) -> None:
        self._script, self._expected = script, 0
        self.heard_atoms = self.scripted_atoms = 0

    def written(self, words: Sequence[Word], judge: Judge) -> list[Word]:
        """`words` are whole."""
        heard = [timed for word in words for timed in sharing_time(list(atoms_of(word.text)), word, word)]
        stretches = align(self._script, [each.atom.key for each in heard], self._expected)
        mender, kept = Mender(self._script, heard, judge), list[Timed]()
        for at, (own, places, agrees) in enumerate(stretches):
            if agrees:
                kept += [mender.scripted(own[step:][:1], places[step:][:1])[0] for step in range(len(own))]
                self._expected = places.stop
                continue
            ahead = range(self._expected, len(self._script.atoms)) if at else range(0)
            behind = range(stretches[at + 1].written.start) if at + 1 < len(stretches) else range(0)
            if ahead and behind and ahead.start <= behind.stop:
                ahead = behind = range(ahead.start, behind.stop)
            kept += mender.mended(own, ahead, behind)
        self.heard_atoms += len(kept)
        self.scripted_atoms += sum(each.place is not None for each in kept)
        return list(_words(kept, self._script))


def _words(kept: Sequence[Timed], script: Script) -> Iterator[Word]:
    """Between neighbours in the script, its marks stand. Elsewhere the recogniser says whether one is due."""
    word: Word | None = None
    goes_on = False
    for (atom, timed, place), following in zip(kept, [*(each.place for each in kept[1:]), None], strict=False):
        written = None if place is None else script.atoms[place]
        joiner = written.joiner if written and goes_on else atom.joiner
        opens_sentence = word and ends_a_sentence(word.text) and not (goes_on and atom.is_cased)
        enters_midway = word and not (goes_on or opens_sentence) and place is not None and timed.text[0].islower()
        if enters_midway and script.opens_a_sentence(place or 0):  # its capital was only the script's sentence's
            atom = atom._replace(text=atom.text[0].lower() + atom.text[1:])
        goes_on = place is not None and following == place + 1
        closing = atom.closing
        if written and written.closing is not None and (goes_on or (written.closing and closing)):
            closing = written.closing
        text = atom.opening + (capitalised(atom.text) if opens_sentence else atom.text) + (closing or "")
        if word and (joiner is not None or _ELIDED.search(word.text)):
            word = replace(word, text=word.text + (joiner or "") + text, end=timed.end)
        else:
            yield from [word] if word else []
            word = replace(timed, text=text)
    yield from [word] if word else []
