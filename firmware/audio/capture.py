"""Live audio from a sound card or a network, which may come late, go away and come back."""

import re
import shutil
import sys
from collections.abc import Iterator

from decoder_core.network.sizes import SAMPLE_RATE_HZ, Floats
from firmware.audio.address import kind_of, without_secrets
from firmware.audio.downmix import Downmix
from firmware.audio.helper import Helper
from firmware.audio.pcm import samples_of
from firmware.errors import BoxError
from hw.sound.microphone import OVERRUN

STEREO_BYTES = 4
NETWORK_PROTOCOLS = "rtp,udp,tcp,srt,http,https,tls,crypto,rtmp"
IN_SEGMENTS = "An HLS or DASH stream comes too late for live captions. Give audio by RTP, SRT or plain HTTP."


class Capture:
    def __init__(self, audio: str, channel: int | None) -> None:
        self._audio, self._on_network = audio, kind_of(audio) == "network"
        self._is_recording = self._is_in_segments = False
        self.overruns = 0
        if self._on_network:
            command = _receiver(audio, channel)
        else:
            command = [
                sys.executable,
                "-m",
                "hw.sound.microphone",
                audio,
                *map(str, filter(None, [SAMPLE_RATE_HZ, channel])),
            ]
        self._helper = Helper(command, self._note)

    @property
    def why_silent(self) -> str:
        if self._is_in_segments:
            return IN_SEGMENTS
        reason = self._helper.last_line
        if reason and not self._on_network:
            return reason
        _, _, cause = reason.rpartition(": ")  # what precedes it may repeat the URL
        shown = f" ({cause})" if re.fullmatch(r"[\w ,.'()-]+", cause) and "muxing" not in reason else ""
        suspect = "sender" if self._on_network else "cable"
        return f"No audio comes from {without_secrets(self._audio)}{shown}. Check its {suspect}."

    def blocks(self, *, once: bool = False) -> Iterator[Floats]:
        """Unless `once`, they end only with a recording that was fetched whole."""
        while not self._helper.is_closed:
            downmix, data = Downmix(2), b""
            for chunk in self._helper.run_once():
                data += b"" if self._is_in_segments else chunk
                if whole := len(data) // STEREO_BYTES * STEREO_BYTES:
                    yield downmix.push(samples_of(data[:whole]).reshape(-1, 2))
                    data = data[whole:]
            if once or (self._is_recording and self._helper.ended_well and not self._is_in_segments):
                return

    def close(self) -> None:
        self._helper.close()

    def _note(self, line: str) -> None:
        self.overruns += line == OVERRUN or "RTP: missed" in line
        if line.startswith("Input #0, "):  # it starts well in the past, and again after each wait for a segment
            self._is_in_segments = line.split(", ")[1] in ("hls", "dash")
        if line.startswith("Duration: "):
            self._is_recording = not line.startswith("Duration: N/A")


def _receiver(url: str, channel: int | None) -> list[str]:
    """The system's FFmpeg, because PyAV's has no SRT. A playlist cannot make it read a local file."""
    if not shutil.which("ffmpeg"):
        raise BoxError("Network audio needs FFmpeg. Run 'sudo apt-get install ffmpeg'.")
    is_file = "://" not in url
    return [
        *("ffmpeg", "-hide_banner", "-nostats", "-nostdin", "-analyzeduration", "500000"),
        *(("-tls_verify", "1") if url.startswith("https:") else ()),  # or FFmpeg would believe any server
        *("-protocol_whitelist", "file,rtp,udp" if is_file else NETWORK_PROTOCOLS, "-i", "file:" * is_file + url),
        *("-map", "0:a:0", *(["-af", f"pan=stereo|c0=c{channel - 1}|c1=c{channel - 1}"] if channel else ["-ac", "2"])),
        *("-ar", str(SAMPLE_RATE_HZ), "-f", "s16le", "-flush_packets", "1", "-"),
    ]
