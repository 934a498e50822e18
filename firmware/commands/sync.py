"""`captionbox join` and `captionbox sync`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from firmware.commands.flags import Config, ModelFolder
from firmware.errors import BoxError
from firmware.store.home import SETS, given_or_own, home

if TYPE_CHECKING:
    from firmware.settings import Settings


def join(
    address: Annotated[str, typer.Argument(metavar="URL", help="As https://fleet.example:8030.")],
    token: Annotated[str, typer.Argument(help="From the fleet page, or 'captionbox-fleet token'. It works once.")],
    name: Annotated[str, typer.Option(help="On the fleet page. Default: the name in its settings.")] = "",
) -> None:
    """Join a central server."""
    from firmware.sync.joining import join

    print(f"Joined {join(home(), address, token, name or _settings(None, None).name).organisation}.")


def sync(
    stick: Annotated[Path | None, typer.Option(metavar="FOLDER", help="A USB stick, in place of the server.")] = None,
    retry: Annotated[bool, typer.Option("--retry", help="Try again the files that have failed here.")] = False,
    send_only: Annotated[bool, typer.Option("--send-only", help="Send what is new, and install nothing.")] = False,
    model: ModelFolder = None,
    config: Config = None,
) -> None:
    """Sync now. A running box does this by itself every night."""
    from firmware.store import sets
    from firmware.sync.job import Sync

    if stick and send_only:
        raise BoxError("Nothing is sent to a stick. Leave out --stick or --send-only.")
    job = Sync(home(), _settings(config, model), print)
    if retry:
        (home() / SETS / sets.REFUSED).unlink(missing_ok=True)
    job.with_stick(stick) if stick else job.with_server(only_sends=send_only)


def _settings(config: Path | None, model: Path | None) -> "Settings":
    from firmware.settings import load_settings

    return load_settings(given_or_own(config), lang="auto", model=model)
