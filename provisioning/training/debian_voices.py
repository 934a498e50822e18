"""Gathers the Debian part of the training data: `python -m provisioning.training.debian_voices NEWS OUT`.

Tux Paint's recorded stamp names teach one-word phrases; espeak-ng reading the news adds vocabulary.
The Asterisk voices are left out, because the tests and the benchmark listen to their prompts.
"""

import gzip
import json
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path

STAMPS = Path("/usr/share/tuxpaint/stamps")
STAMP_NAMES = {"fr": "*_desc_fr.ogg", "en": "*_desc.ogg"}
ACCENTS = {"fr": ["fr", "fr-be", "fr-ch"], "en": ["en-us", "en-gb", "en-gb-scotland"]}
VARIANTS = ["m1", "m2", "m3", "m4", "m7", "f1", "f2", "f3", "f4", "klatt"]
SENTENCES_A_STAMP = 0.5


def gather(news: Path, language: str, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    stamps = sorted(STAMPS.rglob(STAMP_NAMES[language]))
    for number, stamp in enumerate(stamps):
        shutil.copy(stamp, folder / f"stamp_{number}.ogg")

    with gzip.open(news / f"news_{language}.jsonl.gz", "rt", encoding="utf-8") as articles:
        texts = [json.loads(line)["text"] for line in articles]
    sentences = [part for text in texts for part in re.split(r"(?<=[.?!])\s+", text) if 30 < len(part) < 140]
    rng = random.Random(0)
    for number, sentence in enumerate(rng.sample(sentences, int(SENTENCES_A_STAMP * len(stamps)))):
        voice = f"{rng.choice(ACCENTS[language])}+{rng.choice(VARIANTS)}"
        command = ["espeak-ng", "-v", voice, "-s", str(rng.randint(140, 180)), "-w", f"{folder}/news_{number}.wav"]
        subprocess.run([*command, "--stdin"], input=sentence.encode(), check=True)


if __name__ == "__main__":
    for name in STAMP_NAMES:
        gather(Path(sys.argv[1]), name, Path(sys.argv[2]) / name)
