import errno
import json
import os
import shutil
import signal
import subprocess
import sys
import wave
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import soxr
import torch
from distributed import LocalCluster
from hypothesis import given
from hypothesis import strategies as st

from decoder_core.adapter.adapter import Adapter
from decoder_core.network.sizes import SHARED_LAYERS
from firmware.errors import BoxError
from firmware.transcripts.reading import parse_track
from firmware.transcripts.timecode import clock
from provisioning.corpus import building, conditions, folder, listening, soundtrack, training
from provisioning.corpus.captions import normalised, sentences
from provisioning.corpus.folder import Record
from provisioning.corpus.programmes import programmes
from provisioning.corpus.summary import write_summary
from provisioning.corpus.tables import Tally
from provisioning.pool import started_pool
from provisioning.training import acoustics
from provisioning.voices import fitting
from provisioning.voices.general import general_speech
from provisioning.voices.word_risk import FLATTENING, risk_slopes
from tests.captioned import LTC_RATE, ltc_written
from tests.helpers import captionbox, only_line, pcm, write_wav
from tests.speech import RATE, join_clips, load, prompts, synthetic

SAID = ["conf-onlyperson", "vm-tempgreetactive", "conf-invalid", "vm-mismatch"]
REWORDED = "That is the wrong conference code. Please try again."
NEWS = ["The council will meet again on Thursday evening.", "Heavy rain is expected over the northern hills."]
LATE_S = 3


def fleet(*arguments):
    command = [sys.executable, "-m", "provisioning", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=600)


def srt(*cues):
    timed = (f"{clock(start, ',')} --> {clock(start + 2, ',')}\n{text}\n" for start, text in cues)
    return "\n".join(f"{number}\n{cue}" for number, cue in enumerate(timed, 1))


