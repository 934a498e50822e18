"""Sends programmes to the workers, a part at a time, and files what comes back."""

import shutil
from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future
from dataclasses import dataclass, field
from itertools import chain, groupby
from pathlib import Path
from typing import NamedTuple

from decoder_core.adapter.adapter import Language
from decoder_core.errors import DecoderError
from decoder_core.files import replacing
from decoder_core.network.sizes import FRAME_S, FRAME_SAMPLES
from firmware.audio.pcm import bytes_of
from firmware.errors import BoxError
from firmware.transcripts.reading import read_track
from provisioning.corpus import folder
from provisioning.corpus.captions import Sentence, sentences
from provisioning.corpus.labels import Labels
from provisioning.corpus.listening import Findings, Part, listen
from provisioning.corpus.programmes import Programme
from provisioning.corpus.soundtrack import Clock, Soundtrack

MOST_PARTS_OUT = 32  # at 10 MB each. That many workers are kept busy
LEAST_KEPT = 0.02  # of the speech. So little may agree by chance
FRAME_BYTES = 2 * FRAME_SAMPLES


class Choices(NamedTuple):
    language: Language
    audio_channel: int | None = None
    model: Path | None = None


@dataclass
class _Work:
    programme: Programme
    sentences: Sequence[Sentence]
    clock: Clock
    faults: list[str] = field(default_factory=list)


class _Sent(NamedTuple):
    work: _Work
    first_frame: int
    pcm: bytes
    findings: Future[Findings]


class Building:
    def __init__(self, corpus: Path, choices: Choices, workers: Executor) -> None:
        self._corpus, self._choices, self._workers = corpus, choices, workers
        self.faults: list[str] = []  # one bad programme does not cost the others

    def add(self, programmes: Sequence[Programme], progress: Callable[[float], object]) -> None:
        """`progress` is given each part's seconds. Programmes that are already there, unchanged, are skipped."""
        wanted = [each for each in programmes if not self._has(each)]
        for _, parts in groupby(_ahead(self._sent(wanted)), lambda sent: sent.work.programme):
            try:
                self._file(parts, progress)
            except (BoxError, DecoderError) as fault:
                self.faults.append(str(fault))

    def _has(self, programme: Programme) -> bool:
        place = folder.place_of(self._corpus, programme)
        return place.exists() and folder.read_record(place).source == self._source(programme)

    def _source(self, programme: Programme) -> str:
        return folder.source_of(programme, self._choices.language, self._choices.audio_channel)

    def _sent(self, programmes: Sequence[Programme]) -> Iterator[_Sent]:
        language, channel, model = self._choices
        for programme in programmes:
            first_frame, work = 0, None
            try:
                track, sound = read_track(programme.captions), Soundtrack(programme.recording, channel)
                work = _Work(programme, list(sentences(track, language)), Clock(sound.time_code(), track))
                texts, times = [each.text for each in work.sentences], [each.start_s for each in work.sentences]
                for samples in sound.parts():
                    due = bisect_left(times, work.clock.caption_s(first_frame * FRAME_S))
                    part = Part(bytes_of(samples), language, texts, due, model)
                    yield _Sent(work, first_frame, part.pcm, self._workers.submit(listen, part))
                    first_frame += len(samples) // FRAME_SAMPLES
            except (BoxError, DecoderError) as fault:
                (work.faults if work and first_frame else self.faults).append(str(fault))

    def _file(self, parts: Iterator[_Sent], progress: Callable[[float], object]) -> None:
        first = next(parts)
        work, place = first.work, folder.place_of(self._corpus, first.work.programme)
        with replacing(place) as made:
            made.mkdir()
            labels, seconds = (
                Labels(work.programme.recording.name, place, work.sentences, work.clock),
                defaultdict[str, float](float),
            )
            for sent in chain([first], parts):
                findings = sent.findings.result()
                for kind, each in findings.seconds.items():
                    seconds[kind] += each
                for segment in findings.segments:
                    name = labels.add(segment, sent.first_frame, self._choices.language)
                    folder.write_clip(
                        made / name, sent.pcm[segment.frames.start * FRAME_BYTES : segment.frames.stop * FRAME_BYTES]
                    )
                progress(len(sent.pcm) / FRAME_BYTES * FRAME_S)
            if work.faults:
                raise BoxError(work.faults[0])
            record = labels.record(self._source(work.programme), self._choices.language, seconds)
            if record.kept_s <= LEAST_KEPT * record.speech_s:
                raise BoxError(
                    f"{work.programme.captions} was hardly heard in {work.programme.recording}. "
                    "Check the language, and that they are of the same programme."
                )
            folder.write_record(made, record)
            if place.exists():
                shutil.rmtree(place)


def _ahead(parts: Iterator[_Sent]) -> Iterator[_Sent]:
    out: deque[_Sent] = deque()
    for sent in parts:
        out.append(sent)
        while out and (len(out) >= MOST_PARTS_OUT or out[0].findings.done()):
            yield out.popleft()
    yield from out
