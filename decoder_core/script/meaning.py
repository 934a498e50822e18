"""When a script's words may stand for other words that were heard. What is said wins."""

import re
from functools import cache
from itertools import product

from text_to_num import alpha2digit

from decoder_core.adapter.adapter import Language
from decoder_core.words.sounds import distance, sound_of_letters
from decoder_core.words.spelling import unaccented, words_of

NEGATIONS = {
    "fr": re.compile(r"n'|ne|pas|non|ni|jamais|rien|personne|aucune?s?|nul(?:le|lement)?s?|guère|sans|sauf"),
    "en": re.compile(r"no|not|never|none|nor|neither|nothing|nobody|nowhere|without|cannot|non|except|hardly|\w+n't"),
}
# What turns a word into its opposite at the cost of a sound or two.
_CONTRARY = re.compile(r"^(?:il|im|in|ir|un|ex|dis|des|de|mal|me|a)(?=\w{3})")
# Days, months, amounts and directions. Many sound alike, and one for another is a false statement.
_FACTS = {
    "fr": "lundi mardi mercredi jeudi vendredi samedi dimanche janvier février mars avril mai juin juillet août "
    "septembre octobre novembre décembre dizaine douzaine vingtaine trentaine centaine millier million milliard "
    "hausse baisse dessus dessous est ouest nord sud",
    "en": "monday tuesday wednesday thursday friday saturday sunday january february march april may june july august "
    "september october november december dozen hundred thousand million billion trillion higher lower east west north "
    "south",
}
_FRENCH_ENDINGS = [(r"(?<=\w\w)(?:er|ez|ée?s?)$", "é"), (r"(?<=\w\w)(?:ai[st]|aient)$", "ai"), (r"(?<=\w{3})[sx]$", "")]


def negations(text: str, language: Language) -> int:
    return sum(bool(NEGATIONS[language].fullmatch(word)) for word in words_of(text))


def in_figures(text: str, language: Language) -> str:
    """In lower case. "Un" is more often an article, and is left alone."""
    spaced = re.sub(r"(?<=\d)[,\s](?=\d{3}\b)", "", text.lower())
    return str(spaced if spaced in ("un", "une") else alpha2digit(spaced, language, 0))


def figures(text: str, language: Language) -> list[str]:
    return re.findall(r"(?:(?<!\S)[-.])?\d+(?:[.,]\d+)?", in_figures(text, language))


def contradicts(heard: str, written: str, language: Language) -> bool:
    """In a number, a negation, a date or a prefix. No likeness of sound excuses those."""
    ones, others = ({unaccented(word).removesuffix("s") for word in words_of(text)} for text in (heard, written))
    return (
        figures(heard, language) != figures(written, language)
        or negations(heard, language) != negations(written, language)
        or any(_are_contrary(one, other, language) for one, other in product(ones - others, others - ones))
    )


def _are_contrary(one: str, other: str, language: Language) -> bool:
    return {one, other} <= _facts(language) or bool({one, _CONTRARY.sub("", one)} & {other, _CONTRARY.sub("", other)})


@cache
def _facts(language: Language) -> set[str]:
    return {word.removesuffix("s") for word in unaccented(_FACTS[language]).split()}


def unlikeness(heard: str, written: str, language: Language) -> float:
    """From 0, if only their spelling differs, to 1."""
    one, other = (_sound(text, language) for text in (heard, written))
    return distance(one, other) / max(distance(one, "") + distance(other, ""), 1)


def differs_silently(heard: str, written: str, language: Language) -> bool:
    """Only in a French ending that is not said. `unlikeness` is too rough for that: it has "dessus" for "dessous"."""
    return _without_silent_endings(heard, language) == _without_silent_endings(written, language)


def _without_silent_endings(text: str, language: Language) -> list[str]:
    words = list(words_of(text))
    for ending, said in _FRENCH_ENDINGS if language == "fr" else ():
        words = [re.sub(ending, said, word) for word in words]
    return words


def _sound(text: str, language: Language) -> str:
    # The letters of "parle" and "parlé" have one sound, but the words do not.
    words = _without_silent_endings(in_figures(text, language), language)
    return sound_of_letters("".join(re.sub(r"é$", "ei", word) for word in words))
