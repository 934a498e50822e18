"""A folder as it is kept in git: databases as SQL, and arrays compressed."""

import shutil
import sqlite3
import zipfile
from contextlib import closing


def freeze(folder, sample):
    shutil.copytree(folder, sample, symlinks=True, ignore=shutil.ignore_patterns("*.lock", "*.sqlite3*"))
    for path in folder.rglob("*.sqlite3"):
        (sample / path.relative_to(folder)).with_suffix(".sql").write_text(dump(path), "utf-8")
    for path in filter(zipfile.is_zipfile, sample.rglob("*.npz")):
        rezip(path, lambda _, content: content, zipfile.ZIP_DEFLATED)
    for path in sorted(sample.rglob("*/"), reverse=True):  # git keeps no empty folder
        if not path.is_symlink() and not any(path.iterdir()):
            path.rmdir()


def thaw(sample, folder):
    shutil.copytree(sample, folder, symlinks=True, copy_function=shutil.copyfile)
    for path in list(folder.rglob("*.sql")):
        with closing(sqlite3.connect(path.with_suffix(".sqlite3"))) as database:
            database.executescript(f"PRAGMA journal_mode = WAL; {path.read_text('utf-8')}")
        path.unlink()
    return folder


def dump(path):
    with closing(sqlite3.connect(path)) as database:
        (version,) = database.execute("PRAGMA user_version").fetchone()
        return "\n".join([f"PRAGMA user_version = {version};", *database.iterdump(), ""])


def rezip(path, changed, compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), changed(name, content), compression)
