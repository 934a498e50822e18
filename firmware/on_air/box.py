"""Opens the box's parts in order, runs them, and releases them whatever happens."""

import logging
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from firmware.audio.files import read_audio
from firmware.audio.pipe import read_raw
from firmware.captions.captioner import Captioner
from firmware.captions.codes import field_of
from firmware.errors import BoxError
from firmware.on_air.decoder_process import STOP_SIGNALS, DecoderProcess
from firmware.on_air.feed import Feed
from firmware.on_air.loop import Output, caption_live
from firmware.on_air.preview import Preview
from firmware.on_air.transmitter import Transmitter
from firmware.recognition import recogniser_maker
from firmware.settings import Settings
from hw.inserter.driver import Inserter

log = logging.getLogger(__name__)


def run_box(settings: Settings) -> bool:
    """Return whether the audio ran to its end, rather than being stopped by a signal."""
    if settings.on_air and not settings.inserter:
        raise BoxError("There is no inserter to go on air with. Give --inserter PORT.")
    feed = _open_feed(settings.audio)
    if settings.inserter:
        _open_inserter(settings.inserter, settings).close()  # a wrong port is reported before the model is built
    make_recogniser = recogniser_maker(settings)
    with closing(DecoderProcess(make_recogniser)) as decoder:
        while not decoder.is_idle:
            decoder.exchange(wait_s=0.5)
        with _stop_on_signal() as stop, closing(_open_output(settings)) as output:
            caption_live(feed, decoder, output, stop)
    return not stop.is_set()


def _open_feed(audio: str | None) -> Feed:
    if not audio:
        raise BoxError("There is no audio to caption. Give --audio FILE, or --audio - for a pipe.")
    if audio != "-":
        return Feed(read_audio(Path(audio)), is_recording=True)
    if not sys.stdin or sys.stdin.isatty():
        raise BoxError("--audio - needs a pipe. Send it raw 16 kHz mono signed 16-bit little-endian audio.")
    return Feed(read_raw(sys.stdin.fileno()), is_recording=False)


def _open_inserter(address: str, settings: Settings) -> Inserter:
    return Inserter(address, settings.protocol, field_of(settings.captions.channel), settings.link)


def _open_output(settings: Settings) -> Output:
    if not (settings.on_air and settings.inserter):
        log.warning("Ready, off air: words show here only. Add --on-air to send them to the inserter.")
        return Preview(settings)
    captioner = Captioner(settings.captions)
    transmitter = Transmitter(partial(_open_inserter, settings.inserter, settings), captioner)
    log.warning("Ready, on air on %s through %s.", settings.captions.channel, settings.inserter)
    return transmitter


@contextmanager
def _stop_on_signal() -> Iterator[threading.Event]:
    stop = threading.Event()
    earlier = {number: signal.signal(number, lambda *_: stop.set()) for number in STOP_SIGNALS}
    try:
        yield stop
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
