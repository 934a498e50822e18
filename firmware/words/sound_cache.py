"""Keeps what espeak-ng has said, so that a long list loads at once. It can be deleted at any time."""

import json
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from decoder_core.files import replacing
from decoder_core.words.pronouncer import Pronouncer
from firmware.errors import BoxError
from firmware.store.home import TOPICS, made_home

NAME = "sounds-1.json"  # the number is that of the phone alphabet
WORTH_SAVING = 200  # new words


@contextmanager
def remembering_pronouncer(home: Path) -> Iterator[Pronouncer]:
    with closing(Pronouncer()) as pronouncer:
        with suppress(OSError, ValueError, KeyError, TypeError):
            saved = json.loads((home / TOPICS / NAME).read_bytes())
            for language, known in pronouncer.known.items():
                known.update(saved[language])
        before = sum(map(len, pronouncer.known.values()))
        yield pronouncer
        if sum(map(len, pronouncer.known.values())) - before >= WORTH_SAVING:
            with suppress(OSError, BoxError), replacing(made_home(home) / TOPICS / NAME) as made:
                made.write_text(json.dumps(pronouncer.known))


def forget_sounds(home: Path, in_use: Pronouncer | None = None) -> None:
    """It would keep the names that were removed."""
    for known in in_use.known.values() if in_use else ():
        known.clear()
    (home / TOPICS / NAME).unlink(missing_ok=True)
