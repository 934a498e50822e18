"""The ARPA text format, in which other toolkits exchange n-gram models."""

import math
import re
from array import array
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from decoder_core.errors import DecoderError
from decoder_core.ngram.corpus import model_word
from decoder_core.ngram.model import (
    MARKERS,
    MOST_WORDS,
    ORDER,
    START,
    WORD_BITS,
    Chances,
    Keys,
    NGrams,
    contexts,
    distinct,
    normalised,
    suffixes,
)

MOST_NGRAMS = 10_000_000
NEVER = -99.0
UNLISTED = -7.0  # for a marker that the file leaves out


def lines_of(model: NGrams, written: Sequence[str]) -> Iterator[str]:
    yield "\\data\\\n"
    yield from (f"ngram {length}={len(keys)}\n" for length, keys in enumerate(model.keys, 1))
    words = np.array(written, object)
    for length, keys in enumerate(model.keys, 1):
        yield f"\n\\{length}-grams:\n"
        parts = [words[keys >> place * WORD_BITS & MOST_WORDS - 1] for place in reversed(range(length))]
        backoffs = [_logs(model.backoffs[length - 1])] if length < ORDER else []
        layout = "%.6f\t" + " ".join(["%s"] * length) + "\t%.6f" * len(backoffs) + "\n"
        yield from map(layout.__mod__, zip(_logs(model.chances[length - 1]), *parts, *backoffs, strict=True))
    yield "\n\\end\\\n"


def _logs(chances: Chances) -> list[float]:
    return list(np.log10(np.maximum(chances, 10**NEVER)).tolist())


def read(lines: Iterable[str], name: str) -> tuple[NGrams, dict[str, str]]:
    """The model up to its trigrams, and each word's likeliest case. Of n-grams that differ only in case, the
    likeliest stands for all. Back-off weights are worked out again from the chances."""
    numbers, forms = {marker: number for number, marker in enumerate(MARKERS)}, dict[str, tuple[float, str]]()
    of_form = dict(numbers)
    keys, logs = [array("q") for _ in range(ORDER)], [array("d") for _ in range(ORDER)]
    for line_number, length, fields in _rows(lines, name):
        try:
            log, key = float(fields[0]), 0
            if len(fields) - length not in (1, 2) or not -math.inf <= log <= 0:
                raise ValueError
            if length == 1:
                word = model_word(fields[1])
                of_form[fields[1]] = numbers.setdefault(word, len(numbers))
                forms[word] = max(forms.get(word, (-math.inf, "")), (log, fields[1]))
            for form in fields[1 : length + 1]:
                key = key << WORD_BITS | of_form[form]
        except (ValueError, KeyError) as error:
            raise DecoderError(
                f"{name}, line {line_number}: that is not a {length}-gram of known words. Export it again."
            ) from error
        if len(numbers) > MOST_WORDS:
            raise DecoderError(f"{name} has over {MOST_WORDS:,} words. Limit its vocabulary.")
        keys[length - 1].append(key)
        logs[length - 1].append(max(log, NEVER))
    for marker in set(range(len(MARKERS))) - set(keys[0]):
        keys[0].append(marker)
        logs[0].append(UNLISTED)
    merged = [_likeliest(np.array(each, np.int64), np.array(log)) for each, log in zip(keys, logs, strict=True)]
    return _completed(list(numbers), merged), {word: form for word, (_, form) in forms.items()}


def _rows(lines: Iterable[str], name: str) -> Iterator[tuple[int, int, list[str]]]:
    promised, length, count = 0, None, 0
    for number, line in enumerate(lines, 1):
        if not (fields := line.split()):
            continue
        if length is None:
            length = 0 if fields == ["\\data\\"] else None
        elif fields[0].startswith("\\"):
            if fields == ["\\end\\"] and count == promised > 0:
                return
            if not (heading := re.fullmatch(r"\\([1-9])-grams:", fields[0])):
                break
            length = int(heading[1])
        elif length:
            if (count := count + 1) > promised:
                break
            if length <= ORDER:
                yield number, length, fields
        elif size := re.fullmatch(r"ngram\d=(\d{1,15})", "".join(fields)):
            promised += int(size[1])
            if promised > MOST_NGRAMS:
                raise DecoderError(f"{name} has over {MOST_NGRAMS:,} n-grams. Prune it first.")
    problem = "has no \\data\\ line" if length is None else "does not hold the n-grams that it announces"
    raise DecoderError(f"{name} {problem}, so it is not a whole ARPA file. Copy or export it again.")


def _likeliest(keys: Keys, logs: Chances) -> tuple[Keys, Chances]:
    order = np.lexsort([-logs, keys])
    first = order[np.diff(keys[order], prepend=-1) > 0]
    return keys[first], 10 ** logs[first]


def _completed(words: Sequence[str], orders: Sequence[tuple[Keys, Chances]]) -> NGrams:
    """Some pruners leave a trigram without its bigrams."""
    keys, chances = map(list, zip(*orders, strict=True))
    chances[0][START] = 0
    for order in range(1, ORDER):
        possible = keys[order] & MOST_WORDS - 1 != START
        keys[order], chances[order] = keys[order][possible], chances[order][possible]
    bigram_model = normalised(words, [*keys[:2], keys[2][:0]], [*chances[:2], chances[2][:0]])
    keys[1] = distinct(keys[1], contexts(keys[2]), suffixes(keys[2], 3))
    chances[1] = bigram_model.chance(keys[1], 2)
    return normalised(words, keys, chances)
