"""The names of topics. Case and accents do not matter, and the built-in ones have a name in each language."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain

from decoder_core.words.spelling import tidy, unaccented

BUILT_IN = {
    "culture": "culture",
    "economy": "économie",
    "world": "monde",
    "national": "national",
    "regional": "régional",
    "sports": "sport",
    "weather": "météo",
    "traffic": "circulation",
    "hockey-play": "hockey-jeu",
    "hockey-intermission": "hockey-entracte",
    "parliament": "parlement",
}
_ALIASES = {unaccented(alias): name for name, french in BUILT_IN.items() for alias in (name, french)}
RESERVED = ("next", "all")


def topic_name(text: str) -> str:
    name = "-".join(unaccented(tidy(text)).lower().split())
    if not re.fullmatch(r"\w[\w'-]{0,39}", name) or name in RESERVED:
        raise ValueError("a topic's name is up to 40 letters, digits, spaces and hyphens, and is not 'next' or 'all'")
    return _ALIASES.get(name, name)


def covers(names: Iterable[str], topic: str) -> bool:
    """A name covers the topics that start with it and a hyphen too: "hockey" is one roster for two."""
    return any(topic == name or topic.startswith(f"{name}-") for name in names)


def topic_list(*names: Iterable[str]) -> list[str]:
    """These and the built-in ones. "hockey" is not a topic, but a name for two."""
    own = [name for name in chain(*names) if not any(covers([name], each) for each in BUILT_IN)]
    return [*dict.fromkeys(own), *BUILT_IN]


def chosen_topic(text: str, topics: Sequence[str]) -> str:
    """A name for several chooses the first of them."""
    name = topic_name(text)
    if found := name if name in topics else next((topic for topic in topics if covers([name], topic)), None):
        return found
    raise ValueError(
        f"there is no topic '{name}'; run 'captionbox topic add {name}', or choose from {', '.join(topics)}"
    )
