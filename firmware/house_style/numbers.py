"""One style for numbers. Whatever could be read two ways stays as it was heard.

Under ten in words, from ten in figures; always figures for a date, a time, a share, a score and a
telephone number.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from text_to_num import alpha2digit, text2num

from decoder_core.adapter.adapter import Language
from firmware.captions.characters import NO_BREAK_SPACE

# Words that may stand inside a run of numbers.
LINKS = {
    "fr": {"et", "à", "heure", "heures", "h", "virgule", "pour"},
    "en": {"and", "to", "point", "oh", "percent", "a.m", "p.m", "am", "pm"},
}
ARTICLES = {"un", "une"}  # too common to wait on
SMALL_WORDS = {  # "1" could be "un" or "une"
    "fr": ["zéro", "1", "deux", "trois", "quatre", "cinq", "six", "sept", "huit", "neuf"],
    "en": ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"],
}
_BEFORE_FIGURES = re.compile(
    r"janvier|février|mars|avril|mai|juin|juillet|août|septembre|octobre|novembre|décembre|milli(?:on|ard)s?|billions?"
    r"|heures?"
)
_NOT_A_COUNT = re.compile(r"(?:m|b|tr)illi(?:on|ard)s?|billiards?|uns|unes|neufs|milles|o")
_VAGUE = {"cent", "cents", "mille", "hundred", "thousand"}  # "mille mercis", "a hundred times"
_IN_FIGURES = re.compile(r"\d{1,12}|\d{1,2}h\d\d|\d+(?:-\d+)+", re.ASCII)


Rule = tuple[str, str, Callable[[re.Match[str]], str]]


class Rewrite(NamedTuple):
    words: int  # how many it stands for
    text: str


@lru_cache(4096)
def value_of(text: str, language: Language) -> int | None:
    words = text.replace("-", " ").split()
    if not words or any(map(_NOT_A_COUNT.fullmatch, words)) or (words[0] in ("zéro", "zero") and words[1:]):
        return None
    if language == "en" and words[-1].endswith("s"):  # "the ones", "hundreds"
        return None
    try:
        value = int(text2num(text, language))
    except ValueError:
        return None
    # The library takes "vingt et deux" for 22.
    if "et" in words and words[words.index("et") + 1] not in (*ARTICLES, "onze"):
        return None
    return None if "and" in words and words[words.index("and") - 1] not in _VAGUE else value


def is_numeral(word: str, language: Language) -> bool:
    return bool(_IN_FIGURES.fullmatch(word)) or value_of(word, language) is not None


class _Part(NamedTuple):
    words: Sequence[str]
    text: str  # figures, or a link


def rewrite(run: Sequence[str], before: str, after: str, language: Language, *, scores: bool) -> Iterator[Rewrite]:
    """`run` is numerals and links in lower case, between the words `before` and `after`. It is covered in order."""
    parts, at = list(_parts(run, language)), 0
    # It is the end of something that began with "un", or the "and" is not a number's.
    is_unclear = before.lower() in ("virgule", "heure") or (before.lower() == "between" and "and" in parts[0].words)
    while at < len(parts):
        previous = parts[at - 1].words[-1] if at else before
        following = [word for part in parts[at + 1 :] for word in part.words] + [after]
        if is_unclear:
            count, text = 1, " ".join(parts[at].words)
        else:
            found = _pattern(parts[at:], previous, after, language, scores)
            count, text = found or (1, _count(parts[at], previous, following, language))
        yield Rewrite(sum(len(part.words) for part in parts[at : at + count]), text)
        at += count


def _parts(run: Sequence[str], language: Language) -> Iterator[_Part]:
    at = 0
    while at < len(run):
        values = ((end, value_of(" ".join(run[at:end]), language)) for end in range(len(run), at, -1))
        end, value = next(((end, value) for end, value in values if value is not None), (at + 1, None))
        yield _Part(run[at:end], run[at] if value is None else str(value))
        at = end


def _pattern(
    parts: Sequence[_Part], before: str, after: str, language: Language, scores: bool
) -> tuple[int, str] | None:
    """The longest telephone number, time, decimal, share, score or year that starts here, apart from other numbers."""
    if is_numeral(before.lower(), language) or (language == "en" and parts[0].words[0] in _VAGUE):
        return None
    for count in range(len(parts), 0, -1):
        said = " ".join("0" if part.text == "oh" else part.text for part in parts[:count])
        following = parts[count].text if count < len(parts) else after.lower()
        if following[:1].isdigit():
            continue
        if text := _telephone(said, language):
            return count, text
        for pattern, context, form in [*_SCORES * scores, *_FORMS[language]]:
            if (found := re.fullmatch(pattern, said)) and re.search(context, f"{before}|{following}"):
                return count, form(found).replace("~", NO_BREAK_SPACE)
    return None


def _telephone(said: str, language: Language) -> str | None:
    digits = re.sub(r"[ -]", "", said)
    # "2019 2020 21" is not one, nor are the sets of a tennis match.
    if not (re.search(r"\b\d\b|-", said) or digits.startswith("0")) or re.search(r"-.* ", said):
        return None
    if found := re.fullmatch(r"(1?)([2-9]\d\d)([2-9]\d\d)(\d{4})", digits):
        *start, last = filter(None, found.groups())
        return f"{(NO_BREAK_SPACE if language == 'fr' else '-').join(start)}-{last}"
    if language == "fr" and re.fullmatch(r"0[1-9]\d{8}", digits):
        return NO_BREAK_SPACE.join(re.findall(r"\d\d", digits))
    return None


def _decimals(said: str) -> str:
    return said.replace(" ", "")


def _time(found: re.Match[str]) -> str:
    return f"{found[1]}~h~{found[2]:0>2}"


# What is said; what "word before|word after" must hold; and how it is written, with ~ for a no-break space.
_NO_NOUN_FOLLOWS = r"\|(|et|ou|à|au|du|de|le|la|ce|en|dans|sur|pour|précises|heure|hier|demain|aujourd'hui)$"
_SCORES: list[Rule] = [(r"(\d{1,3}) (?:à|to) (\d{1,3})", "", lambda found: f"{found[1]}-{found[2]}")]
_FORMS: dict[Language, list[Rule]] = {
    "fr": [
        (r"([01]?\d|2[0-3]) ?h ?([0-5]\d)", "", _time),
        (r"([01]?\d|2[0-3]) heures? (?:0 )?([0-5]?\d)", _NO_NOUN_FOLLOWS, _time),
        (r"(\d+) h", "", lambda found: f"{found[1]}~h"),
        (
            r"(\d+) virgule ((?:0 )*\d+)( pour 100)?",
            "",
            lambda found: f"{found[1]},{_decimals(found[2])}{'~%' * bool(found[3])}",
        ),
        (r"(\d+) pour 100", "", lambda found: f"{found[1]}~%"),
    ],
    "en": [
        (
            r"([1-9]|1[0-2]) (0 \d|[0-5]\d) ([ap])\.?m",
            "",
            lambda found: f"{found[1]}:{_decimals(found[2])}~{found[3]}.m.",
        ),
        (r"([1-9]|1[0-2]) ([ap])\.m", "", lambda found: f"{found[1]}~{found[2]}.m."),
        (
            r"(\d+) point (\d(?: \d)*|\d+)( percent)?",
            r"^(?![Aa]t\|)",
            lambda found: f"{found[1]}.{_decimals(found[2])}{'%' * bool(found[3])}",
        ),
        (r"(\d+) percent", "", lambda found: f"{found[1]}%"),
        (
            r"(19|20) (0 \d|[1-9]\d)",
            r"^([Ii]n|[Ss]ince|of|[Ff]rom|[Uu]ntil|[Bb]y|and|to|[A-Z]\w+ber)\|(?!year)",
            lambda found: f"{found[1]}{_decimals(found[2])}",
        ),
    ],
}


def _count(part: _Part, before: str, following: Sequence[str], language: Language) -> str:
    heard, after = " ".join(part.words), following[0]
    touches_another = any(is_numeral(word.lower(), language) for word in (before, after))
    if not part.text.isdigit() or touches_another or heard in ARTICLES or _is_ordinal(heard, following, language):
        return heard
    if _BEFORE_FIGURES.fullmatch(after.lower()) and heard not in _VAGUE:
        return part.text
    if part.words[0].isdigit():
        # A small figure is spelt out only where it plainly counts things: not in "France 2", "5 %" or "1 May".
        counts_things = len(heard) == 1 and not before[:1].isupper() and re.fullmatch(r"[^\W\dA-Z]{3,}[sx]", after)
        return SMALL_WORDS[language][int(heard)] if counts_things and not _BEFORE_FIGURES.fullmatch(after) else heard
    if len(part.text) == 1 or heard in _VAGUE or (language == "en" and part.words[0] in _VAGUE):
        return heard
    grouped = f"{int(part.text):,}".replace(",", NO_BREAK_SPACE if language == "fr" else ",")
    return grouped if len(part.text) > 4 else part.text


def _is_ordinal(heard: str, following: Sequence[str], language: Language) -> bool:
    """Whether it is only the start of one: "twenty first", "vingt et unième"."""
    return any(
        re.fullmatch(r"\d+[^\d\s,.]+", alpha2digit(" ".join([heard, *following[:count]]), language, 0))
        for count in (1, 2)
    )
