"""The commands and their flags. Each imports its own machinery, so that `--help` is quick."""

from importlib import metadata
from pathlib import Path
from typing import Annotated

import typer

from decoder_core.adapter.adapter import LANGUAGES
from firmware.settings import load_settings

app = typer.Typer(add_completion=False, rich_markup_mode=None)

Lang = Annotated[
    str | None, typer.Option(metavar="fr|en|auto", help="The language spoken; auto chooses for each sentence.")
]
Delay = Annotated[str | None, typer.Option(metavar="short|normal|long", help="A longer delay makes fewer errors.")]
Config = Annotated[Path | None, typer.Option(metavar="FILE", help="Settings, in TOML. Flags override them.")]
ModelFolder = Annotated[Path | None, typer.Option(metavar="FOLDER", help="A folder made by build-model.")]
Threads = Annotated[int | None, typer.Option(metavar="N", help="Processor threads for the decoder.")]
Protocol = Annotated[str | None, typer.Option(metavar="eeg|evertz", help="The inserter's make.")]


def _print_version(asked: bool) -> None:
    if asked:
        print(metadata.version("captionbox"))
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Live closed captions in French and English."""


@app.command()
def caption(
    recording: Annotated[Path, typer.Argument(metavar="INPUT", help="An audio or video file.")],
    lang: Lang = None,
    out: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="A .txt, .jsonl, .scc, .srt or .vtt file; repeatable. Default: print text."),
    ] = None,
    delay: Delay = None,
    threads: Threads = None,
    model: ModelFolder = None,
    config: Config = None,
) -> None:
    """Caption a recording, as fast as the processor allows."""
    from firmware.commands.caption import caption_file

    caption_file(recording, out or [], load_settings(config, lang=lang, delay=delay, threads=threads, model=model))


@app.command()
def run(
    lang: Lang = None,
    audio: Annotated[
        str | None,
        typer.Option(metavar="FILE|-", help="A file to play in real time, or - for raw 16 kHz mono s16le on a pipe."),
    ] = None,
    inserter: Annotated[
        str | None, typer.Option(metavar="PORT|URL", help="A serial port, or socket://HOST:PORT.")
    ] = None,
    protocol: Protocol = None,
    on_air: Annotated[
        bool | None, typer.Option("--on-air/--off-air", help="Off air, the default, words are only printed.")
    ] = None,
    console: Annotated[str | None, typer.Option(metavar="off", help="There is no web console.")] = None,
    delay: Delay = None,
    threads: Threads = None,
    model: ModelFolder = None,
    config: Config = None,
) -> None:
    """Caption live audio through an inserter."""
    from firmware.on_air.box import run_box
    from firmware.on_air.messages import queued_messages

    decoding = {"lang": lang, "delay": delay, "threads": threads, "model": model}
    devices = {"audio": audio, "inserter": inserter, "protocol": protocol, "on_air": on_air, "console": console}
    settings = load_settings(config, **decoding, **devices)
    with queued_messages():
        run_box(settings)


@app.command()
def demo(
    lang: Annotated[str | None, typer.Option(metavar="fr|en|auto", help="Default: French, then English.")] = None,
    audio: Annotated[str | None, typer.Option(metavar="FILE", help="Your own recording.")] = None,
    protocol: Protocol = None,
    delay: Delay = None,
    model: ModelFolder = None,
    config: Config = None,
) -> None:
    """Run the whole box on a simulated inserter, and show the viewer's screen."""
    from firmware.commands.demo import show_demo

    for language in [lang] if lang or audio or config else LANGUAGES:
        if not show_demo(
            load_settings(config, lang=language, audio=audio, protocol=protocol, delay=delay, model=model)
        ):
            break


@app.command()
def build_model(
    folder: Annotated[Path | None, typer.Argument(help="Where to put it, for --model. Default: your cache.")] = None,
) -> None:
    """Download the speech model (2.5 GB) and build its int8 files (1.3 GB)."""
    from decoder_core.model.model import prepare

    print(prepare(folder, may_build=True))
