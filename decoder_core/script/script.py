"""A script as a row of atoms: the words, elisions, numbers and symbols that are matched one for one with speech."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from decoder_core.errors import DecoderError
from decoder_core.live.vocabulary import SENTENCE_ENDS
from decoder_core.voices.targets import spoken_part
from decoder_core.words.spelling import WORD, as_a_name, unaccented

MOST_ATOMS = 200_000  # about twenty hours of speech
SEED_ATOMS = 3  # this many in a row tell a place in the script
# A symbol is spoken, so it is not taken for punctuation: "10 $" must not air for "ten euros".
# Nor is the start of "-10" or ".5".
_NUMBER = r"\d{1,3}(?:\s\d{3})+\b|\d+(?:[.,:]\d+)+"
ATOM = re.compile(
    rf"(?<![^\s(«$])[-.](?:{_NUMBER}|\d+)|{_NUMBER}|(?:{WORD.pattern})(?:(?<=\ws)'(?!\w))?|[%$€£&+°@#=]", re.IGNORECASE
)
_DASH_AS_HYPHEN = re.compile(r"[\u2212\u2013](?=\w)")
# A direction, or how to say a name. If it is read out after all, it is captioned as heard.
_DIRECTION = re.compile(r"\((?:[^()\na-zà-ÿ]{1,200}| ?[^()\s]{1,40}(?: [^()\s]{1,40}){0,2} ?)\)")
_OPENING = re.compile(r'(?:[«“(]\s*|(?<!\S)")*$')
_CLOSING = re.compile(r'(?:\s*[.,?!:;…»”)]|"(?!\w))*')
_JOINERS = ("", "-", "/", ".", ",", ":", "'")
_PLAIN_QUOTES = str.maketrans({"“": '"', "”": '"', "…": "..."})


class Atom(NamedTuple):
    text: str
    key: str  # what is compared
    joiner: str | None  # to the atom before, within one written word
    opening: str  # quotation marks and brackets
    closing: str | None  # marks. None where the writer may have left them out, as at the end of a heading
    is_cased: bool  # a prompter's capitals say nothing of case or accents


def key_of(text: str) -> str:
    return re.sub(r"\s|(?<=\ws)'$", "", unaccented(text.lower()) or text.lower())


def atoms_of(line: str) -> Iterator[Atom]:
    line = _DASH_AS_HYPHEN.sub("-", line)
    found = list(ATOM.finditer(line))
    gaps = ATOM.split(line)
    is_cased = line != line.upper() or len(found) < SEED_ATOMS
    joined = [0 < at < len(found) and gap in _JOINERS for at, gap in enumerate(gaps)]
    for at, match in enumerate(found):
        opening = "" if joined[at] else _marks(_OPENING.search(gaps[at][-20:]))
        closing = "" if joined[at + 1] else _marks(_CLOSING.match(gaps[at + 1][:20]))
        is_open_ended = not closing and (at == len(found) - 1 or re.search(r"[-\u2013\u2014] ", gaps[at + 1]))
        joiner = gaps[at] if joined[at] else None
        text = "\u00a0".join(match[0].split())  # a row must not break inside "2 000"
        yield Atom(text, key_of(text), joiner, opening, None if is_open_ended else closing, is_cased)


def joined_text(atoms: Sequence[Atom]) -> str:
    """Without their marks."""
    return "".join(
        (" " if atom.joiner is None else atom.joiner) * bool(at) + atom.text for at, atom in enumerate(atoms)
    )


def _marks(found: re.Match[str] | None) -> str:
    return "".join(found[0].split()).translate(_PLAIN_QUOTES) if found else ""


class Script:
    def __init__(self, text: str) -> None:
        """Labels, directions and speakers' names are left out."""
        self.atoms: list[Atom] = []
        text = _DIRECTION.sub(" ", spoken_part(text))
        is_bare = text == text.lower(), not re.search(r"[.?!](?:\s|$)", text)
        for line in text.split("\n"):
            # Text with no capitals or no full stops leaves them to the recogniser.
            self.atoms += [_unsure(atom, *is_bare) if any(is_bare) else atom for atom in atoms_of(line)]
            if len(self.atoms) > MOST_ATOMS:
                raise DecoderError(f"The script has over {MOST_ATOMS:,} words. Give the part that is spoken.")
        self.keys = [atom.key for atom in self.atoms]
        self._places: defaultdict[int, list[int]] = defaultdict(list)
        for at in range(len(self.keys) - SEED_ATOMS + 1):
            self._places[hash(tuple(self.keys[at : at + SEED_ATOMS]))].append(at)

    def opens_a_sentence(self, place: int) -> bool:
        closing = self.atoms[place - 1].closing if place else None
        return closing is None or ends_a_sentence(closing)

    def places(self, keys: Sequence[str], near: int, most: int) -> list[int]:
        """Where these `SEED_ATOMS` keys begin, nearest first. A reader goes on more often than back."""
        found = self._places.get(hash(tuple(keys)), [])
        at = bisect_left(found, near)
        return [*found[at : at + most], *found[max(at - most, 0) : at][::-1]]


def ends_a_sentence(text: str) -> bool:
    return text.rstrip('»")\u00a0').endswith(SENTENCE_ENDS)


def _unsure(atom: Atom, of_case: bool, of_marks: bool) -> Atom:
    closing = atom.closing or None if of_marks else atom.closing
    return atom._replace(closing=closing, is_cased=atom.is_cased and not of_case)


def spelt(atom: Atom, heard: str) -> Atom:
    """The script's atom, where it was heard so."""
    if atom.is_cased:
        return atom
    if atom.key == key_of(heard):
        return atom._replace(text=heard)
    return atom._replace(text=as_a_name(atom.text) if heard[:1].isupper() else atom.text.lower())
