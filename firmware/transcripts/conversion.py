"""One track to another format: onto its clock, into its characters, and within its rows."""

from dataclasses import dataclass, replace

from firmware.errors import BoxError
from firmware.transcripts import layout, writing
from firmware.transcripts.breaks import WORDS_A_MINUTE
from firmware.transcripts.screens import said_once
from firmware.transcripts.sense import language_of
from firmware.transcripts.timecode import RATES, Parts, Rate, clock, first_frame, line21_frame
from firmware.transcripts.track import Track
from firmware.transcripts.writing import Format

MOST_LATE_S = 5.0  # for want of room on Line 21
MOST_HELD_BACK_S = 0.5  # so that the caption before can be read
LIKELY_START_S = 59 * 60  # programmes often start at 01:00:00:00 or 10:00:00:00


@dataclass(frozen=True)
class Wishes:
    in_start: Parts | None = None  # the time code of the programme's first frame
    out_start: Parts | None = None
    out_rate: Rate | None = None
    offset_s: float = 0
    stretch: float = 1
    pop_on: bool = False
    words_a_minute: int = WORDS_A_MINUTE


def converted(track: Track, form: Format, wishes: Wishes) -> Track:
    form = form._replace(limits=replace(form.limits, words_a_minute=wishes.words_a_minute))
    track = _retimed(track, form, wishes)
    track = writing.respelt(track, form)
    if wishes.pop_on:
        words = layout.spread(said_once(track.cues), language_of(track))
        track.cues = layout.captions_of(words, form.limits, MOST_HELD_BACK_S)
    is_laid_out = wishes.pop_on or (form.rates and not track.pairs)
    track = writing.fitted(track, form, MOST_LATE_S)
    if is_laid_out and (hurried := [cue for cue in track.cues if layout.is_hurried(cue, wishes.words_a_minute)]):
        share = f"{len(hurried)} of {len(track.cues)}, the first at {clock(hurried[0].start)}"
        track.notes.append(f"Captions over {wishes.words_a_minute} words a minute: {share}. No word was cut.")
    return track


def _retimed(track: Track, form: Format, wishes: Wishes) -> Track:
    """A moment keeps its real distance from the programme's first frame."""
    rate, notes, cues = _out_rate(track, form, wishes.out_rate), list(track.notes), track.cues
    in_start = wishes.in_start or track.start
    out_start = wishes.out_start or (in_start if rate and track.rate else None)
    from_s, to_s = _seconds(in_start, track.rate or rate), _seconds(out_start, rate or track.rate)

    def moved(seconds: float) -> float:
        return (seconds - from_s) * wishes.stretch + wishes.offset_s + to_s

    if track.start and not (wishes.in_start or out_start):
        notes.append(f"Times now count from {clock(from_s)}, where the file says that the programme starts.")
    if from_s and len(cues) > 1 and cues[0].start == 0 and cues[0].end < from_s:
        notes.append(f"Left out the label before the programme: {cues[0].text[:60]!r}.")
        cues = cues[1:]
    if early := next((cue for cue in cues if moved(cue.end) < 0.001), None):
        raise BoxError(
            f"The caption at {clock(early.start)} would end before time zero. Check --in-start and --offset."
        )
    if not in_start and track.rate not in (None, rate) and cues[0].start > LIKELY_START_S and not wishes.offset_s:
        raise BoxError(
            f"The first caption is at {clock(cues[0].start)}, and the file does not say where the programme starts. "
            f"Give --in-start {round(cues[0].start / 3600):02}:00:00:00, or 00:00:00:00 to keep the times."
        )
    frames = line21_frame(moved(0))
    is_only_moved = wishes.stretch == 1 and not wishes.pop_on
    keeps_pairs = form.is_line21 and is_only_moved and track.pairs and track.pairs[0][0] + frames >= 0
    return Track(
        [replace(cue, start=max(moved(cue.start), 0), end=moved(cue.end)) for cue in cues],
        track.language,
        rate,
        out_start,
        [(frame + frames, data) for frame, data in track.pairs] if keeps_pairs else [],
        notes,
    )


def _out_rate(track: Track, form: Format, wanted: Rate | None) -> Rate | None:
    if wanted and wanted not in form.rates:
        names = ", ".join(name for name, rate in RATES.items() if rate in form.rates)
        raise BoxError(
            f"That format is written at {names}. Choose one."
            if names
            else "That format has no frames. Leave out --out-rate."
        )
    return wanted or (track.rate if track.rate in form.rates else next(iter(form.rates), None))


def _seconds(label: Parts | None, rate: Rate | None) -> float:
    """Between two files that have no time code, a label is clock time."""
    if not label:
        return 0
    if not rate and label[3]:
        raise BoxError("Neither file counts frames. End the start's time code with :00, or give --offset.")
    return first_frame(label, rate or Rate(1)) * (rate.frame_s if rate else 1)
