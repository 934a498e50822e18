"""What the network should have written, from what it did write and a text that may be as loose as captions are.

The text gives the words. Case, punctuation and the spelling of numbers stay the network's own, so a text in capitals
or with no full stops teaches it neither. Where the text is no likely reading of the sound, nothing is taught.
"""

import html
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from decoder_core.live.heard import Heard, heard_words
from decoder_core.live.search import Piece
from decoder_core.live.vocabulary import SENTENCE_ENDS, Speller, spell
from decoder_core.voices.alignment import Target
from decoder_core.words.sounds import sound_alike
from decoder_core.words.spelling import WORD, capitalised, tidy, words_of

SURE = 0.5  # the certainty from which a word that nobody corrected is believed
MOST_CHANGED_WORDS = 5  # in a row
MOST_SLIGHT_LETTERS = 5  # a word or two this short is easily missed, or invented
LEAST_AGREEMENT = 0.4  # with less, the text is not of this sound
LEAST_TRUSTED = 0.6
MOST_NUMBER_WORDS = 8
DOUBT = "\u0294"  # in a text, a word that is not known. It is a letter, but none that the network writes
MARK_FRAMES = 4  # after a word's last piece
SPEAKER_NAME = r"[^\sa-z:>]+(?: [^\sa-z:>]+){0,2}[^\S\n]?:"
# Labels, tags, speaker marks, and the names after those marks.
_UNSPOKEN = re.compile(
    rf"\[[^\[\]]*\]|\([a-zà-ÿ]+\)|</?\w[^<>]*>|>>+ ?(?:{SPEAKER_NAME})?|^{SPEAKER_NAME}", re.MULTILINE
)


class Said(NamedTuple):
    before: str
    text: str
    frames: Sequence[float]  # of each letter
    is_trusted: bool
    agrees: bool  # with what the network wrote


class _Written(NamedTuple):
    joiner: str
    text: str


def spoken_part(captions: str) -> str:
    return _UNSPOKEN.sub(" ", tidy(html.unescape(captions)))


def uncorrected(pieces: Sequence[Piece]) -> list[Said]:
    words = [_as_heard(word, pieces, is_trusted=word.certainty >= SURE) for word in heard_words(pieces)]
    return words + _last_mark(pieces)


def corrected(pieces: Sequence[Piece], text: str) -> list[Said]:
    heard, written = heard_words(pieces), list(_written_words(text))
    said, follows_doubt = list[Said](), False
    for agrees, of_heard, of_written in _runs(*([word.text.lower() for word in each] for each in (heard, written))):
        old, new = heard[of_heard], written[of_written]
        if agrees:
            own = [_as_heard(word, pieces, is_trusted=True) for word in old]
            # Words may have been missed before it, and keeping silent there must not be taught.
            said += [
                own[0]._replace(before=_joined(own[0].before, new[0].joiner), is_trusted=not follows_doubt),
                *own[1:],
            ]
        elif _is_a_correction(old, new):
            said += _in_place_of(
                new, old, pieces, said[-1].frames[-1] if said else None, heard[of_heard.stop : of_heard.stop + 1]
            )
        else:
            said += [_as_heard(word, pieces, is_trusted=False)._replace(agrees=False) for word in old]
        follows_doubt = not old and not _is_a_correction(old, new)
    return said + _last_mark(pieces)


def closed(said: Sequence[Said]) -> Iterator[Said]:
    """With each mark apart from the word after it, and timed by the word before, so that a cut between them is safe."""
    last = None
    for word in said:
        marks = word.before.rstrip() if word.before.endswith(" ") else ""
        if marks and last:
            yield Said(marks, "", [min(last.frames[-1] + MARK_FRAMES, word.frames[0])], is_trusted=True, agrees=True)
        yield (last := word._replace(before=word.before[len(marks) :]))


def is_usable(said: Sequence[Said], targets: Sequence[Target]) -> bool:
    agreeing = [word.agrees for word in said if word.text]
    is_trusted = sum(each.is_trusted for each in targets) >= LEAST_TRUSTED * len(targets)
    return bool(agreeing) and sum(agreeing) >= LEAST_AGREEMENT * len(agreeing) and is_trusted


def text_of(said: Sequence[Said]) -> str:
    return "".join(word.before + (word.text if word.is_trusted else DOUBT) for word in said).strip()


