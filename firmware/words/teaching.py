"""Giving a topic its text, grammar, model and scripts. Each change is saved together with the model that it makes."""

import io
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from datetime import date
from itertools import product
from pathlib import Path
from typing import get_args

from decoder_core.adapter.adapter import LANGUAGES, Language
from decoder_core.ngram import arpa, recipe
from decoder_core.ngram.corpus import Corpus
from decoder_core.ngram.grammar import generated
from decoder_core.ngram.model import MARKERS
from decoder_core.ngram.pruning import pruned
from decoder_core.ngram.topic_model import TopicModel
from decoder_core.words.entry import Entry
from decoder_core.words.pronouncer import Pronouncer
from decoder_core.words.spelling import tidy, words_of
from firmware.errors import BoxError
from firmware.store import sets
from firmware.text_files import decoded, read_bytes
from firmware.words import starter
from firmware.words.dictionary import Dictionary, Kind, Material, opened
from firmware.words.documents import content_of, day_in, text_of, text_with_margins
from firmware.words.library import is_active
from firmware.words.list_file import cells_under_header, is_total, read_list
from firmware.words.names import BUILT_IN, chosen_topic, covers, topic_list, topic_name
from firmware.words.proposals import proposed, read_in
from firmware.words.sound_cache import forget_sounds, remembering_pronouncer
from firmware.words.topic_models import MOST_SCRIPT_CHARACTERS, classes, current_model, model_paths, readapt, rebuild

LARGEST_GRAMMAR_BYTES = 100_000
LARGEST_ARPA_BYTES = 400_000_000
MOST_TEXT_CHARACTERS = 150_000_000  # in a topic, in one language


class Teacher:
    """For the topics that one name covers, in one language."""

    def __init__(
        self, home: Path, dictionary: Dictionary, name: str, language: Language, pronouncer: Pronouncer
    ) -> None:
        self._home, self._dictionary, self._language, self._pronouncer = home, dictionary, language, pronouncer
        dictionary.check_topics([name])
        known = topic_list(dictionary.topics())
        self.first, self.name = chosen_topic(name, known), topic_name(name)
        self.topics = [topic for topic in known if covers([self.name], topic)]

    def learn(self, paths: Sequence[Path], source: str) -> None:
        """A file's age is a date in its name, or else when it was saved."""
        texts = [(path, text_of(path)) for path in paths]
        for topic in self.topics:
            for path, text in texts:
                self._add(topic, "text", path, text, source)
            if (
                sum(len(each.text) for each in self._dictionary.materials(self._language, "text", topic))
                > MOST_TEXT_CHARACTERS
            ):
                raise BoxError(
                    f"'{topic}' would pass {MOST_TEXT_CHARACTERS // 10**6} MB of text. Forget a source first."
                )

    def use_grammar(self, path: Path) -> None:
        grammar = decoded(read_bytes(path, LARGEST_GRAMMAR_BYTES, "a grammar"), path)
        generated(grammar, str(path))
        self._replace("grammar", path, grammar)

    def use_arpa(self, path: Path) -> None:
        lines = io.StringIO(decoded(read_bytes(path, LARGEST_ARPA_BYTES, "an ARPA model"), path))
        model, forms = arpa.read(lines, str(path))
        kept = arpa.lines_of(pruned(model, recipe.MOST_NGRAMS), [forms.get(word, word) for word in model.words])
        self._replace("arpa", path, "".join(kept))

    def prepare(self, paths: Sequence[Path], word_class: str, origin: str = "script") -> list[Entry]:
        """Return the names that are new."""
        rosters = {path: names for path in paths if (names := _roster(path, is_one=bool(word_class)))}
        texts = [
            (path, "\n".join(each.written for each in rosters[path]) if path in rosters else text_with_margins(path))
            for path in paths
        ]
        script = "\n".join(text for _, text in texts)
        if len(script) > MOST_SCRIPT_CHARACTERS:
            raise BoxError("That is too long for one programme. Give an archive to 'captionbox topic learn'.")
        stored = self._dictionary.entries()
        active = [entry for entry in [*stored, *starter.entries(self._language)] if is_active(self.first, entry)]
        covered = {words_of(part) for entry in active for part in [entry.written, *entry.written.split()]}
        covered |= {words_of(entry.written) for entry in stored if entry.status == "rejected"}
        listed = [
            each._replace(language=each.language or read_in(each.written, self._language))
            for names in rosters.values()
            for each in names
        ]
        prose = "\n".join(_without_headings(path) or text for path, text in texts if path not in rosters)
        found = [
            entry._replace(
                topics=(self.name,), word_class=word_class, origin=origin, status="proposed", seen=date.today()
            )
            for entry in [*listed, *proposed(prose, self._language)]
        ]
        new = [entry for entry in found if words_of(entry.written) not in covered]
        self._dictionary.add(
            [*new, *(entry._replace(word_class="") for entry in found if self._dictionary.find(entry.written))]
        )
        for topic in self.topics:
            for path, text in texts:
                self._add(topic, "script", path, text, origin)
            readapt(self._home, self._dictionary, topic, self._language, self._pronouncer)
        return new

    def forget(self, kinds: Sequence[Kind], source: str | None) -> int:
        counts = {
            kind: sum(self._dictionary.forget(topic, self._language, kind, source) for topic in self.topics)
            for kind in kinds
        }
        # Text has left a trace in the model of every other topic that has text of its own.
        taught = dict.fromkeys(topic for topic, _ in self._dictionary.taught()) if counts.get("text") else ()
        others = [topic for topic in taught if self._dictionary.materials(self._language, "text", topic)]
        for topic in dict.fromkeys([*self.topics, *others]):
            remake = readapt if list(kinds) == ["script"] else rebuild
            remake(self._home, self._dictionary, topic, self._language, self._pronouncer)
        forget_sounds(self._home, self._pronouncer)
        return sum(counts.values())

    def rebuild(self) -> None:
        for topic in self.topics:
            rebuild(self._home, self._dictionary, topic, self._language, self._pronouncer)

    def arpa_lines(self) -> Iterator[str]:
        model = self._model()
        return arpa.lines_of(model.ngrams(), model.written)

    def quality(self, paths: Sequence[Path]) -> recipe.Quality:
        model = self._model()
        members = classes(self._dictionary.entries(), self.first, self._language)
        corpus = Corpus({words: name for words, name in members.items() if name in model.numbers}, list(model.numbers))
        return recipe.quality(corpus, model.ngrams(), "\n".join(map(text_of, paths)))

    def _model(self) -> TopicModel:
        model = current_model(self._home, self.first, self._language, self._pronouncer)
        if model.is_empty:
            raise BoxError(
                f"'{self.first}' has no model in '{self._language}'. Give it text with 'captionbox topic learn'."
            )
        return model

    def _replace(self, kind: Kind, path: Path, text: str) -> None:
        for topic in self.topics:
            self._dictionary.forget(topic, self._language, kind)
            self._add(topic, kind, path, text)

    def _add(self, topic: str, kind: Kind, path: Path, text: str, source: str = "site") -> None:
        saved = date.today() if kind == "script" else date.fromtimestamp(path.stat().st_mtime)
        dated = ((day_in(path.name) if kind == "text" else None) or saved).isoformat()
        name = path.name.encode(errors="replace").decode()
        self._dictionary.add_material(Material(topic, self._language, kind, source, name, dated, text))


