"""The commands that remake the weights that we ship."""

from pathlib import Path
from statistics import fmean
from typing import Annotated

import typer
from tqdm import tqdm

from decoder_core.adapter.adapter import Language
from firmware.errors import BoxError
from provisioning.commands.corpus import teach_corpus
from provisioning.commands.extras import check_extra
from provisioning.commands.voice import General

SOURCE = "An audio file, a folder or a JSON Lines manifest; repeatable."
French = Annotated[list[Path] | None, typer.Option(metavar="SOURCE", help=f"French speech. {SOURCE}")]
English = Annotated[list[Path] | None, typer.Option(metavar="SOURCE", help="English speech.")]
Sounds = Annotated[list[Path] | None, typer.Option(metavar="SOURCE", help="Music and noise, with no words.")]


def train(
    out: Annotated[Path, typer.Option(metavar="FILE", help="The adapter. Run again to resume.")],
    corpus: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Made by 'captionbox-fleet corpus'.")] = None,
    lang: Annotated[str | None, typer.Option(metavar="fr|en", help="If the corpus has both.")] = None,
    min_word_errors: Annotated[
        bool, typer.Option("--min-word-errors", help="Lower the corpus's expected word errors, not only its surprise.")
    ] = False,
    general: General = None,
    french: French = None,
    english: English = None,
    sounds: Sounds = None,
    other: Annotated[list[Path] | None, typer.Option(metavar="SOURCE", help="Speech in other languages.")] = None,
    steps: Annotated[int, typer.Option(min=1, metavar="N", help="At most. Each hears 25 to 40 s of audio.")] = 950,
) -> None:
    """Teach the shipped adapter a corpus; or train a new one from speech and sounds, with no transcripts."""
    _check_can_train(out)
    if corpus and not (french or english or sounds or other):
        teach_corpus(corpus, lang, general, out, steps, by_word_errors=min_word_errors)
        return
    if corpus or lang or min_word_errors or general or not (french and english and sounds):
        raise BoxError("Give --corpus with its options, or else --french, --english and --sounds with none of those.")
    from provisioning.training import loop
    from provisioning.training.recordings import load_library

    library = load_library({"fr": french, "en": english, "other": other or []}, sounds)
    with tqdm(total=steps, unit="step") as progress:

        def report(done: int, losses: list[float]) -> None:
            progress.set_postfix(loss=f"{fmean(losses):.2f}", refresh=False)
            progress.update(done - progress.n)

        loop.train(library, out, steps, report)


def train_phones(
    french: French,
    english: English,
    sounds: Sounds,
    out: Annotated[Path, typer.Option(metavar="FILE", help="An .npz file.")],
) -> None:
    """Train the probe that matches pronunciations to the sound. A manifest gives `text`, and may give `language`."""
    _check_can_train(out)
    from decoder_core.model.model import Model, prepare
    from provisioning.training import phone_probe
    from provisioning.training.recordings import clips_of

    sources: dict[Path, Language] = {**dict.fromkeys(french or [], "fr"), **dict.fromkeys(english or [], "en")}
    manifests = {path: language for path, language in sources.items() if path.suffix.lower() == ".jsonl"}
    untranscribed = {path: language for path, language in sources.items() if path not in manifests}
    noises = [clip for source in sounds or [] for clip in clips_of(source, None)]
    examples = phone_probe.examples(Model(prepare()), manifests, untranscribed, noises)
    phone_probe.fitted(tqdm(examples, unit=" recordings")).save(out)


def train_programme(
    speech: Annotated[list[Path], typer.Option(metavar="MANIFEST", help="Rows with `speaker` and `language`.")],
    sounds: Annotated[list[Path], typer.Option(metavar="MANIFEST", help="Rows with `label`.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="An .npz file.")],
) -> None:
    """Train the weights that mark speakers and label sounds."""
    _check_can_train(out)
    from decoder_core.adapter.adapter import Adapter
    from decoder_core.model.model import Model, prepare
    from provisioning.programme import fitting, tapes

    model, adapter = Model(prepare(), threads=2), Adapter.load()
    taped = [tapes.taped(model, adapter, scene) for scene in tqdm(tapes.scenes(speech, sounds), unit=" scenes")]
    fitting.fitted(taped).save(out)


def _check_can_train(out: Path) -> None:
    check_extra("train")
    if not out.parent.is_dir():
        raise BoxError(f"There is no folder {out.parent} for {out.name}. Create it first.")
