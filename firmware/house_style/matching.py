"""A word as rules see it: without its case or the marks around it."""

import re
from typing import NamedTuple

from decoder_core.words.spelling import tidy

_PARTS = re.compile(r"(\W*+)(.*[\w%$])?(.*)", re.DOTALL)


class Parts(NamedTuple):
    before: str
    core: str
    after: str


def parts_of(text: str) -> Parts:
    found = _PARTS.fullmatch(text)
    return Parts(*found.groups()) if found and found[2] else Parts("", "", text)


def keys_of(text: str) -> tuple[str, ...]:
    """A hyphen counts as a space, since the recogniser writes either."""
    plain = tidy(text).casefold().replace("-", " ")
    return tuple(filter(None, (parts_of(word).core for word in plain.split())))
