"""`python -m tests.image.build BOARD`: an image, by the real command, and two later updates of which one is broken."""

import shutil
import subprocess
import sys
import time
from pathlib import Path

from platformdirs import user_cache_path

from decoder_core.model.model import prepare
from firmware.unit.firmware_name import Firmware
from provisioning.image import disk, system
from provisioning.image.boards import BOARDS
from provisioning.image.debian import MIRROR, debian_root
from provisioning.image.keys import Keys
from provisioning.image.software import write
from tests.rig.fleet import FLEET

FOLDER = Path("build/image-test").absolute()
# The worst kind: it changes the log's tables, which the old system would refuse to open, and then cannot run.
BREAKAGE = """
MIGRATIONS.append("CREATE TABLE later (x);")
import sys
if sys.orig_argv[-1] == "run":
    open_for_writing(Path("as-aired.sqlite3")).close()
    raise BoxError("This build is broken.")
"""


def main(board):
    shutil.rmtree(folder := FOLDER / board, ignore_errors=True)
    subprocess.run([*FLEET, "image", "--board", board, "--out", folder, "--keys", FOLDER / "key"], check=True)
    next(folder.glob("*.raucb")).unlink()
    if board != "uefi-amd64":
        return
    keys, root, cache = Keys(FOLDER / "key"), folder / "root", user_cache_path("captionbox") / "images"
    system.fill_root(root, debian_root(BOARDS[board], cache, MIRROR), BOARDS[board], prepare(), keys)
    for kind in ("good", "broken"):
        if kind == "broken":
            (database,) = root.glob("opt/captionbox/lib/*/site-packages/firmware/store/database.py")
            write(database, database.read_text() + BREAKAGE)
            next(database.parent.glob("__pycache__/database.*")).unlink()
        time.sleep(1)  # a version is named by its second
        (scratch := folder / kind / "scratch").mkdir(parents=True)
        system.name_root(root, firmware := Firmware.new(board))
        disk.make_slot(root, BOARDS[board], scratch / "parts")
        disk.make_update(scratch / "parts", firmware, keys.signing, folder / kind / firmware.file_name)
        shutil.rmtree(scratch)
    shutil.rmtree(root)


if __name__ == "__main__":
    main(sys.argv[1])
