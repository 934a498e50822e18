"""The words and grammars that the built-in topics start with: one TOML file for each language of captions.

In a topic's table, `grammar` is its grammar. Any other key is a list of entries: `words`, or the name of their class,
with `_en` or `_fr` after it for names that are read in that language. `Name = form` gives one a sounds-like form.
"""

import tomllib
from functools import cache
from importlib.resources import files

from decoder_core.adapter.adapter import LANGUAGES, Language
from decoder_core.words.entry import Entry

ORIGIN = "starter"


@cache
def _tables(language: Language) -> dict[str, dict[str, str]]:
    return tomllib.loads(files(__name__).joinpath(f"{language}.toml").read_text("utf-8"))


def grammar(topic: str, language: Language) -> str:
    return _tables(language).get(topic, {}).get("grammar", "")


@cache
def entries(language: Language) -> list[Entry]:
    found = []
    for topic, table in _tables(language).items():
        for key, listed in table.items():
            kind, _, read_in = key.partition("_")
            for item in listed.split(",") if kind != "grammar" else ():
                written, *sounds_like = (" ".join(part.split()) for part in item.split("="))
                rules = next((each for each in LANGUAGES if each == read_in), None)
                found.append(Entry(written, tuple(sounds_like), "", rules, (topic,), kind * kind.isupper(), ORIGIN))
    return found
