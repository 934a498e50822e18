"""The published model that ours is built from."""

import hashlib
import json
from pathlib import Path

from decoder_core.errors import DecoderError

REPOSITORY = "nvidia/parakeet-tdt-0.6b-v3"
REVISION = "541d1f99c6b0c3cd0b11a95167540bb8edefd82b"
SHA256 = {
    "model.safetensors": "3a2026366188c8c68598edbbff92f8d11590a08e0ae2e6775544e7b07d6a5e11",
    "tokenizer.json": "bd321b096832a3f270bd3b2a88823957920f1a5c5ada71114a26ea729d0cbe91",
}


def download(name: str) -> Path:
    """Fetch a file into the Hugging Face cache, with a progress bar, unless it is there already."""
    from huggingface_hub import hf_hub_download  # slow to import, and needed only to build

    try:
        path = Path(hf_hub_download(REPOSITORY, name, revision=REVISION))
    except Exception as error:  # the hub's client lets its HTTP library's own errors through
        cause = str(error).partition("\n")[0].rstrip(".")
        raise DecoderError(
            f"Cannot download {name} of {REPOSITORY} ({cause}). "
            "Check the network and the disk, or give --model a folder built elsewhere."
        ) from error
    with path.open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != SHA256[name]:
            raise DecoderError(f"The download {path.resolve()} is damaged. Delete it and try again.")
    return path


def download_tokens() -> list[str]:
    numbers = json.loads(download("tokenizer.json").read_bytes())["model"]["vocab"]
    return sorted(numbers, key=numbers.get)
