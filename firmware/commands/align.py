"""`captionbox align`: a script's words, timed by a recording."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from decoder_core.live.transducer import Transducer
from decoder_core.live.vocabulary import Speller
from decoder_core.live.words import Word
from decoder_core.network.sizes import Floats
from decoder_core.recording.reels import FIRST_PASS, reels
from decoder_core.recording.timing import timed_by_sound
from decoder_core.script.judge import network_gain
from decoder_core.script.reading import Reading
from decoder_core.script.shortening import shortened_each
from decoder_core.words.pronouncer import Pronouncer
from firmware.commands.caption import on_every_core, transcribe
from firmware.errors import BoxError
from firmware.recognition import BoxRecogniser, recogniser_maker
from firmware.repeats.progress import Progress
from firmware.repeats.scripts import read_script
from firmware.repeats.steps import Cues, Step
from firmware.settings import Settings
from firmware.transcripts.output import check_destination
from firmware.transcripts.text import sentences
from firmware.transcripts.timecode import clock

LEAST_SCRIPTED = 0.1  # of the speech and of the script. With less of both, they are of different programmes


def align_file(
    recording: Path,
    script_file: Path,
    destinations: Sequence[Path],
    settings: Settings,
    progress: Progress,
    words_a_minute: int | None = None,
) -> None:
    for destination in destinations:
        check_destination(destination, source=script_file)
    script = read_script(script_file)
    reading, notes = Reading(script), list[str]()

    def load() -> BoxRecogniser:
        return recogniser_maker(on_every_core(settings))(schedule=FIRST_PASS)

    def steps(recogniser: BoxRecogniser, blocks: Iterable[Floats]) -> Iterator[Step]:
        cues = Cues(recogniser.take_cues, marks_speakers=recogniser.marks_speakers)
        words = list(_written(reading, recogniser, blocks, cues))
        if words_a_minute:
            kept = shortened_each(whole := list(sentences(words, settings.captions)), words_a_minute)
            words = [word for sentence in kept for word in sentence]
            notes.extend(_losses(whole, kept))
        return cues.steps(words)

    transcribe(recording, destinations, settings, progress, load, steps)
    of_speech = reading.scripted_atoms / max(reading.heard_atoms, 1)
    if max(of_speech, reading.scripted_atoms / len(script.atoms)) < LEAST_SCRIPTED:
        raise BoxError(
            f"{script_file} was hardly heard in {recording}, so the captions are the recogniser's own words. "
            "Check the language, and that they are of the same programme."
        )
    progress.note("\n".join([f"{of_speech:.0%} of the speech is in the script. Any other is as heard.", *notes]))


def _written(reading: Reading, recogniser: BoxRecogniser, blocks: Iterable[Floats], cues: Cues) -> Iterator[Word]:
    judge = partial(network_gain, Transducer(recogniser.model), Speller(recogniser.model.tokens))
    pronouncer = Pronouncer()
    for reel in reels(recogniser, blocks):
        words = timed_by_sound(reading.written(reel.words, partial(judge, reel.encoded)), reel, pronouncer)
        yield from cues.with_speakers(words, reel.voices)


def _losses(whole: Sequence[Sequence[Word]], kept: Sequence[Sequence[Word]]) -> Iterator[str]:
    """So that an editor can check them without hearing the programme."""
    total = sum(map(len, whole))
    yield f"{total - sum(map(len, kept)):,} of {total:,} words were left out for the reading rate."
    for sentence, left in zip(whole, kept, strict=True):
        if not left:
            yield f"Left out at {clock(sentence[0].start)}: {' '.join(word.text for word in sentence)}"
