"""What each token writes, and which may be written at all."""

import re
from collections.abc import Sequence

import numpy as np

from decoder_core.network.sizes import Floats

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


def breaks_word(text: str) -> bool:
    return text.startswith(" ") or is_mark(text)


def is_mark(text: str) -> bool:
    return bool(text) and not text.strip(".,?!:")
