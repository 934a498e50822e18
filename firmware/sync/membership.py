"""What a box knows of its server, and how its last sync went. Two small files in its home."""

import base64
import hashlib
import secrets
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, ValidationError

from decoder_core.files import replacing
from firmware.errors import BoxError
from firmware.store.home import MEMBERSHIP, SYNC, made_home
from firmware.unit.stored import Version, parsed

FINGERPRINT_BYTES = 32


class Membership(BaseModel):
    version: Version = 1
    url: str
    fingerprint: str  # of the server's certificate: no date and no authority is involved
    key: str  # made here. The server keeps only its digest
    token: str = ""  # the digest of the one that it joined with
    box: int | None = None  # until the server has answered
    organisation: str = ""
    root: str = ""  # the first one, from which every later key is signed
    mark: str = ""  # the organisation's, since two may have one name


class SyncState(BaseModel):
    version: Version = 1
    epoch: str = ""
    server_time: float = 0  # the latest that the server has told
    synced_at: float | None = None  # by the server's clock
    fault: str | None = None
    aired_to: int = 0  # the last row of the log that was sent
    corrected_to: float = 0  # when the corrections were last sent, by the box's clock
    recorded_to: str = ""  # and the last recording
    forgotten: dict[str, float] | None = None


def token_of(secret: str, fingerprint: str) -> str:
    return f"cb1.{secret}.{base64.b32encode(bytes.fromhex(fingerprint)).decode().rstrip('=').lower()}"


def parts_of(token: str) -> tuple[str, str]:
    """The secret, and the server's fingerprint."""
    with suppress(ValueError):
        kind, secret, spelt = "".join(token.split()).split(".")
        if kind == "cb1" and len(fingerprint := base64.b32decode(f"{spelt}====", casefold=True)) == FINGERPRINT_BYTES:
            return secret, fingerprint.hex()
    raise BoxError("That is not a whole token. Copy it again from 'captionbox-fleet token', or from the fleet page.")


def new_key() -> str:
    return secrets.token_urlsafe(hashlib.sha256().digest_size)


def membership(home: Path) -> Membership | None:
    try:
        content = (path := home / MEMBERSHIP).read_bytes()
    except FileNotFoundError:
        return None
    return parsed(Membership, content, path, "is damaged. Delete it, and join again.")


def joined(home: Path) -> Membership:
    if not (found := membership(home)) or found.box is None:
        raise BoxError("This box has no server. Run 'captionbox join URL TOKEN'.")
    return found


def sync_state(home: Path) -> SyncState:
    """Without it, a sync only sends again what the server has already."""
    with suppress(OSError, ValidationError):
        return SyncState.model_validate_json((home / SYNC / "state.json").read_bytes())
    return SyncState()


def save(home: Path, what: Membership | SyncState) -> None:
    with replacing(made_home(home) / (MEMBERSHIP if isinstance(what, Membership) else f"{SYNC}/state.json")) as made:
        made.touch(0o600)
        made.write_text(what.model_dump_json())
