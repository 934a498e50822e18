"""Which clauses of the speech say what the captions do. This is the decode that is biased to the captions.

Where the first pass wrote other words, the network scores both on the same frames, and the captions' are given a start.
A clause is kept only if the captions win every such difference in it.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from decoder_core.live.words import Word
from decoder_core.script.alignment import LONGEST_GAP, align
from decoder_core.script.meaning import contradicts, unlikeness
from decoder_core.script.mending import Judge, Mender, sharing_time
from decoder_core.script.script import Script, atoms_of, spelt
from decoder_core.words.scores import DECADE, IMPOSSIBLE

MOST_DIFFERENT = 8  # atoms in a row
EDGE_SLACK = 2  # atoms more or fewer than were heard, at the edge of a clause
BIAS = 5 * DECADE
BIAS_OF_ALIKE = 14 * DECADE  # more, for words that sound the same: the network is sure of its own spelling of a name
UNALIKE = 0.6


class Clause(NamedTuple):
    words: range  # of those heard
    places: range  # in the script
    text: str  # the captions', with what joins it to the clause before
    mended: int  # how many of its atoms the first pass wrote otherwise


class _Pair(NamedTuple):
    """Heard atoms, and the script's that stand for them. Either may be empty."""

    own: range
    places: range


class Comparison:
    def __init__(self, script: Script, words: Sequence[Word], judge: Judge, expected: int) -> None:
        by_word = [sharing_time(list(atoms_of(word.text)), word, word) for word in words]
        self._heard, self._firsts = [each for own in by_word for each in own], [0, *accumulate(map(len, by_word))]
        self._script, self._judge, self._mender = script, judge, Mender(script, self._heard, judge)
        stretches = align(script, [each.atom.key for each in self._heard], expected)
        self._place_of = {
            at: place for own, places, agrees in stretches if agrees for at, place in zip(own, places, strict=True)
        }
        self._kept_to: int | None = None  # the end of the clause before, if it agreed

    def clause(self, words: range) -> Clause | None:
        """Give it runs of the words in order. None where the captions lose."""
        found = list(self._pairs(range(self._firsts[words.start], self._firsts[words.stop])))
        pairs = [pair for pair in found if pair is not None and pair.places]
        if None in found or not pairs:
            self._kept_to = None
            return None
        self._kept_to = pairs[-1].places.stop
        mended = sum(len(places) for own, places in pairs if not own or self._place_of.get(own.start) != places.start)
        return Clause(words, range(pairs[0].places.start, self._kept_to), "".join(map(self._text, pairs)), mended)

    def _pairs(self, own: range) -> Iterator[_Pair | None]:
        matched = self._matched(own)
        if not matched:
            if own and self._kept_to is not None:
                yield self._edge(own, self._onwards(self._kept_to, own.stop), is_open=True)
            return
        (first, first_place), (last, last_place) = matched[0], matched[-1]
        free_from = self._kept_to if self._kept_to is not None and self._kept_to <= first_place else 0
        backwards = range(free_from, first_place)[::-1]
        yield self._edge(range(own.start, first), backwards, is_open=first - 1 not in self._place_of)
        for (at, place), (following, its_place) in pairwise([*matched, (last + 1, last_place + 1)]):
            yield _Pair(range(at, at + 1), range(place, place + 1))
            gap = _Pair(range(at + 1, following), range(place + 1, its_place))
            if any(gap) and self._margin(gap) < 0:
                yield None
                return
            yield gap
        onwards = self._onwards(last_place + 1, own.stop)
        yield self._edge(range(last + 1, own.stop), onwards, is_open=last + 1 not in self._place_of)

    def _matched(self, own: range) -> list[tuple[int, int]]:
        """Its longest run in the script. A common word at its edge may have been matched with the passage before."""
        runs: list[list[tuple[int, int]]] = []
        for at in own:
            if (place := self._place_of.get(at)) is not None:
                runs += [] if runs and 0 < place - runs[-1][-1][1] <= MOST_DIFFERENT + 1 else [[]]
                runs[-1].append((at, place))
        return max(runs, key=len, default=[])

    def _onwards(self, place: int, heard_from: int) -> range:
        """The script from there, up to where later speech takes it."""
        later = (self._place_of.get(at, -1) for at in range(heard_from, heard_from + LONGEST_GAP))
        return range(place, next((each for each in later if each >= place), len(self._script.atoms)))

    def _edge(self, own: range, outwards: range, *, is_open: bool) -> _Pair | None:
        """`outwards` runs away from the clause. With `is_open`, speech beyond may be what it stands for."""
        counts = range(max(len(own) - EDGE_SLACK, 1), min(len(own) + EDGE_SLACK, len(outwards)) + 1)
        if not own:
            # The captions' own clause may have a word or two more, which the first pass missed.
            marked = (self._script.atoms[place - (outwards.step > 0)].closing != "" for place in outwards)
            count = next((count for count, is_marked in enumerate(marked) if is_marked), len(outwards))
            if not count or (is_open and count > EDGE_SLACK):
                return _Pair(own, range(0))
            counts = range(count, count + 1)
        margins = {pair: self._margin(pair) for pair in (_Pair(own, outwards[:n][:: outwards.step]) for n in counts)}
        return max((pair for pair in margins if margins[pair] >= 0), key=margins.__getitem__, default=None)

    def _margin(self, pair: _Pair) -> float:
        """By how much the captions' words win."""
        if max(len(pair.own), len(pair.places)) > MOST_DIFFERENT:
            return IMPOSSIBLE
        first, last = (
            self._heard[min(max(at, 0), len(self._heard) - 1)].word for at in (pair.own.start - 1, pair.own.stop)
        )
        alone, in_context = (self._mender.texts(*pair, context) for context in (0, 1))
        unlike = 1 if contradicts(*in_context, first.language) else unlikeness(*alone, first.language)
        return self._judge(*in_context, (first.start, last.end)) + BIAS + BIAS_OF_ALIKE * max(1 - unlike / UNALIKE, 0)

    def _text(self, pair: _Pair) -> str:
        """With the recogniser's case and accents, where the captions are in capitals."""
        heard = [*(self._heard[at].atom.text for at in pair.own), *[""] * len(pair.places)]
        atoms = map(spelt, self._script.atoms[pair.places.start : pair.places.stop], heard)
        return "".join(
            (" " if atom.joiner is None else atom.joiner) + atom.opening + atom.text + (atom.closing or "")
            for atom in atoms
        )
