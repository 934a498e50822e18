"""The list of commands. Only the one that is asked for is imported, and it imports its machinery as it runs."""

from collections.abc import Sequence
from importlib import import_module
from typing import Annotated

import typer

# Each name, in the order of `--help`, with its module and its function or group.
COMMANDS = {
    "demo": "box.demo",
    "run": "box.run",
    "selftest": "box.selftest",
    "status": "remote.status",
    "do": "remote.do",
    "release": "remote.release",
    "log": "box.log",
    "report": "recorded.report",
    "caption": "decoding.caption",
    "align": "decoding.align",
    "convert": "recorded.convert",
    "highlights": "recorded.highlights",
    "prepare": "topics.prepare",
    "join": "sync.join",
    "sync": "sync.sync",
    "bench-test": "unit.bench_test",
    "reset": "unit.reset",
    "build-model": "decoding.build_model",
    "words": "words.words_app",
    "topic": "topics.topic_app",
    "voice": "voices.voice_app",
    "user": "access.user_app",
    "token": "access.token_app",
    "partner": "access.partner_app",
    "pico": "pico.pico_app",
}


def app_for(arguments: Sequence[str]) -> typer.Typer:
    app = typer.Typer(add_completion=False, rich_markup_mode=None, callback=_options)
    for name in COMMANDS.keys() & arguments[:1] or COMMANDS:
        module, _, attribute = COMMANDS[name].partition(".")
        command = getattr(import_module(f"firmware.commands.{module}"), attribute)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def _print_version(asked: bool) -> None:
    if asked:
        from importlib import metadata

        print(metadata.version("captionbox"))
        raise typer.Exit


def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Live closed captions in French and English."""
