"""The flags of the commands that decode a recording, and of the one that builds their model."""

from pathlib import Path
from typing import Annotated

import typer

from firmware.commands.flags import (
    AudioChannel,
    Config,
    Delay,
    Lang,
    ModelFolder,
    Source,
    Threads,
    Topic,
    Voice,
    Words,
)


def caption(
    recording: Annotated[Path, typer.Argument(metavar="INPUT", help="An audio or video file.")],
    lang: Lang = None,
    out: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="A .txt, .jsonl or caption file; repeatable. Default: print text."),
    ] = None,
    words: Words = None,
    topic: Topic = None,
    voice: Voice = None,
    source: Source = None,
    audio_channel: AudioChannel = None,
    delay: Delay = None,
    threads: Threads = None,
    model: ModelFolder = None,
    config: Config = None,
    best: Annotated[bool, typer.Option("--best", help="Hear each sentence whole, in several passes.")] = False,
) -> None:
    """Caption a recording, as fast as the processor allows."""
    from firmware.commands.caption import caption_best, caption_file
    from firmware.repeats.progress import Progress
    from firmware.settings import load_settings

    decoding = {"lang": lang, "delay": delay, "threads": threads, "model": model, "words": words}
    heard = {"topic": topic, "voice": voice, "source": source, "audio_channel": audio_channel}
    settings = load_settings(config, **decoding, **heard)
    (caption_best if best else caption_file)(recording, out or [], settings, Progress(prints_text=not out))


def align(
    recording: Annotated[Path, typer.Argument(metavar="AUDIO", help="An audio or video file.")],
    script: Annotated[Path, typer.Argument(help="Text, Word, PDF, HTML or captions.")],
    lang: Lang = None,
    out: Annotated[list[Path] | None, typer.Option(metavar="FILE", help="As for caption; repeatable.")] = None,
    reading_rate: Annotated[
        int | None, typer.Option(metavar="N", min=60, max=400, help="Shorten to this many words a minute.")
    ] = None,
    words: Words = None,
    topic: Topic = None,
    source: Source = None,
    audio_channel: AudioChannel = None,
    threads: Threads = None,
    model: ModelFolder = None,
    config: Config = None,
) -> None:
    """Time a script against a recording. What is said wins."""
    from firmware.commands.align import align_file
    from firmware.repeats.progress import Progress
    from firmware.settings import load_settings

    heard = {"lang": lang, "words": words, "topic": topic, "source": source, "audio_channel": audio_channel}
    settings = load_settings(config, threads=threads, model=model, **heard)
    align_file(recording, script, out or [], settings, Progress(prints_text=not out), reading_rate)


def build_model(
    folder: Annotated[Path | None, typer.Argument(help="Where to put it, for --model. Default: your cache.")] = None,
) -> None:
    """Download the speech model (2.5 GB) and build its int8 files (1.3 GB)."""
    from decoder_core.model import model

    print(model.prepare(folder, may_build=True))
