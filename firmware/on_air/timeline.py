"""Puts what a respeaker adds among the words, in audio time, and gives all of it the house style. No I/O.

A mark waits for every word that was begun before it, although those are recognised later. While it waits,
the recogniser's own mark at that place waits too, and gives way to it. One that has already aired is taken back.
"""

import math
from bisect import insort
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from decoder_core.adapter.adapter import Language
from decoder_core.live.vocabulary import SENTENCE_ENDS, is_mark
from decoder_core.live.words import Word
from decoder_core.programme.listener import Cue
from decoder_core.script.follower import Follower
from decoder_core.script.script import Script
from decoder_core.words.spelling import capitalised
from firmware.captions.codes import COLUMNS
from firmware.captions.items import Caption, Edit
from firmware.captions.rows import MARKS, unmarked
from firmware.control import actions
from firmware.house_style.profanity import ProfanityFilter
from firmware.house_style.rewriter import Rewriter, SpokenCommand
from firmware.house_style.settings import StyleSettings

REACTION_S = 0.15  # a word begun this shortly before a press is the next one
SLACK_S = 0.001
LONGEST_WAIT_S = 10.0
MOST_WAITING = 100  # past this the oldest wait no longer
# Capitalised only because the recogniser began a sentence with them.
_COMMON_OPENERS = frozenset(
    "alors avec c'est car ce cette comme dans de des donc elle elles en et il ils j'ai je la le les mais nous on ou "  # noqa: SIM905
    "parce pour puis qu'il quand que qui si un une vous a and as because but for he if in it it's or she so that the "
    "then there they this to we when which with you".split()
)


class _Waiting(NamedTuple):
    at_s: float
    action: str
    source: str


