"""The key that signs updates, and replacing it.

A box trusts the keys of the system that it runs. So a new key is first only trusted, by builds that the old one signs;
once every box runs one of those, it signs, and the old one is trusted no more.
"""

import os
import secrets
import ssl
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from decoder_core.files import replacing
from firmware.certificate import certificate_in
from firmware.errors import BoxError
from firmware.unit.firmware_name import Firmware

SIGNING, NEXT, RETIRED = "signing.pem", "next.pem", "retired.pem"
FIRST_BUILD = "next-is-trusted-since.txt"


class Keys:
    def __init__(self, folder: Path) -> None:
        self._folder = folder.absolute()
        self.signing, self._next, self._first_build = (self._folder / name for name in (SIGNING, NEXT, FIRST_BUILD))

    def make_if_missing(self, say: Callable[[str], None]) -> None:
        if not self.signing.exists():
            say(f"Making a key in {self._folder}. Keep a copy: these boxes will take no update that it has not signed.")
            self._folder.mkdir(0o700, parents=True, exist_ok=True)
            self._write(self.signing, _new_key())

    def keyring(self) -> str:
        trusted = (path for path in (self.signing, self._next) if path.exists())
        return "".join(ssl.DER_cert_to_PEM_cert(certificate_in(path)) for path in trusted)

    def note_build(self, firmware: Firmware) -> None:
        if self._next.exists() and not self._first_build.exists():
            self._write(self._first_build, firmware.version.encode())

    def add_next(self) -> None:
        if not self.signing.exists():
            raise BoxError(f"There is no key in {self._folder}. Give the folder that 'image' uses to --keys.")
        if self._next.exists():
            raise BoxError("A new key is waiting already. Build and publish an image, then run 'firmware-key switch'.")
        self._first_build.unlink(missing_ok=True)
        self._write(self._next, _new_key())

    def switch(self) -> str:
        """Return the oldest version that takes updates from now on. The old key is kept, for a box that was missed."""
        if not (self._next.exists() and self._first_build.exists()):
            raise BoxError("No build trusts a new key yet. Run 'firmware-key new', then build and publish an image.")
        self._write(self._folder / f"{self._first_build.read_text()}-{RETIRED}", self.signing.read_bytes())
        self._next.replace(self.signing)
        return self._first_build.read_text()

    def _write(self, path: Path, content: bytes) -> None:
        """It belongs to the folder's owner, though root builds."""
        with replacing(path) as made:
            made.touch(0o600)
            made.write_bytes(content)
            os.chown(made, self._folder.stat().st_uid, -1)


def _new_key() -> bytes:
    """RAUC finds a certificate by its name, and tries only the first of that name."""
    key, pem = ec.generate_private_key(ec.SECP256R1()), serialization.Encoding.PEM
    name = x509.Name.from_rfc4514_string(f"CN=captionbox firmware {secrets.token_hex(4)}")
    dates = datetime(1970, 1, 1), datetime(2099, 1, 1)  # a box's clock may show any
    builder = x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number(), *dates)
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return builder.sign(key, hashes.SHA256()).public_bytes(pem) + secret
