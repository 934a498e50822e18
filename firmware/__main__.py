import io
import os
import sys


def main() -> int:
    # numpy's products here are tiny, and its worker threads would only spin. This must precede its import.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        from firmware.commands.app import app_for
        from firmware.commands.errors import run_command

        app = app_for(sys.argv[1:])
    except KeyboardInterrupt:
        return 130
    return run_command(app, "captionbox")


if __name__ == "__main__":
    sys.exit(main())
