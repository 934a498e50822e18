"""Where a script and the recogniser differ by a few words, which of them is right.

The script is believed only if it sounds like what was heard, the network can hear it, and it contradicts nothing.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import accumulate, product
from typing import NamedTuple

from decoder_core.live.words import Word
from decoder_core.script.meaning import contradicts, unlikeness
from decoder_core.script.script import Atom, Script, joined_text, spelt
from decoder_core.words.general import RARE, general_score
from decoder_core.words.scores import DECADE

MOST_MISHEARD = 4  # atoms in a row
MOST_MISSED = 2
FARTHEST = 0.5  # unlikeness
LEAST_GAIN = -4 * DECADE
# A reader who says "train" for "grain" is heard surely. On the tune split, the script's word then scores under this.
SURE, LEAST_GAIN_OVER_SURE = 0.8, -5 * DECADE // 2
LEAST_GAIN_OF_RARE = -10 * DECADE  # the network spells a name that it does not know its own way, and is sure of it
Judge = Callable[[str, str, tuple[float, float]], int]  # see `network_gain`


class Timed(NamedTuple):
    atom: Atom
    word: Word  # its time, and the rest
    place: int | None = None  # in the script


def sharing_time(atoms: Sequence[Atom], first: Word, last: Word) -> list[Timed]:
    """They share those words' time by their lengths."""
    letters = [0, *accumulate(len(atom.text) for atom in atoms)]
    edges = [first.start + (last.end - first.start) * count / (letters[-1] or 1) for count in letters]
    return [Timed(atom, replace(first, start=edges[at], end=edges[at + 1])) for at, atom in enumerate(atoms)]


class Mender:
    """`own` is always a run of the heard atoms, and `places` one of the script's."""

    def __init__(self, script: Script, heard: Sequence[Timed], judge: Judge) -> None:
        self._script, self._heard, self._judge = script, heard, judge

    def scripted(self, own: range, places: range) -> list[Timed]:
        """The script's words, in the time and with the outer marks of those heard."""
        first, last = self._heard[own[0]], self._heard[own[-1]]
        atoms = [spelt(self._script.atoms[at], first.atom.text * (at == places.start)) for at in places]
        atoms[0] = atoms[0]._replace(joiner=first.atom.joiner)
        atoms[-1] = atoms[-1]._replace(closing=last.atom.closing)
        timed = sharing_time(atoms, first.word, last.word)
        return [each._replace(place=place) for each, place in zip(timed, places, strict=True)]

    def mended(self, own: range, ahead: range, behind: range) -> list[Timed]:
        """The script runs on into `ahead`, and up to the end of `behind`, for as long as it was only misheard."""
        if not own:
            return self._missed(own, ahead)
        front, back, is_one_gap = list[Timed](), list[Timed](), ahead.stop == behind.stop
        while found := self._misheard(own, ahead, at_end=False):
            front += self.scripted(*found)
            own, ahead = own[len(found[0]) :], ahead[len(found[1]) :]
        behind = ahead if is_one_gap else behind
        while found := self._misheard(own, behind, at_end=True):
            back[:0] = self.scripted(*found)
            own, behind = own[: -len(found[0])], behind[: -len(found[1])]
        return [*front, *self._heard[own.start : own.stop], *back]

    def _misheard(self, own: range, places: range, *, at_end: bool) -> tuple[range, range] | None:
        """The likest runs at the start of both, or at their end."""
        sizes = range(1, MOST_MISHEARD + 1)
        runs = ([each[-size:] if at_end else each[:size] for size in sizes[: len(each)]] for each in (own, places))
        found = [
            (unlike, len(one) + len(other), (one, other))
            for one, other in product(*runs)
            if (unlike := unlikeness(*self.texts(one, other), self._heard[one.start].word.language)) <= FARTHEST
            and not self._contradicts(one, other)
        ]
        likest = min(found, key=lambda each: each[:2])[2] if found else None
        return likest if likest and self._is_audible(*likest) else None

    def _missed(self, own: range, places: range) -> list[Timed]:
        """The recogniser drops short words. They take the last moment of the word before."""
        if len(places) > MOST_MISSED or self._contradicts(own, places) or not self._is_audible(own, places):
            return []
        before = self._heard[own.start - 1].word
        return [Timed(spelt(self._script.atoms[at], ""), replace(before, start=before.end), at) for at in places]

    def _contradicts(self, own: range, places: range) -> bool:
        """With its neighbours too, for "20" cannot stand for the start of "vingt deux"."""
        language = self._heard[max(own.start - 1, 0)].word.language
        return any(contradicts(*self.texts(own, places, context), language) for context in (0, 1))

    def _is_audible(self, own: range, places: range) -> bool:
        first, last = self._heard[max(own.start - 1, 0)].word, self._heard[min(own.stop, len(self._heard) - 1)].word
        is_rare = any(general_score(self._script.atoms[at].text.lower(), first.language) < RARE for at in places)
        gain = self._judge(*self.texts(own, places, context=1), (first.start, last.end))
        if is_rare and own:
            return gain >= LEAST_GAIN_OF_RARE
        is_sure = own and all(self._heard[at].word.confidence >= SURE for at in own)
        return gain >= (LEAST_GAIN_OVER_SURE if is_sure else LEAST_GAIN)

    def texts(self, own: range, places: range, context: int = 0) -> tuple[str, str]:
        """What was heard and what is written, between the same heard atoms."""
        before, heard, after = (
            [each.atom for each in self._heard[max(start, 0) : end]]
            for start, end in ((own.start - context, own.start), (own.start, own.stop), (own.stop, own.stop + context))
        )
        written = [spelt(self._script.atoms[at], "") for at in places]
        following = self._script.atoms[places.stop : places.stop + 1]
        rejoined = [atom._replace(joiner=following[0].joiner if following else None) for atom in after]
        return joined_text([*before, *heard, *after]), joined_text([*before, *written, *rejoined])
