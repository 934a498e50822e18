"""SubRip and WebVTT: cues of two rows, timed to the speech."""

import html
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from decoder_core.live.words import Word
from firmware.captions.rows import NEW_ROW, Rows
from firmware.captions.settings import CaptionSettings
from firmware.transcripts.text import sentences

ROWS_A_CUE = 2
LONGEST_CUE_S = 7.0
SHORTEST_CUE_S = 0.04
LINGER_S = 1.0  # time to read the last word, unless the next cue needs the screen


@dataclass
class Cue:
    start: float
    end: float
    text: str


def subrip(words: Iterable[Word], settings: CaptionSettings) -> Iterator[str]:
    for number, cue in enumerate(_cues(words, settings), 1):
        yield f"{number}\n{_clock(cue.start, ',')} --> {_clock(cue.end, ',')}\n{cue.text}\n\n"


def webvtt(words: Iterable[Word], settings: CaptionSettings) -> Iterator[str]:
    yield "WEBVTT\n\n"
    for cue in _cues(words, settings):
        yield f"{_clock(cue.start, '.')} --> {_clock(cue.end, '.')}\n{html.escape(cue.text, quote=False)}\n\n"


def _cues(words: Iterable[Word], settings: CaptionSettings) -> list[Cue]:
    cues = [cue for sentence in sentences(words, settings) for cue in _split(sentence)]
    for cue, following in zip(cues, [*cues[1:], None], strict=False):
        cue.end += LINGER_S
        if following:
            following.start = max(following.start, cue.start + SHORTEST_CUE_S)
            following.end = max(following.end, following.start)
            cue.end = min(cue.end, following.start)
    return cues


def _split(sentence: list[Word]) -> Iterator[Cue]:
    rows, cue = Rows(), Cue(sentence[0].start, 0, "")
    for word in sentence:
        placed = rows.place(word.text)
        if cue.text and ((cue.text + placed).count(NEW_ROW) >= ROWS_A_CUE or word.end - cue.start > LONGEST_CUE_S):
            yield cue
            rows, cue = Rows(), Cue(word.start, 0, "")
            placed = rows.place(word.text)
        cue.text, cue.end = (cue.text + placed).lstrip(NEW_ROW), word.end
    yield cue


def _clock(seconds: float, decimal_mark: str) -> str:
    whole, milliseconds = divmod(round(seconds * 1000), 1000)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}{decimal_mark}{milliseconds:03}"
