"""Whole words only, so that no innocent neighbour is touched. A word that has a clean meaning too is not listed."""

import re
from collections.abc import Iterable

from decoder_core.adapter.adapter import Language
from firmware.house_style.matching import keys_of

_IN_BOTH = r"(?:mother)?fuck(?:s|ed|ers?|ing?)?|(?:bull)?shit(?:s|ty)?|assholes?"
_RUDE = {
    "en": rf"{_IN_BOTH}|cunts?|cocksuckers?|dickheads?|bitch(?:es)?|goddamn(?:ed|it)?|wankers?|twats?|nigg(?:er|a)s?"
    r"|faggots?",
    "fr": rf"{_IN_BOTH}|merdes?|emmerd(?:e|es|ent|er|eurs?|euses?)|putains?|putes?|salopes?|conn(?:ards?|asses?)"
    r"|encul(?:er|ée?s?)|chier|nique[rz]|pédés?|bougnoules?|tabarna(?:k|c|que)s?|c[âa]liss(?:e|es)?|esties?|[oe]stis?",
}


class ProfanityFilter:
    def __init__(self, mask: str, also_rude: Iterable[str], not_rude: Iterable[str]) -> None:
        self._mask = mask
        self._also, self._not = ({key for word in words for key in keys_of(word)} for words in (also_rude, not_rude))
        self._rude = {language: re.compile(pattern) for language, pattern in _RUDE.items()}

    def clean(self, text: str, language: Language) -> str:
        def judge(found: re.Match[str]) -> str:
            word = found[0].casefold()
            is_rude = word in self._also or (word not in self._not and self._rude[language].fullmatch(word))
            return self._mask if is_rude else found[0]

        return re.sub(r"(?i)pique-\w+|\w+", judge, text)
