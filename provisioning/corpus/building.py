"""Sends programmes to the workers, a part at a time, and files what comes back."""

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
    source: str  # as it was before it was read, for it may still be being copied
    sentences: Sequence[Sentence]
    sound: Soundtrack
    clock: Clock
    faults: list[str] = field(default_factory=list)


class _Sent(NamedTuple):
    work: _Work
    first_frame: int
    pcm: bytes
    findings: Future[Findings]


class _Filed(NamedTuple):
    place: Path
    name: str
    kept_s: float
    is_damaged: bool


class Building:
    def __init__(self, corpus: Path, choices: Choices, workers: Executor, tell: Callable[[str], object]) -> None:
        """`tell` is given a line for each programme that is left out or damaged. It does not cost the others."""
        self._corpus, self._choices, self._workers, self._tell = corpus, choices, workers, tell
        self._filed: dict[int, _Filed] = {}  # by the key of their captions
        self.failed = 0

    def add(self, programmes: Sequence[Programme], progress: Callable[[float], object]) -> None:
        """`progress` is given each part's seconds. Programmes that are already there, unchanged, are skipped."""
        wanted = [each for each in programmes if not self._has(each)]
        outdated = {folder.place_of(self._corpus, each) for each in wanted}
        for place in set(folder.places(self._corpus)) - outdated:
            self._note(place, folder.read_record(place))
        while wanted:
            copies = list[Programme]()
            for _, parts in groupby(_ahead(self._sent(wanted, copies)), lambda sent: sent.work.programme):
                try:
                    self._file(parts, progress)
                except (BoxError, DecoderError) as fault:
                    self._fail(str(fault))
            wanted = copies

    def _note(self, place: Path, record: folder.Record) -> None:
        self._filed[record.key] = _Filed(place, record.name, record.kept_s, record.is_damaged)

    def _fail(self, fault: str) -> None:
        self.failed += 1
        self._tell(f"Left out: {fault}")

    def _has(self, programme: Programme) -> bool:
        place = folder.place_of(self._corpus, programme)
        is_there = place.exists() and all(path.exists() for path in programme)
        return is_there and folder.read_record(place).source == self._source(programme)

    def _source(self, programme: Programme) -> str:
        return folder.source_of(programme, self._choices.language, self._choices.audio_channel)

    def _sent(self, programmes: Sequence[Programme], copies: list[Programme]) -> Iterator[_Sent]:
        """One with the captions of another that is under way goes to `copies`, in case that one fails."""
        language, channel, model = self._choices
        under_way = set[int]()
        for programme in programmes:
            first_frame, work = 0, None
            try:
                source, track = self._source(programme), read_track(programme.captions)
                if not (said := list(sentences(track, language))):
                    raise BoxError(f"{programme.captions} has only sound labels or lyrics. Give captions of speech.")
                texts, times = [each.text for each in said], [each.start_s for each in said]
                key = folder.key_of(language, texts)
                if (twin := self._filed.get(key)) and not twin.is_damaged:
                    self._tell(f"{programme.recording} is in the corpus already, as {twin.name}.")
                    continue
                if key in under_way:
                    copies.append(programme)
                    continue
                under_way.add(key)
                sound = Soundtrack(programme.recording, channel)
                work = _Work(programme, source, said, sound, Clock(sound.time_code(), track))
                for samples in sound.parts():
                    due = bisect_left(times, work.clock.caption_s(first_frame * FRAME_S))
                    part = Part(bytes_of(samples), language, texts, due, model)
                    yield _Sent(work, first_frame, part.pcm, self._workers.submit(listen, part))
                    first_frame += len(samples) // FRAME_SAMPLES
                if not first_frame:
                    raise BoxError(f"{programme.recording} holds no sound. Copy it again.")
            except (BoxError, DecoderError, OSError) as fault:
                line = f"{fault.filename}: {fault.strerror}." if isinstance(fault, OSError) else str(fault)
                (work.faults.append if work and first_frame else self._fail)(line)

    def _file(self, parts: Iterator[_Sent], progress: Callable[[float], object]) -> None:
        first = next(parts)
        work, place = first.work, folder.place_of(self._corpus, first.work.programme)
        with replacing(place) as made:
            made.mkdir()
            labels = Labels(work.programme.name, place, work.sentences, work.clock)
            seconds = defaultdict[str, float](float)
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
            record = labels.record(work.source, self._choices.language, seconds)
            if record.kept_s <= LEAST_KEPT * record.speech_s:
                raise BoxError(
                    f"{work.programme.captions} was hardly heard in {work.programme.recording}. "
                    "Check --lang and --audio-channel, and that they are of the same programme."
                )
            record.is_damaged, twin = work.sound.is_damaged, self._filed.get(record.key)
            if twin and record.is_damaged and record.kept_s < twin.kept_s:
                raise BoxError(f"{work.programme.recording} is a worse copy of {twin.name}. Copy it again.")
            folder.write_record(made, record)
            for old in filter(Path.exists, [place, twin.place] if twin else [place]):
                folder.remove(self._corpus, old)
        self._note(place, record)
        if record.is_damaged:
            self._tell(f"{work.programme.recording} is cut off or damaged. What could be read of it was used.")


def _ahead(parts: Iterator[_Sent]) -> Iterator[_Sent]:
    out: deque[_Sent] = deque()
    for sent in parts:
        out.append(sent)
        while out and (len(out) >= MOST_PARTS_OUT or out[0].findings.done()):
            yield out.popleft()
    yield from out
