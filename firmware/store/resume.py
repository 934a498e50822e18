"""What a box that restarts in mid-programme takes up again."""

import logging
import os
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from decoder_core.files import replacing
from decoder_core.live.language_choice import Spoken
from firmware.captions.settings import Position
from firmware.control.air import AirState

LONGEST_BREAK_S = 3600  # after a longer one, the programme is over

log = logging.getLogger(__name__)


class Resume(BaseModel, frozen=True):
    """None is what the settings say."""

    version: Literal[1] = 1
    saved_at: float | None = None  # Unix time, unless the clock was plainly wrong
    air: AirState | None = None
    muted: bool = False
    language: Spoken | None = None
    topic: str | None = None  # "" for none
    script: str | None = None  # one of the console's; "" for none
    position: Position = "normal"
    holder: str | None = None  # the seat elsewhere that held the air
    alarms: dict[str, str] = {}  # those that the webhook and SNMP have yet to see cleared; they outlast the programme


def load(path: Path, unix_s: float) -> Resume:
    """A clock that has woken in the past cannot say that the programme is over, so it resumes."""
    try:
        saved, true_at = Resume.model_validate_json(path.read_bytes()), path.stat().st_mtime
    except FileNotFoundError:
        return Resume()
    except (OSError, ValidationError):
        log.warning("Cannot read %s, so nothing is resumed.", path)
        return Resume()
    return Resume(alarms=saved.alarms) if saved.saved_at and unix_s - true_at > LONGEST_BREAK_S else saved


def save(path: Path, state: Resume) -> None:
    if state.model_copy(update={"saved_at": None}) == Resume():
        path.unlink(missing_ok=True)
        return
    with replacing(path) as made:
        made.write_text(state.model_dump_json())
        restate(made, state.saved_at)


def restate(path: Path, unix_s: float | None) -> None:
    """The file's time says when it was last true. Changing only that spares the card of an idle box."""
    if unix_s and path.exists():
        os.utime(path, (unix_s, unix_s))
