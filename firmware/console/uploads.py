"""A document or a list that is sent as the body of a request."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic import BaseModel, Field

from decoder_core.adapter.adapter import Language
from decoder_core.errors import DecoderError
from firmware.errors import BoxError


class Upload(BaseModel):
    name: str = Field(pattern=r"^[^/\x00-\x1f]{1,100}$")
    topic: str = ""
    language: Language = "fr"
    word_class: str = ""


@contextmanager
def as_file(name: str, content: bytes) -> Iterator[Path]:
    """A message about it gives only the name that the user knows."""
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / (name.lstrip(".") or "file")).write_bytes(content)
        try:
            yield path
        except (BoxError, DecoderError) as error:
            raise BoxError(str(error).replace(f"{folder}/", "")) from error
