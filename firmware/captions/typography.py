"""Spacing around punctuation."""

import re

from decoder_core.adapter.adapter import Language
from firmware.captions.characters import NO_BREAK_SPACE
from firmware.captions.settings import CaptionSettings


def spaced(word: str, language: Language, settings: CaptionSettings) -> str:
    """French sets a space before some marks and inside guillemets; English none. A word may be just its mark."""
    if language != "fr":
        return word
    word = re.sub(r"«\s*", f"«{NO_BREAK_SPACE}", re.sub(r"\s*»", f"{NO_BREAK_SPACE}»", word))
    # Only marks that end the word: "10:30" has no space, and "?!" has one.
    ending = re.search(r"\s*([?!;:]+)(?=[\s»]*$)", word)
    if not ending or ending[1][0] not in settings.french_space_before:
        return word
    return word[: ending.start()] + NO_BREAK_SPACE + word[ending.start(1) :]
