"""`captionbox-fleet corpus`, and `train --corpus`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from firmware.commands.flags import ModelFolder, OneLanguage
from firmware.commands.voices import one_language
from firmware.errors import BoxError
from provisioning.commands.extras import check_extra
from provisioning.commands.progress import stage_bar


def corpus(
    sources: Annotated[
        list[Path], typer.Argument(metavar="PROGRAMME...", help="Recordings or folders, with caption files beside.")
    ],
    lang: OneLanguage,
    out: Annotated[Path, typer.Option(metavar="FOLDER", help="Run again to resume, or to add programmes.")],
    dask: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler. Default: this machine.")
    ] = None,
    audio_channel: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Hear one channel, counted from 1 through all the tracks.")
    ] = None,
    model: ModelFolder = None,
) -> None:
    """Make a training corpus of the speech that agrees with its captions."""
    check_extra("server")
    from tqdm import tqdm

    from decoder_core.model.model import prepare
    from provisioning.corpus import folder
    from provisioning.corpus.building import Building, Choices
    from provisioning.corpus.programmes import programmes
    from provisioning.corpus.summary import write_summary
    from provisioning.pool import started_pool

    language = one_language(lang)
    paired, alone = programmes(sources, language, out / folder.PROGRAMMES)
    with folder.claimed(out), started_pool(dask) as workers:
        for path in alone:
            print(f"{path} has no caption file of the same name, and is left out.", file=sys.stderr)
        if not dask:
            prepare(model)
        choices = Choices(language, audio_channel, model)
        building = Building(out, choices, workers, lambda line: tqdm.write(line, sys.stderr))
        with tqdm(unit=" s heard", disable=None) as progress:
            building.add(paired, lambda seconds: progress.update(round(seconds)))
        print(write_summary(out))
    if building.failed:
        raise BoxError(f"{building.failed} of {len(paired)} programmes were left out. Mend them, and run this again.")


def teach_corpus(
    corpus: Path, lang: str | None, general: Path | None, out: Path, most_steps: int, *, by_word_errors: bool
) -> None:
    from provisioning.corpus.folder import records
    from provisioning.voices.general import general_speech

    languages = {record.language for record in records(corpus)}
    if not (languages := languages & {one_language(lang)} if lang else languages):
        wanted = f"programme in '{lang}'" if lang else "programme"
        raise BoxError(f"{corpus} holds no {wanted} to learn from. Make it with 'captionbox-fleet corpus'.")
    if len(languages) > 1:
        raise BoxError(f"{corpus} has French and English. Choose one with --lang.")
    others = general_speech(language := languages.pop(), general)
    from provisioning.corpus.training import Run, train_on  # torch is slow to import, so bad input is refused first

    with stage_bar() as progress:
        outcome = train_on(Run(corpus, language, most_steps, by_word_errors), others, out, progress)
    print(*outcome.report(), sep="\n")
    if outcome.refusal:
        raise BoxError(f"No adapter was written: {outcome.refusal}. Add programmes, and train again.")
    print(f"To send it to the boxes: captionbox-fleet publish --adapter {out}")
