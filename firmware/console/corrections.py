"""A correction is kept beside the as-aired log, and its new names are in use at once."""

import time
from pathlib import Path

from decoder_core.words.entry import Entry
from decoder_core.words.spelling import tidy
from firmware.console import events, transcript
from firmware.store.console import console_store
from firmware.web import RefusalError
from firmware.words.dictionary import opened
from firmware.words.proposals import proposed


def save(home: Path, word: int, text: str | None, by: str) -> list[str]:
    """Return the names that it proposes. With no text, the correction is taken back."""
    if not (found := transcript.word(home, word)):
        raise RefusalError(404, "There is no such word.")
    spoken, language = found
    with console_store(home) as store:
        replaced = store.execute("DELETE FROM corrections WHERE aired = ? RETURNING text", [word]).fetchall()
        if text is not None:
            row = [word, spoken, " ".join(tidy(text).split()), by, time.time()]
            store.execute("INSERT INTO corrections VALUES (?, ?, ?, ?, ?)", row)
        # Or a slip of the finger would stay in the dictionary, and air.
        withdrawn = [
            name.written
            for (old,) in replaced
            for name in _names_in(old, language)
            if not store.execute("SELECT 1 FROM corrections WHERE text LIKE ?", [f"%{name.written}%"]).fetchone()
        ]
    origin = events.origin_at(home, "correction", spoken)
    with opened(home, to_change=True) as dictionary:
        for entry in filter(None, map(dictionary.find, withdrawn)):
            if (entry.status, entry.origin, entry.topics) == ("proposed", origin, ()):
                dictionary.remove(entry.written)
        new = [name for name in _names_in(text or "", language) if not dictionary.find(name.written)]
        dictionary.add([name._replace(status="proposed", origin=origin) for name in new])
    return [name.written for name in new]


def _names_in(text: str, language: str) -> list[Entry]:
    """After a word, so that the first is not taken for the start of a sentence."""
    return proposed(f"a {tidy(text)}", "en" if language == "en" else "fr")
