"""Spacing around punctuation."""

import re

from decoder_core.live.words import Word
from firmware.captions.characters import NO_BREAK_SPACE
from firmware.captions.settings import CaptionSettings


def spaced(word: Word, settings: CaptionSettings) -> str:
    """French sets a space before some marks and inside guillemets; English none. A word may be just its mark."""
    if word.language != "fr":
        return word.text
    text = re.sub(r"«\s*", f"«{NO_BREAK_SPACE}", re.sub(r"\s*»", f"{NO_BREAK_SPACE}»", word.text))
    # Only marks that end the word: "10:30" has no space, and "?!" has one.
    ending = re.search(r"\s*([?!;:]+)(?=[\s»]*$)", text)
    if not ending or ending[1][0] not in settings.french_space_before:
        return text
    return text[: ending.start()] + NO_BREAK_SPACE + text[ending.start(1) :]
