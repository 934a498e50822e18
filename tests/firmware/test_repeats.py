"""`caption --best`, `align`, and a script on air, with real speech."""

import json
import subprocess
import sys
import threading
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from decoder_core.programme.listener import Cue
from firmware.commands.align import align_file
from firmware.commands.caption import caption_file
from firmware.control.socket import ControlServer
from firmware.errors import BoxError
from firmware.on_air.script_loader import ScriptLoader
from firmware.repeats import jobs, off_air
from firmware.repeats.progress import Progress
from firmware.repeats.steps import Cues
from firmware.settings import Settings
from firmware.store.home import REPEATS, SETTINGS, made_home
from tests.helpers import captionbox, only_line, spoken, wait_until, write_wav
from tests.rig.box import Client, RunningBox
from tests.scoring import score
from tests.speech import join, join_clips, load, prompts

SAID = [prompts("fr")[name] for name in ("agent-pass", "conf-onlyperson", "conf-getpin")]
SCRIPT = "Composez votre Mot-de-Passe; suivi du dièse!"


@pytest.fixture(scope="module")
def speech():
    return join("fr", SAID)


@pytest.fixture
def recording(speech, tmp_path, model_folder):
    return write_wav(tmp_path / "a.wav", speech.samples)


def words_in(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_best_captions_all_that_a_cut_off_recording_holds(speech, recording, tmp_path):
    write_wav(recording, np.pad(speech.samples, (0, 32_000)))
    recording.write_bytes(recording.read_bytes()[:-32_000])
    outs = [f"--out={tmp_path}/a.{kind}" for kind in ("jsonl", "scc")]
    assert "is cut off" in only_line(captionbox("caption", recording, "--lang=fr", "--best", "--threads=1", *outs))
    words = words_in(tmp_path / "a.jsonl")
    assert score(speech.texts, " ".join(word["text"] for word in words), "fr").percent < 10
    assert all(word["start"] <= word["end"] <= word["emitted"] < word["end"] + 1 for word in words)
    assert "00:00:00;" in (tmp_path / "a.scc").read_text()


def test_best_marks_each_change_of_two_voices_in_the_boxs_house_style(home, tmp_path, model_folder):
    (made_home(home) / SETTINGS).write_text('audio_channel = 2\n[style]\nspeaker_mark = "-"')
    woman = [load(prompts("en")[name].path) for name in ("conf-onlyperson", "conf-getpin")]
    man = load(next(Path("/usr/share/pocketsphinx/test/data/librivox").glob("*0880.wav")))
    talk = join_clips("en", [woman[0], man, woman[1]], [""] * 3)
    flags = "--lang=en", "--best", "--threads=1", "--source=programme"
    lines = captionbox("caption", write_wav(tmp_path / "a.wav", talk.samples), *flags).stdout.splitlines()
    assert [line.split()[:2] for line in lines] == [["You", "are"], ["-", "He"], ["-", "Please"]]


def test_align_times_the_script_and_captions_what_it_lacks(speech, recording, tmp_path):
    (script := tmp_path / "s.txt").write_text(f"Ce passage a été coupé au montage.\n{SCRIPT}\n{SAID[2].text}")
    result = captionbox("align", recording, script, "--lang=fr", "--threads=1", f"--out={tmp_path}/a.jsonl")
    assert (result.returncode, "% of the speech is in the script" in result.stderr) == (0, True)
    words = words_in(tmp_path / "a.jsonl")
    text = " ".join(word["text"] for word in words)
    assert text.startswith(SCRIPT)
    assert score(speech.texts, text, "fr").percent < 10
    for clip, (start_s, _) in zip(speech.clips, speech.spans, strict=True):
        sound_s = start_s + np.argmax(abs(clip) > 0.1 * abs(clip).max()) / 16_000
        assert min(abs(word["start"] - sound_s) for word in words) < 0.2


@pytest.mark.parametrize(
    ("name", "content", "fault"),
    [("s.txt", b"", "has no text"), ("s.txt", b"\xe9t\xe9", "UTF-8"), ("s.wav", b"RIFF", "Cannot tell how to read")],
)
def test_a_bad_script_is_refused_before_any_work(tmp_path, name, content, fault):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(BoxError, match=fault):
        align_file(tmp_path / "absent.wav", tmp_path / name, [], Settings(lang="fr"), Progress(prints_text=True))


def test_a_script_or_a_word_list_is_not_written_over(tmp_path):
    (script := tmp_path / "s.txt").write_text(SCRIPT)
    with pytest.raises(BoxError, match="would be lost"):
        align_file(tmp_path / "a.wav", script, [script], Settings(lang="fr"), Progress(prints_text=False))
    with pytest.raises(BoxError, match="would be lost"):
        caption_file(tmp_path / "a.wav", [script], Settings(lang="fr", words=script), Progress(prints_text=False))


def test_the_first_passs_cues_find_their_place_among_the_last_passs_words():
    cues = Cues(lambda: [Cue("applause", 0.4), Cue("speaker", 1.15), Cue("music", 9)], marks_speakers=True)
    steps = cues.steps(cues.with_speakers(spoken("Merci à tous. Bonsoir Marie."), {}))
    order = [name for words, due, *_ in steps for name in [*(cue.kind for cue in due), *(word.text for word in words)]]
    assert order == ["Merci", "à", "tous.", "applause", "speaker", "Bonsoir", "Marie.", "music"]


def test_work_stands_still_while_the_box_is_on_air(home, monkeypatch):
    monkeypatch.setattr(off_air, "LOOK_EVERY_S", 0.01)
    status, turns, seen = {"on_air": False}, [0], []

    def answer():
        for _, reply in box.take():
            reply.set_result(status)

    def waiting(is_waiting):
        seen.append((is_waiting, turns[0]))
        status["on_air"] = len(seen) < 5

    with closing(box := ControlServer(home, answer)), off_air.yielding_to_the_air(home, waiting):
        threading.Timer(0.05, status.update, kwargs={"on_air": True}).start()
        deadline = time.monotonic() + 20
        while len(seen) < 6 and time.monotonic() < deadline:
            turns[0] += 1
    assert seen == [(is_waiting, seen[0][1]) for is_waiting in [*[True] * 5, False]]


def test_a_script_file_is_followed_through_edits_and_faults(home, tmp_path):
    loader, file = ScriptLoader(home), tmp_path / "s.txt"
    wait_until(lambda: "go on without a script" in (loader.fetch(file)[1] or ""))
    for text in ("bonsoir", "bonjour à tous"):
        file.write_text(text)
        wait_until(lambda text=text: (script := loader.fetch(file)[0]) and script.atoms[0].text == text.split()[0])
    assert loader.fetch(None) == (None, None)


def test_a_job_that_was_cut_off_says_so_and_keeps_no_recording(home):
    job, folder = jobs.Job(name="a.wav", language="fr", event=7), jobs.new_folder(home)
    job.save(folder)
    job.recording(folder).parent.mkdir()
    assert [(each.state, "cut off" in each.message) for _, each in jobs.jobs(home)] == [("failed", True)]
    assert not job.recording(folder).parent.exists()
    jobs.forget_event(home, 7)
    assert list(jobs.jobs(home)) == []


def test_a_job_that_is_deleted_before_it_starts_ends_in_silence(home):
    command, given = [sys.executable, "-m", "firmware.repeats", home / "gone"], b'{"config": "", "flags": {}}'
    ended = subprocess.run(command, input=given, capture_output=True, timeout=60)
    assert (ended.returncode, ended.stderr) == (0, b"")


def test_a_later_releases_job_is_not_taken_for_a_broken_upload(home):
    (later := home / REPEATS / "1").mkdir(parents=True)
    (later / jobs.STATE).write_text('{"version": 2}')
    (broken := home / REPEATS / "2").mkdir()
    jobs.new_folder(home)
    assert (later.exists(), broken.exists()) == (True, False)


def test_the_console_follows_a_script_on_air_and_captions_a_recording_after(recording):
    with RunningBox() as box:
        marie, upload = Client(box, "Marie"), "/api/recordings?name=a.wav&language=fr"
        script = marie("POST", "/api/scripts?name=s.txt&topic=world", f"{SCRIPT} Au revoir.".encode())["id"]
        assert marie.act(f"script:{script}")["script"] == str(script)
        marie.act("on-air")
        box.say(load(SAID[0].path))
        assert "on air" in marie.attempt("POST", upload, b"sound")[1]["error"]
        wait_until(lambda: "!" in box.text())
        assert box.text().replace("\u00a0", "").replace(" ", "") == SCRIPT.replace(" ", "")
        marie.act("off-air")
        marie("DELETE", f"/api/scripts/{script}")
        assert box.ask()["script"] is None

        job = marie("POST", upload, recording.read_bytes())["id"]
        assert "Another recording" in marie.attempt("POST", upload, b"sound")[1]["error"]
        wait_until(lambda: marie("GET", "/api/recordings")[0]["state"] != "working", 120)
        assert "mot de passe" in marie("GET", f"/api/recordings/{job}?format=txt").decode()
        assert list(box.home.rglob("*.wav")) == []
        marie("DELETE", f"/api/recordings/{job}")
        assert marie("GET", "/api/recordings") == []
