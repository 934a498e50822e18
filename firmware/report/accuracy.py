"""The captions against a verbatim transcript, word by word.

Case, punctuation, speakers' names, time stamps and labels are no errors, nor is a number in figures for one in words.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import takewhile

from rapidfuzz.distance import Levenshtein
from text_to_num import alpha2digit

from decoder_core.adapter.adapter import Language
from decoder_core.words.spelling import tidy
from firmware.errors import BoxError
from firmware.house_style import numbers
from firmware.transcripts.sense import ends_sentence

MOST_WORDS = 50_000  # five hours of speech; aligning takes a time that grows with the square
LONGEST_TEXT = 20 * MOST_WORDS
LONGEST_NUMBER, LONGEST_PASSAGE = 16, 45  # words
_SPACE = r"[^\S\n]"
_STAMP = r"[\[(]\d\d?(?::\d\d){1,2}[\])]|\b\d\d?:\d\d:\d\d(?:[.,:;]\d{1,3})?\b"
_NAME = rf"(?=[^\W\d]\S)(?:[A-ZÀ-Ý\d][\w.'-]*+{_SPACE}?){{1,4}}"
_SPEAKER = rf"(?:^{_SPACE}*+(?:{_STAMP})?|>{{2,3}}){_SPACE}*+(?P<name>{_NAME}):(?=\s)"
_LABEL = r"\[[^\[\]\n]{0,80}\]|\([^()\d\s]{1,20}(?: [^()\d\s]{1,20})?\)"
_NOT_SPOKEN = re.compile(rf"(?m){_SPEAKER}|{_STAMP}|{_LABEL}")
_TOKEN = re.compile(r"\d+(?:[.,]\d+)+|[^\W_]+(?:'[^\W_]+)*|[%$€]")
_SAME = {"h": "heure", "heures": "heure", "dollars": "$", "dollar": "$", "euros": "€", "euro": "€", "percent": "%"}
_SAME |= {"mr": "mister", "mrs": "missus", "mme": "madame", "m": "monsieur", "okay": "ok"}
_SAME |= {"moins": "minus", "km": "kilomètres", "kilomètre": "kilomètres"}
_SAME |= dict.fromkeys(["kilometre", "kilometres", "kilometer", "kilometers"], "kilomètres")
# Each gives the words in the order in which they are said.
_RESPELLINGS = [
    (re.compile(written), said)
    for written, said in [
        (r"(?<=\d)[,\u00a0](?=\d{3}\b)", ""),
        (r"(?<=\d)h(?=\d|\b)", " h "),
        (r"\$([\d.]*\d)", r"\1 $"),
        (r"^[-\u2212](?=\d)", "minus "),
    ]
]


@dataclass
class Written:
    """A word as it stands in its text."""

    text: str
    is_spoken: bool = True
    is_wrong: bool = False


@dataclass
class Passage:
    said: list[Written] = field(default_factory=list)
    captioned: list[Written] = field(default_factory=list)


@dataclass(frozen=True)
class Accuracy:
    words: int  # that were said
    caption_words: int
    substitutions: int
    omissions: int
    insertions: int
    passages: list[Passage]

    def percent(self, *, counts_insertions: bool) -> float:
        errors = self.substitutions + self.omissions + self.insertions * counts_insertions
        return 100 * (self.words - errors) / self.words


def check_length(verbatim: str) -> None:
    if len(verbatim) > LONGEST_TEXT or len(_TOKEN.findall(verbatim)) > MOST_WORDS:
        raise BoxError(f"The transcript has over {MOST_WORDS:,} words. Report on a part of it at a time.")


def compared(verbatim: str, captions: str, language: Language) -> Accuracy:
    said, captioned = _written(verbatim), _written(captions)
    reference, hypothesis = list(_keys(said, language)), list(_keys(captioned, language))
    if not reference:
        raise BoxError("The transcript has no spoken words. Give one of what was said.")
    passages, passage_of = _passages(said)
    errors, placed = Counter[str](), dict[int, int]()
    for run in Levenshtein.opcodes([key for key, _ in reference], [key for key, _ in hypothesis]):
        theirs, ours = reference[run.src_start : run.src_end], hypothesis[run.dest_start : run.dest_end]
        errors[run.tag] += max(len(theirs), len(ours))
        for words, keys in ((said, theirs), (captioned, ours)):
            for at in (at for _, places in keys for at in places):
                words[at].is_wrong |= run.tag != "equal"
        for offset, (_, places) in enumerate(ours):
            beside = run.src_start + offset if theirs else max(run.src_start - 1, 0)
            placed.setdefault(places.start, passage_of[reference[beside][1].start])
    number = 0
    for at, word in enumerate(captioned):  # a speaker's mark goes with the words after it
        number = placed.get(at, placed.get(at + 1, number) if word.text.startswith(">>") else number)
        passages[number].captioned.append(word)
    return Accuracy(len(reference), len(hypothesis), errors["replace"], errors["delete"], errors["insert"], passages)


def _written(text: str) -> list[Written]:
    text = re.sub(r"(?<=\d) (?=\d{3}\b)", "\u00a0", re.sub("[\u00a0\u202f]", " ", tidy(text)))
    words, at = list[Written](), 0
    for start, end in [*_unspoken(text), (len(text), len(text))]:
        words += map(Written, re.findall(r"(?:\S|\u00a0)+", text[at:start]))
        words += [Written(text[start:end].strip(), is_spoken=False)] * bool(text[start:end].strip())
        at = end
    return words


def _unspoken(text: str) -> Iterator[tuple[int, int]]:
    """One word before a colon may have been said, unless it is in capitals or opens several lines."""
    found = list(_NOT_SPOKEN.finditer(text))
    counts = Counter(each["name"] for each in found)
    for each in found:
        is_said = (name := each["name"]) and not name.isupper() and counts[name] == len(name.split()) == 1
        yield each.start(), each.start("name") if is_said else each.end()


def _passages(said: list[Written]) -> tuple[list[Passage], list[int]]:
    """A sentence each, and the one that each word is in."""
    passages, passage_of = [Passage()], []
    for word in said:
        last = passages[-1].said
        if last and (ends_sentence(last[-1].text) or len(last) >= LONGEST_PASSAGE) and word.text not in '»"”':
            passages.append(Passage())
        passages[-1].said.append(word)
        passage_of.append(len(passages) - 1)
    return passages, passage_of


def _tokens(text: str) -> list[str]:
    text = text.lower().replace("œ", "oe")
    for written, said in _RESPELLINGS:
        text = written.sub(said, text)
    return _TOKEN.findall(text)


def _spoken_tokens(words: list[Written]) -> list[tuple[str, int]]:
    """Each with its word's place. "$5 million" is "5 million $", and "per cent" one token."""
    tokens: list[tuple[str, int]] = []
    for at, word in enumerate(words):
        for token in _tokens(word.text) if word.is_spoken else ():
            last = tokens[-1][0] if tokens else ""
            if last == "$" and token.endswith("illion"):
                tokens[-1:] = [(token, at), (last, at)]
            elif (last, token) == ("per", "cent"):
                tokens[-1] = ("percent", at)
            else:
                tokens.append((token, at))
    return tokens


