"""What counts as one word, for word lists, n-gram models and the search alike.

A hyphen parts words as a space does, since people and the recogniser write either. So does an elision ("l'", "qu'")
or a possessive ("'s"), so that a name is the same word with or without one.
"""

import re
import unicodedata

LONGEST_ACRONYM = 5
ELISION = re.compile(r"(?:[cdjlmnst]|qu|jusqu|lorsqu|puisqu)'(?=\w)", re.IGNORECASE)
WORD = re.compile(rf"{ELISION.pattern}|(?<=\w)'s\b|[^\W_]+(?:'(?!s\b)[^\W_]+)*", re.IGNORECASE)
# Unicode's own limit on a letter's accents. Putting more in order takes a time that grows with the square.
_PILED_ACCENTS = re.compile("([\u0300-\u036f]{30})[\u0300-\u036f]+")
_LIGATURES = str.maketrans({"œ": "oe", "Œ": "Oe", "æ": "ae", "ß": "ss", "ø": "o", "Ø": "O", "ł": "l", "Ł": "L"})


def tidy(text: str) -> str:
    """One way to write each accent, apostrophe and hyphen."""
    for other, plain in ("\u2019'", "\u02bc'", "\u2010-", "\u2011-"):
        text = text.replace(other, plain)
    text = text.replace("\u00ad", "").replace("\u200b", "")
    return text if text.isascii() else unicodedata.normalize("NFC", _PILED_ACCENTS.sub(r"\1", text))


def words_of(text: str) -> tuple[str, ...]:
    """In lower case. The text is tidy."""
    return tuple(WORD.findall(text.lower()))


def unaccented(text: str) -> str:
    if text.isascii():
        return text
    return unicodedata.normalize("NFKD", text.translate(_LIGATURES)).encode("ascii", "ignore").decode()


def capitalised(text: str) -> str:
    """One that has capitals of its own, like "iPhone", keeps them."""
    return text[:1].upper() + text[1:] if text.partition(" ")[0].islower() else text


def as_a_name(capitals: str) -> str:
    return re.sub(r"(?<=\bMc)\w", lambda letter: letter[0].upper(), capitals.title())
