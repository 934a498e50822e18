"""A corpus's conditions and lexical coverage, as in tables 1 to 3 of Ahmer and King's paper on soundtrack corpora."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from decoder_core.adapter.adapter import Language
from decoder_core.words.general import RARE, general_score
from provisioning.corpus.captions import normalised
from provisioning.corpus.folder import Record

HUB_4 = {
    "clean": "F0, F1, F5: clean, whether read, spontaneous or accented",
    "telephone": "F2: over a telephone channel",
    "music": "F3: over music",
    "noise": "F4: in degraded conditions",
    "other": "FX: more than one of those",
}
GENERAL_AUDIO = {
    "c_s: clean speech": ["clean"],
    "f_s: field speech, band-limited": ["telephone"],
    "m_s: music speech": ["music"],
    "n_s: noise speech": ["noise"],
    "m: music": ["music alone"],
    "sil: silence": ["silence"],
    "gar: garbage": ["other", "other sound"],
}
COVERAGES = (50, 60, 70, 80, 90, 95, 98, 100)


class Tally:
    """Of one language's programmes."""

    def __init__(self, language: Language) -> None:
        self._language, self._rows = language, list[Sequence[object]]()
        self._seconds, self._kept_s = defaultdict[str, float](float), defaultdict[str, float](float)
        self._counts, self._programmes = Counter[str](), Counter[str]()  # of each word in lower case, and with it
        self._inside = Counter[str]()  # of each word as written, where no sentence begins

    def add(self, record: Record) -> None:
        for kind, seconds in record.seconds.items():
            self._seconds[kind] += seconds
        for clip in record.clips:
            self._kept_s[clip.condition] += clip.seconds
        sentences = [normalised(each, self._language) for each in record.sentences]
        words = [word.lower() for sentence in sentences for word in sentence]
        self._counts.update(words)
        self._programmes.update(set(words))
        self._inside.update(word for each in sentences if not "".join(each).isupper() for word in each[1:])
        late = "" if record.late_s is None else f"{record.late_s:.1f}"
        speakers = len({clip.speaker for clip in record.clips})
        minutes = f"{sum(record.seconds.values()) / 60:.1f}"
        kept = _percent(record.kept_s, record.speech_s)
        code = "LTC" if record.has_time_code else "none"
        self._rows.append([record.name.replace("|", "/"), minutes, kept, speakers, code, late])

    def line(self, sentence: str) -> str:
        """Once all are added. A capital stays only on a word that mostly has one inside a sentence."""
        words = normalised(sentence, self._language)
        unsure = len(words) if "".join(words).isupper() else 1
        return " ".join([*map(self._usual, words[:unsure]), *words[unsure:]])

    def report(self) -> Iterator[str]:
        speech_s, kept_s = (sum(each[condition] for condition in HUB_4) for each in (self._seconds, self._kept_s))
        yield f"# {self._language}: {kept_s / 60:.1f} minutes kept, of {speech_s / 60:.1f} of speech"
        header = ["Programme", "Minutes", "Speech kept, %", "Voices", "Time code", "Captions late by, s"]
        yield from _table(header, self._rows)
        yield from _table(
            ["Category of speech", "All, %", "Kept, %"],
            [
                [name, _percent(self._seconds[condition], speech_s), _percent(self._kept_s[condition], kept_s)]
                for condition, name in HUB_4.items()
            ],
        )
        yield from _table(
            ["Category of audio", "%"],
            [
                [name, _percent(sum(self._seconds[kind] for kind in kinds), sum(self._seconds.values()))]
                for name, kinds in GENERAL_AUDIO.items()
            ],
        )
        yield from self._lexicon() if self._counts else ()

    def _lexicon(self) -> Iterator[str]:
        counts = np.sort([*self._counts.values()])[::-1]
        sizes = np.searchsorted(100 * np.cumsum(counts), np.array(COVERAGES) * counts.sum()) + 1
        yield from _table(
            ["Coverage of the text, %", "Words needed", "% of distinct words", "Lowest count among them"],
            [
                [share, size, _percent(size, len(counts)), counts[size - 1]]
                for share, size in zip(COVERAGES, sizes, strict=True)
            ],
        )
        capitalised = sum(self._usual(word) != word for word in self._counts)
        yield f"\nThe text has {counts.sum():,} words, {len(counts):,} of them distinct."
        capitals, rare = (_percent(count, len(counts)) for count in (capitalised, int((counts <= 2).sum())))
        yield f"Of those, {capitals} % have a capital, and {rare} % come once or twice."
        if len(self._rows) > 1:
            unseen = sum(count for word, count in self._counts.items() if self._programmes[word] == 1)
            yield f"A programme has {_percent(unseen, self._counts.total())} % of words that no other has."

    def _usual(self, word: str) -> str:
        forms = [word.lower(), word.capitalize(), word.upper()]
        if any(self._inside[form] for form in forms):
            return max(forms, key=self._inside.__getitem__)
        return forms[general_score(forms[0], self._language) < RARE]


def _percent(part: float, whole: float) -> str:
    return f"{100 * part / (whole or 1):.1f}"


def _table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> Iterator[str]:
    cells = [[str(cell) for cell in row] for row in [header, *rows]]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    yield ""
    for row in [cells[0], ["-" * width for width in widths], *cells[1:]]:
        yield f"| {' | '.join(map(str.ljust, row, widths))} |"
