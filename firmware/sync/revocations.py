"""Each box keeps its organisation's revocations, and gives back those that a restored server has forgotten."""

from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from decoder_core.files import replacing
from firmware.store.home import SYNC
from firmware.sync.messages import Reply, Revocations
from firmware.sync.report import report
from firmware.sync.sources import Server


def check_in(home: Path, server: Server) -> Reply:
    """Report to the server, and return its reply."""
    reply, path, kept = server.ask("report", report(home), Reply), home / SYNC / "revocations.json", Revocations()
    with suppress(OSError, ValidationError):
        kept = Revocations.model_validate_json(path.read_bytes())
    theirs = reply.revocations
    if set(kept.marks) - set(theirs.marks):
        theirs = server.ask("revocations", kept, Revocations)
    if theirs != kept:
        with replacing(path) as made:
            made.write_text(theirs.model_dump_json())
    return reply
