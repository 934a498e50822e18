"""One date, so that no sample expires; and keys that anyone can make again, so that none is a secret."""

import base64
import os
from contextlib import contextmanager
from itertools import count
from unittest.mock import patch

from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from securesystemslib.signer import CryptoSigner

NOW = 1_772_492_400.0  # 2026-03-02 23:00 UTC
SECRET, PASSWORD, KEY = "test-only", "test-only-password", "test-only-key-test-only-key-test-only"
CERTIFICATE_KEY = ec.derive_private_key(1, ec.SECP256R1())


@contextmanager
def fixed_surroundings(folder):
    with (
        patch("time.time", lambda: NOW),
        patch.dict(os.environ, CAPTIONBOX_HOME=str(folder), CAPTIONBOX_ROOT=str(folder)),
    ):
        yield


@contextmanager
def fixed_secrets():
    signers = (CryptoSigner(Ed25519PrivateKey.from_private_bytes(b"test-only%23d" % number)) for number in count())
    with (
        patch("socket.gethostname", lambda: SECRET),
        patch("secrets.token_hex", lambda _: SECRET),
        patch("secrets.token_urlsafe", lambda _: SECRET),
        patch("cryptography.fernet.Fernet.generate_key", lambda: base64.urlsafe_b64encode(KEY[:32].encode())),
        patch.object(ec, "generate_private_key", lambda _: CERTIFICATE_KEY),
        patch.object(CryptoSigner, "generate_ed25519", lambda: next(signers)),
    ):
        yield
