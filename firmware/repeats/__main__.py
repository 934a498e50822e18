"""`python -m firmware.repeats FOLDER`: does one of the console's jobs. Its standard input has the box's flags."""

import json
import shutil
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from decoder_core.errors import DecoderError
from decoder_core.network.sizes import SAMPLE_RATE_HZ, Floats
from firmware.commands.align import align_file
from firmware.commands.caption import caption_best
from firmware.errors import BoxError
from firmware.repeats.jobs import CAPTIONS, SCRIPT, STATE, Job
from firmware.repeats.progress import Progress
from firmware.settings import load_settings
from firmware.transcripts.output import FORMATS

SAVE_EVERY_S = 2


class _Saved(Progress):
    """In the job's folder. The job ends when that has been deleted."""

    def __init__(self, folder: Path) -> None:
        self._folder, self.job = folder, Job.load(folder)

    def through(self, blocks: Iterator[Floats], seconds: float | None) -> Iterator[Floats]:
        heard_s, saved_s = 0.0, time.monotonic()
        for block in blocks:
            yield block
            heard_s += len(block) / SAMPLE_RATE_HZ
            if time.monotonic() - saved_s > SAVE_EVERY_S:
                self.job.share, saved_s = min(heard_s / seconds, 1) if seconds else None, time.monotonic()
                self.save()

    def wait(self, is_waiting: bool) -> None:
        self._end_if_deleted()
        if self.job.state != (state := "waiting" if is_waiting else "working"):
            self.job = self.job.model_copy(update={"state": state})
            self.save()

    def note(self, text: str) -> None:
        self.job.message = f"{self.job.message} {text}".strip()

    def save(self) -> None:
        self._end_if_deleted()
        self.job.save(self._folder)

    def _end_if_deleted(self) -> None:
        if not (self._folder / STATE).exists():
            sys.exit()


def work(folder: Path, config: Path, flags: dict[str, object]) -> None:
    progress = _Saved(folder)
    job, destinations = progress.job, [folder / f"{CAPTIONS}{suffix}" for suffix in FORMATS]
    recording = job.recording(folder)
    try:
        source = "programme" if job.is_programme else "respeaker"
        settings = load_settings(config, **flags | {"lang": job.language, "topic": job.topic, "source": source})
        # These describe the box's own microphone.
        settings = settings.model_copy(update={"audio_channel": None, "voice": None, "respeaker": None})
        if job.script:
            align_file(recording, folder / SCRIPT, destinations, settings, progress, job.words_a_minute)
        else:
            caption_best(recording, destinations, settings, progress)
        progress.job.state = "done"
    except (BoxError, DecoderError, OSError) as error:
        message = str(error).replace(f"{recording.parent}/", "").replace(str(folder / SCRIPT), job.script or "")
        progress.job.state = "failed"
        progress.note(message.replace(f"{folder}/", ""))
    shutil.rmtree(recording.parent, ignore_errors=True)
    (folder / SCRIPT).unlink(missing_ok=True)
    progress.save()


if __name__ == "__main__":
    given = json.load(sys.stdin)
    try:
        work(Path(sys.argv[1]), Path(given["config"]), given["flags"])
    except FileNotFoundError:
        if (Path(sys.argv[1]) / STATE).exists():  # or else the job was removed meanwhile
            raise
