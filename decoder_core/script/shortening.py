"""Shortens timed words to a reading rate, by leaving out whole clauses and, if that is not enough, whole sentences.

Each word is given its time to be read, so fast speech makes the captions late. Only when they would be too late is
something left out, and then what has the fewest keywords. A kept sentence keeps its negations, numbers and names.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from decoder_core.live.words import Word
from decoder_core.script.keywords import importance, keywords_of
from decoder_core.script.meaning import figures, negations

LATEST_S = 5.0  # that a sentence may start after its speech: the mean delay that Canada allows live French captions
STORY_SENTENCES = 8  # on each side, for keywords
MOST_WAITING = 12  # sentences. Older ones stay as they are
LEAST_MAIN_WORDS = 5
_MARKS = ",;:.?!"
# A sentence stands without a clause that starts so. A condition, a source or a "but" changes what it claims.
_ASIDES = {
    "fr": re.compile(r"(?:qui|dont|où|lequel|laquelle|notamment|y compris)\b"),
    "en": re.compile(r"(?:which|who|whose|where|including|such as)\b"),
}
_TAILS = {
    "fr": re.compile(r"(?:et|puis|car|alors qu|tandis qu|parce qu|puisqu|ce qui|afin d|ainsi qu)(?:e|')?\b"),
    "en": re.compile(r"(?:and|then|because|while|whereas|as well as|in order to)\b"),
}
_FILLERS = {
    "fr": re.compile(r"(?:par ailleurs|d'ailleurs|en outre|de plus|en effet|en fait|du reste|bien sûr|eh bien|alors),"),
    "en": re.compile(r"(?:meanwhile|in addition|moreover|furthermore|in fact|indeed|of course|well|by the way),"),
}
_HEDGES = re.compile(
    r"\b(?:selon|d'après|s'ils?|si|mais|dit|déclar|affirm|according|said|says?|if|unless|but|alleg)\w*"
)


@dataclass(eq=False)
class _Sentence:
    words: Sequence[Word]
    spare: list[tuple[float, range]]  # what it can lose, with its importance
    importance: float
    left_out: frozenset[int] = frozenset()

    @property
    def kept(self) -> list[Word]:
        """With the marks and the capital that it needs without the rest."""
        kept: list[Word] = []
        for at, word in enumerate(self.words):
            if at not in self.left_out:
                opens = at and not kept
                kept.append(replace(word, text=word.text[:1].upper() + word.text[1:]) if opens else word)
            elif kept and at + 1 not in self.left_out:
                mark = word.text[len(word.text.rstrip(_MARKS)) :] if at + 1 == len(self.words) else ""
                kept[-1] = replace(kept[-1], text=kept[-1].text.rstrip(",;") + mark)
        return kept


def shortened_each(sentences: Sequence[Sequence[Word]], words_a_minute: float) -> list[list[Word]]:
    """What is left of each sentence. A new speaker's mark passes to the next words that are kept."""
    word_s, free_s, waiting = 60 / words_a_minute, 0.0, list[_Sentence]()
    ranked, done = list[_Sentence](), dict[_Sentence, list[Word]]()

    def settle() -> float:
        sentence = waiting.pop(0)
        done[sentence] = list(_paced(sentence.kept, free_s, word_s))
        return done[sentence][-1].start + word_s

    for at, words in enumerate(sentences):
        while waiting and (len(waiting) >= MOST_WAITING or _end_s(waiting, free_s, word_s) <= words[0].start):
            free_s = settle()
        story = [*sentences[max(at - STORY_SENTENCES, 0) : at], *sentences[at + 1 : at + 1 + STORY_SENTENCES]]
        ranked.append(_ranked(words, story))
        waiting = _with_room_for(ranked[-1], waiting, free_s, word_s)
    while waiting:
        free_s = settle()
    is_new_speaker = False
    for sentence in ranked:
        is_new_speaker |= sentence.words[0].opens_row
        if kept := done.get(sentence):
            kept[0], is_new_speaker = replace(kept[0], opens_row=is_new_speaker), False
    return [done.get(sentence, []) for sentence in ranked]


def _with_room_for(new: _Sentence, waiting: list[_Sentence], free_s: float, word_s: float) -> list[_Sentence]:
    def is_in_time(before: Sequence[_Sentence]) -> bool:
        return _end_s(before, free_s, word_s) <= new.words[0].start + LATEST_S

    def trim(before: Sequence[_Sentence]) -> bool:
        spare = sorted(((rank, each, part) for each in before for rank, part in each.spare), key=lambda each: each[0])
        for _, sentence, part in spare:
            if not is_in_time(before):
                sentence.left_out |= {*part}
        return is_in_time(before)

    as_they_were = [each.left_out for each in waiting]
    if trim(waiting):
        return [*waiting, new]
    enough = [each for each in waiting if is_in_time([other for other in waiting if other is not each])]
    least = min([new, *enough[::-1]], key=lambda each: each.importance)  # news puts what matters first
    for sentence, left_out in zip(waiting, as_they_were, strict=True):  # with a sentence gone, fewer clauses need go
        sentence.left_out = left_out
    if least is new:
        return waiting
    trim(rest := [each for each in waiting if each is not least])
    return [*rest, new]


def _end_s(waiting: Sequence[_Sentence], free_s: float, word_s: float) -> float:
    for word in (word for each in waiting for word in each.kept):
        free_s = max(word.start, free_s) + word_s
    return free_s


def _paced(words: Sequence[Word], free_s: float, word_s: float) -> Iterator[Word]:
    for word in words:
        is_late, free_s = free_s > word.start, max(word.start, free_s) + word_s
        yield replace(word, start=free_s - word_s, end=max(word.end, free_s)) if is_late else word


def _ranked(words: Sequence[Word], story: Sequence[Sequence[Word]]) -> _Sentence:
    language, text = words[0].language, _text(words)
    keywords = keywords_of(" ".join([text, *map(_text, story)]), language)
    parts = (part for part in _clauses(words) if not _must_stay(words, part))
    spare = [(importance(_text(words[part.start : part.stop]), keywords), part) for part in parts]
    return _Sentence(words, spare, importance(text, keywords))


def _clauses(words: Sequence[Word]) -> Iterator[range]:
    """Those that the sentence can do without."""
    language = words[0].language
    cuts = [0, *(at for at, word in enumerate(words[:-1], 1) if word.text.endswith((",", ";"))), len(words)]
    for before, (start, end) in zip([0, *cuts], pairwise(cuts), strict=False):
        text = _text(words[start:end]).lower()
        if not start and end < len(words) and _FILLERS[language].fullmatch(text):
            yield range(end)
        elif start and _ASIDES[language].match(text) and (len(cuts) <= 4 or end == len(words)):  # or it may hold a list
            yield range(start, end)
        elif start - before >= LEAST_MAIN_WORDS and _TAILS[language].match(text):
            yield range(start, len(words))


def _must_stay(words: Sequence[Word], part: range) -> bool:
    text, language = _text(words[part.start : part.stop]), words[0].language
    has_a_name = any(letter.isupper() for letter in text[not part.start :])
    has_half_a_quotation = bool(re.search(r'[«»"()\[\]>]', text))
    return bool(
        has_a_name
        or has_half_a_quotation
        or negations(text, language)
        or figures(re.sub(r"\bune?\b", "", text) if language == "fr" else text, language)
        or _HEDGES.search(text.lower())
    )


def _text(words: Sequence[Word]) -> str:
    return " ".join(word.text for word in words)
