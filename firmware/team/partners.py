"""The boxes that this one is paired with, and its open invitation: `partners.json`, which holds their keys."""

import base64
import hashlib
import hmac
import re
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal

from filelock import FileLock
from pydantic import BaseModel, Field, ValidationError

from decoder_core.files import replacing
from firmware.captions.codes import Channel
from firmware.errors import BoxError
from firmware.store.home import PARTNERS, made_home

INVITATION_S = 600
MOST_PARTNERS = 16
Role = Literal["host", "guest"]
BoxName = Annotated[str, Field(min_length=1, max_length=80, pattern=r"^[^\x00-\x1f]+$")]


class Partner(BaseModel):
    name: BoxName
    role: Role  # what it is to this box
    key: str
    address: str | None = None  # if this box dials it
    fingerprint: str | None = None  # of its certificate, likewise
    channel: Channel | None = None  # a guest that has a channel to itself takes no turns


class Invitation(BaseModel):
    code: str
    role: Role  # what the invited box will be to this one
    channel: Channel | None = None
    made_at: float

    @property
    def is_open(self) -> bool:
        return 0 <= time.time() - self.made_at < INVITATION_S


class Partners(BaseModel):
    version: Literal[1] = 1
    paired: dict[str, Partner] = {}
    invitation: Invitation | None = None

    def add(self, partner: Partner) -> None:
        """Two boxes may have one host name. A box has one host at a time."""
        if partner.role == "host":
            self.paired = {name: each for name, each in self.paired.items() if each.role != "host"}
        if len(self.paired) >= MOST_PARTNERS:
            raise BoxError(f"This box has {MOST_PARTNERS} partners already. Remove one.")
        names = (partner.name[:76] + f" {number}" * (number > 1) for number in range(1, MOST_PARTNERS + 2))
        partner.name = next(name for name in names if name not in self.paired)
        self.paired[partner.name] = partner


def read(home: Path) -> Partners:
    try:
        return Partners.model_validate_json((home / PARTNERS).read_bytes())
    except FileNotFoundError:
        return Partners()
    except (OSError, ValidationError) as error:
        raise BoxError(f"Cannot read {home / PARTNERS}. Update captionbox, or delete it and pair again.") from error


@contextmanager
def changing(home: Path) -> Iterator[Partners]:
    with FileLock(made_home(home) / f".{PARTNERS}.lock"):
        yield (partners := read(home))
        with replacing(home / PARTNERS) as made:
            made.touch(0o600)
            made.write_text(partners.model_dump_json())


def invite(home: Path, role: str, channel: str | None = None) -> str:
    """A code of 80 bits: too many to guess from a proof that was overheard."""
    code = base64.b32encode(secrets.token_bytes(10)).decode()
    try:
        asked = {"role": role.lower(), "channel": channel.upper() if channel else None}
        invitation = Invitation.model_validate({"code": code, "made_at": time.time()} | asked)
    except ValidationError as error:
        raise BoxError("The other box is a 'guest' or a 'host', and a channel is CC1 to CC4.") from error
    with changing(home) as partners:
        partners.invitation = invitation
    return "-".join(re.findall("....", code))


def remove(home: Path, name: str) -> None:
    with changing(home) as partners:
        if not partners.paired.pop(name, None):
            raise BoxError(f"There is no partner '{name}'. See 'captionbox partner list'.")


def proof(code: str, *facts: str) -> str:
    """That one knows the code, and sees these facts. A box in the middle would see another certificate."""
    typed = re.sub("[^A-Z2-7]", "", code.upper().replace("0", "O").replace("1", "I").replace("8", "B"))
    return hmac.new(typed.encode(), "\n".join(facts).encode(), hashlib.sha256).hexdigest()
