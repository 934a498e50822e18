"""Who speaks each of a programme's segments, and when by its time code."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import median

from decoder_core.adapter.adapter import Language
from decoder_core.network.sizes import FRAME_S
from decoder_core.recording.speakers import SpeakerClusters
from provisioning.corpus.captions import Sentence
from provisioning.corpus.folder import PROGRAMMES, Clip, Record
from provisioning.corpus.listening import Segment
from provisioning.corpus.soundtrack import Clock


class Labels:
    def __init__(self, name: str, place: Path, sentences: Sequence[Sentence], clock: Clock) -> None:
        self._name, self._key, self._sentences, self._clock = name, place.name, sentences, clock
        self._clusters, self._clips, self._late_s = SpeakerClusters(), list[Clip](), list[float]()
        self._names: defaultdict[str, Counter[str]] = defaultdict(Counter)  # that the captions give each voice

    def add(self, segment: Segment, first_frame: int, language: Language) -> str:
        """Give it the segments in order. It returns the name for this one's file."""
        start, end = (round((first_frame + at) * FRAME_S, 2) for at in (segment.frames.start, segment.frames.stop))
        file, sentence = f"{len(self._clips) + 1:05}.flac", self._sentences[segment.sentence]
        speaker = f"{self._key}#{self._clusters.speaker_of(segment.voice) + 1}"
        if segment.opens_sentence:
            self._late_s.append(sentence.start_s - self._clock.caption_s(start))
            self._names[speaker].update(filter(None, [sentence.speaker]))
        self._clips.append(
            Clip(
                audio=f"{PROGRAMMES}/{self._key}/{file}",
                text=segment.text,
                language=language,
                speaker=speaker,
                condition=segment.condition,
                programme=self._name,
                start=start,
                end=end,
                time_code=self._clock.label(start),
                words=segment.words,
                mended=segment.mended,
            )
        )
        return file

    def record(self, source: str, language: Language, seconds: Mapping[str, float]) -> Record:
        """A voice takes the name that the captions give it, unless they give it others as often."""
        for clip in self._clips:
            names = self._names[clip.speaker]
            clip.speaker = next((name for name, count in names.items() if 2 * count > names.total()), clip.speaker)
        return Record(
            name=self._name,
            source=source,
            language=language,
            seconds={kind: round(each, 2) for kind, each in seconds.items()},
            late_s=round(median(self._late_s), 2) if self._late_s else None,
            has_time_code=self._clock.label(0) is not None,
            sentences=[each.text for each in self._sentences],
            clips=self._clips,
        )
