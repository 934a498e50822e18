"""What users stored with one release opens, whole, in every later one."""

import ast
import inspect
import io
import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from decoder_core.errors import DecoderError
from decoder_core.model import folder as model_folder
from firmware.errors import BoxError
from firmware.team import messages as team_messages
from firmware.words import sound_cache

from tests.stored.catalogue import FORMATS
from tests.stored.format import SAMPLES
from tests.stored.freezing import dump, rezip, thaw

ROOT = Path(__file__).parents[2]
NOT_KEPT = [model_folder, team_messages]  # one is built again, and the other is only spoken


def each_of(formats):
    return pytest.mark.parametrize("stored", formats, ids=lambda each: each.name)


@each_of(FORMATS)
def test_every_released_version_opens_whole(stored, tmp_path):
    assert stored.first_version <= stored.version
    for version in map(str, range(stored.first_version, stored.version + 1)):
        sample = SAMPLES / stored.name / version
        assert sample.exists(), f"Version {version} has no sample. Run 'python -m tests.stored'."
        assert stored.content(thaw(sample, tmp_path / version)) == stored.holds


@each_of(FORMATS)
def test_what_is_written_today_opens_and_has_the_tables_that_old_samples_are_migrated_to(stored, tmp_path):
    (fresh := tmp_path / "fresh").mkdir()
    stored.make(fresh)
    assert stored.content(fresh) == stored.holds
    if str(stored.marked).endswith(".sqlite3"):
        stored.content(old := thaw(SAMPLES / stored.name / str(stored.first_version), tmp_path / "old"))
        assert columns_of(old / stored.marked) == columns_of(fresh / stored.marked), "Add a migration."


def columns_of(path):
    query = "SELECT t.name, c.name, c.type FROM sqlite_master t LEFT JOIN pragma_table_info(t.name) c"
    with closing(sqlite3.connect(path)) as database:
        return set(database.execute(query))


@each_of([each for each in FORMATS if each.marked])
def test_a_later_version_is_not_read_and_is_left_as_it_is(stored, tmp_path):
    (path,) = (folder := thaw(stored.sample, tmp_path / "later")).glob(stored.marked)
    mark(path, stored.version + 1)
    content = dump if path.suffix == ".sqlite3" else Path.read_bytes
    before = content(path)
    if stored.is_dispensable:
        assert stored.content(folder) != stored.holds
    else:
        with pytest.raises((BoxError, DecoderError), match=r"^.*Update captionbox.*$"):
            stored.content(folder)
    assert content(path) == before


def mark(path, version):
    def marked(content):
        return re.sub(rb'(version"? ?[:=] ?\[?)\d+', rb"\g<1>%d" % version, content, count=1)

    if path.suffix == ".sqlite3":
        with closing(sqlite3.connect(path)) as database:
            is_a_box = database.execute("PRAGMA user_version").fetchone()[0]
            database.executescript(f"{'PRAGMA user_version' if is_a_box else 'UPDATE server SET version'} = {version}")
    elif path.suffix == ".npz":
        np.save(array := io.BytesIO(), version)
        rezip(path, lambda name, content: array.getvalue() if name == "version.npy" else content)
    elif path.suffix == ".zip":
        rezip(path, lambda name, content: marked(content) if name == "tables/server.jsonl" else content)
    else:
        path.write_bytes(marked(path.read_bytes()))


def test_everything_that_states_a_version_has_samples():
    stating = set()
    for path in (
        path for room in ("decoder_core", "firmware", "hw", "provisioning") for path in ROOT.glob(f"{room}/**/*.py")
    ):
        source = path.read_text()
        if re.search(r"^(?:(?:\w+_)?VERSION = \d|MIGRATIONS\b)", source, re.MULTILINE):
            stating.add((path, None))
        for node in ast.parse(source).body if re.search(r"version: .* = \d", source) else []:
            if isinstance(node, ast.ClassDef) and re.search(r"\n    version: .* = \d", ast.unparse(node)):
                stating.add((path, node.name))
    owners = [*NOT_KEPT, *(each.defined_by for each in FORMATS if each.defined_by)]
    assert stating == {
        (Path(inspect.getfile(each)), each.__name__ if isinstance(each, type) else None) for each in owners
    }


def test_no_sample_is_left_unread():
    assert {path.name for path in SAMPLES.iterdir()} == {each.name for each in FORMATS}


def test_a_new_format_of_the_model_is_built_in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    with model_folder.building(old := model_folder.default_folder()) as made:
        (made / "weights").write_text("old")
    monkeypatch.setattr(model_folder, "FORMAT_VERSION", model_folder.FORMAT_VERSION + 1)
    with model_folder.building(new := model_folder.default_folder()) as made:
        (made / "weights").write_text("new")
    model_folder.check(new, "")
    assert [(each / "weights").read_text() for each in (old, new)] == ["old", "new"]


@pytest.mark.parametrize(
    ("name", "content"), [("sounds-0.json", '{"fr": {"il": "x"}, "en": {}}'), (sound_cache.NAME, '{"fr": {"il": "x')]
)
def test_a_stale_or_damaged_cache_of_sounds_is_made_again(home, monkeypatch, name, content):
    monkeypatch.setattr(sound_cache, "WORTH_SAVING", 1)
    (home / "topics").mkdir()
    (home / "topics" / name).write_text(content)
    with sound_cache.remembering_pronouncer(home) as pronouncer:
        assert pronouncer.sounds(["il"], "fr") == ["il"]
    assert json.loads((home / "topics" / sound_cache.NAME).read_text())["fr"] == {"il": "il"}
