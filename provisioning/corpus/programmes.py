"""Pairs recordings with the caption files of the same name."""

import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from firmware.errors import BoxError
from provisioning.training.recordings import AUDIO_SUFFIXES

# Of several for one recording, the first is read: those with time code before those without.
CAPTION_SUFFIXES = [".stl", ".scc", ".mcc", ".ttml", ".dfxp", ".vtt", ".srt", ".xml"]
MEDIA_SUFFIXES = {
    *AUDIO_SUFFIXES,
    *(".aac", ".ac3", ".aif", ".aiff", ".bwf", ".mka", ".mp2", ".w64", ".wma"),
    *(".avi", ".dv", ".gxf", ".lxf", ".m2t", ".m2ts", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts"),
    *(".mxf", ".ts", ".vob", ".webm", ".wmv"),
}


class Programme(NamedTuple):
    recording: Path
    captions: Path

    @property
    def name(self) -> str:
        """Fit to print. An old share may have names in Latin-1."""
        return " ".join(os.fsencode(self.recording.name).decode(errors="replace").split())


def programmes(sources: Sequence[Path], language: str, clips: Path) -> tuple[list[Programme], list[Path]]:
    """And the recordings that have no captions. A source is a recording, or a folder of them.

    `clips` is the corpus's own folder, which may lie among them.
    """
    if missing := next((source for source in sources if not source.exists()), None):
        raise BoxError(f"There is no {missing}. Name a recording, or a folder of them.")
    listed = (_recordings_in(source) if source.is_dir() else [source] for source in sources)
    # A link is not followed: its captions lie beside it.
    recordings = dict.fromkeys(path.parent.resolve() / path.name for paths in listed for path in paths)
    folders: defaultdict[Path, dict[str, Path]] = defaultdict(dict)
    for folder in {path.parent for path in recordings}:
        folders[folder] = {path.name.lower(): path for path in folder.iterdir()}
    paired, alone = list[Programme](), list[Path]()
    for path in recordings:
        if path.suffix.lower() in CAPTION_SUFFIXES or path.is_relative_to(clips.resolve()):
            continue
        stems = [f"{path.stem}.{language}".lower(), path.stem.lower(), path.name.lower()]
        names = [
            stem + suffix for stem in stems for suffix in CAPTION_SUFFIXES if stem + suffix in folders[path.parent]
        ]
        paired += [Programme(path, folders[path.parent][name]) for name in names[:1]]
        alone += [] if names else [path]
    if not paired:
        raise BoxError(
            "No recording has a caption file of the same name beside it, as news.mp4 and news.scc. Add them."
        )
    return paired, alone


def _recordings_in(folder: Path) -> list[Path]:
    found = (path for path in folder.rglob("*") if path.suffix.lower() in MEDIA_SUFFIXES)
    return sorted(path for path in found if path.is_file() and not path.name.startswith("."))
