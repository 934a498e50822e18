"""The real command, in its own process, with the real model."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import psutil
import pytest

from firmware.commands.app import COMMANDS
from hw.inserter.port import Port
from hw.inserter.settings import LinkSettings
from hw.inserter.simulator import SimulatedInserter
from tests.helpers import CAPTIONBOX, captionbox, only_line, pairs_of, pcm, rows_shown, wait_until, write_wav
from tests.oracles import ffmpeg_screens, ttconv_screens, zvbi_screen
from tests.rig.faults import DECODER
from tests.scoring import plain_words
from tests.speech import RATE, load, prompts

pytestmark = pytest.mark.usefixtures("model_folder")

PROMPT = prompts("fr")["conf-onlyperson"]
WORDS = ["vous", "êtes", "présentement", "le", "seul", "participant", "dans", "cette", "conférence"]
ERASE = [b"\x14\x2c"] * 2


def words_in(rows):
    return plain_words(" ".join(rows), "fr")


def assert_released(inserter):
    assert (pairs_of(inserter)[-2:], inserter.encoder.blocked_fields, inserter.encoder.faults) == (ERASE, set(), [])


def start_on_air(inserter):
    arguments = ["run", "--lang", "fr", "--audio", "-", "--inserter", inserter.port, "--on-air", "--console", "off"]
    return subprocess.Popen([*CAPTIONBOX, *arguments], stdin=subprocess.PIPE, stderr=subprocess.PIPE, bufsize=0)


def test_caption_writes_every_format(tmp_path):
    files = {suffix: tmp_path / f"a.{suffix}" for suffix in ("txt", "jsonl", "scc", "srt", "vtt")}
    result = captionbox("caption", PROMPT.path, "--lang", "fr", *(f"--out={path}" for path in files.values()))
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")
    assert words_in([files["txt"].read_text()]) == WORDS
    assert words_in(json.loads(line)["text"] for line in files["jsonl"].read_text().splitlines()) == WORDS
    assert words_in(ttconv_screens(files["scc"].read_text())[-1]) == WORDS
    assert words_in(ffmpeg_screens(files["scc"])[-1]) == WORDS
    for suffix in ("srt", "vtt"):
        assert words_in(row for cue in ffmpeg_screens(files[suffix]) for row in cue) == WORDS


def test_a_cut_off_file_gives_one_line_and_the_words_before_the_cut(tmp_path):
    whole = write_wav(tmp_path / "a.wav", np.tile(load(PROMPT.path), 2)).read_bytes()
    (tmp_path / "a.wav").write_bytes(whole[: len(whole) // 2])
    result = captionbox("caption", tmp_path / "a.wav", "--lang", "fr")
    assert "is cut off" in only_line(result)
    assert words_in([result.stdout]) == WORDS


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("caption absent.wav --lang fr", "There is no file absent.wav"),
        ("caption empty.wav --lang fr", "empty.wav is empty"),
        ("caption notes.wav --lang fr", "notes.wav is not audio or video"),
        ("caption a.wav", "Give --lang fr, --lang en or --lang auto"),
        ("caption a.wav --lang de", "Bad value for --lang"),
        ("caption a.wav --lang fr --threads 0", "Bad value for --threads"),
        ("caption a.wav --lang fr --out a.doc", "Cannot tell a format"),
        ("caption a.wav --lang fr --out absent/a.txt", "There is no folder"),
        ("caption a.wav --lang fr --model absent", "There is no model in"),
        ("caption a.wav --lang fr --colour", "No such option"),
        ("build-model .", "holds other files"),
        ("run --lang fr", "Give --audio"),
        ("run --lang fr --audio ftp://box/a", "Cannot receive audio by ftp"),
        ("run --lang fr --audio a.wav --audio-channel 2", "has no channel 2"),
        ("run --lang fr --audio a.wav --inserter tcp://box:1", "socket://HOST:PORT"),
        ("caption a.wav --lang fr --topic golf", "there is no topic 'golf'"),
        ("status", "No box is running"),
        ("dance", "No such command"),
        ("log", "There is no as-aired log"),
        ("log --from 01/02/2027", "Write it year first"),
        ("log --time-zone Mars", "There is no time zone"),
        ("run --lang fr --audio absent.wav", "There is no file absent.wav"),
        ("run --lang fr --audio a.wav --on-air", "Give --inserter"),
        ("run --lang fr --audio a.wav --on-air --inserter absent", "There is no serial port absent"),
    ],
)
def test_each_mistake_gives_one_line(arguments, message, tmp_path):
    write_wav(tmp_path / "a.wav", load(PROMPT.path))
    (tmp_path / "empty.wav").touch()
    (tmp_path / "notes.wav").write_text("Ceci n'est pas du son.\n" * 50)
    assert message in only_line(captionbox(*arguments.split(), cwd=tmp_path))


def test_what_automation_calls_loads_no_decoder():
    for arguments in (["status"], ["do", "on-air"], ["release"]):
        imports = captionbox(*arguments, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr
        assert ("typer" in imports, "numpy" in imports) == (True, False)


def test_help_imports_no_settings():
    command = [sys.executable, "-X", "importtime", "-m", "firmware", "--help"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr.split()
    assert ("typer" in imported, "firmware.settings" in imported) == (True, False)


def test_help_lists_every_command():
    assert re.findall(r"^  ([a-z-]+)  ", captionbox("--help").stdout.partition("Commands:")[2], re.M) == list(COMMANDS)


def test_a_full_disk_gives_one_line_and_the_other_files_are_written(tmp_path):
    (tmp_path / "full.srt").symlink_to("/dev/full")
    result = captionbox("caption", PROMPT.path, "--lang=fr", "--out=full.srt", "--out=a.txt", cwd=tmp_path)
    assert "Cannot write full.srt: No space left on device" in only_line(result)
    assert words_in([(tmp_path / "a.txt").read_text()]) == WORDS
    with Path("/dev/full").open("w") as full:
        assert "No space left on device" in only_line(captionbox("caption", PROMPT.path, "--lang=fr", stdout=full))


def test_a_damaged_model_gives_one_line(model_folder, tmp_path):
    for path in model_folder.iterdir():
        (tmp_path / path.name).symlink_to(path)
    (tmp_path / "joint.tflite").unlink()
    with Path(shutil.copy(model_folder / "joint.tflite", tmp_path)).open("r+b") as file:
        file.seek(3_000_000)
        file.write(bytes(16))
    assert "is damaged (joint.tflite)" in only_line(
        captionbox("caption", PROMPT.path, "--lang=fr", "--model", tmp_path)
    )


def test_a_port_in_use_gives_one_line():
    with SimulatedInserter() as inserter, closing(Port(inserter.port, LinkSettings())):
        result = captionbox("run", "--lang=fr", "--audio", PROMPT.path, "--inserter", inserter.port, "--on-air")
    assert "is in use" in only_line(result)


def test_run_airs_a_file_with_the_settings_of_the_site(tmp_path):
    with SimulatedInserter("evertz") as inserter:
        (tmp_path / "box.toml").write_text(
            f'lang = "fr"\ninserter = "{inserter.port}"\nprotocol = "evertz"\non_air = true\n'
            '[captions]\nrows = 2\nbase_row = 4\nchannel = "CC2"\n'
        )
        result = captionbox("run", "--config", tmp_path / "box.toml", "--audio", PROMPT.path)
    assert (result.returncode, result.stderr) == (0, f"Ready, on air on CC2 through {inserter.port}.\n")
    screen = zvbi_screen(pairs_of(inserter)[:-2], channel=2)
    assert (list(screen), words_in(screen.values())) == ([3, 4], WORDS[5:])  # the first row has rolled off
    assert (inserter.encoder.blocked_fields, inserter.encoder.faults) == (set(), [])


def test_a_slow_decoder_at_the_end_of_a_file_is_no_lack_of_audio(tmp_path):
    command = [*CAPTIONBOX, "run", "--lang=fr", "--audio", write_wav(tmp_path / "a.wav", np.zeros(RATE // 2))]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as box:
        assert "Ready" in box.stderr.readline()
        (decoder,) = (child for child in psutil.Process(box.pid).children() if DECODER in "".join(child.cmdline()))
        decoder.suspend()
        time.sleep(3)
        decoder.resume()
        assert "No audio" not in box.stderr.read()


def test_off_air_nothing_reaches_the_inserter():
    with SimulatedInserter() as inserter:
        result = captionbox("run", "--lang=fr", "--audio", PROMPT.path, "--inserter", inserter.port)
    assert (result.returncode, words_in([result.stdout])) == (0, WORDS)
    assert (inserter.encoder.pairs, inserter.encoder.faults) == ([], [])


def test_a_pipe_far_ahead_of_the_clock_loses_nothing():
    with SimulatedInserter() as inserter, start_on_air(inserter) as box:
        _, errors = box.communicate(pcm(load(PROMPT.path)) + bytes(2 * 40 * RATE) + pcm(load(PROMPT.path)))
    assert (box.returncode, b"ALARM" in errors) == (0, False)
    assert words_in(rows_shown(pairs_of(inserter))) == WORDS * 2
    assert_released(inserter)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_stalled_pipe_airs_its_last_words_and_a_signal_releases_the_inserter(stop):
    with SimulatedInserter() as inserter, start_on_air(inserter) as box:
        box.stdin.write(pcm(load(PROMPT.path)))
        wait_until(lambda: words_in(rows_shown(pairs_of(inserter))) == WORDS)
        children = psutil.Process(box.pid).children()
        box.send_signal(stop)
        assert box.wait(30) == 0
    assert_released(inserter)
    wait_until(lambda: all(not child.is_running() or child.status() == psutil.STATUS_ZOMBIE for child in children))


def test_demo_shows_the_rows_that_reached_the_inserter():
    result = captionbox("demo", "--lang", "fr", "--audio", PROMPT.path)
    assert result.returncode == 0
    assert words_in(line for line in result.stdout.splitlines() if line.startswith("  ")) == WORDS
