import time
from contextlib import contextmanager
from unittest.mock import Mock

import pytest

from firmware.captions.items import Caption, Edit
from firmware.captions.settings import CaptionSettings
from firmware.outputs.settings import StreamSettings
from firmware.outputs.stream import Stream
from tests.helpers import captionbox, captions, wait_until, write_wav
from tests.rig.services import Services
from tests.rig.site import SENTENCE
from tests.speech import load


@pytest.fixture
def services():
    with Services() as services:
        yield services


@contextmanager
def stream_to(services, service, **changes):
    stream = Stream(
        StreamSettings(**services.settings(service) | changes), service, CaptionSettings(erase_after_s=1), Mock()
    )
    stream.take()
    yield stream
    stream.stop()
    stream.join(5)


def say(stream, text):
    stream.add(captions(text, time.monotonic()))


@pytest.mark.parametrize("service", ["youtube", "zoom"])
def test_text_arrives_once_and_in_order_though_replies_are_lost(services, service):
    services.lost_replies, services.last_number = 3, 40 * (service == "zoom")
    with stream_to(services, service) as stream:
        for word in ("Un", "cœur", "à", "Gaspé."):
            say(stream, word)
            time.sleep(0.15)
        wait_until(lambda: "".join(services.texts) == " Un cœur à Gaspé." and not stream.fault, 5)


def test_youtube_takes_the_first_words_after_a_restart(services):
    for count, word in enumerate(["Avant", "après"], 1):
        with stream_to(services, "youtube") as stream:
            say(stream, word)
            wait_until(lambda count=count: len(services.texts) == count, 5)
        time.sleep(0.5)


def test_youtube_is_sent_no_markup_of_a_speakers(services):
    with stream_to(services, "youtube") as stream:
        stream.add(
            [*captions("a<br>b", now := time.monotonic()), Caption(Edit.NEW_ROW, origin_s=now), *captions(">> c", now)]
        )
        wait_until(lambda: services.texts == [" a\u2039br>b<br> >> c"], 5)


def test_obs_is_shown_a_roll_up_within_its_bytes_which_erases_and_clears(services):
    with stream_to(services, "obs") as stream:
        say(stream, " ".join(["éééééééééé"] * 6) + " fin. non")
        stream.add([Caption(edit, origin_s=time.monotonic()) for edit in (Edit.ERASE_WORD, Edit.ERASE_MARK)])
        wait_until(lambda: services.screens[-1:] == [""], 5)
    assert services.screens[-2] == "éééééééééé éééééééééé\néééééééééé éééééééééé fin"


@pytest.mark.parametrize(
    ("service", "changes", "cause"),
    [
        ("obs", {"password": "wrong"}, "password"),
        ("obs", {}, "not streaming"),
        ("zoom", {}, "answers 400"),
        ("youtube", {}, "answers 400"),
    ],
)
def test_a_refusal_is_an_alarm_that_names_its_cause_and_not_the_secret(services, service, changes, cause):
    services.is_down = True
    with stream_to(services, service, **changes) as stream:
        say(stream, "Bonsoir")
        wait_until(lambda: cause in (stream.fault or ""), 5)
        assert "hush" not in stream.fault


@pytest.mark.usefixtures("model_folder")
def test_a_box_with_no_inserter_captions_a_meeting_and_logs_it(services, tmp_path):
    (config := tmp_path / "box.toml").write_text(
        f'[[streams]]\nservice = "zoom"\nurl = "{services.settings("zoom")["url"]}"'
    )
    result = captionbox(
        "run",
        "--config",
        config,
        "--lang=fr",
        "--on-air",
        "--audio",
        write_wav(tmp_path / "a.wav", load(SENTENCE.path)),
    )
    assert (result.returncode, "hush" in result.stderr) == (0, False)
    assert "le seul participant dans cette conférence" in "".join(services.texts)
    assert "zoom  Vous êtes" in captionbox("log").stdout
