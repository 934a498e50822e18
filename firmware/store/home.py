import os
from pathlib import Path

from platformdirs import user_data_path

from firmware.errors import BoxError

LOG, RECORDINGS, TAKEN, RESUME = "as-aired.sqlite3", "recordings", "taken", "resume.json"
WORDS, TOPICS, VOICES = "words.sqlite3", "topics", "voices"
MEMBERSHIP, INVITATION, SYNC, SETS = "server.json", "invitation.json", "sync", "sets"
BENCH_REPORTS, REPEATS = "bench-reports", "repeats"
SETTINGS, CONSOLE, PARTNERS, CERTIFICATE = "settings.toml", "console.sqlite3", "partners.json", "certificate.pem"


def home() -> Path:
    return Path(os.environ.get("CAPTIONBOX_HOME") or user_data_path("captionbox")).absolute()


def given_or_own(config: Path | None) -> Path | None:
    """The settings file that a command was given, or else the box's own if it has one."""
    own = home() / SETTINGS
    return config or (own if own.exists() else None)


def made_home(folder: Path) -> Path:
    try:
        for each in (folder, *(folder / name for name in (RECORDINGS, TAKEN, TOPICS, VOICES, SYNC, SETS))):
            each.mkdir(0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise BoxError(f"Cannot make {error.filename}: {error.strerror}. Mend that, or set CAPTIONBOX_HOME.") from error
    return folder
