"""How a link between two boxes begins, over TLS: by pairing with a code, or with the key that pairing gave.

Certificates are pinned at pairing and no date is checked, so a box with a wrong clock still connects.
"""

import asyncio
import hashlib
import hmac
import secrets
import ssl
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field

from firmware.addresses import split_address
from firmware.errors import BoxError
from firmware.team import partners
from firmware.team.messages import VERSION
from firmware.team.partners import BoxName, Partner, Role, proof

PORT = 8022
PATIENCE_S = 5.0
LONGEST_LINE = 1 << 18
Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]
Hex = Annotated[str, Field(pattern="^[0-9a-f]{0,64}$")]


class Greeting(BaseModel):
    version: int = VERSION
    name: BoxName
    key: Hex = ""
    proof: Hex = ""
    role: Role | None = None  # in an answer: what the box that dialled is to the one that answers


async def dial(address: str) -> tuple[Streams, str]:
    """Also the fingerprint of the certificate that it shows, which the caller must check before saying a secret."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode, context.minimum_version = False, ssl.CERT_NONE, ssl.TLSVersion.TLSv1_3
    host, port = split_address(address, PORT)
    reader, writer = await asyncio.open_connection(host, port, ssl=context, limit=LONGEST_LINE)
    return (reader, writer), hashlib.sha256(writer.get_extra_info("ssl_object").getpeercert(True)).hexdigest()


async def exchange(streams: Streams, greeting: Greeting) -> Greeting:
    streams[1].write(greeting.model_dump_json().encode() + b"\n")
    return await _hear(streams)


async def pair(home: Path, name: str, address: str, code: str) -> Partner:
    try:
        async with asyncio.timeout(PATIENCE_S):
            streams, fingerprint = await dial(address)
            try:
                answer = await exchange(streams, Greeting(name=name, proof=proof(code, fingerprint)))
            except ValueError as error:
                raise BoxError(
                    f"{address} refused the code. A code works once, for ten minutes: make another."
                ) from error
            finally:
                streams[1].transport.abort()
    except (OSError, ValueError) as error:
        raise BoxError(
            f"No box answers at {address}. Check that it runs, has invited this one, and can be reached."
        ) from error
    if not hmac.compare_digest(answer.proof, proof(code, fingerprint, answer.key, str(answer.role))):
        raise BoxError(f"The box at {address} does not know the code. Check the address.")
    role: Role = "host" if answer.role == "guest" else "guest"
    partner = Partner(name=answer.name, role=role, key=answer.key, address=address, fingerprint=fingerprint)
    with partners.changing(home) as known:
        known.add(partner)
    return partner


async def answer(streams: Streams, home: Path, name: str, fingerprint: str) -> Partner | None:
    """The partner that has dialled. One that has only just paired dials again."""
    greeting, known = await _hear(streams), partners.read(home)
    found = next((each for each in known.paired.values() if hmac.compare_digest(each.key, greeting.key)), None)
    reply = Greeting(name=name)
    if not found:
        invitation = known.invitation
        if not (
            invitation
            and invitation.is_open
            and hmac.compare_digest(greeting.proof, proof(invitation.code, fingerprint))
        ):
            raise ValueError("not paired")
        key = secrets.token_hex(32)
        with partners.changing(home) as known:
            known.invitation = None
            known.add(Partner(name=greeting.name, role=invitation.role, key=key, channel=invitation.channel))
        reply = Greeting(
            name=name, key=key, role=invitation.role, proof=proof(invitation.code, fingerprint, key, invitation.role)
        )
    streams[1].write(reply.model_dump_json().encode() + b"\n")
    await streams[1].drain()
    return found


async def _hear(streams: Streams) -> Greeting:
    greeting = Greeting.model_validate_json(await streams[0].readline())
    if greeting.version != VERSION:
        raise ValueError("another release")
    return greeting