def _roster(path: Path, *, is_one: bool) -> list[Entry]:
    """A table with a column of names gives them all, however familiar."""
    with suppress(BoxError):
        if is_one and _is_table(path):
            return [entry for entry in read_list(path) if not is_total(entry.written)]
    return []


def _without_headings(path: Path) -> str | None:
    cells = cells_under_header(decoded(content_of(path), path)) if _is_table(path) else None
    return None if cells is None else tidy("\n".join(cells)) + "\n"


def _is_table(path: Path) -> bool:
    return path.suffix.lower() in (".csv", ".tsv")


@contextmanager
def teaching(home: Path, name: str, language: Language, *, to_change: bool = True) -> Iterator[Teacher]:
    with opened(home, to_change=to_change) as dictionary, remembering_pronouncer(home) as pronouncer:
        yield Teacher(home, dictionary, name, language, pronouncer)


def remove_topic(home: Path, name: str) -> None:
    with opened(home, to_change=True) as dictionary, closing(Pronouncer()) as pronouncer:
        if name in BUILT_IN or name not in topic_list(dictionary.topics()):
            raise BoxError(f"'{name}' is not a topic that was added. To empty a built-in one, use 'topic forget'.")
        for language in LANGUAGES:
            Teacher(home, dictionary, name, language, pronouncer).forget(get_args(Kind), None)
        dictionary.remove_topic(name)


def forget_origin(home: Path, origin: str) -> None:
    """The entries and scripts that came from there, and their traces in the models."""
    with opened(home, to_change=True) as dictionary, closing(Pronouncer()) as pronouncer:
        for entry in dictionary.entries():
            if entry.origin == origin:
                dictionary.remove(entry.written)
        for topic, language in dictionary.taught():
            if dictionary.forget(topic, language, "script", origin):
                readapt(home, dictionary, topic, language, pronouncer)
    forget_sounds(home)


def forget_script(home: Path, name_start: str) -> None:
    """Its text and its trace in the models. The names that it proposed stay."""
    with opened(home, to_change=True) as dictionary, closing(Pronouncer()) as pronouncer:
        for topic, language in dictionary.taught():
            scripts = dictionary.materials(language, "script", topic)
            if (kept := [each for each in scripts if not each.name.startswith(name_start)]) != scripts:
                dictionary.forget(topic, language, "script")
                for script in kept:
                    dictionary.add_material(script)
                readapt(home, dictionary, topic, language, pronouncer)
    forget_sounds(home)


def readapt_all(home: Path) -> None:
    """The scripts were adapted from a pack that a sync has replaced."""
    with opened(home) as dictionary:
        stale = [each for each in dictionary.taught() if _is_stale(home, *model_paths(home, *each))]
    if stale:
        with opened(home, to_change=True) as dictionary, remembering_pronouncer(home) as pronouncer:
            for topic, language in stale:
                readapt(home, dictionary, topic, language, pronouncer)


def _is_stale(home: Path, _pack: Path, own: Path, today: Path) -> bool:
    swapped = sets.current(home)
    return today.exists() and not own.exists() and swapped.exists() and swapped.lstat().st_mtime > today.stat().st_mtime


def sizes(home: Path, languages: Sequence[Language]) -> Iterator[tuple[str, Language, int, int, int]]:
    """For each topic and language: its own entries, and its model's words and n-grams."""
    with opened(home) as dictionary, remembering_pronouncer(home) as pronouncer:
        used = [entry for entry in dictionary.entries() if entry.status != "rejected"]
        for topic, language in product(topic_list(dictionary.topics()), languages):
            entries = sum(covers(entry.topics, topic) for entry in [*used, *starter.entries(language)])
            model = current_model(home, topic, language, pronouncer)
            yield topic, language, entries, len(model.written) - len(MARKERS), model.size
