import os
import subprocess
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from firmware.audio.files import AudioFile, IncompleteAudioError, read_audio
from firmware.audio.pipe import read_raw
from firmware.errors import BoxError
from tests.helpers import write_wav
from tests.speech import RATE, load, prompts

PICTURE = ["-f", "lavfi", "-i", "testsrc=size=64x48:rate=25:duration=9"]
FORMATS = {
    "a.wav": ["-ar", "44100", "-ac", "2"],
    "float.wav": ["-c:a", "pcm_f32le", "-ar", "96000"],
    "eight.wav": ["-c:a", "pcm_s24le", "-af", "pan=7.1|c6=c0"],
    "sixteen.mov": ["-c:a", "pcm_s16le", "-af", "pan=hexadecagonal|c9=c0", "-movflags", "faststart"],
    "opposed.wav": ["-af", "pan=stereo|c0=c0|c1=-1*c0"],
    "latin-1-title.wav": ["-metadata", b"title=M\xe9t\xe9o"],
    "a.w64": [],
    "a.caf": [],
    "a.au": [],
    "a.aiff": ["-ar", "22050"],
    "a.flac": ["-ar", "48000"],
    "a.mp3": ["-ar", "44100", "-q:a", "4"],
    "a.ogg": ["-ar", "32000"],
    "a.opus": [],
    "a.m4a": ["-ar", "48000", "-movflags", "faststart"],
    "a.mp4": [*PICTURE, "-ar", "48000", "-ac", "6"],
    "a.mkv": [*PICTURE, "-ar", "48000", "-c:a", "flac", "-ac", "8"],
    "a.webm": ["-ar", "48000"],
    "a.avi": [*PICTURE, "-c:a", "pcm_s16le"],
    "a.mxf": [*PICTURE, "-ar", "48000"],
    "a.ts": [*PICTURE, "-c:a", "ac3", "-ar", "48000", "-ac", "6"],
    "no-header.mp3": ["-ar", "44100", "-q:a", "4", "-write_xing", "0"],
    "a.aac": ["-ar", "48000"],
}
STATES_NO_LENGTH = {"a.ts", "no-header.mp3", "a.aac"}


@pytest.fixture(scope="module")
def speech():
    return load(prompts("en")["conf-usermenu"].path)[: 6 * RATE]


@pytest.fixture(scope="module")
def convert(speech, tmp_path_factory):
    folder = tmp_path_factory.mktemp("audio")
    source = write_wav(folder / "source.wav", speech)

    def converted(name, arguments=None):
        if not (folder / name).exists():
            subprocess.run(
                ["ffmpeg", "-v", "error", "-i", source, *(arguments or FORMATS[name]), folder / name], check=True
            )
        return folder / name

    return converted


def loudness(samples):
    return np.sqrt((samples[: 6 * RATE - 4000].reshape(-1, 4000) ** 2).mean(axis=1))


@pytest.mark.parametrize("name", FORMATS)
def test_each_format_gives_the_same_speech(name, convert, speech):
    samples = load(convert(name))
    assert len(samples) / RATE == pytest.approx(6, abs=0.15)
    assert np.corrcoef(loudness(samples), loudness(speech))[0, 1] > 0.85
    assert samples.std() > speech.std() / 20


@pytest.mark.parametrize("name", sorted(FORMATS.keys() - STATES_NO_LENGTH))
def test_a_cut_off_file_is_reported(name, convert, tmp_path):
    whole = convert(name).read_bytes()
    (tmp_path / name).write_bytes(whole[: len(whole) // 2])
    with pytest.raises(BoxError, match="cut off"):
        load(tmp_path / name)


def test_what_precedes_a_cut_is_still_given(convert, speech, tmp_path):
    (tmp_path / "cut.wav").write_bytes(write_wav(tmp_path / "whole.wav", speech).read_bytes()[: 44 + 6 * RATE])
    blocks = []
    with pytest.raises(IncompleteAudioError, match=r"after 3\.0 s"):
        blocks += read_audio(tmp_path / "cut.wav")
    assert np.concatenate(blocks) == pytest.approx(speech[: 3 * RATE], abs=1e-4)


def test_a_wav_recorded_through_a_pipe_is_not_cut_off(convert, tmp_path):
    piped = subprocess.check_output(["ffmpeg", "-v", "error", "-i", convert("a.wav"), "-f", "wav", "-"])
    (tmp_path / "piped.wav").write_bytes(piped)
    assert len(load(tmp_path / "piped.wav")) == 6 * RATE


def test_sound_that_starts_late_keeps_the_pictures_clock(convert, speech):
    path = convert("late.mkv", [*PICTURE, "-af", "asetpts=PTS+2/TB", "-c:a", "flac"])
    assert load(path)[2 * RATE :] == pytest.approx(speech, abs=1e-4)


def test_the_layout_may_change_in_mid_stream(convert, tmp_path):
    stereo = convert("stereo.ts", [*PICTURE, "-c:a", "ac3", "-ar", "48000", "-ac", "2"])
    (tmp_path / "both.ts").write_bytes(convert("a.ts").read_bytes() + stereo.read_bytes())
    assert len(load(tmp_path / "both.ts")) / RATE == pytest.approx(12, abs=0.3)


def test_a_silent_film_is_refused(convert):
    with pytest.raises(BoxError, match="no sound track"):
        load(convert("silent.mp4", [*PICTURE, "-an"]))


def test_a_track_with_no_decoder_is_refused_and_spoils_no_other(convert, tmp_path):
    content = convert("two.mka", ["-map", "0:a", "-map", "0:a", "-c:a", "flac", "-write_crc32", "0"]).read_bytes()
    (tmp_path / "first.mka").write_bytes(content.replace(b"A_FLAC", b"A_NONE"))
    with pytest.raises(BoxError, match="cannot decode"):
        load(tmp_path / "first.mka")
    (tmp_path / "second.mka").write_bytes(b"A_NONE".join(content.rsplit(b"A_FLAC", 1)))
    with AudioFile(tmp_path / "second.mka") as audio:
        assert audio.tracks == {0: 1}


@given(st.sampled_from(["a.flac", "a.ogg", "a.m4a", "a.mp3", "a.webm", "a.aiff"]), st.data())
def test_a_damaged_file_gives_samples_or_a_plain_error(convert, tmp_path_factory, name, data):
    content = bytearray(convert(name).read_bytes()[: data.draw(st.integers(1, 12_000))])
    for place, value in data.draw(st.lists(st.tuples(st.integers(0, 400), st.integers(0, 255)), max_size=8)):
        content[place % len(content)] = value
    path = tmp_path_factory.mktemp("fuzz") / name
    path.write_bytes(content)
    with suppress(BoxError):
        assert all(block.dtype == np.float32 and np.isfinite(block).all() for block in read_audio(path))


@pytest.mark.parametrize("cut", range(1, 6))
def test_a_pipe_may_split_a_sample(cut):
    raw = np.array([1, -32768, 16384], "<i2").tobytes()
    reader, writer = os.pipe()
    blocks = read_raw(reader)
    os.write(writer, raw[:cut])
    first = next(blocks)
    os.write(writer, raw[cut:])
    os.close(writer)
    assert np.concatenate([first, *blocks]).tolist() == [2**-15, -1, 0.5]
    os.close(reader)


def test_a_wav_of_another_rate_on_the_pipe_is_refused(convert):
    with convert("a.wav").open("rb") as file, pytest.raises(BoxError, match="not 16 kHz mono"):
        next(read_raw(file.fileno()))
