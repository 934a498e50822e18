from contextlib import closing
from functools import partial

import pytest

from firmware.captions.captioner import Captioner
from firmware.captions.settings import CaptionSettings
from firmware.on_air import transmitter as module
from firmware.on_air.transmitter import Transmitter
from hw.inserter.control_a import InserterError, LinkSettings
from hw.inserter.driver import Inserter
from hw.inserter.simulator import SimulatedInserter
from tests.helpers import pairs_of, rows_shown, spoken, wait_until

ERASE = [b"\x14\x2c"] * 2


def transmitter_on(port):
    open_inserter = partial(Inserter, str(port), "eeg", 1, LinkSettings(reply_wait_s=0.1))
    return closing(Transmitter(open_inserter, Captioner("fr", CaptionSettings())))


def test_a_burst_is_paced_so_that_the_inserter_never_overflows():
    text = " ".join(["très"] * 12)
    with SimulatedInserter() as inserter, transmitter_on(inserter.port) as transmitter:
        transmitter.add(spoken(text))
        transmitter.finish(hurry=True)
    assert " ".join(rows_shown(pairs_of(inserter))) == text
    assert (pairs_of(inserter)[-2:], inserter.encoder.faults) == (ERASE, [])


def test_words_wait_for_an_inserter_that_is_plugged_back_in(tmp_path, caplog):
    port = tmp_path / "by-id"
    first = SimulatedInserter().__enter__()
    port.symlink_to(first.port)
    with SimulatedInserter() as second, transmitter_on(port) as transmitter:
        first.__exit__()
        port.unlink()
        transmitter.add(spoken("rien ne se perd"))
        wait_until(lambda: transmitter.tick() or caplog.messages)
        port.symlink_to(second.port)
        transmitter.finish(hurry=True)
    assert rows_shown(pairs_of(second)) == ["rien ne se perd"]
    assert [message[:21] for message in caplog.messages] == ["ALARM: Lost the inser", "The inserter is back."]
    assert (second.encoder.blocked_fields, second.encoder.faults) == (set(), [])


def test_captions_that_never_aired_are_an_error(monkeypatch):
    monkeypatch.setattr(module, "LONGEST_FAREWELL_S", 0.2)
    inserter = SimulatedInserter().__enter__()
    with transmitter_on(inserter.port) as transmitter:
        inserter.__exit__()
        transmitter.add(spoken("perdu"))
        with pytest.raises(InserterError, match="The last captions did not air"):
            transmitter.finish(hurry=False)


def test_a_crash_leaves_no_frozen_caption_and_releases_the_inserter():
    with SimulatedInserter() as inserter, transmitter_on(inserter.port) as transmitter:
        transmitter.add(spoken("une phrase interrompue"))
        wait_until(lambda: transmitter.tick() or rows_shown(pairs_of(inserter)))
    assert (pairs_of(inserter)[-2:], inserter.encoder.blocked_fields, inserter.encoder.faults) == (ERASE, set(), [])
