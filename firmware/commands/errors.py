"""Runs a command so that every fault a user can mend is one line on standard error."""

import errno
import os
import sys

import typer

from decoder_core.errors import DecoderError
from firmware.errors import BoxError
from hw.inserter.errors import InserterError
from hw.panel.pins import PanelError

USAGE_STATUS = 2


def run_command(app: typer.Typer, name: str) -> int:
    try:
        return int(app(sys.argv[1:] or ["--help"], prog_name=name, standalone_mode=False) or 0)
    except (BoxError, DecoderError, InserterError, PanelError) as error:
        message, status = str(error), 1
    except typer.TyperException as error:
        message, status = f"{error.format_message()} See '{name} --help'.", USAGE_STATUS
    except OSError as error:
        place = error.filename or ("standard output" if error.errno in (errno.EPIPE, errno.ENOSPC) else None)
        message, status = (
            f"{': '.join(map(str, filter(None, [error.strerror or error, place])))}. Mend that and try again.",
            1,
        )
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or Python's last flush would report it again
    print(f"{name}: {' '.join(message.splitlines())}", file=sys.stderr)
    return status
