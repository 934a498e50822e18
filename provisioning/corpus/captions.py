"""A caption file as the sentences that were spoken, and those as a language model's text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from num2words import num2words

from decoder_core.adapter.adapter import Language
from decoder_core.script.script import ATOM
from decoder_core.voices.targets import SPEAKER_NAME, spoken_part
from decoder_core.words.spelling import tidy
from firmware.captions.cues import text_of
from firmware.transcripts.layout import spread
from firmware.transcripts.screens import said_once
from firmware.transcripts.sense import ends_sentence
from firmware.transcripts.track import Track

LONGEST_PAUSE_S = 6  # within a sentence: a caption may stay up long after its words
MOST_WORDS = 80  # where captions have no full stops
LONGEST_NUMBER = 15  # digits
SYMBOLS = {
    "fr": {"%": "pour cent", "$": "dollars", "€": "euros", "£": "livres", "&": "et", "+": "plus", "°": "degrés"},
    "en": {"%": "percent", "$": "dollars", "€": "euros", "£": "pounds", "&": "and", "+": "plus", "°": "degrees"},
}
_NEW_TURN = re.compile(rf"(?:>>+|[-\u2013\u2014])?\s*(?P<name>{SPEAKER_NAME})?\s*")
# Brackets within a sentence may hold what was said. One that opens it is a sound, or how the sentence is spoken.
_OPENING_LABELS = re.compile(r"^(?:(?:>>+|[-\u2013\u2014])?\s*(?:\([^()]*\)|\*[^*]+\*)\s*)+")
_ROLE = re.compile(r"^>>+ ?[A-Z][a-z]+(?: [A-Z][a-z]+)? ?:")
_MANNER = re.compile(r" ?\([^()]*\)(?= ?:)")
_SUNG = re.compile(r"[♪♫#].*", re.DOTALL)
_ORDINAL = re.compile(r"(\d+)(st|nd|rd|th|er|re|ère|e|ème)")
_THOUSANDS = {"en": r"\s|,(?=\d{3}\b)", "fr": r"\s|(?<!^0)\.(?=\d{3}\b)"}
_MONEY = re.compile(r"([$€£])(\d[\d.,]*\d|\d)((?: (?:m|b|tr)illion)?)")


class Sentence(NamedTuple):
    text: str
    start_s: float  # on the caption file's clock
    speaker: str  # if the captions name one just before it


def sentences(track: Track, language: Language) -> Iterator[Sentence]:
    """Without sound labels, names of speakers and lyrics."""
    speaker = ""
    for written, start_s in _written(track, language):
        text = _ROLE.sub("", _OPENING_LABELS.sub("", _MANNER.sub("", written)))
        turn = _NEW_TURN.match(text)
        name = (turn and turn["name"]) or ""
        speaker = name.removesuffix(":").strip().title() or speaker
        if ATOM.search(said := " ".join(spoken_part(text[turn.end() if turn else 0 :]).split())):
            yield Sentence(said, start_s, speaker)
            speaker = ""


def _written(track: Track, language: Language) -> Iterator[tuple[str, float]]:
    cues = [cue for cue in said_once(track.cues) if not _SUNG.fullmatch(cue.text.lstrip("> -"))]
    words, start_s, last_s, is_in_a_label = list[str](), 0.0, 0.0, False
    for timed in spread(cues, language):
        word = tidy(text_of(timed.word))
        is_over = words and (ends_sentence(words[-1]) or words[-1].endswith("]")) and not is_in_a_label
        opens_turn = timed.opens_row and not word.startswith("[")
        if words and (is_over or opens_turn or timed.start - last_s > LONGEST_PAUSE_S or len(words) >= MOST_WORDS):
            yield " ".join(words), start_s
            words, is_in_a_label = [], False
        start_s, last_s = start_s if words else timed.start, timed.end
        is_in_a_label = (is_in_a_label or "[" in word) and "]" not in word
        words.append(word)
    yield " ".join(words), start_s


def normalised(text: str, language: Language) -> list[str]:
    """Its words with no marks or hyphens, and with numbers and symbols spelled out."""
    found = ATOM.findall(_MONEY.sub(r"\2\3 \1", text))
    return [word for atom in found for word in _spelled(atom, language).replace("-", " ").replace(",", "").split()]


def _spelled(atom: str, language: Language) -> str:
    if not atom[0].isdigit() or len(atom) > LONGEST_NUMBER:
        return SYMBOLS[language].get(atom, atom)
    if ordinal := _ORDINAL.fullmatch(atom.lower()):
        word = str(num2words(int(ordinal[1]), lang=language, to="ordinal"))
        # num2words has no feminine, and writes "quatre-vingtsième".
        return "première" if word == "premier" and "re" in ordinal[2] else re.sub("(?<=[tn])sième", "ième", word)
    plain = re.sub(_THOUSANDS[language], "", atom)
    if decimal := re.fullmatch(r"(\d+)[.,](\d+)", plain):
        # num2words drops last zeros, and reads French digit by digit: 2,50 is "deux virgule cinquante".
        groups = re.findall(r"0|\d+" if language == "fr" else r"\d", decimal[2])
        whole, *decimals = (num2words(int(each), lang=language) for each in (decimal[1], *groups))
        return " ".join([whole, "virgule" if language == "fr" else "point", *decimals])
    is_a_year = language == "en" and bool(re.fullmatch(r"1[1-9]\d\d|20[1-9]\d", atom))
    parts = re.findall(r"\d+|[^\W\d]+", plain)
    form = "year" if is_a_year else "cardinal"
    return " ".join(num2words(int(part), lang=language, to=form) if part.isdecimal() else part for part in parts)
