"""The commands for programmes that have been recorded. Each imports its own machinery, so that `--help` is quick."""

from pathlib import Path
from typing import Annotated

import typer

from firmware.commands.flags import AudioChannel, Config, Lang, ModelFolder, Threads, Topic
from firmware.errors import BoxError

RATES = "23.976, 24, 25, 29.97df, 29.97ndf, 30, 50, 59.94df, 59.94ndf or 60"
FrenchOrEnglish = Annotated[str | None, typer.Option(metavar="fr|en", help="Default: as the captions are.")]


def convert(
    source: Annotated[Path, typer.Argument(metavar="IN", help="SCC, MCC, EBU STL, SubRip, WebVTT or TTML.")],
    destination: Annotated[Path, typer.Argument(metavar="OUT", help="A .scc, .mcc, .stl, .srt, .vtt or .ttml file.")],
    pop_on: Annotated[bool, typer.Option("--pop-on", help="Make new two-row captions, broken by sense.")] = False,
    words_a_minute: Annotated[int, typer.Option(min=60, max=400, metavar="N", help="The reading rate.")] = 200,
    offset: Annotated[float, typer.Option(metavar="SECONDS", help="Make every caption later, or earlier.")] = 0,
    in_start: Annotated[
        str | None, typer.Option(metavar="HH:MM:SS:FF", help="Where the programme starts in IN. Default: as it says.")
    ] = None,
    out_start: Annotated[
        str | None, typer.Option(metavar="HH:MM:SS:FF", help="And in OUT. Default: the same, or 0 for a web format.")
    ] = None,
    in_rate: Annotated[str | None, typer.Option(metavar="RATE", help=f"If IN's own is wrong: {RATES}.")] = None,
    out_rate: Annotated[str | None, typer.Option(metavar="RATE", help="Default: IN's, or OUT's usual one.")] = None,
    speed: Annotated[
        str | None, typer.Option(metavar="OLD:NEW", help="For a programme played at a new frame rate, as 25:23.976.")
    ] = None,
    channel: Annotated[str | None, typer.Option(metavar="NAME", help="CC1 to CC4, or a 708 service as S1.")] = None,
    lang: FrenchOrEnglish = None,
) -> None:
    """Convert between caption files."""
    from firmware.commands.convert import convert_file, stretch_of
    from firmware.transcripts.conversion import Wishes
    from firmware.transcripts.timecode import label_parts, rate_named
    from firmware.transcripts.track import Reading

    first, last = (label_parts(label) if label else None for label in (in_start, out_start))
    old, new = (rate_named(name) if name else None for name in (in_rate, out_rate))
    wishes = Wishes(first, last, new, offset, stretch_of(speed) if speed else 1, pop_on, words_a_minute)
    convert_file(source, destination, Reading(old, channel), wishes, _language(lang))


def report(
    start: Annotated[str, typer.Option("--from", metavar="TIME", help="As 2027-01-31 18:00.")],
    end: Annotated[str, typer.Option("--to", metavar="TIME", help="A date alone includes that day.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="An .html file, to print from a browser.")],
    verbatim: Annotated[
        Path | None, typer.Option(metavar="FILE", help="All that was said then: adds accuracy, and a NER worksheet.")
    ] = None,
    output: Annotated[str | None, typer.Option(metavar="NAME", help="Default: the busiest inserter.")] = None,
    time_zone: Annotated[str | None, typer.Option(metavar="NAME", help="Default: this machine's.")] = None,
    lang: Annotated[str | None, typer.Option(metavar="fr|en", help="The page's. Default: the captions'.")] = None,
    config: Config = None,
) -> None:
    """Make a compliance report on a span of the as-aired log."""
    from firmware.commands.log import write_report
    from firmware.settings import load_settings
    from firmware.store.home import given_or_own

    settings = load_settings(given_or_own(config), lang=_language(lang) or "auto")
    write_report((start, end), time_zone, out, output, verbatim, _language(lang), settings)


def highlights(
    recording: Annotated[Path, typer.Argument(metavar="INPUT", help="An audio or video file.")],
    lang: Lang = None,
    topic: Topic = None,
    keywords: Annotated[
        Path | None, typer.Option(metavar="FILE", help="One a line, in place of the topic's keywords.")
    ] = None,
    out: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Clips as .csv, .edl or .txt; markers as .vtt or .jsonl. Repeatable."),
    ] = None,
    transcript: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The .jsonl from `caption`, to save decoding again.")
    ] = None,
    louder: Annotated[
        float | None, typer.Option(metavar="DB", help="How far above the usual voice. Default: by how much it varies.")
    ] = None,
    before: Annotated[float, typer.Option(metavar="SECONDS", help="Of each clip, before its keyword.")] = 12,
    after: Annotated[float, typer.Option(metavar="SECONDS", help="And after it.")] = 8,
    rate: Annotated[
        str | None, typer.Option("--rate", metavar="RATE", help=f"For an .edl file, if not INPUT's own: {RATES}.")
    ] = None,
    start: Annotated[str | None, typer.Option(metavar="HH:MM:SS:FF", help="Likewise, INPUT's first frame.")] = None,
    audio_channel: AudioChannel = None,
    threads: Threads = None,
    model: ModelFolder = None,
    config: Config = None,
) -> None:
    """Find the keywords that were said in a raised voice, as markers and clips."""
    from firmware.commands.highlights import Cutting, find_highlights
    from firmware.settings import load_settings
    from firmware.transcripts.timecode import label_parts, rate_named

    if not (-60 <= (louder or 0) <= 60 and 0 <= before <= 600 and 0 <= after <= 600):
        raise BoxError("Give --louder from -60 to 60, and --before and --after from 0 to 600.")
    cutting = Cutting(louder, before, after, rate_named(rate) if rate else None, label_parts(start) if start else None)
    settings = load_settings(config, lang=lang, topic=topic, audio_channel=audio_channel, threads=threads, model=model)
    find_highlights(recording, out or [], keywords, transcript, cutting, settings)


def _language(name: str | None) -> str | None:
    if name and name.lower() not in ("fr", "en"):
        raise BoxError("Give --lang fr or --lang en.")
    return name and name.lower()
