"""Reads any caption file into cues. Its content tells its format, since names lie."""

import re
from dataclasses import replace
from pathlib import Path

from firmware.captions.cues import Cue
from firmware.errors import BoxError
from firmware.text_files import decoded, read_bytes
from firmware.transcripts import mcc, scc, stl, subtitles
from firmware.transcripts.breaks import reading_s
from firmware.transcripts.timecode import clock
from firmware.transcripts.track import DamagedError, Reading, Track

LARGEST_BYTES = 30_000_000
LARGEST_MCC_BYTES = 300_000_000  # it has a line for every frame
LONGEST_CAPTION = 2000  # characters
_AS_IT_SAYS = Reading()


def read_track(path: Path, reading: Reading = _AS_IT_SAYS) -> Track:
    most = LARGEST_MCC_BYTES if path.suffix.lower() == ".mcc" else LARGEST_BYTES
    return parse_track(read_bytes(path, most, "a caption file"), path, reading)


def parse_track(content: bytes, name: object, reading: Reading = _AS_IT_SAYS) -> Track:
    try:
        track = _parsed(content, name, reading)
    except DamagedError as error:
        raise BoxError(f"{name} {error}") from error
    if not track.cues:
        raise BoxError(f"{name} has no captions. Give an SCC, MCC, EBU STL, SubRip, WebVTT or TTML file that has some.")
    if long := next((cue for cue in track.cues if len(cue.text) > LONGEST_CAPTION), None):
        raise BoxError(f"{name} has a caption of over {LONGEST_CAPTION} characters, {long.text[:30]!r}. Divide it.")
    if spoilt := next((cue for cue in track.cues if "\ufffd" in cue.text), None):
        track.notes.append(f"Some characters in it are spoilt, as at {clock(spoilt.start)}.")
    track.cues = _with_lengths(sorted(track.cues, key=lambda cue: cue.start))
    return track


def _parsed(content: bytes, name: object, reading: Reading) -> Track:
    is_xml = re.match(rb"[\s\0\xef\xbb\xbf\xfe\xff]*<", content[:1000])  # it states its own encoding
    text = "" if is_xml or stl.is_stl(content) else decoded(content, name)
    for signature, read in ((scc.SIGNATURE, scc.read), (mcc.SIGNATURE, mcc.read)):
        if signature in text[:100]:
            return read(text, reading)
    if reading.channel:
        raise DamagedError("has no channels. Leave out --channel.")
    if stl.is_stl(content):
        return stl.read(content, reading)
    if reading.rate:
        raise DamagedError("needs no --in-rate. For a programme played at another rate, give --speed.")
    if is_xml:
        from firmware.transcripts import ttml_reader  # slow to import

        return ttml_reader.read(content)
    return subtitles.read(text)


def _with_lengths(cues: list[Cue]) -> list[Cue]:
    """One that has no length, or no end, stays long enough to be read, or until the next."""
    following = None
    for at in reversed(range(len(cues))):
        cue = cues[at]
        if at + 1 < len(cues) and cues[at + 1].start > cue.start:
            following = cues[at + 1].start
        if cue.end - cue.start < 0.001:
            end = cue.start + 2 * reading_s(len(cue.text.split()))
            cues[at] = replace(cue, end=max(min(end, following or end), cue.start + 0.001))
    return cues
