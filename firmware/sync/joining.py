"""Joining a server, with a token that works once."""

import shutil
from contextlib import closing
from pathlib import Path

from pydantic import BaseModel

from decoder_core.files import replacing
from firmware.addresses import split_address
from firmware.errors import BoxError
from firmware.passwords import digest
from firmware.store.home import INVITATION, SYNC
from firmware.sync.membership import Membership, membership, new_key, parts_of, save
from firmware.sync.messages import SERVER_PORT, Joining, Welcome
from firmware.sync.sources import Server
from firmware.unit.stored import Version, parsed


class Invitation(BaseModel):
    version: Version = 1
    url: str
    token: str


def server_url(address: str) -> str:
    try:
        host, port = split_address(address.removeprefix("https://").rstrip("/"), SERVER_PORT)
    except ValueError as error:
        raise BoxError(f"Give the server's address as https://HOST:{SERVER_PORT}.") from error
    return f"https://[{host}]:{port}" if ":" in host else f"https://{host}:{port}"


def expect_to_join(home: Path, address: str, token: str) -> None:
    """A unit may first meet its server months after it was enrolled."""
    with replacing(home / INVITATION) as made:
        made.touch(0o600)
        made.write_text(Invitation(url=address, token=token).model_dump_json())


def join_as_invited(home: Path, name: str) -> None:
    path = home / INVITATION
    invitation = parsed(Invitation, path.read_bytes(), path, "is damaged. Give the unit a new boot file.")
    if (member := membership(home)) and member.box and member.token == digest(parts_of(invitation.token)[0]):
        (home / INVITATION).unlink()  # the power went just as it had joined
    else:
        join(home, invitation.url, invitation.token, name)


def join(home: Path, address: str, token: str, name: str) -> Membership:
    """If the answer is lost, the same box can ask again with the same key: it is saved first, or made from the old."""
    secret, fingerprint = parts_of(token)
    url, before = server_url(address), membership(home)
    key = new_key() if not before else digest(before.key + secret) if before.box else before.key
    member = Membership(url=url, fingerprint=fingerprint, key=key, token=digest(secret))
    asked = Joining(token=secret, key=member.key, name=name)
    if before and before.box:
        asked.was_in, asked.old_key = before.mark, before.key
    elif member != before:
        save(home, member)
        shutil.rmtree(home / SYNC)
    with closing(Server(member)) as server:
        member = member.model_copy(update=server.ask("join", asked, Welcome).model_dump())
    # A new token is new trust, even in a server whose keys have gone back to those of a backup.
    shutil.rmtree(home / SYNC / "metadata", ignore_errors=True)
    save(home, member)
    (home / INVITATION).unlink(missing_ok=True)
    return member
