"""What `--audio` names."""

import os
import re
from typing import Literal

from firmware.errors import BoxError
from hw.sound.cards import PULSE_PREFIX

AudioKind = Literal["file", "pipe", "network", "device", "none"]
SCHEMES = ("rtp", "udp", "srt", "http", "https", "rtsp", "rtmp")


def kind_of(audio: str | None) -> AudioKind:
    if not audio:
        raise BoxError("There is no audio to caption. Give --audio DEVICE, FILE or URL, or --audio - for a pipe.")
    if audio == "none":
        return "none"
    if audio == "-":
        return "pipe"
    scheme, is_url, _ = audio.partition("://")
    if is_url and scheme not in SCHEMES:
        raise BoxError(f"Cannot receive audio by {scheme[:20]}. Give a URL that starts with {', '.join(SCHEMES)}.")
    if is_url or audio.lower().endswith(".sdp"):
        return "network"
    exists = os.path.isfile(audio)  # noqa: PTH113 - Path.is_file raises on a long name
    looks_like_file = exists or "/" in audio or re.search(r"\.\w{2,4}$", audio)
    return "file" if looks_like_file and not audio.startswith(PULSE_PREFIX) else "device"


def without_secrets(audio: str) -> str:
    """A URL's password, path and query may each be one."""
    found = re.match(r"(\w+://)(?:[^/?]*@)?([^/?]*)", audio)
    return found[1] + found[2] if found else audio
