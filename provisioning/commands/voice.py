"""`captionbox-fleet voice`: the box's own commands for voices, and training."""

from pathlib import Path
from typing import Annotated

import typer

from firmware.commands import voices
from firmware.commands.flags import ModelFolder, OneLanguage
from firmware.errors import BoxError
from firmware.store.home import home
from provisioning.commands.extras import check_extra
from provisioning.commands.progress import stage_bar

General = Annotated[
    Path | None, typer.Option(metavar="MANIFEST", help="Other people's speech. Default: Debian's Asterisk prompts.")
]
voice_app = typer.Typer(help="Each respeaker's voice.", rich_markup_mode=None)
voice_app.add_typer(voices.voice_app)


@voice_app.command()
def train(
    name: voices.Name,
    lang: OneLanguage,
    manifest: Annotated[
        Path | None,
        typer.Argument(help="JSON Lines with 'audio' and, if corrected, 'text'. Default: this box's recordings."),
    ] = None,
    general: General = None,
    model: ModelFolder = None,
) -> None:
    """Adapt to a respeaker, for --voice NAME. The exit status is 1 if the new profile is refused."""
    check_extra("train")
    from decoder_core.model.model import prepare
    from firmware.voices.shelf import Shelf
    from provisioning.voices import sources
    from provisioning.voices.general import general_speech

    language, shelf = voices.one_language(lang), Shelf(home(), name)
    found = sources.of_manifest(manifest, language) if manifest else sources.of_box(home(), name, language)
    if not (found or shelf.folder.exists()):
        raise BoxError(f"There are no recordings of '{name}' here. Give a manifest.")
    others, folder = general_speech(language, general), prepare(model)
    from provisioning.voices.training import train_voice  # torch is slow to import, so bad input is refused first

    with stage_bar() as progress:
        outcome = train_voice(shelf, language, found, others, folder, progress)
    for line in outcome.report():
        print(line)
    if outcome.refusal:
        kept = f"{outcome.waiting_minutes:.1f} min of speech is kept for next time"
        raise BoxError(
            f"No new profile: {outcome.refusal}. {kept}; add more, and check that the text is what was said."
        )
    print(f"'{name}' has a new profile. To undo it: captionbox voice rollback NAME --lang {language}")
