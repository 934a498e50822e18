"""Gathers the Debian part of the training data: `python -m provisioning.training.debian_voices NEWS OUT`.

Games bring acted dialogue, Tux Paint's stamp names bring one-word phrases, and synthetic voices reading the
news bring vocabulary. The Asterisk voices are left out, because the tests and the benchmark listen to their prompts.
"""

import gzip
import json
import random
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

STAMPS = Path("/usr/share/tuxpaint/stamps")
FISH_FILLETS = Path("/usr/share/games/fillets-ng/sound")
AMAZON_QUEEN = Path("/usr/share/scummvm/flight-of-the-amazon-queen/queen.1c")  # an archive, mostly of MP3 frames
ESPEAK_ACCENTS = {"fr": ["fr", "fr-be", "fr-ch"], "en": ["en-us", "en-gb", "en-gb-scotland"]}
ESPEAK_VARIANTS = ["m1", "m2", "m3", "m4", "m7", "f1", "f2", "f3", "f4", "klatt"]
FLITE_VOICES = ["awb", "kal16", "rms", "slt"]
NEWS_SENTENCES = 500
EMPTY_OGG_BYTES = 5000  # a few of the games' files hold only a header


def gather(news: Path, out: Path) -> None:
    _copy(STAMPS.rglob("*_desc_fr.ogg"), out / "fr")
    _copy(STAMPS.rglob("*_desc.ogg"), out / "en")
    _copy([path for language in ("cs", "nl") for path in FISH_FILLETS.rglob(f"{language}/*.ogg")], out / "other")
    for language in ESPEAK_ACCENTS:
        _read_news(news / f"news_{language}.jsonl.gz", language, out / language)
    subprocess.run(["ffmpeg", "-v", "fatal", "-y", "-f", "mp3", "-i", AMAZON_QUEEN, out / "queen.flac"], check=True)


def _copy(recordings: Iterable[Path], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for number, recording in enumerate(sorted(recordings)):
        if recording.stat().st_size > EMPTY_OGG_BYTES:
            shutil.copy(recording, folder / f"recorded_{number}.ogg")


def _read_news(news: Path, language: str, folder: Path) -> None:
    with gzip.open(news, "rt", encoding="utf-8") as articles:
        texts = [json.loads(line)["text"] for line in articles]
    sentences = [part for text in texts for part in re.split(r"(?<=[.?!])\s+", text) if 30 < len(part) < 140]
    rng = random.Random(0)
    for number, sentence in enumerate(rng.sample(sentences, NEWS_SENTENCES)):
        path = f"{folder}/news_{number}.wav"
        if language == "en" and number % 3:
            command = ["flite", "-voice", rng.choice(FLITE_VOICES), "-o", path]
        else:
            voice = f"{rng.choice(ESPEAK_ACCENTS[language])}+{rng.choice(ESPEAK_VARIANTS)}"
            command = ["espeak-ng", "-v", voice, "-s", str(rng.randint(140, 180)), "-w", path, "--stdin"]
        subprocess.run(command, input=sentence.encode(), check=True)


if __name__ == "__main__":
    gather(Path(sys.argv[1]), Path(sys.argv[2]))
