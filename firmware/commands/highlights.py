"""`captionbox highlights`."""

import math
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from firmware.audio.files import AudioFile
from firmware.captions.cues import seen
from firmware.errors import BoxError
from firmware.highlights import files, keywords
from firmware.highlights.keywords import Heard
from firmware.highlights.markers import clips_of, markers_in
from firmware.highlights.power import Power
from firmware.repeats.media import readable, time_code_of
from firmware.settings import Settings
from firmware.store.home import home
from firmware.text_files import decoded, json_rows, read_bytes
from firmware.transcripts.output import check_destination, write_text
from firmware.transcripts.timecode import DROP_FRAME, Parts, Rate, first_frame
from firmware.words.list_file import read_list

LARGEST_TRANSCRIPT_BYTES = 100_000_000
MOST_OVERRUN_S = 2.0


@dataclass(frozen=True)
class Cutting:
    louder_db: float | None
    before_s: float
    after_s: float
    rate: Rate | None  # these two are otherwise the recording's own
    start: Parts | None


def find_highlights(
    recording: Path,
    destinations: Sequence[Path],
    keyword_file: Path | None,
    transcript: Path | None,
    cutting: Cutting,
    settings: Settings,
) -> None:
    """A recording that is cut off gives what it can, and then its fault."""
    for destination in destinations:
        for source in (recording, keyword_file, transcript):
            check_destination(destination, files.FORMATS, source)
    wanted, faults = _keywords(keyword_file, settings), list[BoxError]()
    words = _read_words(transcript) if transcript else None
    audio, has_frames = (
        AudioFile(recording, settings.audio_channel),
        ".edl" in (each.suffix.lower() for each in destinations),
    )
    time_code = _time_code(recording, cutting) if has_frames else (DROP_FRAME, 0)
    power = Power(readable(audio, faults))
    if words is None:
        words = _recognised(recording, settings, is_incomplete=bool(faults))
    elif words and words[-1].end > power.seconds + MOST_OVERRUN_S and not faults:
        raise BoxError(f"{transcript} goes on after {recording} has ended. Give that recording's own transcript.")
    markers = markers_in([word for word in words if word.start < power.seconds], wanted, power, cutting.louder_db)
    clips = clips_of(markers, words, cutting.before_s, cutting.after_s, power.seconds)
    found = files.Highlights(recording, markers, clips, *time_code)
    for destination in destinations:
        write_text(destination, files.FORMATS[destination.suffix.lower()](found))
    if not destinations:
        sys.stdout.writelines(files.plain_text(found))
        sys.stdout.flush()
    if faults:
        raise faults[0]
    confirmed = sum(marker.is_confirmed for marker in markers)
    print(f"Keywords heard: {len(markers)}. In a raised voice: {confirmed}. Clips: {len(clips)}.", file=sys.stderr)


def _keywords(keyword_file: Path | None, settings: Settings) -> list[str]:
    if keyword_file:
        wanted = [entry.written for entry in read_list(keyword_file) if entry.status != "rejected"]
    else:
        wanted = keywords.of_topic(home(), settings.topic, settings.lang) if settings.topic else []
    if not wanted:
        raise BoxError(
            "There are no keywords. Give --topic hockey or sports, a --keywords file that has some, "
            f"or a topic with entries of the class {keywords.WORD_CLASS}."
        )
    return wanted


def _time_code(recording: Path, cutting: Cutting) -> tuple[Rate, int]:
    """The rate, and the first frame."""
    own_rate, own_start = (None, cutting.start) if cutting.rate and cutting.start else time_code_of(recording)
    if not (rate := cutting.rate or own_rate):
        raise BoxError(f"{recording} has a frame rate that time code lacks. Give --rate that of the editing project.")
    return rate, first_frame(cutting.start or own_start, rate)


def _recognised(recording: Path, settings: Settings, *, is_incomplete: bool) -> list[Heard]:
    from firmware.commands.caption import caption_file  # slow to import
    from firmware.repeats.progress import Progress

    with tempfile.TemporaryDirectory() as folder:
        transcript = Path(folder) / "words.jsonl"
        try:
            caption_file(recording, [transcript], settings, Progress(prints_text=False))
        except BoxError:
            if not (is_incomplete and transcript.exists()):
                raise
        return _read_words(transcript)


def _read_words(path: Path) -> list[Heard]:
    words = []
    for row in json_rows(decoded(read_bytes(path, LARGEST_TRANSCRIPT_BYTES, "a transcript"), path), path, "text"):
        try:
            word = Heard(" ".join(seen(row["text"]).split()), float(row["start"]), float(row["end"]))
            if not 0 <= word.start <= word.end < math.inf:
                raise ValueError
        except (KeyError, TypeError, ValueError, OverflowError) as error:
            raise BoxError(
                f"{path} has a word with no right times. Give a .jsonl file from 'captionbox caption'."
            ) from error
        if not word.text.startswith(("[", ">>")):  # a label, or a speaker's mark
            words.append(word)
    return sorted(words, key=lambda word: word.start)
