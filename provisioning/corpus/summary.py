"""The files that sum up a corpus's programmes: its manifest, each language's text, and the report."""

from collections.abc import Iterable
from pathlib import Path

from decoder_core.adapter.adapter import Language
from decoder_core.files import replacing
from provisioning.corpus.folder import MANIFEST, records
from provisioning.corpus.tables import Tally


def write_summary(corpus: Path) -> str:
    """Return the report. The records are read again for each file, so that only one is in memory."""
    _write(corpus / MANIFEST, (clip.model_dump_json() for record in records(corpus) for clip in record.clips))
    tallies: dict[Language, Tally] = {}
    for record in records(corpus):
        tallies.setdefault(record.language, Tally(record.language)).add(record)
    for language, tally in tallies.items():
        sentences = (each for record in records(corpus) if record.language == language for each in record.sentences)
        _write(corpus / f"text.{language}.txt", map(tally.line, sentences))
    report = "\n\n".join("\n".join(tally.report()) for tally in tallies.values())
    _write(corpus / "report.md", [report])
    return report


def _write(path: Path, lines: Iterable[str]) -> None:
    with replacing(path) as made, made.open("w", encoding="utf-8") as file:
        file.writelines(f"{line}\n" for line in lines)
