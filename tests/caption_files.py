"""The shared caption files: who else can read each, and what a round trip may change."""

import re
from dataclasses import replace

import pytest

from firmware.errors import BoxError
from firmware.transcripts import writing
from firmware.transcripts.conversion import Wishes, converted
from firmware.transcripts.output import encoded
from firmware.transcripts.reading import parse_track
from firmware.transcripts.track import Track
from tests.caption_readers import all_words, by_ffmpeg, by_ttconv, by_us, gstreamer_708_text
from tests.speech import SHARED

FOLDER = SHARED / "captions"
PAINT_ON_FROM_S = 238  # in the tour of features; from there ttconv does not keep rows as the regulation says
ROLL_UP_LEAD_S = 0.14  # ttconv times a row from its carriage return, and we from its first letter
WITH_ROLL_UP = ("gstrs-608-all-features", "ttconv-mix-rows-roll-up")
NEVER_ERASED = ("libcaption-tos", "ttconv-mix-rows-roll-up")


def shared_files():
    return sorted(path for path in FOLDER.glob("*/*") if path.parent.name != "licenses")


def check_reading(path, track, scratch):
    """Return the name of the reader that agreed."""
    if path.name == "gstrs-captions-test_708.mcc":
        assert gstreamer_708_text(path, scratch).replace(" ", "") == "".join(all_words(by_us(track)))
        return "GStreamer, text only"
    if path.stem.startswith("astisub-example-in") and "styled" not in path.name and path.suffix != ".stl":
        # No other reader takes these. They hold the same captions as their twin.
        _check_same(by_us(track), by_ttconv(FOLDER / "stl/astisub-example-in.stl"), 0.001)
        return "ttconv, on its STL twin"
    if path.name.startswith("hfcourse"):
        _check_same([each for cue in track.cues for each in by_us(Track([cue]))], by_ffmpeg(path), 0.001)
        return "FFmpeg"
    if path.suffix == ".mcc":  # FFmpeg's text output drops the tags that this file has among its letters
        ours = [(start, end, re.sub("</?i>", "", " ".join(words)).split()) for start, end, words in by_us(track)]
        _check_same(ours, by_ffmpeg(path), 0.07)
        return "FFmpeg"
    ours, theirs, within_s = by_us(track), by_ttconv(path), ROLL_UP_LEAD_S if path.stem in WITH_ROLL_UP else 0.001
    if path.suffix == ".stl":  # ttconv reads the EBU's dollar as ¤
        theirs = [(start, end, [word.replace("¤", "$") for word in words]) for start, end, words in theirs]
    if "all-features" in path.name:
        assert {*all_words(ours)} == {*all_words(theirs)}
        ours, theirs = ([each for each in found if each[0] < PAINT_ON_FROM_S] for found in (ours, theirs))
    if path.stem in NEVER_ERASED:  # each reader has its own end for the last caption
        ours[-1] = (ours[-1][0], theirs[-1][1], ours[-1][2])
    _check_same(ours, theirs, within_s)
    return "ttconv" + ", but for the order of paint-on" * ("all-features" in path.name)


def _check_same(ours, theirs, within_s):
    assert [words for *_, words in ours] == [words for *_, words in theirs]
    for our, their in zip(ours, theirs, strict=True):
        assert our[:2] == pytest.approx(their[:2], abs=within_s), our


def check_round_trips(path, track, suffixes):
    """Return the formats that refused it. Every letter that a format has must come back, in order and on time."""
    refused = []
    track = replace(track, start=None)
    for suffix in sorted(suffixes):
        form = writing.FORMATS[suffix]
        try:
            made = converted(track, form, Wishes(in_start=(0, 0, 0, 0)))
        except BoxError as error:
            assert suffix != path.suffix and "99 hours" in str(error), error  # noqa: PT017, PT018
            refused.append(suffix)
            continue
        before, back = by_us(track), by_us(parse_track(b"".join(encoded(form.write(made))), path))
        assert "".join(all_words(back)) == "".join(form.respell(" ".join(all_words(before))).split()), suffix
        _check_same(back, by_us(made), 0.035)
        if not form.rates or path.suffix == suffix == ".stl":
            _check_same(back, before, 0.001)
    return refused
