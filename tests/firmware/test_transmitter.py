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
    return closing(Transmitter(open_inserter, Captioner(CaptionSettings())))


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
    link = transmitter_on(inserter.port)
    inserter.__exit__()
    link.thing.add(spoken("perdu"))
    with pytest.raises(InserterError, match="The last captions did not air"), link as transmitter:
        transmitter.finish(hurry=False)


def test_an_inserter_that_could_not_be_released_is_an_error():
    with SimulatedInserter() as inserter:
        link = transmitter_on(inserter.port)
        link.thing.finish(hurry=True)
    with pytest.raises(InserterError, match="may still block"):
        link.thing.close()


def test_an_inserter_that_always_refuses_too_late_does_not_hold_the_box_for_ever(monkeypatch):
    monkeypatch.setattr(module, "LONGEST_FAREWELL_S", 2)
    with SimulatedInserter() as inserter:
        monkeypatch.setattr(inserter.encoder, "_caption_byte", lambda *_: b"E9\r\n")
        link = transmitter_on(inserter.port)
        link.thing.add(spoken("personne ne lira ceci"))
        with pytest.raises(InserterError, match="another port holds"), link as transmitter:
            transmitter.finish(hurry=False)


def test_words_sent_into_a_link_that_was_already_dead_are_sent_again():
    captioner = Captioner(CaptionSettings(erase_after_s=15))
    for frame in range(400):
        captioner.add({0: spoken("ancien"), 300: spoken("trois mots perdus")}.get(frame, []))
        captioner.due(frame)
    captioner.start_afresh()
    assert rows_shown(data[:2] for frame in range(400, 500) if (data := captioner.due(frame))) == ["trois mots perdus"]


def test_a_crash_leaves_no_frozen_caption_and_releases_the_inserter():
    with SimulatedInserter() as inserter, transmitter_on(inserter.port) as transmitter:
        transmitter.add(spoken("une phrase interrompue"))
        wait_until(lambda: transmitter.tick() or rows_shown(pairs_of(inserter)))
    assert (pairs_of(inserter)[-2:], inserter.encoder.blocked_fields, inserter.encoder.faults) == (ERASE, set(), [])