def word_errors(text: str, heard: str) -> tuple[int, int]:
    """How many words the text is sure of, and the errors in them. A number may be written in digits or in words."""
    wanted, found, errors = words_of(tidy(text)), words_of(heard), 0
    for agrees, old, new in _runs(wanted, found):
        own, other = wanted[old], found[new]
        is_a_number = own and other and len(own) <= MOST_NUMBER_WORDS and re.search(r"\d", "".join(own + other))
        if not (agrees or is_a_number):
            errors += len(own) - own.count(DOUBT) if DOUBT in own else max(len(own), len(other))
    return len(wanted) - wanted.count(DOUBT), errors


def _runs(one: Sequence[str], other: Sequence[str]) -> Iterator[tuple[bool, slice, slice]]:
    """Stretches in which they agree, and in which they do not."""
    for agrees, group in groupby(Levenshtein.opcodes(one, other), key=lambda run: run.tag == "equal"):
        first, *_, last = [*group] * 2
        yield agrees, slice(first.src_start, last.src_end), slice(first.dest_start, last.dest_end)


class Tokeniser:
    def __init__(self, tokens: Sequence[str]) -> None:
        self._speller, self._texts = Speller(tokens), spell(tokens)

    def targets(self, said: Sequence[Said]) -> list[Target]:
        text = "".join(word.before + word.text for word in said)
        frames = [at for word in said for at in [*[word.frames[0]] * len(word.before), *word.frames[: len(word.text)]]]
        trusted = [word.is_trusted for word in said for _ in word.before + word.text]
        made, ordered = list[Target](), np.maximum.accumulate(frames).round().astype(int).tolist() if frames else []
        for chunk in re.finditer(r" ?[^ ]+", text):
            at = chunk.start()
            for token in self._speller.tokens(chunk[0]):
                written, end = self._texts[token], min(at + len(self._texts[token]), chunk.end())
                at = min(at, end - 1)
                ends_sentence = written.endswith(SENTENCE_ENDS) and not text[at - 1 : at].isdigit()
                made.append(Target(token, ordered[at], all(trusted[at:end]), ends_sentence))
                at = end
        return made


def _written_words(text: str) -> Iterator[_Written]:
    text, end = spoken_part(text), None
    text = text.lower() if text.isupper() else text
    for found in WORD.finditer(text):
        between = text[end : found.start()]
        yield _Written(between if between in ("", "-") and end else " ", found[0])
        end = found.end()


def _as_heard(word: Heard, pieces: Sequence[Piece], *, is_trusted: bool) -> Said:
    frames = [piece.first_frame for piece in pieces[word.first : word.end] for _ in piece.text.strip()]
    frames += frames[-1:] * (len(word.text) - len(frames))
    return Said(word.before, word.text, frames[: len(word.text)], is_trusted, agrees=True)


def _last_mark(pieces: Sequence[Piece]) -> list[Said]:
    if not pieces or pieces[-1].text not in (*SENTENCE_ENDS, ","):
        return []
    return [Said(pieces[-1].text, "", [pieces[-1].first_frame], is_trusted=True, agrees=True)]


def _is_a_correction(old: Sequence[Heard], new: Sequence[_Written]) -> bool:
    heard, written = " ".join(word.text for word in old), " ".join(word.text for word in new)
    if max(len(old), len(new)) > MOST_CHANGED_WORDS or re.search(r"\d", heard + written):
        return False
    return max(len(heard), len(written)) <= MOST_SLIGHT_LETTERS or sound_alike(heard, written)


def _in_place_of(
    new: Sequence[_Written],
    old: Sequence[Heard],
    pieces: Sequence[Piece],
    after: float | None,
    following: Sequence[Heard],
) -> Iterator[Said]:
    if old:
        start, end = float(pieces[old[0].first].first_frame), float(pieces[old[-1].end - 1].first_frame)
    else:
        next_frame = pieces[following[0].first].first_frame if following else (after or 0) + 6
        start = end = max(next_frame - 3, after or 0)
    frames = np.linspace(start, end, sum(len(word.text) for word in new)).tolist()
    for number, word in enumerate(new):
        replaces_first = bool(old) and not number
        text = capitalised(word.text) if replaces_first and old[0].opens_sentence else word.text
        before = _joined(old[0].before, word.joiner) if replaces_first else word.joiner
        yield Said(before, text, frames[: len(text)], is_trusted=True, agrees=False)
        del frames[: len(text)]


def _joined(heard_before: str, joiner: str) -> str:
    """The network's marks, or else the text's way to join two words."""
    return heard_before if heard_before.strip(" -") else joiner
