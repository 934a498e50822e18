"""The real sound drivers against PulseAudio, and FFmpeg against senders on this machine."""

import signal
import subprocess
import threading
from contextlib import closing, contextmanager
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from itertools import islice

import numpy as np
import psutil
import pytest

from firmware.audio.address import kind_of, without_secrets
from firmware.audio.capture import Capture
from firmware.audio.clock import AudioClock
from firmware.audio.headset import Headset
from firmware.audio.meter import Meter
from firmware.certificate import own_certificate, server_context
from hw.sound.headset import HeadsetSettings, relay
from hw.sound.monitor_mix import MonitorMix
from tests.helpers import free_port, wait_until, write_wav
from tests.rig.pulse import Pulse
from tests.speech import RATE, load, prompts, wordless_signals


def tone(pitch_hz, seconds=1):
    return (0.3 * np.sin(2 * np.pi * pitch_hz * np.arange(seconds * RATE) / RATE)).astype(np.float32)


def pitches(samples):
    """The strong ones, to the nearest 20 Hz."""
    strength = np.abs(np.fft.rfft(samples[-RATE // 4 :] * np.hanning(RATE // 4))) * 16 / RATE
    return {round(4 * at / 20) * 20 for at in np.flatnonzero(strength > max(0.04, strength.max() * 0.7))}


@pytest.fixture
def pulse(monkeypatch):
    with Pulse() as pulse:
        for name, value in pulse.environment.items():
            monkeypatch.setenv(name, value)
        yield pulse


@contextmanager
def listening(audio, channel=None):
    blocks = [np.zeros(RATE, np.float32)]
    with closing(Capture(audio, channel)) as capture:
        threading.Thread(target=blocks.extend, args=(capture.blocks(),), daemon=True).start()
        yield capture, lambda: pitches(np.concatenate(blocks[-200:]))


@pytest.mark.parametrize(
    ("rate", "channel", "heard"), [(8000, None, {440, 1000}), (44_100, 1, {440}), (96_000, 2, {1000})]
)
def test_a_card_at_any_rate_gives_the_chosen_channel(pulse, rate, channel, heard):
    pulse.plug("card", rate)
    pulse.play("card", np.stack([tone(440), tone(1000)], 1), times=100)
    with listening("pulse:card.monitor", channel) as (_, latest):
        wait_until(lambda: latest() == heard)


def test_a_driver_that_hangs_is_replaced(pulse):
    pulse.plug("card")
    pulse.play("card", tone(440), times=100)
    with listening("pulse:card.monitor") as (_, latest):
        wait_until(latest)
        (driver,) = (child for child in psutil.Process().children() if "hw.sound.microphone" in child.cmdline())
        driver.send_signal(signal.SIGSTOP)
        pulse.hush()
        pulse.play("card", tone(1000), times=100)
        wait_until(lambda: latest() == {1000})


def test_an_overrun_is_counted_and_the_audio_goes_on(tmp_path, monkeypatch):
    """PulseAudio buffers too much ever to overrun, so PortAudio is replaced."""
    (tmp_path / "sounddevice.py").write_text(
        "from unittest.mock import MagicMock\n"
        "import numpy\n"
        "PortAudioError, InputStream = StopIteration, MagicMock()\n"
        "query_devices = lambda *_: {'default_samplerate': 16000, 'max_input_channels': 1, 'index': 0}\n"
        "blocks = [(numpy.ones((320, 1), 'int16'), number in (3, 7)) for number in range(50)]\n"
        "InputStream().__enter__().read.side_effect = blocks\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    capture = Capture("USB", None)
    assert (sum(map(len, capture.blocks(once=True))), capture.overruns) == (RATE, 2)


def test_a_wrong_name_lists_the_right_ones(pulse):
    pulse.plug("card")
    with listening("Yeti") as (capture, _):
        wait_until(lambda: "The inputs here are: pulse" in capture.why_silent)


def test_the_headset_plays_the_programme_and_tones_and_outlives_a_pulled_cable(pulse):
    def await_pitch(pitch_hz, nudge=lambda: None):
        ear, heard = pulse.record("ears.monitor").stdout, bytearray(RATE)

        def hears():
            nudge()
            heard.extend(ear.read(RATE))
            return pitch_hz in pitches(np.frombuffer(bytes(heard[-RATE:]), "<i2") / 32768 * 4)

        wait_until(hears)

    pulse.plug("programme")
    with closing(Headset(HeadsetSettings(output="pulse:ears", programme="pulse:programme.monitor"))) as headset:
        wait_until(lambda: headset.fault)
        pulse.plug("ears")
        await_pitch(520, lambda: headset.sound("warning"))
        pulse.play("programme", tone(1000), times=100)
        await_pitch(1000)
        assert headset.fault is None


class TwoCards:
    """In blocks of one sample, each of which is its own number. The headset holds three."""

    blocksize = channels = 1

    def __init__(self, faster):
        self._faster, self.given, self.held, self.played, self._ran_dry = faster, 0, [], [], False

    def read(self, _):
        self.given += 1
        while len(self.played) < self.given / self._faster - 1:
            self._ran_dry |= not self.held
            self.played.append(self.held.pop(0) if self.held else 0)
        return np.full((1, 1), self.given, np.float32), False

    @property
    def write_available(self):
        return 3 - len(self.held)

    def write(self, block):
        assert self.write_available
        self.held.append(block.item())
        ran_dry, self._ran_dry = self._ran_dry, False
        return ran_dry


@pytest.mark.parametrize("faster", [1.001, 0.999])
def test_drift_between_the_two_cards_never_delays_the_programme(faster):
    cards = TwoCards(faster)
    for _ in islice(relay(cards, cards, MonitorMix(48_000, volume=1), None), 20_000):
        assert cards.given - max(cards.held[0], *cards.played[-2:], 0) <= 4
    assert len(set(cards.played)) > 0.998 * cards.given


@pytest.mark.parametrize(
    ("sender", "receiver"),
    [
        ("-c:a pcm_mulaw -ar 8000 -f rtp rtp://127.0.0.1:{}", "rtp://127.0.0.1:{}"),
        ("-c:a mp2 -f mpegts srt://127.0.0.1:{}?mode=listener", "srt://127.0.0.1:{}"),
        ("-c:a mp3 -f mp3 -listen 1 http://127.0.0.1:{}", "http://127.0.0.1:{}"),
    ],
    ids=["RTP", "SRT", "HTTP"],
)
def test_a_network_feed_may_start_late_stop_and_start_again(sender, receiver):
    port = free_port()
    with listening(receiver.format(port)) as (_, latest):
        for pitch_hz in (440, 1000):
            source = f"ffmpeg -v error -nostdin -re -f lavfi -i sine={pitch_hz},volume=2 {sender.format(port)}"
            with subprocess.Popen(source.split(), stdout=subprocess.DEVNULL) as process:
                try:
                    wait_until(lambda pitch_hz=pitch_hz: latest() == {pitch_hz})
                finally:
                    process.kill()


def test_a_file_fetched_by_http_is_heard_once_and_a_fault_shows_no_secret(tmp_path):
    write_wav(tmp_path / "a.wav", tone(440, 3))
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        host = f"127.0.0.1:{server.server_port}"
        assert sum(map(len, Capture(f"http://{host}/a.wav", None).blocks())) == 3 * RATE
        capture = Capture(f"http://me:secret@{host}/secret?key=secret", None)
        assert list(capture.blocks(once=True)) == []
        server.shutdown()
    assert capture.why_silent == f"No audio comes from http://{host} (Server returned 404 Not Found). Check its sender."


def test_a_stream_in_segments_is_refused_and_so_is_a_server_that_nobody_vouches_for(tmp_path):
    subprocess.run(["ffmpeg", "-v", "error", "-f", "lavfi", "-i", "sine", "-t", "2", tmp_path / "a.m3u8"], check=True)
    for scheme, name, cause in [("http", "a.m3u8", "too late for live captions"), ("https", "a0.ts", "No audio")]:
        with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
            if scheme == "https":
                server.socket = server_context(*[own_certificate(tmp_path)] * 2).wrap_socket(server.socket, True)
            threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
            capture = Capture(f"{scheme}://127.0.0.1:{server.server_port}/{name}", None)
            assert (list(capture.blocks(once=True)), cause in capture.why_silent) == ([], True)
            server.shutdown()


def test_what_audio_names():
    names = ["-", "absent.wav", "/tmp/fifo", "USB Audio", "hw:1,0", "pulse:in.mono", "srt://a:1", "feed.sdp"]
    assert list(map(kind_of, names)) == ["pipe", "file", "file", "device", "device", "device", "network", "network"]
    assert without_secrets("srt://a:1?passphrase=b@c") == "srt://a:1"


def test_the_meter_tells_level_clipping_silence_and_speech():
    def after(samples):
        (meter := Meter()).push(samples)
        return meter

    speech = load(prompts("fr")["conf-usermenu"].path)
    assert after(tone(440)).level_dbfs == pytest.approx(-13.5, abs=0.1)
    assert (after(speech / 2).is_clipping, after((speech[: 3 * RATE] * 8).clip(-1, 1)).is_clipping) == (False, True)
    assert after(speech).speech_s > 0.7 * len(speech) / RATE
    assert [after(signal).speech_s < 1 for signal in wordless_signals(20).values()] == [True] * 4
    assert [round(after(wordless_signals(8)[name]).dead_for_s) for name in ("silence", "hiss")] == [8, 0]


@pytest.mark.parametrize("ppm", [-300, 300])
def test_a_drifting_card_is_measured_and_adds_no_error(ppm):
    clock = AudioClock()
    for block in range(1, 100_000):
        clock.add(1280, arrived_s := 50 + block * 0.08 / (1 + ppm / 1e6))
    assert clock.drift_ppm == pytest.approx(ppm, abs=0.1)
    assert clock.monotonic_at(clock.now_s - 1, otherwise=0) == pytest.approx(arrived_s - 1, abs=0.001)
