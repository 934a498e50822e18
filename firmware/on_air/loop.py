"""The live loop: audio to the decoder, words to the output, once or more each video frame."""

import logging
import threading
import time
from typing import Protocol

import numpy as np

from decoder_core.live.words import Word
from firmware.on_air.decoder_process import DecoderProcess
from firmware.on_air.feed import Feed
from firmware.on_air.transmitter import until_next_frame

STALLED_AFTER_S = 2.0
LONGEST_STOP_S = 3.0

log = logging.getLogger(__name__)


class Output(Protocol):
    @property
    def has_room(self) -> bool: ...
    def add(self, words: list[Word]) -> None: ...
    def tick(self) -> None: ...
    def finish(self, hurry: bool) -> None: ...
    def close(self) -> None: ...


def caption_live(feed: Feed, decoder: DecoderProcess, output: Output, stop: threading.Event) -> None:
    """Return when the audio has ended or `stop` is set, and all that was heard has gone out."""

    def exchange() -> None:
        output.add(decoder.exchange(until_next_frame()))
        output.tick()

    started = last_audio = time.monotonic()
    stalled = False
    while not (feed.ended or stop.is_set()):
        now = time.monotonic()
        if blocks := feed.take(now - started, hungry=decoder.is_idle and output.has_room):
            decoder.add(np.concatenate(blocks))
            if stalled:
                log.warning("The audio is back.")
            last_audio, stalled = now, False
        elif not stalled and feed.is_starved and now - last_audio > STALLED_AFTER_S:
            log.error("ALARM: no audio for %g s. Check its source.", STALLED_AFTER_S)
            decoder.flush()
            stalled = True
        exchange()

    decoder.flush()
    patience = time.monotonic() + LONGEST_STOP_S
    while not decoder.is_idle and not (stop.is_set() and time.monotonic() > patience):
        exchange()
    output.finish(hurry=stop.is_set())
    if feed.ended and feed.error:
        raise feed.error
