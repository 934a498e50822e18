"""Ranks the parts of a text by its keywords: the words of content that it has more than once."""

from collections import Counter
from collections.abc import Collection

from decoder_core.adapter.adapter import Language
from decoder_core.words.general import general_score
from decoder_core.words.scores import score_of
from decoder_core.words.spelling import words_of

LEAST_MENTIONS = 2  # a news story is short, and with three, many have no keyword at all
COMMONEST_CONTENT = score_of(1e-3)  # a commoner word is grammar


def content_words(text: str, language: Language) -> list[str]:
    """A plural counts with its singular."""
    words = (word for word in words_of(text) if len(word) > 2 and general_score(word, language) < COMMONEST_CONTENT)
    return [word.removesuffix("s") for word in words]


def keywords_of(text: str, language: Language) -> set[str]:
    return {word for word, count in Counter(content_words(text, language)).items() if count >= LEAST_MENTIONS}


def importance(part: str, keywords: Collection[str]) -> float:
    """The share of its words that are keywords."""
    words = words_of(part)
    return sum(word.removesuffix("s") in keywords for word in words) / max(len(words), 1)
