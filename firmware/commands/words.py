"""`captionbox words`: the dictionary. Each command imports its own machinery, so that `--help` is quick."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from decoder_core.words.entry import Entry, Status, readings
from decoder_core.words.spelling import WORD
from firmware.commands.flags import Config, Lang, ModelFolder, WordClass
from firmware.errors import BoxError
from firmware.store.home import CONSOLE, given_or_own, home
from firmware.words.fields import checked, details, with_defaults
from firmware.words.names import covers, topic_list

if TYPE_CHECKING:
    from firmware.words.dictionary import Dictionary

words_app = typer.Typer(
    help="Edit the dictionary of names. A running box follows within a second.", rich_markup_mode=None
)

Written = Annotated[str, typer.Argument(metavar="WORD", help="A word or a phrase, as it is to be written.")]
Several = Annotated[list[str] | None, typer.Argument(metavar="WORD...")]
Topics = Annotated[list[str] | None, typer.Option("--topic", metavar="NAME", help="Repeatable. Default: every topic.")]
OfTopic = Annotated[str, typer.Option("--topic", metavar="NAME", help="Only this topic's own.")]
AllProposed = Annotated[bool, typer.Option("--all", help="Every proposed entry.")]
ReadIn = Annotated[str, typer.Option("--read-in", metavar="fr|en", help="Default: the language of the captions.")]


@words_app.command()
def add(
    written: Written,
    sounds_like: Annotated[list[str] | None, typer.Option(metavar="SPELLING", help="Repeatable.")] = None,
    ipa: Annotated[str, typer.Option(metavar="PHONES", help="Where espeak-ng's pronunciation is wrong.")] = "",
    read_in: ReadIn = "",
    topic: Topics = None,
    word_class: WordClass = "",
) -> None:
    """Add an entry, or add to one."""
    forms = {"sounds_like": "|".join(sounds_like or []), "pronunciation": ipa and f"/{ipa}/", "language": read_in}
    entry = checked({"written": written, "topics": "|".join(topic or []), "word_class": word_class} | forms)
    _show([_store(entry)])


@words_app.command()
def say(
    written: Written,
    lang: Lang = None,
    audio: Annotated[str | None, typer.Option(metavar="DEVICE|FILE", help="Default: the settings'.")] = None,
    topic: Topics = None,
    word_class: WordClass = "",
    model: ModelFolder = None,
    config: Config = None,
) -> None:
    """Add an entry by saying it, up to three times with pauses between."""
    from firmware.settings import load_settings
    from firmware.words.saying import heard_forms

    entry = checked({"written": written, "topics": "|".join(topic or []), "word_class": word_class})
    forms = heard_forms(load_settings(given_or_own(config), lang=lang, audio=audio, model=model), entry.written)
    _show([_store(entry._replace(sounds_like=forms))])


@words_app.command("import")
def import_list(
    file: Annotated[Path, typer.Argument(help="One entry a line, or a CSV file.")],
    topic: Topics = None,
    word_class: WordClass = "",
    read_in: ReadIn = "",
) -> None:
    """Add a word list to the dictionary. The flags are for the rows that do not say."""
    from firmware.words.list_file import read_list

    given = details(topics="|".join(topic or []), word_class=word_class, language=read_in)
    event = origin_now("")
    entries = [with_defaults(entry, given)._replace(origin=event or entry.origin) for entry in read_list(file)]
    if not entries:
        raise BoxError(f"{file} has no entries. Check its name.")
    with _changing() as dictionary:
        known, new = topic_list(dictionary.topics()), dictionary.add(entries)
        topics = [name for name in topic_list(dictionary.topics()) if name not in known]
    print(
        f"Read {len(entries)} entries, of which {new} were new." + f" New topics: {', '.join(topics)}." * bool(topics)
    )


@words_app.command()
def export(
    file: Annotated[Path, typer.Argument(help="A .csv file, or .txt for the written forms alone.")], topic: OfTopic = ""
) -> None:
    """Write the dictionary to a file that `import` and `--words` read."""
    from firmware.transcripts.output import check_destination, write_text
    from firmware.words.list_file import plain_lines, spreadsheet

    formats = {".csv": spreadsheet, ".txt": plain_lines}
    check_destination(file, formats)
    write_text(file, formats[file.suffix.lower()](_chosen(topic, "")))


@words_app.command("list")
def list_entries(
    topic: OfTopic = "", status: Annotated[str, typer.Option(metavar="active|proposed|rejected")] = ""
) -> None:
    """Show the dictionary. The built-in topics' starter words are not in it."""
    _show(_chosen(topic, status))


