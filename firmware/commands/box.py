"""The flags of the commands that set a box up, run it and read its log."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from firmware.commands.flags import (
    Audio,
    AudioChannel,
    Config,
    Delay,
    Inserter,
    Json,
    Lang,
    ModelFolder,
    Protocol,
    Source,
    Threads,
    Topic,
    Voice,
    Words,
)
from firmware.store.home import SETTINGS, home, made_home


def run(
    lang: Lang = None,
    audio: Audio = None,
    inserter: Inserter = None,
    protocol: Protocol = None,
    on_air: Annotated[
        bool | None, typer.Option("--on-air/--off-air", help="Off air, the default, words are only printed.")
    ] = None,
    console: Annotated[
        str | None, typer.Option(metavar="HOST:PORT|off", help="Default, with live audio: 127.0.0.1:8021.")
    ] = None,
    script: Annotated[Path | None, typer.Option(metavar="FILE", help="Take its spelling and punctuation.")] = None,
    words: Words = None,
    topic: Topic = None,
    voice: Voice = None,
    source: Source = None,
    audio_channel: AudioChannel = None,
    delay: Delay = None,
    threads: Threads = None,
    model: ModelFolder = None,
    config: Config = None,
) -> None:
    """Be the box: caption live audio through an inserter."""
    from firmware.on_air.box import run_box
    from firmware.on_air.messages import queued_messages
    from firmware.supervision import systemd

    decoding = {"lang": lang, "delay": delay, "threads": threads, "model": model, "words": words}
    devices = {"audio": audio, "inserter": inserter, "protocol": protocol, "on_air": on_air, "console": console}
    flags = decoding | devices | {"topic": topic, "audio_channel": audio_channel, "source": source, "voice": voice}
    flags |= {"script": script}
    state = made_home(home())
    if not (config or (state / SETTINGS).exists()):
        (state / SETTINGS).touch(0o600)
    with queued_messages():
        ending = run_box(config or state / SETTINGS, flags, state)
    # Told that we were stopping, systemd would kill a program that went on. It starts the next one itself.
    if ending == "restart" and not systemd.is_our_parent():
        os.execv(sys.executable, sys.orig_argv)


def selftest(
    lang: Lang = None,
    audio: Audio = None,
    inserter: Inserter = None,
    protocol: Protocol = None,
    test_caption: Annotated[
        bool, typer.Option("--test-caption", help="Also put a test caption ON AIR, and send a test alarm.")
    ] = False,
    as_json: Json = False,
    model: ModelFolder = None,
    config: Config = None,
) -> None:
    """Check every attached device. The exit status is 1 if one fails."""
    from firmware.commands.selftest import run_selftest
    from firmware.settings import load_settings

    config = config or (own if (own := home() / SETTINGS).exists() and own.stat().st_size else None)
    flags = {"lang": lang or (None if config else "fr"), "audio": audio, "inserter": inserter, "protocol": protocol}
    raise typer.Exit(run_selftest(load_settings(config, **flags, model=model), test_caption, as_json))


def demo(
    lang: Annotated[str | None, typer.Option(metavar="fr|en|auto", help="Default: French, then English.")] = None,
    audio: Annotated[str | None, typer.Option(metavar="FILE", help="Your own recording.")] = None,
    stay: Annotated[bool, typer.Option("--stay", help="Play it over and over, to leave time for the console.")] = False,
    protocol: Protocol = None,
    delay: Delay = None,
    model: ModelFolder = None,
    config: Config = None,
) -> None:
    """Run the whole box on a simulated inserter, and show the viewer's screen."""
    from decoder_core.adapter.adapter import LANGUAGES
    from firmware.commands.demo import show_demo
    from firmware.settings import load_settings

    for language in [lang] if lang or audio or config else LANGUAGES:
        if not show_demo(
            load_settings(config, lang=language, audio=audio, protocol=protocol, delay=delay, model=model), stay=stay
        ):
            break


def log(
    start: Annotated[str | None, typer.Option("--from", metavar="TIME", help="As 2027-01-31 18:00.")] = None,
    end: Annotated[str | None, typer.Option("--to", metavar="TIME", help="A date alone includes that day.")] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A .txt, .csv or .jsonl file. Default: print.")
    ] = None,
    time_zone: Annotated[str | None, typer.Option(metavar="NAME", help="Default: this machine's.")] = None,
) -> None:
    """Export a span of the as-aired log."""
    from firmware.commands.log import export_log

    export_log(start, end, time_zone, out)
