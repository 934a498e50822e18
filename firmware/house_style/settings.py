import re
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field

from firmware.control.actions import Action, check_spoken
from firmware.house_style.matching import keys_of
from firmware.words.names import topic_name

LONGEST_PHRASE_WORDS = 8


def _check_phrase(phrase: str) -> str:
    if not 0 < len(keys_of(phrase)) <= LONGEST_PHRASE_WORDS:
        raise ValueError(f"a phrase has 1 to {LONGEST_PHRASE_WORDS} words")
    return phrase


def _check_word(word: str) -> str:
    if not re.fullmatch(r"\w+", word):
        raise ValueError("give single words, with no space or hyphen; mask a phrase under [style.replace]")
    return word


def _check_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w '-]{0,39}", name) or name == "next":
        raise ValueError("a name is up to 40 letters, digits, spaces and hyphens, and is not 'next'")
    return name


Phrase = Annotated[str, AfterValidator(_check_phrase)]
SingleWord = Annotated[str, AfterValidator(_check_word)]
Name = Annotated[str, AfterValidator(_check_name)]
TopicName = Annotated[str, AfterValidator(topic_name)]
Text = Annotated[str, Field(max_length=500)]


class TopicStyle(BaseModel, frozen=True, extra="forbid"):
    replace: dict[Phrase, Text] = {}
    scores: bool = False  # "trois à deux" is "3-2"


class StyleSettings(TopicStyle, frozen=True):
    topics: dict[TopicName, TopicStyle] = {}
    macros: dict[Name, Text] = {}
    numbers: Literal["figures", "as-heard"] = "figures"
    upper_case: bool = False
    speaker_mark: Text = ">>"
    story_mark: Text = ">>>"
    filter_profanity: bool = True
    profanity_mask: Text = "[...]"
    also_rude: list[SingleWord] = []
    not_rude: list[SingleWord] = []
    fastest_words_a_minute: int = Field(default=200, ge=60, le=400)
    cue_word: Phrase | None = None  # with none, no command is spoken
    spoken_commands: dict[Phrase, Annotated[Action, AfterValidator(check_spoken)]] = {}
