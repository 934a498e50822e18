"""The names in some transcripts, the decoys that are listed with them, and errors counted on each side."""

import gzip
import json
import random
import re
from collections import Counter
from contextlib import closing
from functools import cache
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from decoder_core.words.espeak import Espeak
from decoder_core.words.general import RARE, general_score
from decoder_core.words.spelling import tidy, words_of
from tests.scoring import plain_words
from tests.speech import SHARED

DECOYS = 1000
SOUND_ALIKES = 200  # of spoken names, and as many again of other spoken words
_NAME = r"[A-ZÀ-Ý][^\W\d]+(?:-[^\W\d]+)*"
_NAMES = re.compile(rf"(?<![\w-]){_NAME}(?: {_NAME}){{0,3}}(?![\w-])")


@cache
def news(language):
    with gzip.open(SHARED / f"text/news_{language}.jsonl.gz") as file:
        return [json.loads(line) for line in file]


def names_in(texts, language):
    """Runs of capitalised words. A sentence's first word counts only if it is rare; a text in capitals has none."""
    found = {}
    for sentence in (part for text in texts if not text.isupper() for part in re.split(r"[.?!:«“\"\n]\s*", tidy(text))):
        if (first := re.match(r"\w+", sentence)) and general_score(first[0].lower(), language) > RARE:
            sentence = sentence[first.end() :]
        found |= dict.fromkeys(name for name in _NAMES.findall(sentence) if not re.search(r"\b[IVX]+e?\b", name))
    return list(found)


@cache
def news_names():
    return sorted({name for lang in ("fr", "en") for name in names_in([row["text"] for row in news(lang)], lang)})


def decoys(texts, language, names, count=DECOYS):
    """Real names from the news, none of whose words is spoken. The sound-alikes are the nearest in espeak-ng's IPA."""
    spoken, named = {w for text in texts for w in words_of(tidy(text))}, {w for name in names for w in words_of(name)}
    pool = [name for name in news_names() if spoken.isdisjoint(words_of(name))]
    # A capitalised "Conseil" or "Water" is no name.
    single = [name for name in pool if name.isalpha() and name.lower() not in _lower_case_words()]
    rng, chosen = random.Random(0), {}
    with closing(Espeak(language)) as espeak:
        sounds = espeak.pronounce(single)
        for words in (named, spoken - named):
            words = sorted(word for word in words if len(word) > 3 and word.isalpha())
            likeness = cdist(espeak.pronounce(words), sounds, scorer=Levenshtein.normalized_similarity)
            nearest = [single[likeness[at].argmax()] for at in np.argsort(-likeness.max(axis=1), kind="stable")]
            chosen |= dict.fromkeys([name for name in dict.fromkeys(nearest) if name not in chosen][:SOUND_ALIKES])
    rest = [name for name in pool if name not in chosen]
    return [*chosen, *rng.sample(rest, min(count - len(chosen), len(rest)))]


@cache
def _lower_case_words():
    return {
        word
        for lang in ("fr", "en")
        for row in news(lang)
        for word in re.findall(r"\w+", row["text"])
        if word.islower()
    }


class Errors(NamedTuple):
    names: int  # words of listed names that were spoken
    name_errors: int
    others: int
    other_errors: int
    wrong_names: Counter  # listed words that were written and not said


def errors(texts, recognised, language, names, listed):
    """Words added beside a misheard name count against it, as when "Ahidjo" is heard as "à Idjo"."""
    named, listed = ({word for name in each for word in plain(name, language)} for each in (names, listed))
    reference, heard = plain(" ".join(texts), language), plain(recognised, language)
    is_name = _capitals(texts, language, reference, named)
    wrong, wrong_names, edits = [0, 0], Counter(), Levenshtein.editops(reference, heard)
    missed = {edit.src_pos for edit in edits if edit.tag != "insert" and is_name[edit.src_pos]}
    for tag, at, heard_at in edits:
        wrong[at in missed or (tag == "insert" and at - 1 in missed)] += 1
        if tag != "delete" and heard[heard_at] in listed:
            wrong_names[heard[heard_at]] += 1
    return Errors(sum(is_name), wrong[True], len(reference) - sum(is_name), wrong[False], wrong_names)


def plain(text, language):
    """With "d'" apart from "Ahidjo"."""
    return [part for word in plain_words(text, language) for part in words_of(word)]


def _capitals(texts, language, reference, named):
    """A word of a name, as "de" or "nord", may also be an ordinary word: one that the texts write in lower case."""
    ordinary = {word for text in texts for word in re.findall(r"\w+", text) if word.islower()}
    return [word in named and (word not in ordinary or general_score(word, language) < RARE) for word in reference]
