"""Where a respeaker's speech comes from: a manifest, or what a box recorded while they were on air."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from decoder_core.adapter.adapter import Language
from decoder_core.network.sizes import SAMPLE_RATE_HZ, Floats
from firmware.audio.files import AudioFile
from firmware.console import events
from firmware.console.transcript import Spoken, words_between
from firmware.errors import BoxError
from firmware.store.database import open_for_reading
from firmware.store.home import LOG, RECORDINGS
from firmware.voices.forgetting import consent
from firmware.voices.shelf import key_of
from provisioning.training.recordings import cut_at_pauses, manifest_rows, whole

LONGEST_RECORDING_S = 3 * 3600
LATE_WORDS_S = 30


class Recording(NamedTuple):
    clips: Sequence[Floats]  # one after another
    text: str | None  # None if nobody has corrected it


Source = Callable[[], Sequence[Recording]]  # it is read only when its turn comes


def of_manifest(manifest: Path, language: Language) -> list[Source]:
    """Every row is checked before any is read."""
    rows = [row for row in manifest_rows(manifest) if row.get("language", language) == language]
    if not (rows := [row for row in rows if row.get("split") not in ("test", "tune")]):
        raise BoxError(
            f"{manifest} lists no recording to learn from in {language}. Check each line's 'language' and 'split'."
        )
    if len(speakers := {str(row["speaker"]) for row in rows if row.get("speaker")}) > 1:
        raise BoxError(f"{manifest} names {len(speakers)} speakers. Give the recordings of one.")
    for row in rows:
        if not isinstance(row.get("text") or "", str):
            raise BoxError(f"In {manifest}, the text of {row['audio']} is not in quotation marks. Mend it.")
        if (AudioFile(manifest.parent / row["audio"]).seconds or 0) > LONGEST_RECORDING_S:
            raise BoxError(f"{row['audio']} is over {LONGEST_RECORDING_S // 3600} hours long. Cut it into parts.")
    return [partial(_listed, manifest.parent / row["audio"], (row.get("text") or "").strip() or None) for row in rows]


def of_box(home: Path, name: str, language: Language) -> list[Source]:
    if not consent(home).get(key_of(name), True):
        raise BoxError(f"'{name}' has said no to being recorded, so nothing is learnt from this box. Ask them.")
    if not (home / LOG).exists():
        return []
    with closing(open_for_reading(home / LOG)) as log:
        rows = log.execute("SELECT file, at, respeaker FROM recordings ORDER BY id").fetchall()
    own = [(home / RECORDINGS / file, at) for file, at, respeaker in rows if key_of(respeaker) == key_of(name)]
    return [partial(_recorded, home, path, at, language) for path, at in own if path.exists()]


def reviewed(samples: Floats, started: float, words: Sequence[Spoken], language: Language) -> Iterator[Recording]:
    """Only a clip with a correction in it is known to have been read. The rest would teach the box its own errors."""
    clips = list(cut_at_pauses(samples))
    edges = [started + count / SAMPLE_RATE_HZ for count in accumulate(map(len, clips), initial=0)]
    for clip, start, end in zip(clips, edges, edges[1:], strict=False):
        own = [word for word in words if start <= (word.start + word.end) / 2 < end]
        if 2 * sum(word.language == language for word in own) > len(own):
            text = " ".join(word.text if word.corrected is None else word.corrected for word in own)
            yield Recording([clip], text if any(word.corrected is not None for word in own) else None)


def _listed(path: Path, text: str | None) -> list[Recording]:
    return [Recording(list(cut_at_pauses(whole(path))), text)]


def _recorded(home: Path, path: Path, started: float, language: Language) -> list[Recording]:
    """Nothing is learnt from a private event, or erasing the event would leave a copy."""
    samples = whole(path)
    ended = started + len(samples) / SAMPLE_RATE_HZ
    if events.any_between(home, started, ended):
        return []
    return list(reviewed(samples, started, words_between(home, started, ended + LATE_WORDS_S), language))
