"""Timed words to pop-on captions of two rows: broken where the sense allows, and up for long enough to read.

No word is ever dropped. Speech that is faster than the limit for long therefore gives captions that are too.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, groupby

from decoder_core.adapter.adapter import Language
from firmware.captions import pop_on
from firmware.captions.cues import Cue, Run, Runs, joined, text_of, words_in
from firmware.transcripts.breaks import Limits, Timed, broken, reading_s
from firmware.transcripts.sense import ends_sentence
from firmware.transcripts.text import SENTENCE_PAUSE_S

BRIEFEST_S = 0.04
LINGER_S = 1.0  # time to read the last word, unless the next caption needs the screen
SLOWEST_WORD_S = 0.8
_OPENS_ROW = ("-", "\u2013", "—", ">>", "[", "♪")


def word_count(text: str) -> int:
    return sum(any(map(str.isalnum, word)) for word in text.split())


def is_hurried(cue: Cue, words_a_minute: int) -> bool:
    """By more than the rounding to frames."""
    return 60 * word_count(cue.text) / words_a_minute > cue.end - cue.start + BRIEFEST_S


def captions_of(words: Iterable[Timed], limits: Limits, most_late_s: float = 0) -> list[Cue]:
    """A caption starts with its first word, or up to `most_late_s` after, if the one before needs the time."""
    cues = [cue for passage in _passages(words, limits) for cue in broken(passage, limits)]
    for at, cue in enumerate(cues):
        read_by = cue.start + reading_s(word_count(cue.text), limits.words_a_minute)
        end = max(cue.end + LINGER_S, read_by)
        if at + 1 < len(cues):
            following = cues[at + 1]
            start = max(following.start, min(read_by, following.start + most_late_s), cue.start + BRIEFEST_S)
            cues[at + 1], end = replace(following, start=start), min(end, start)
        cues[at] = replace(cue, end=end)
    return cues


def spread(cues: Sequence[Cue], language: Language) -> Iterator[Timed]:
    """Each cue's words, at an even pace. Cues that start together share their time."""
    groups = [list(group) for _, group in groupby(cues, lambda cue: cue.start)]
    for group, following in zip(groups, [*(each[0].start for each in groups[1:]), math.inf], strict=False):
        start, count = group[0].start, sum(len(cue.text.split()) for cue in group)
        end = min(max(cue.end for cue in group), following, start + SLOWEST_WORD_S * count)
        yield from _spread(group, start, end, language)


def fitted(cues: Sequence[Cue], limits: Limits, language: Language) -> Iterator[Cue]:
    """A cue that fits keeps its rows and times. The others are broken again, together if they share a sentence,
    and may take a pause after them to be read."""
    words: list[Timed] = []
    for cue, following in zip(cues, [*cues[1:], None], strict=False):
        if _is_within(cue, limits):
            yield cue
            continue
        read_by = cue.start + reading_s(word_count(cue.text), limits.words_a_minute)
        end = max(cue.end, min(read_by, following.start if following else math.inf, cue.end + LINGER_S))
        words += [part for word in _spread([cue], cue.start, end, language) for part in _within_a_row(word, limits)]
        goes_on = following and following.start - end < BRIEFEST_S and following.place == cue.place
        if not (following and goes_on) or _is_within(following, limits) or ends_sentence(cue.text.split()[-1]):
            yield from broken(words, replace(limits, longest_s=math.inf), end)
            words = []


def _is_within(cue: Cue, limits: Limits) -> bool:
    return len(cue.rows) <= pop_on.MOST_ROWS and max(map(limits.width, cue.rows)) <= limits.columns


def _spread(cues: Sequence[Cue], start: float, end: float, language: Language) -> Iterator[Timed]:
    words = [
        (word, not number and text_of(row).startswith(_OPENS_ROW), cue.place)
        for cue in cues
        for row in cue.rows
        for number, word in enumerate(_with_their_marks(words_in(row)))
    ]
    letters = [0, *accumulate(len(text_of(word)) + 1 for word, *_ in words)]
    times = [start + (end - start) * count / letters[-1] for count in letters]
    for at, (word, opens_row, place) in enumerate(words):
        yield Timed(word, times[at], times[at + 1], language, opens_row, place)


def _with_their_marks(words: list[Runs]) -> list[Runs]:
    """A mark that stands apart, as French has them, never starts or ends a row alone."""
    kept: list[Runs] = []
    for word in words:
        if kept and (not text_of(word).strip("?!;:»%$€.,…") or text_of(kept[-1]) in ("«", *_OPENS_ROW)):
            word = joined([kept.pop(), word])
        kept.append(word)
    return kept


def _passages(words: Iterable[Timed], limits: Limits) -> Iterator[list[Timed]]:
    passage: list[Timed] = []
    for word in words:
        if passage and (
            word.start - passage[-1].end > SENTENCE_PAUSE_S or word.place.height != passage[0].place.height
        ):
            yield passage
            passage = []
        passage += _within_a_row(word, limits)
    if passage:
        yield passage


def _within_a_row(timed: Timed, limits: Limits) -> list[Timed]:
    """A word that is longer than a row breaks after a hyphen, if it has one."""
    if limits.width(timed.word) <= limits.columns:
        return [timed]
    text, parts = text_of(timed.word), list[str]()
    while text:
        room = limits.columns - 1
        cut = (
            len(text) if len(text) <= room else max(text.rfind(mark, 1, room) for mark in "-/ \u00a0\u202f") + 1 or room
        )
        parts, text = [*parts, text[:cut].strip()], text[cut:].strip()
    step_s, style = (timed.end - timed.start) / len(parts), timed.word[0].style
    return [
        Timed(
            (Run(part, style),),
            timed.start + at * step_s,
            timed.start + (at + 1) * step_s,
            timed.language,
            True,
            timed.place,
        )
        for at, part in enumerate(filter(None, parts))
    ]
