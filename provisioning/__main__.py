"""The `captionbox-fleet` command."""

import sys
from importlib.util import find_spec
from pathlib import Path
from statistics import fmean
from typing import Annotated

import typer
from tqdm import tqdm

from firmware.commands.errors import run_command
from firmware.errors import BoxError

app = typer.Typer(add_completion=False, rich_markup_mode=None)

SOURCE = "An audio file, a folder or a JSON Lines manifest; repeatable."


@app.callback()
def fleet() -> None:
    """Prepare what the boxes run."""


@app.command()
def train(
    french: Annotated[list[Path], typer.Option(metavar="SOURCE", help=f"French speech. {SOURCE}")],
    english: Annotated[list[Path], typer.Option(metavar="SOURCE", help="English speech.")],
    sounds: Annotated[list[Path], typer.Option(metavar="SOURCE", help="Music and noise, with no words.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The adapter. Run again to resume.")],
    other: Annotated[list[Path] | None, typer.Option(metavar="SOURCE", help="Speech in other languages.")] = None,
    steps: Annotated[int, typer.Option(min=1, metavar="N", help="Each hears about 40 s of audio.")] = 950,
) -> None:
    """Train the streaming adapter and the language locks, with no transcripts."""
    if not all(map(find_spec, ["torch", "pytorch_optimizer"])):
        raise BoxError("Training needs torch. Install captionbox with its 'train' extra, or run 'make install'.")
    if not out.parent.is_dir():
        raise BoxError(f"There is no folder {out.parent} for {out.name}. Create it first.")
    from provisioning.training import loop
    from provisioning.training.distillation import Losses
    from provisioning.training.recordings import load_library

    library = load_library({"fr": french, "en": english, "other": other or []}, sounds)
    with tqdm(total=steps, unit="step") as progress:

        def report(done: int, losses: list[Losses]) -> None:
            progress.set_postfix(loss=f"{fmean(each.total().item() for each in losses):.2f}", refresh=False)
            progress.update(done - progress.n)

        loop.train(library, out, steps, report)


def main() -> int:
    return run_command(app, "captionbox-fleet")


if __name__ == "__main__":
    sys.exit(main())
