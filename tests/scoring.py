"""Word errors, ignoring case and punctuation, with numbers spelled out."""

import re
import unicodedata
from dataclasses import dataclass

import numpy as np
from num2words import num2words
from rapidfuzz.distance import Levenshtein

SPELLINGS = {
    "fr": {"%": " pour cent ", "œ": "oe"},
    "en": {"%": " percent ", "mr.": "mister ", "mrs.": "missus "},
}


def plain_words(text, language):
    text = unicodedata.normalize("NFC", text).lower().replace("\u2019", "'")
    if language == "fr":
        text = re.sub(r"(?<=\d)\s?h(?![^\W\d])", " heures ", text)
    for written, spoken in SPELLINGS[language].items():
        text = text.replace(written, spoken)
    text = re.sub(r"(?<=\d)[,\s](?=000\b)|(?<=\d)\u00a0(?=\d{3}\b)", "", text)
    text = re.sub(r"(\d+)((?:st|nd|rd|th|e|er|ème)\b)?", lambda match: f" {_spell(*match.groups(), language)} ", text)
    return re.findall(r"\w+(?:'\w+)*", text)


def _spell(digits, ordinal, language):
    is_year = language == "en" and len(digits) == 4 and 1100 < int(digits) < 2000
    return num2words(int(digits[:18]), lang=language, to="ordinal" if ordinal else "year" if is_year else "cardinal")


@dataclass(frozen=True)
class Score:
    """One entry for each sentence of the reference."""

    words: np.ndarray
    errors: np.ndarray
    heard: list[list[str]]  # the recognised words that were aligned to it
    right: np.ndarray

    @property
    def percent(self):
        return 100 * self.errors.sum() / self.words.sum()

    @property
    def lost(self):
        """Sentences that gave no word or, if of three words or more, no right word."""
        return sum(
            not heard or bool(words >= 3 and not right)
            for heard, words, right in zip(self.heard, self.words, self.right, strict=True)
        )


def score(texts, recognised, language):
    sentences = [plain_words(text, language) for text in texts]
    reference = [word for sentence in sentences for word in sentence]
    owner = [number for number, sentence in enumerate(sentences) for _ in sentence]
    hypothesis = plain_words(recognised, language)
    errors, right, heard = np.zeros(len(texts), int), np.zeros(len(texts), int), [[] for _ in texts]
    for run in Levenshtein.opcodes(reference, hypothesis):
        for offset in range(max(run.src_end - run.src_start, run.dest_end - run.dest_start)):
            sentence = owner[min(run.src_start + (0 if run.tag == "insert" else offset), len(owner) - 1)]
            (right if run.tag == "equal" else errors)[sentence] += 1
            if run.tag != "delete":
                heard[sentence].append(hypothesis[run.dest_start + offset])
    return Score(np.array([len(sentence) for sentence in sentences]), errors, heard, right)