@lru_cache(4096)
def _key(token: str, language: Language) -> str:
    """An ordinal is "2e", in either language."""
    is_ordinal = re.fullmatch(r"(\d+)(?:e|er|re|ère|ème|st|nd|nde|rd|th)", alpha2digit(token, language, 0))
    return f"{is_ordinal[1]}e" if is_ordinal else _SAME.get(token, token)


def _keys(words: list[Written], language: Language) -> Iterator[tuple[str, range]]:
    """What is compared, and the written words that each stands for. Numbers on both sides are put in house style."""
    tokens = _spoken_tokens(words)
    texts, at = [*(token for token, _ in tokens), ""], 0

    def is_in_number(token: str) -> bool:
        return token in numbers.LINKS[language] or numbers.is_numeral(token, language)

    while at < len(tokens):
        rewrites = [numbers.Rewrite(1, texts[at])]
        if numbers.is_numeral(texts[at], language):
            ahead = range(at, min(at + LONGEST_NUMBER, len(tokens)))
            stop = next((each + 1 for each in ahead if _closes(words, tokens, each)), ahead.stop)
            run = list(takewhile(is_in_number, texts[at:stop]))
            before, after = texts[at - 1], texts[at + len(run)] if at + len(run) < stop else ""
            rewrites = list(numbers.rewrite(run, "" if is_in_number(before) else before, after, language, scores=False))
        for count, text in rewrites:
            places = range(tokens[at][1], tokens[at + count - 1][1] + 1)
            value = None if text in numbers.ARTICLES else numbers.value_of(text, language)
            yield from ((_key(key, language), places) for key in _tokens(text if value is None else str(value)))
            at += count


def _closes(words: list[Written], tokens: list[tuple[str, int]], at: int) -> bool:
    """No number runs past a comma or a full stop."""
    is_last_of_word = at + 1 == len(tokens) or tokens[at + 1][1] != tokens[at][1]
    return is_last_of_word and words[tokens[at][1]].text[-1] in ",.;:?!"
