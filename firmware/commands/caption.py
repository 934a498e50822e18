"""`captionbox caption`: the live path over a recording, or with --best, passes over its whole sentences."""

import math
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from decoder_core.adapter.adapter import LANGUAGES
from decoder_core.live.words import Word
from decoder_core.network.sizes import SAMPLE_RATE_HZ, Floats
from decoder_core.recording.reels import FIRST_PASS, reels
from decoder_core.recording.rehearing import Rehearing
from firmware.audio.files import AudioFile
from firmware.captions.items import Edit
from firmware.captions.rows import unmarked
from firmware.errors import BoxError
from firmware.on_air.timeline import Timeline
from firmware.recognition import BoxRecogniser, recogniser_maker
from firmware.repeats.media import readable
from firmware.repeats.off_air import yielding_to_the_air
from firmware.repeats.progress import Progress
from firmware.repeats.steps import Cues, Step
from firmware.settings import Settings, load_settings
from firmware.store.home import SETTINGS, home
from firmware.transcripts import output
from firmware.transcripts.text import plain_text
from firmware.words.library import empty_topic

MOST_THREADS = 4


def caption_file(recording: Path, destinations: Sequence[Path], settings: Settings, progress: Progress) -> None:
    transcribe(recording, destinations, settings, progress, lambda: recogniser_maker(settings)(), _live_steps)


def caption_best(recording: Path, destinations: Sequence[Path], settings: Settings, progress: Progress) -> None:
    def load() -> BoxRecogniser:
        return recogniser_maker(on_every_core(settings))(schedule=FIRST_PASS, whole_sentences=True)

    transcribe(recording, destinations, settings, progress, load, _best_steps)


def on_every_core(settings: Settings) -> Settings:
    """Unless the settings say how many. A live box keeps one free."""
    threads = min(len(os.sched_getaffinity(0)), MOST_THREADS)
    return settings if "threads" in settings.model_fields_set else settings.model_copy(update={"threads": threads})


def transcribe(
    recording: Path,
    destinations: Sequence[Path],
    settings: Settings,
    progress: Progress,
    load: Callable[[], BoxRecogniser],
    steps: Callable[[BoxRecogniser, Iterable[Floats]], Iterable[Step]],
) -> None:
    """A fault in the recording or in one destination is raised last, after all else has been written."""
    for destination in destinations:
        output.check_destination(destination, source=settings.words)
    settings = _in_house_style(settings)
    audio, faults = AudioFile(recording, settings.audio_channel), list[BoxError]()
    with yielding_to_the_air(home(), progress.wait):
        recogniser = load()
        if settings.topic not in settings.style.topics and (
            warning := empty_topic(settings.topic, settings.lang, recogniser.stock)
        ):
            progress.note(f"Warning: {warning}")
        words = _styled(steps(recogniser, progress.through(readable(audio, faults), audio.seconds)), settings)
        if not destinations:
            for line in plain_text(words, settings.captions):
                print(line, end="", flush=True)
        transcript = list(words)
    for destination in destinations:
        try:
            output.write(destination, transcript, settings.captions)
        except BoxError as fault:
            faults.insert(0, fault)
    if faults := [*faults, *map(BoxError, filter(None, [recogniser.fault]))]:
        raise BoxError(" ".join(map(str, faults)))


def _in_house_style(settings: Settings) -> Settings:
    """The box's own, unless the settings give another. The rest of its file is about its microphone and its air."""
    if not (own := home() / SETTINGS).exists():
        return settings
    of_box, unset = load_settings(own, lang=settings.lang), {"style", "captions"} - settings.model_fields_set
    return settings.model_copy(update={name: getattr(of_box, name) for name in unset})


def _live_steps(recogniser: BoxRecogniser, blocks: Iterable[Floats]) -> Iterator[Step]:
    heard_s = 0.0
    for block in blocks:
        heard_s += len(block) / SAMPLE_RATE_HZ
        yield recogniser.push(block), recogniser.take_cues(), recogniser.settled_s, heard_s
    yield recogniser.finish(), recogniser.take_cues(), math.inf, heard_s


def _best_steps(recogniser: BoxRecogniser, blocks: Iterable[Floats]) -> Iterator[Step]:
    rehearing = Rehearing(recogniser.model, recogniser.adapter, recogniser.voice, recogniser.configurations)
    cues, first_pass = Cues(recogniser.take_cues, marks_speakers=recogniser.marks_speakers), reels(recogniser, blocks)
    return cues.steps(word for reel in first_pass for word in cues.with_speakers(rehearing.words(reel), reel.voices))


def _styled(steps: Iterable[Step], settings: Settings) -> Iterator[Word]:
    """The last word is kept back, for a spoken command may erase it."""
    timeline, last_word = Timeline(settings.style, settings.topic, LANGUAGES[settings.lang == "en"]), list[Word]()
    opens_row = False
    for words, cues, settled_s, heard_s in steps:
        timeline.add_cues(cues)
        for content in (caption.content for caption in timeline.advance(words, settled_s, heard_s)):
            if content == Edit.ERASE_WORD:
                last_word = []
            elif content == Edit.ERASE_MARK and last_word:
                marked = last_word.pop()
                last_word += [replace(marked, text=bare)] if (bare := unmarked(marked.text)) else []
            elif isinstance(content, Word):
                if not content.continues:
                    yield from last_word
                    last_word = []
                last_word.append(replace(content, opens_row=opens_row))
            opens_row = content == Edit.NEW_ROW
    yield from last_word