@words_app.command()
def pronounce(written: Written, lang: Annotated[str, typer.Option(metavar="fr|en")]) -> None:
    """Show how an entry, or any word, is taken to sound in captions of this language."""
    from decoder_core.words.pronouncer import Pronouncer
    from firmware.words.dictionary import opened

    asked = checked({"written": written, "language": lang})
    with opened(home()) as dictionary, closing(Pronouncer()) as pronouncer:
        entry = dictionary.find(asked.written) or asked
        for spelling, language in readings(entry, asked.language or "fr"):
            is_given = entry.pronunciation and (spelling, language) == (entry.written, asked.language)
            ipa = entry.pronunciation if is_given else " ".join(pronouncer.ipa(WORD.findall(spelling), language))
            print(f"{spelling}\t{language}\t/{ipa}/")


@words_app.command()
def accept(words: Several = None, every: AllProposed = False) -> None:
    """Make proposed or rejected entries active."""
    _decide(words, every, "active")


@words_app.command()
def reject(words: Several = None, every: AllProposed = False) -> None:
    """Never favour these words, and never propose them again. Any word may be named."""
    _decide(words, every, "rejected")


@words_app.command()
def remove(words: Annotated[list[str], typer.Argument(metavar="WORD...")]) -> None:
    """Delete entries."""
    from firmware.words.sound_cache import forget_sounds

    with _changing() as dictionary:
        for entry in [_found(dictionary, word) for word in words]:
            dictionary.remove(entry.written)
    forget_sounds(home())


def origin_now(otherwise: str) -> str:
    """What is added during an event belongs to it."""
    from firmware.console.events import origin_at

    return origin_at(home(), otherwise) if (home() / CONSOLE).exists() else otherwise


@contextmanager
def _changing() -> Iterator["Dictionary"]:
    from firmware.words.dictionary import opened

    with opened(home(), to_change=True) as dictionary:
        yield dictionary


def _store(entry: Entry) -> Entry:
    with _changing() as dictionary:
        dictionary.check_topics(entry.topics)
        dictionary.add([entry._replace(origin=origin_now(entry.origin))])
        dictionary.activate(entry.written)
        return _found(dictionary, entry.written)


def _found(dictionary: "Dictionary", word: str) -> Entry:
    if entry := dictionary.find(checked({"written": word}).written):
        return entry
    raise BoxError(f"'{word}' is not in the dictionary, so nothing was changed. See 'captionbox words list'.")


def _decide(words: Sequence[str] | None, every: bool, status: Status) -> None:
    if bool(words) == every:
        raise BoxError("Name the words, or give --all for every proposed one.")
    with _changing() as dictionary:
        if status == "rejected":
            dictionary.add(
                checked({"written": word, "status": "proposed"}) for word in words or [] if not dictionary.find(word)
            )
        proposed = [entry for entry in dictionary.entries() if every and entry.status == "proposed"]
        for entry in (chosen := proposed + [_found(dictionary, word) for word in words or []]):
            dictionary.put(entry._replace(status=status))
    print(f"Now {status}: {len(chosen)}.")


def _chosen(topic: str, status: str) -> list[Entry]:
    from firmware.words.dictionary import opened

    asked = details(topics=topic, status=status)
    with opened(home()) as dictionary:
        dictionary.check_topics(asked.topics)
        return [
            entry
            for entry in dictionary.entries()
            if all(covers(entry.topics, name) for name in asked.topics) and (not status or entry.status == asked.status)
        ]


def _show(entries: Sequence[Entry]) -> None:
    for entry in entries:
        facts = {
            "sounds like": " | ".join(entry.sounds_like),
            "said": entry.pronunciation and f"/{entry.pronunciation}/",
            "read in": entry.language,
            "class": entry.word_class,
            "in": ", ".join(entry.topics) or "every topic",
        }
        described = "; ".join(f"{name} {value}" for name, value in facts.items() if value)
        sys.stdout.write(f"{entry.written}\t{entry.status}\t{described}\n")
    sys.stdout.flush()
