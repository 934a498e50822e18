"""The `captionbox-fleet` command."""

import sys

import typer

from firmware.commands.errors import run_command
from provisioning.commands import weights
from provisioning.commands.corpus import corpus
from provisioning.commands.server import server_app
from provisioning.commands.units import units_app
from provisioning.commands.voice import voice_app

app = typer.Typer(
    add_completion=False, rich_markup_mode=None, help="Preparing units, the central server, and training."
)
app.add_typer(units_app)
app.add_typer(server_app)
app.add_typer(voice_app, name="voice")
for command in (corpus, weights.train, weights.train_phones, weights.train_programme):
    app.command()(command)


def main() -> int:
    return run_command(app, "captionbox-fleet")


if __name__ == "__main__":
    sys.exit(main())
