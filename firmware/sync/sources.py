"""Where signed files come from: the server, a mirror for the base model, or a USB stick. None is trusted."""

import base64
import hashlib
import json
import warnings
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Protocol, TypeVar

import urllib3
from cryptography.fernet import Fernet, InvalidToken
from pydantic import BaseModel, ValidationError

from firmware.errors import BoxError
from firmware.passwords import digest
from firmware.sync.membership import Membership
from firmware.sync.messages import LARGEST_MESSAGE_BYTES

TIMEOUT = urllib3.Timeout(connect=15, read=90)
BLOCK_BYTES = 1 << 18
STICK_KEYS = "keys.json"
ONLY_REDIRECTS = urllib3.Retry(total=None, connect=0, read=0, other=0, redirect=5, respect_retry_after_header=False)
Parsed = TypeVar("Parsed", bound=BaseModel)

warnings.filterwarnings("ignore", category=urllib3.exceptions.SystemTimeWarning)  # a pinned certificate has no dates


class MissingError(BoxError):
    pass


class Source(Protocol):
    def read(self, path: str, start: int = 0) -> Iterator[bytes]:
        """`path` is metadata/NAME or files/SHA256."""


class Server:
    def __init__(self, member: Membership) -> None:
        self._url, self._key = member.url, member.key
        self._pool = urllib3.PoolManager(cert_reqs="CERT_NONE", assert_fingerprint=member.fingerprint, retries=False)

    def read(self, path: str, start: int = 0) -> Iterator[bytes]:
        return self._request("GET", path, None, start)

    def send(self, path: str, body: BaseModel | bytes = b"", method: str = "POST") -> bytes:
        reply = bytearray()
        for block in self._request(
            method, path, body if isinstance(body, bytes) else body.model_dump_json().encode(), 0
        ):
            reply += block
            if len(reply) > 2 * LARGEST_MESSAGE_BYTES:
                raise BoxError(f"{self._url} sent too long an answer. Check the server.")
        return bytes(reply)

    def ask(self, path: str, body: BaseModel, kind: type[Parsed]) -> Parsed:
        try:
            return kind.model_validate_json(self.send(path, body))
        except ValidationError as error:
            raise BoxError(f"{self._url} sent an answer that makes no sense. Update captionbox.") from error

    def close(self) -> None:
        self._pool.clear()

    def _request(self, method: str, path: str, body: bytes | None, start: int) -> Iterator[bytes]:
        return _blocks(
            self._pool, method, f"{self._url}/box/{path}", body, start, {"Authorization": f"Bearer {self._key}"}
        )


class Mirror:
    """Any web server, which may redirect. It is not told the box's key."""

    def __init__(self, url: str) -> None:
        self._url = url.rstrip("/")

    def read(self, path: str, start: int = 0) -> Iterator[bytes]:
        with urllib3.PoolManager(retries=ONLY_REDIRECTS) as pool:
            yield from _blocks(pool, "GET", f"{self._url}/{path.rpartition('/')[2]}", None, start, {})


class Stick:
    """All but the base model is encrypted, since sticks get lost."""

    def __init__(self, folder: Path, member: Membership) -> None:
        name = stick_folder_name(member.mark)
        self._folder = folder if folder.name == name else folder / name
        if not self._folder.is_dir():
            raise BoxError(f"{folder} holds nothing for {member.organisation}. Run 'captionbox-fleet stick' on it.")
        try:
            sealed_key = json.loads((self._folder / STICK_KEYS).read_bytes())[str(member.box)]
            self._cipher = Fernet(box_cipher(digest(member.key)).decrypt(sealed_key))
        except (OSError, ValueError, LookupError, TypeError, InvalidToken) as error:
            raise BoxError(
                "The stick has no key for this box, which is revoked or has joined since. Write the stick again."
            ) from error

    def read(self, path: str, start: int = 0) -> Iterator[bytes]:
        if (sealed := self._folder / f"{path}.sealed").exists():
            try:
                yield self._cipher.decrypt(sealed.read_bytes())[start:]
            except InvalidToken as error:
                raise BoxError(f"{sealed} is damaged. Write the stick again.") from error
        elif (self._folder / path).exists():
            with (self._folder / path).open("rb") as file:
                file.seek(start)
                yield from iter(lambda: file.read(BLOCK_BYTES), b"")
        else:
            raise MissingError(f"{self._folder / path} is missing. Write the stick again.")


def stick_folder_name(mark: str) -> str:
    return f"captionbox-{mark}"


def box_cipher(key_digest: str) -> Fernet:
    """Only one box and its server can make it."""
    return Fernet(base64.urlsafe_b64encode(hashlib.sha256(f"stick {key_digest}".encode()).digest()))


def _blocks(
    pool: urllib3.PoolManager, method: str, url: str, body: bytes | None, start: int, headers: dict[str, str]
) -> Iterator[bytes]:
    place = urllib3.util.parse_url(url).netloc
    headers = headers | ({"Range": f"bytes={start}-"} if start else {})
    try:
        with pool.request(
            method,
            url,
            body=body,
            headers=headers,
            timeout=TIMEOUT,
            preload_content=False,
            decode_content=False,
        ) as response:
            if response.status not in (200, 206):
                why = f"{place} answered {response.status}. Check the server."
                with suppress(ValueError, LookupError, TypeError):
                    why = " ".join(json.loads(response.read(4000))["error"].split())
                raise (MissingError if response.status == 404 else BoxError)(why)
            unwanted = start * (response.status == 200)  # it does not know ranges
            while block := response.read1(BLOCK_BYTES):
                yield block[unwanted:]
                unwanted = max(unwanted - len(block), 0)
            response.release_conn()
    except urllib3.exceptions.HTTPError as error:
        if "Fingerprints did not match" in str(error):
            raise BoxError(f"{place} is not the server that made this box's token. Check its address.") from error
        raise BoxError(f"Cannot reach {place}, or the line was cut. Check the network.") from error