def rows_of(corpus):
    return [json.loads(line) for line in (corpus / "manifest.jsonl").read_text().splitlines()]


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    """A tape with speech on the left and time code on the right, its STL file, and two programmes that are no use."""
    place, said = tmp_path_factory.mktemp("archive"), [prompts("en")[name] for name in SAID]
    clips = [load(each.path) for each in said] + [synthetic(text, "en") for text in NEWS]
    stream = join_clips("en", [np.pad(clip, (0, RATE // 2)) for clip in clips], [each.text for each in said] + NEWS)
    code = soxr.resample(ltc_written((10, 0, 0, 0), 25, round(25 * stream.seconds) + 5), LTC_RATE, RATE)
    code = 0.3 * code[: len(stream.samples)]
    with wave.open(str(place / "tape.wav"), "wb") as file:
        file.setparams((2, 2, RATE, 0, "NONE", ""))
        file.writeframes(pcm(np.column_stack([stream.samples + code / 1000, code])))
    texts = [f">> ALLISON: {stream.texts[0]}", *stream.texts[1:]]
    texts[2] = f"[beep] {REWORDED}"
    cues = [(36_000 + LATE_S + start, text) for (start, _), text in zip(stream.spans, texts, strict=True)]
    (made := tmp_path_factory.mktemp("captions") / "a.srt").write_text(srt(*cues))
    assert captionbox("convert", made, place / "TAPE.STL", "--lang=en").returncode == 0
    write_wav(place / "other.wav", clips[0]).with_suffix(".srt").write_text(srt((0, NEWS[0])))
    (place / "broken.mp4").write_bytes(b"not a film")
    (place / "broken.srt").write_text(srt((0, NEWS[0])))
    write_wav(place / "alone.wav", clips[0])
    return place, stream


@pytest.fixture(scope="module")
def corpus(archive):
    out = archive[0] / "corpus"
    return out, fleet("corpus", archive[0], "--lang=en", "--out", out)


def test_it_keeps_what_agrees_with_its_speaker_and_time_code(archive, corpus):
    (_, stream), rows = archive, rows_of(corpus[0])
    kept = " ".join(row["text"] for row in rows).split()
    verbatim = [*stream.texts[:2], "Please try again.", *stream.texts[3:]]
    assert kept == " ".join(verbatim).split()
    assert all(not (row["start"] < stream.spans[2][0] + 1 < row["end"]) for row in rows)
    assert [row["speaker"] == "Allison" for row in rows] == [row["text"] not in NEWS for row in rows]
    assert {row["condition"] for row in rows} == {"clean"}
    for row in rows:
        assert row["time_code"] == f"10:00:{int(row['start']):02}:{round(25 * row['start']) % 25:02}"
        wanted = stream.samples[round(row["start"] * RATE) : round(row["end"] * RATE)]
        assert np.abs(load(corpus[0] / row["audio"]) - wanted).max() < 0.001
    (record,) = folder.records(corpus[0])
    assert record.late_s == pytest.approx(LATE_S, abs=0.4)
    assert sum(record.seconds.values()) == pytest.approx(stream.seconds, abs=0.2)
    assert "that is the wrong conference code" in (corpus[0] / "text.en.txt").read_text().splitlines()


def test_a_bad_programme_is_named_and_costs_no_other(corpus):
    alone, broken, other, count = corpus[1].stderr.splitlines()
    assert corpus[1].returncode == 1
    assert "alone.wav has no caption file" in alone
    assert "2 of 3 programmes" in count
    assert "broken.mp4 is not audio or video" in broken
    assert "other.srt was hardly heard" in other
    assert corpus[1].stdout == (corpus[0] / "report.md").read_text()


def test_a_second_run_does_nothing_twice_and_a_cluster_gives_the_same(archive, corpus, tmp_path):
    (record,), tape = corpus[0].glob("programmes/*/programme.json"), archive[0] / "tape.wav"
    made = record.stat().st_mtime_ns
    assert fleet("corpus", tape, "--lang=en", "--out", corpus[0]).returncode == 0
    assert record.stat().st_mtime_ns == made
    with LocalCluster(
        n_workers=1, threads_per_worker=1, processes=False, protocol="tcp", host="127.0.0.1", dashboard_address=None
    ) as cluster:
        assert (
            fleet("corpus", tape, "--lang=en", "--out", tmp_path, "--dask", cluster.scheduler_address).returncode == 0
        )
    assert rows_of(tmp_path) == rows_of(corpus[0])


def test_a_folder_that_holds_other_things_is_left_alone(archive):
    assert "something other than a corpus" in only_line(fleet("corpus", archive[0], "--lang=en", "--out", archive[0]))


def test_captions_in_the_language_are_preferred(tmp_path):
    for name in ("a.MP4", "a.srt", "A.fr.VTT", "a.en.srt", "._a.mp4"):
        (tmp_path / name).touch()
    paired, alone = programmes([tmp_path, tmp_path / "a.MP4"], "fr", tmp_path / "out")
    assert ([each.captions.name for each in paired], alone) == (["A.fr.VTT"], [])


def test_time_code_on_a_track_of_its_own_is_found_and_long_sound_is_cut_in_pauses(tmp_path, monkeypatch):
    monkeypatch.setattr(soundtrack, "PART_FRAMES", 25)
    monkeypatch.setattr(soundtrack, "CUT_WITHIN_FRAMES", 25)
    voice = np.random.default_rng(0).normal(0, 0.1, 5 * RATE).astype(np.float32)
    voice[3 * RATE : 7 * RATE // 2] = 0
    write_wav(tmp_path / "voice.wav", voice)
    write_wav(tmp_path / "code.wav", soxr.resample(0.3 * ltc_written((1, 0, 0, 0), 25, 125), LTC_RATE, RATE))
    command = "ffmpeg -v error -i code.wav -i voice.wav -map 0 -map 1 -c copy a.mov"
    subprocess.run(command.split(), cwd=tmp_path, check=True)
    sound = soundtrack.Soundtrack(tmp_path / "a.mov")
    first, second = sound.parts()
    assert 3 < len(first) / RATE < 3.5
    assert np.abs(np.concatenate([first, second]) - voice).max() < 0.001
    assert [frame.label for frame in sound.time_code()] == [(1, 0, second, 1) for second in range(5)]


def test_a_track_of_tone_and_silence_is_passed_over_and_any_channel_can_be_chosen(tmp_path):
    voice = np.concatenate([load(prompts("en")[name].path) for name in SAID])
    tone = np.where(np.arange(len(voice)) < RATE, 0.1 * np.sin(np.arange(len(voice))), 0)
    for name, samples in (("tone", tone), ("voice", voice), ("faint", voice / 2)):
        write_wav(tmp_path / f"{name}.wav", samples)
    command = "ffmpeg -v error -i tone.wav -i voice.wav -i faint.wav -map 0 -map 1 -map 2 -c copy a.mov"
    subprocess.run(command.split(), cwd=tmp_path, check=True)
    for channel, wanted in ((None, voice), (3, voice / 2)):
        (heard,) = soundtrack.Soundtrack(tmp_path / "a.mov", channel).parts()
        assert np.abs(heard - wanted).max() < 0.001
    with pytest.raises(BoxError, match="from 1 to 3"):
        soundtrack.Soundtrack(tmp_path / "a.mov", 4)


@pytest.fixture
def build(tmp_path, monkeypatch):
    """Adds the programmes in `tmp_path` with no model, and gives the lines told. Each one's first sentence is kept."""

    def listen(part):
        segment = listening.Segment(range(5), part.sentences[0], 0, True, 3, 0, "clean", np.ones(4, np.float32))
        return listening.Findings([segment], {"clean": 1})

    def build(paired=None):
        told, out = [], tmp_path / "out"
        with folder.claimed(out), ThreadPoolExecutor(1) as workers:
            paired = paired or programmes([tmp_path], "en", out)[0]
            building.Building(out, building.Choices("en"), workers, told.append).add(paired, lambda _: None)
        return told

    monkeypatch.setattr(building, "listen", listen)
    return build


def programme(path, text=NEWS[0]):
    path.with_suffix(".srt").write_text(srt((0, text)))
    with path.open("wb") as file, wave.open(file) as sound:
        sound.setparams((1, 2, RATE, 0, "NONE", ""))
        sound.writeframes(bytes(4 * RATE))
    return path


def names_in(place):
    return [record.name for record in folder.records(place / "out")]


def test_a_programme_is_kept_once_however_it_is_copied_or_moved(tmp_path, build):
    (tape := tmp_path / "tapes").mkdir()
    shutil.copy(programme(tape / "news.wav"), tape / "news.mp4")
    (tape / "news.avi").write_text("broken")
    broken, copy = build()
    assert "news.avi is not audio" in broken
    assert copy.endswith("news.wav is in the corpus already, as news.mp4.")
    tape.rename(tmp_path / "moved")
    assert all("already" in line for line in build())
    assert names_in(tmp_path) == ["news.mp4"]


def test_odd_names_and_links_are_programmes_like_any(tmp_path, tmp_path_factory, build):
    programme(tmp_path / os.fsdecode(b"a\xe9\nb.wav"))
    programme(tmp_path / f"{'語' * 80}.wav", NEWS[1])
    (tmp_path / "link.m2ts").symlink_to(programme(tmp_path_factory.mktemp("vault") / "0001.wav"))
    (tmp_path / "link.srt").write_text(srt((0, REWORDED)))
    assert build() == []
    assert names_in(tmp_path) == ["a\ufffd b.wav", "link.m2ts", f"{'語' * 80}.wav"]


def test_what_can_be_read_is_used_and_the_rest_is_named(tmp_path, build):
    os.truncate(programme(tmp_path / "cut.wav"), 2 * RATE)
    programme(tmp_path / "gone.wav", NEWS[1])
    programme(tmp_path / "labels.wav", "(APPLAUSE)")
    os.truncate(programme(tmp_path / "stub.wav", REWORDED), 100)
    paired, _ = programmes([tmp_path], "en", tmp_path / "out")
    (tmp_path / "gone.wav").unlink()
    told = "\n".join(build(paired))
    for line in ("cut.wav is cut off", "gone.wav: No such", "labels.srt has only sound", "stub.wav holds no sound"):
        assert line in told
    assert names_in(tmp_path) == ["cut.wav"]
    programme(tmp_path / "whole.wav")
    build()
    assert names_in(tmp_path) == ["whole.wav"]


def test_a_run_that_is_stopped_leaves_no_old_text_for_a_new_clip(tmp_path, build):
    for text in NEWS:
        programme(tmp_path / "a.wav", text)
        build()
        assert not (tmp_path / "out/manifest.jsonl").exists()
        write_summary(tmp_path / "out")
        assert [row["text"] for row in rows_of(tmp_path / "out")] == [text]


def test_a_full_disk_is_named(tmp_path):
    with pytest.raises(BoxError, match="is full"), folder.claimed(tmp_path):
        raise OSError(errno.ENOSPC, "No space left on device")


def test_ctrl_c_ends_a_worker_and_its_death_is_one_line():
    with pytest.raises(BoxError, match="worker died"), started_pool(None) as workers:
        workers.submit(signal.raise_signal, signal.SIGINT).result()


def test_a_pause_within_a_clip_counts_as_speech():
    samples = np.random.default_rng(0).normal(0, 0.1, 4 * RATE).astype(np.float32)
    clip = listening.Segment(range(5, 40), "", 0, True, 3, 0, "noise", samples)
    seconds = listening._seconds(samples, [range(5, 20), range(30, 40)], [clip])
    assert sum(seconds.get(each, 0) for each in conditions.CONDITIONS) == pytest.approx(35 * 0.08)


def test_only_what_is_spoken_is_left_of_captions():
    cues = [
        "[Door slams. Music]",
        ">> MARY ROY:",
        "Dr. Li paid $3.5 million",
        "in 1984. - Really?",
        "♪ La la la ♪",
        "- Yes.",
        "(APPLAUSE)",
        "It was NATO (not us).",
        "( door slams )",
        "JOHN (off stage): Where?",
        "* Musique *",
        "Here.",
        ">> Reporter: It is cold.",
    ]
    track = parse_track(srt(*((2 * at, text) for at, text in enumerate(cues))).encode(), "a.srt")
    assert [(each.text, each.speaker) for each in sentences(track, "en")] == [
        ("Dr. Li paid $3.5 million in 1984.", "Mary Roy"),
        ("Really?", ""),
        ("Yes.", ""),
        ("It was NATO (not us).", ""),
        ("Where?", "John"),
        ("Here.", ""),
        ("It is cold.", ""),
    ]


@pytest.mark.parametrize(
    ("language", "text", "wanted"),
    [
        (
            "en",
            "It's $3.5 million, 21st in 1984.",
            "It 's three point five million dollars twenty first in nineteen eighty four",
        ),
        ("en", "12,000 well-known", "twelve thousand well known"),
        ("fr", "L'an 2 000 : 3,5 % le 1er", "L' an deux mille trois virgule cinq pour cent le premier"),
        ("fr", "1re 1ère 3e 80e 200e", "première première troisième quatre vingtième deux centième"),
        ("fr", "2,50 2,05 1.000", "deux virgule cinquante deux virgule zéro cinq mille"),
        ("en", "2.0 3.10", "two point zero three point one zero"),
    ],
)
def test_text_is_normalised(language, text, wanted):
    assert normalised(text, language) == wanted.split()


@given(st.text("0123456789²٣ .,:$%èersth>-[]♪Aa\n", max_size=30), st.sampled_from(["fr", "en"]))
def test_any_caption_can_be_normalised(text, language):
    track = parse_track(srt((0, f"a {text.strip()}".replace("\n\n", "\n"))).encode(), "a.srt")
    assert all(
        word.split() == [word] for each in sentences(track, language) for word in normalised(each.text, language)
    )


def test_the_tables_count_as_the_paper_does():
    tally, seconds = Tally("en"), {"clean": 30, "music": 10, "music alone": 40, "other sound": 20}
    for text in (["The cat saw Perth.", "The the the the"], ["PERTH, THE DOG."]):
        fields = {"source": "", "late_s": None, "has_time_code": False, "clips": []}
        tally.add(Record(name="a", language="en", seconds=seconds, sentences=text, **fields))
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] or line for line in tally.report()]
    for wanted in (
        ["F3: over music", "25.0", "0.0"],
        ["m: music", "40.0"],
        ["50", "1", "20.0", "6"],
        ["70", "2", "40.0", "2"],
        ["100", "5", "100.0", "1"],
        "Of those, 20.0 % have a capital, and 80.0 % come once or twice.",
        "A programme has 27.3 % of words that no other has.",
    ):
        assert wanted in rows
    assert tally.line("PERTH, THE DOG.") == "Perth the dog"


def test_conditions_are_told_apart():
    voice = acoustics.at_level(load(prompts("en")["conf-onlyperson"].path), -26)
    hiss = acoustics.at_level(acoustics.hiss(np.random.default_rng(0), len(voice)), -36)
    phase = 2 * np.pi * np.arange(len(voice)) / RATE
    chord = acoustics.at_level(sum(np.sin(hz * order * phase) for hz in (220, 277, 330) for order in range(1, 9)), -36)
    line = acoustics.through_telephone
    sounds = [voice, line(voice), voice + chord, voice + hiss, line(voice + hiss)]
    assert tuple(map(conditions.of_speech, sounds)) == conditions.CONDITIONS
    assert [conditions.of_gap(each, conditions.level_db(voice)) for each in (hiss / 100, chord, hiss)] == [
        "silence",
        "music alone",
        "other sound",
    ]


@given(st.lists(st.tuples(st.floats(-50, 0), st.integers(0, 9)), min_size=1, max_size=5))
def test_the_slopes_are_those_of_the_expected_errors(readings):
    logs, errors = zip(*readings, strict=True)
    flattened = (FLATTENING * torch.tensor(logs, dtype=torch.float64)).requires_grad_()
    (flattened.softmax(0) @ torch.tensor(errors, dtype=torch.float64)).backward()
    assert risk_slopes(logs, errors) == pytest.approx(flattened.grad.tolist(), abs=1e-9)


def test_no_voice_is_both_learnt_and_held_out(corpus):
    (record,) = folder.records(corpus[0])
    learnt, held_out = ({clip.speaker for clip in side} for side in training.sides(record.clips, 100))
    assert learnt
    assert held_out
    assert not learnt & held_out
    with pytest.raises(BoxError, match="two voices"):
        training.sides(record.clips[:1], 100)


def test_training_by_word_errors_changes_only_its_language_and_only_past_the_gate(corpus, tmp_path, monkeypatch):
    run, out, general = (
        training.Run(corpus[0], "en", 2, by_word_errors=True),
        tmp_path / "a.npz",
        general_speech("en", None, 0.01),
    )
    monkeypatch.setattr(fitting, "SCENE_FRAMES", 1)
    drawn, refusals, steps = [], ["it is worse", None], []
    monkeypatch.setattr(fitting, "rivals", lambda *given, own=fitting.rivals: drawn.append(own(*given)) or drawn[-1])
    monkeypatch.setattr(training, "judge", lambda *_: ([], refusals.pop(0)))  # the voices' tests run the real one
    assert training.train_on(run, general, out, lambda *step: steps.append(step)).refusal
    assert not out.exists()
    assert not training.train_on(run, general, out, lambda *step: steps.append(step)).refusal
    assert steps.count(("learning", 2, 2)) == 1  # the second run resumed
    assert len(drawn) == 4
    shipped, taught = Adapter.load(), Adapter.load(out)
    assert all(map(np.array_equal, shipped.weights("fr"), taught.weights("fr")))
    assert np.array_equal(shipped.biases, taught.biases)
    changed = (shipped.weights("en").up != taught.weights("en").up).any(axis=(1, 2))
    assert changed.tolist() == [layer >= SHARED_LAYERS for layer in range(len(changed))]
