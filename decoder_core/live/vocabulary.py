"""What each token writes, and which may be written at all."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np

from decoder_core.network.sizes import Floats
from decoder_core.words.spelling import unaccented

REMEMBERED_SPELLINGS = 2000
WORD_START = "▁"
SENTENCE_ENDS = (".", "?", "!")
# French and English letters, and those of the foreign names that Line 21 can show.
_WRITABLE = re.compile(r"[▁ -~À-ÖØ-öø-ÿŒœ€£]+")


def spell(tokens: Sequence[str]) -> list[str]:
    """A leading space starts a word. Control tokens write nothing; <unk> mostly stands for a quotation mark."""
    return ["" if token.startswith("<") else token.replace(WORD_START, " ") for token in tokens]


def writable(tokens: Sequence[str]) -> Floats:
    """1 for a token that may be written, 0 for one in another of the model's alphabets."""
    return np.array([bool(_WRITABLE.fullmatch(token)) for token in tokens], np.float32)


class Speller:
    """The tokens that the network was trained to write a text with: byte-pair merges, in the order of their numbers."""

    def __init__(self, tokens: Sequence[str]) -> None:
        self._numbers = {text: number for number, text in enumerate(spell(tokens)) if text}
        self.tokens = lru_cache(REMEMBERED_SPELLINGS)(self._tokens)

    def _tokens(self, text: str) -> tuple[int, ...]:
        known = self._numbers
        parts = [
            plain for letter in text for plain in (letter if letter in known else unaccented(letter)) if plain in known
        ]
        while merges := [(known[a + b], at) for at, (a, b) in enumerate(pairwise(parts)) if a + b in known]:
            at = min(merges)[1]
            parts[at : at + 2] = [parts[at] + parts[at + 1]]
        return tuple(known[part] for part in parts)


def breaks_word(text: str) -> bool:
    return text.startswith(" ") or is_mark(text)


def is_mark(text: str) -> bool:
    return bool(text) and not text.strip(".,?!:")
