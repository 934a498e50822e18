"""What the box sends: the as-aired text, corrections and, if allowed, audio. Nothing of a private event is among it."""

import time
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from urllib.parse import urlencode

from firmware.console import events, transcript
from firmware.store.console import console_store
from firmware.store.database import open_for_reading
from firmware.store.export import reading_log
from firmware.store.home import CONSOLE, LOG, RECORDINGS
from firmware.sync.membership import SyncState
from firmware.sync.messages import LONGEST_TEXT, MOST_AT_ONCE, Aired, AiredWord, Corrections
from firmware.sync.sources import Server
from firmware.voices.forgetting import consent
from firmware.voices.shelf import key_of

CORRECTED_WITHIN_S = 90 * 86_400


def has_unsent(home: Path, state: SyncState) -> bool:
    """The corrections' file is judged by its time: opening it writes to the card, and one taken back leaves no row."""
    if not (home / LOG).exists():
        return False
    if (home / CONSOLE).exists() and state.corrected_to < (home / CONSOLE).stat().st_mtime <= time.time():
        return True
    with reading_log(home) as log:
        return bool(log.execute("SELECT coalesce(max(id), 0) != ? FROM aired", [state.aired_to]).fetchone()[0])


def send_text(home: Path, server: Server, state: SyncState, save: Callable[[], None]) -> int:
    """Return how many words went."""
    if not (home / LOG).exists():
        return 0
    with closing(open_for_reading(home / LOG)) as log:
        (last,) = log.execute("SELECT coalesce(max(id), 0) FROM aired").fetchone()
        first = log.execute("SELECT coalesce(min(id), 1) FROM aired").fetchone()[0]
    private, count = events.spans(home), 0
    state.aired_to = max(state.aired_to if state.aired_to <= last else 0, first - 1)  # or the log is a new one
    while state.aired_to < last:
        rows = range(state.aired_to + 1, min(state.aired_to + MOST_AT_ONCE, last) + 1)
        words = [
            AiredWord(
                number=each.id,
                output=output[:LONGEST_TEXT],
                text=each.text[:LONGEST_TEXT],
                start=each.start,
                end=each.end,
                language="en" if each.language == "en" else "fr",
                respeaker=each.respeaker,
            )
            for output, each in transcript.words_in_rows(home, rows)
            if not any(start < each.end and each.start < end for start, end in private)
        ]
        server.send("aired", Aired(words=words))
        state.aired_to, count = rows[-1], count + len(words)
        save()
    with console_store(home) as store:
        since = (now := time.time()) - CORRECTED_WITHIN_S
        corrected = store.execute("SELECT aired, text, spoken FROM corrections WHERE spoken >= ?", [since]).fetchall()
    texts = {
        row: text[:LONGEST_TEXT] for row, text, at in corrected if not any(start <= at <= end for start, end in private)
    }
    server.send("corrections", Corrections(since=since, texts=texts))
    state.corrected_to = now
    return count


def send_audio(home: Path, server: Server, state: SyncState, save: Callable[[], None], agreed: Sequence[str]) -> int:
    """Return how many recordings went: only those of people who still agree, in the console or in the settings."""
    if not (home / LOG).exists():
        return 0
    with closing(open_for_reading(home / LOG)) as log:
        rows = log.execute("SELECT file, at, respeaker FROM recordings ORDER BY id").fetchall()
    agrees = dict.fromkeys(map(key_of, agreed), True) | consent(home)
    sent_to, count = next((at + 1 for at, row in enumerate(rows) if row["file"] == state.recorded_to), 0), 0
    for file, started, respeaker in rows[sent_to:]:
        path = home / RECORDINGS / file
        if path.exists() and agrees.get(key_of(respeaker)):
            sound = path.read_bytes()
            if not events.any_between(home, started, started + len(sound) / events.BYTES_A_SECOND):
                server.send(f"recordings?{urlencode({'respeaker': respeaker, 'started': started})}", sound)
                count += 1
        state.recorded_to = file
        save()
    return count
