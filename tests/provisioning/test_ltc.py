import numpy as np
import pytest
import soxr
from hypothesis import given
from hypothesis import strategies as st

from firmware.transcripts.timecode import DROP_FRAME, NON_DROP, PAL
from firmware.transcripts.track import Track
from provisioning.corpus import ltc
from provisioning.corpus.soundtrack import Clock
from tests.captioned import LTC_RATE, ltc_read, ltc_written
from tests.speech import RATE, load, prompts


def ours(samples, speed=1.0):
    return list(ltc.frames(np.array_split(soxr.resample(samples, LTC_RATE * speed, RATE), 40)))


@pytest.mark.parametrize("rate", [24_000 / 1001, 24, 25, 30_000 / 1001, 30])
@pytest.mark.parametrize(("gain", "noise"), [(0.5, 0), (-0.5, 0), (0.01, 0), (0.1, 0.01), (0.01, 0.001)])
def test_it_reads_what_libltc_does_at_low_level_and_with_noise(rate, gain, noise):
    code = ltc_written((10, 0, 58, 0), rate, 150, user_bits=0xFFFF5A5A)
    samples = np.rint((gain * code + np.random.default_rng(0).normal(0, noise, len(code))) * 32768) / 32768
    theirs, found = ltc_read(samples, rate), {frame.label: frame.at_s for frame in ours(samples)}
    inner = list(theirs)[1:]  # the first has no sync word before it
    assert len(inner) == 148
    assert [found[label] for label in inner] == pytest.approx([theirs[label] for label in inner], abs=0.002)
    assert len(found) <= len(theirs)


@given(st.integers(0, 1000), st.floats(0.5, 3), st.floats(0.99, 1.01))
def test_no_noise_or_speed_makes_it_read_a_wrong_time(seed, noise, speed):
    code = ltc_written((23, 59, 59, 0), 25, 60)
    frames = ours(0.05 * (code + np.random.default_rng(seed).normal(0, noise, len(code))), speed)
    wanted = [
        PAL.parts_of((PAL.frame_of(23, 59, 59, 0) + round(each.at_s * speed * 25)) % 2_160_000) for each in frames
    ]
    assert [each.label for each in frames] == wanted
    assert noise > 0.7 or len(frames) > 50


@given(st.binary(max_size=6000))
def test_other_sound_is_no_time_code(data):
    assert not list(ltc.frames([np.frombuffer(data, np.int8) / np.float32(128)]))


def test_speech_is_no_time_code():
    assert not list(ltc.frames([load(prompts("en")["demo-congrats"].path)]))


def test_the_clock_follows_an_edit_and_midnight():
    parts = [((23, 59, 58, 0), 100), ((1, 0, 0, 0), 60)]
    code = ours(0.1 * np.concatenate([ltc_written(label, 25, count) for label, count in parts]))
    clock = Clock(code[::10], Track([], rate=PAL))
    assert [clock.label(at_s) for at_s in (0, 3, 5)] == ["23:59:58:00", "00:00:01:00", "01:00:01:00"]
    assert [clock.caption_s(at_s) for at_s in (0, 3, 5)] == pytest.approx([86_398, 86_401, 90_001], abs=0.01)


def test_a_label_means_what_it_does_in_the_caption_file():
    code = ours(0.1 * ltc_written((10, 0, 0, 0), 30, 30))
    assert Clock(code, Track([], rate=NON_DROP)).caption_s(0) == pytest.approx(36_036, abs=0.01)
    assert Clock([], Track([], rate=DROP_FRAME, start=(1, 0, 0, 0))).caption_s(2) == pytest.approx(3602, abs=0.01)
