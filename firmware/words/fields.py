"""An entry from the text of its fields, and back. A fault is a ValueError that says what to write."""

import re
import unicodedata
from collections.abc import Mapping
from datetime import date
from functools import lru_cache
from typing import Any, TypeVar

from decoder_core.adapter.adapter import Language
from decoder_core.words.entry import Entry, Status
from decoder_core.words.sounds import sound_of_ipa
from decoder_core.words.spelling import WORD, tidy, unaccented
from firmware.errors import BoxError
from firmware.words.names import topic_name

LONGEST_ENTRY = 80
MOST_WORDS = 8
MOST_FORMS = 10
_SEVERAL = re.compile(r"[|;,/\n]")
_LANGUAGES: dict[Language, str] = {"fr": "fr fra fre french francais", "en": "en eng english anglais"}
_STATUSES: dict[Status, str] = {
    "active": "active actif accepted accepte",
    "proposed": "proposed propose proposee",
    "rejected": "rejected rejete rejetee refuse",
}
_CLASSES = {"JOUEUR": "PLAYER", "JOUEUSE": "PLAYER", "EQUIPE": "TEAM", "DEPUTE": "MEMBER", "LIEU": "PLACE"}
Choice = TypeVar("Choice")


def entry_of(fields: Mapping[str, str]) -> Entry:
    """The keys are among Entry's own."""
    if (said := fields.get("pronunciation", "").strip()) and not re.search(r"^[/[]|[\u0250-\u02ff]", said):
        # It is an ordinary spelling, whatever its column is called.
        fields = {**fields, "pronunciation": "", "sounds_like": f"{fields.get('sounds_like', '')}|{said}"}
    return Entry(**{name: _READERS[name](text) for name, text in fields.items() if text.strip() or name == "written"})


def checked(fields: Mapping[str, str]) -> Entry:
    """For fields that a user has just typed."""
    try:
        return entry_of(fields)
    except ValueError as error:
        raise BoxError(f"Cannot use that: {error}.") from error


def details(**fields: str) -> Entry:
    """Typed fields that belong to no one entry: a filter, or the defaults for a list."""
    return checked({"written": "any", **fields})


def with_defaults(entry: Entry, defaults: Entry) -> Entry:
    return entry._replace(
        topics=entry.topics or defaults.topics,
        word_class=entry.word_class or defaults.word_class,
        language=entry.language or defaults.language,
    )


def fields_of(entry: Entry) -> list[str]:
    return ["|".join(value) if isinstance(value, tuple) else str(value or "") for value in entry]


def phrase(text: str) -> str:
    text = " ".join(tidy(text).split())
    if len(text) > LONGEST_ENTRY or len(WORD.findall(text)) > MOST_WORDS:
        raise ValueError(f"'{text[:30]}...' is too long; give up to {MOST_WORDS} words and {LONGEST_ENTRY} characters")
    if not text.isprintable() or "\ufffd" in text or re.search("Ã[\xa0-\xbf]|â€", text):
        raise ValueError(f"{text!a} has damaged characters; type it again")
    if re.search(r"^(?:# +\D|sep=|=)|</?\w+>|&\w+;", text):
        raise ValueError(f"'{text}' is a comment, a formula or markup; give a word or a name")
    if not re.search(r"[^\W\d_]", text):
        raise ValueError(f"'{text}' has no letters; give a word or a name")
    return text


def _forms(text: str) -> tuple[str, ...]:
    forms = tuple(dict.fromkeys(phrase(form) for form in _SEVERAL.split(text) if form.strip()))
    if len(forms) > MOST_FORMS:
        raise ValueError(f"give at most {MOST_FORMS} sounds-like forms")
    return forms


def _pronunciation(text: str) -> str:
    ipa = " ".join(unicodedata.normalize("NFD", text).replace("c\u0327", "ç").strip().strip("/[]").split())
    if not sound_of_ipa(ipa) or len(ipa) > 2 * LONGEST_ENTRY or not ipa.isprintable() or re.search("[A-Z]", ipa):
        raise ValueError(f"{text[:30]!r} is not IPA; put an ordinary spelling under 'sounds like'")
    return ipa


def _one_of(choices: Mapping[Choice, str], text: str) -> Choice:
    word = re.split("[-_]", unaccented(text).strip().lower())[0]
    for choice, spellings in choices.items():
        if word in spellings.split():
            return choice
    raise ValueError(f"{text[:30]!r} is not one of {', '.join(map(str, choices))}; mend it, or rename its column")


@lru_cache(1000)
def _topics(text: str) -> tuple[str, ...]:
    names = [name for name in _SEVERAL.split(text) if name.strip()]
    return () if "all" in (name.strip().lower() for name in names) else tuple(dict.fromkeys(map(topic_name, names)))


@lru_cache(1000)
def _word_class(text: str) -> str:
    name = "_".join(unaccented(text).upper().replace("-", " ").strip(" []").split())
    if not re.fullmatch(r"[A-Z][A-Z_]{0,29}", name):
        raise ValueError(f"{text[:30]!r} is not a class; write one word, as PLAYER")
    return _CLASSES.get(name, name)


def _date(text: str) -> date:
    """A spreadsheet writes dates again in its own way."""
    numbers = re.match(r"\s*(\d{1,4})[-/.](\d\d?)[-/.](\d{1,4})(?!\d)", text)
    a, b, c = map(int, numbers.groups()) if numbers else (0, 0, 0)
    readings = (
        {(a, b, c)} if a > 999 else {(c, month, day) for month, day in ((a, b), (b, a)) if month <= 12 and c > 999}
    )
    if len(readings) == 1:
        try:
            return date(*readings.pop())
        except ValueError:
            pass
    raise ValueError(f"the date {text[:30]!r} is not clear; write it year first, as 2027-01-31")


_READERS: Mapping[str, Any] = {
    "written": phrase,
    "sounds_like": _forms,
    "pronunciation": _pronunciation,
    "language": lambda text: _one_of(_LANGUAGES, text),
    "topics": _topics,
    "word_class": _word_class,
    "origin": lambda text: " ".join(text.split())[:LONGEST_ENTRY].rstrip(),
    "status": lambda text: _one_of(_STATUSES, text),
    "added": _date,
    "seen": _date,
}