class Timeline:
    def __init__(self, style: StyleSettings, topic: str | None, language: Language) -> None:
        self._rewriter = Rewriter(style, topic)
        self._waiting: deque[_Waiting] = deque()
        self._held_mark: Word | None = None
        self._tail = ""  # the last word given, with its marks
        self._earlier: deque[str] = deque(maxlen=COLUMNS)  # those before it, for when it is erased
        self._marked_by_hand = False
        self._follower: Follower | None = None
        self.language = language  # of the last word, and so of a label
        self.restyle(style, topic)

    def restyle(self, style: StyleSettings, topic: str | None) -> None:
        self._style = style
        self._rewriter.restyle(style, topic)
        self._filter = ProfanityFilter(style.profanity_mask, style.also_rude, style.not_rude)

    def follow(self, script: Script | None) -> None:
        """Words that are the script's take its spelling and punctuation."""
        if script is not (self._follower.script if self._follower else None):
            self._follower = Follower(script) if script else None

    def given_to_s(self, settled_s: float) -> float:
        """All that was said or pressed before then has been given."""
        return min(
            settled_s, self._rewriter.held_from_s, self._waiting[0].at_s - REACTION_S if self._waiting else math.inf
        )

    def insert(self, action: str, at_s: float, source: str) -> None:
        """A mark, a speaker, a story, a label, a text or a macro."""
        insort(self._waiting, _Waiting(at_s, action, source), key=lambda each: each.at_s)
        self.cut(at_s)

    def add_cues(self, cues: Iterable[Cue]) -> None:
        """Before the words that came with them. The decoder has no time of reaction."""
        for kind, at_s in cues:
            self.insert(kind if kind == "speaker" else f"label:{kind}", at_s + REACTION_S - SLACK_S, "programme")

    def cut(self, at_s: float) -> None:
        """No number or phrase runs across this moment."""
        self._rewriter.cut(at_s - REACTION_S)

    def edit(self, edit: Edit, at_s: float, source: str) -> Caption:
        """It acts on what is on the screen, so it waits for nothing."""
        self._tail = self._earlier.pop() if edit == Edit.ERASE_WORD and self._earlier else ""
        self._held_mark, self._marked_by_hand = None, True
        return Caption(edit, source, at_s)

    def advance(self, words: Iterable[Word], settled_s: float, now_s: float) -> list[Caption]:
        """No later word starts before `settled_s`."""
        if self._follower:
            words = [written for word in words for written in self._follower.push(word)]
        rewritten = [item for word in words for item in self._rewriter.push(word)]
        captions = [
            caption for item in [*rewritten, *self._rewriter.advance(settled_s, now_s)] for caption in self._place(item)
        ]
        due_s = max(min(settled_s, self._rewriter.held_from_s), now_s - LONGEST_WAIT_S)
        return captions + list(self._insert_up_to(due_s, now_s))

    def _place(self, item: Word | SpokenCommand) -> Iterator[Caption]:
        if isinstance(item, SpokenCommand):
            yield from self._insert_up_to(item.at_s, item.at_s)
            yield from self._carry_out(_Waiting(item.at_s, item.action, "voice"), item.at_s)
            return
        if item.continues and not item.text.strip(f'{MARKS}»")'):  # a script has more marks than the recogniser
            if self._marked_by_hand or not self._tail.strip() or self._tail[-1] in MARKS:
                return
            if self._mark_is_waiting:
                self._held_mark = item
            else:
                yield from self._styled(item)
            return
        if not item.continues:
            yield from self._insert_up_to(item.start, item.emitted)
            yield from self._give_held_mark()
            item = replace(item, text=self._recased(item.text))
            self._marked_by_hand, self.language = False, item.language
        bare = item.text.rstrip(MARKS)
        if self._mark_is_waiting and bare and bare != item.text:
            item, self._held_mark = replace(item, text=bare), replace(item, text=item.text[len(bare) :], continues=True)
        yield from self._styled(item)

    @property
    def _mark_is_waiting(self) -> bool:
        return any(waiting.action.startswith("mark:") for waiting in self._waiting)

    def _insert_up_to(self, settled_s: float, now_s: float) -> Iterator[Caption]:
        while self._waiting and (self._waiting[0].at_s - REACTION_S <= settled_s or len(self._waiting) > MOST_WAITING):
            yield from self._carry_out(self._waiting.popleft(), now_s)

    def _carry_out(self, waiting: _Waiting, now_s: float) -> Iterator[Caption]:
        (name, argument), at_s, source = actions.parts(waiting.action), waiting.at_s, waiting.source

        at_s = max(at_s - REACTION_S * (source == "programme"), 0)

        def typed(text: str, continues: bool = False) -> Iterator[Caption]:
            if text:
                yield from self._styled(Word(text, at_s, at_s, 1, max(now_s, at_s), self.language, continues), source)

        if name == "mark":
            self._held_mark = None
            aired = "" if self._marked_by_hand else self._tail.removeprefix(unmarked(self._tail))
            if self._tail and aired.strip() != argument:
                if aired:
                    self._tail = unmarked(self._tail)
                    yield Caption(Edit.ERASE_MARK, source, at_s)
                yield from typed(argument, continues=True)
        elif name == "erase":
            yield self.edit(Edit.ERASE_WORD, at_s, source)
        else:
            yield from self._give_held_mark()
            if name in ("speaker", "story"):
                yield Caption(Edit.NEW_ROW, source, at_s)
                mark = self._style.speaker_mark if name == "speaker" else self._style.story_mark
                yield from typed(f"{mark} {argument.upper()}:".strip() if argument else mark)
                self._tail = "."  # what follows starts a sentence, and no mark may end this one
            elif name == "label":
                yield from typed(f"[{actions.LABELS.get(argument, {}).get(self.language, argument)}]")
            else:
                yield from typed(self._style.macros.get(argument, "") if name == "macro" else argument)
        self._marked_by_hand = True

    def _give_held_mark(self) -> Iterator[Caption]:
        if self._held_mark:
            mark, self._held_mark = self._held_mark, None
            yield from self._styled(mark)

    def _recased(self, text: str) -> str:
        """The recogniser chose this word's case to suit its own punctuation."""
        if not self._marked_by_hand:
            return text
        if self._tail.endswith(SENTENCE_ENDS):
            return capitalised(text)
        follows_comma = self._tail.endswith((",", ";"))
        return text.lower() if follows_comma and text.lower().rstrip(MARKS) in _COMMON_OPENERS else text

    def _styled(self, word: Word, source: str = "speech") -> Iterator[Caption]:
        self._earlier += [] if word.continues else [self._tail]
        text, self._tail = word.text, self._tail[-64:] * word.continues + word.text
        if self._style.filter_profanity and source == "speech":
            if word.continues and not is_mark(text) and self._filter.clean(self._tail, word.language) != self._tail:
                return  # the start of a rude word has aired, but its end need not
            text = self._filter.clean(text, word.language)
        if text:
            yield Caption(replace(word, text=text.upper() if self._style.upper_case else text), source, word.end)
