"""A word as rules see it: without its case or the marks around it."""

import re
import unicodedata
from typing import NamedTuple

_PARTS = re.compile(r"(\W*)(.*?)([^\w%$]*)", re.DOTALL)
ELISION = re.compile(r"(?:[cdjlmnst]|qu|jusqu|lorsqu|puisqu)'(?=\w)", re.IGNORECASE)


class Parts(NamedTuple):
    before: str
    core: str
    after: str


def parts_of(text: str) -> Parts:
    found = _PARTS.fullmatch(text)
    return Parts(*found.groups()) if found and found[2] else Parts("", "", text)


def keys_of(text: str) -> tuple[str, ...]:
    """A hyphen counts as a space, since the recogniser writes either."""
    plain = unicodedata.normalize("NFC", text).casefold().replace("\u2019", "'").replace("-", " ")
    return tuple(filter(None, (parts_of(word).core for word in plain.split())))


def capitalised(text: str) -> str:
    """One that has capitals of its own, like "iPhone", keeps them."""
    return text[:1].upper() + text[1:] if text.islower() else text
