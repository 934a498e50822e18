"""Words and topics through the commands, and in a running box."""

import time

import numpy as np
import pytest
from evdev import ecodes

from firmware.words.library import Library
from tests.helpers import captionbox, only_line, wait_until, write_wav
from tests.rig.site import Site
from tests.speech import silence, synthetic

pytestmark = pytest.mark.usefixtures("model_folder")
GOAL = "Le but est marqué par Slafkovski ce soir."


def test_a_word_list_works_at_once_and_a_wrong_one_is_refused(tmp_path):
    audio, listed = write_wav(tmp_path / "a.wav", synthetic(GOAL, "fr")), tmp_path / "words.csv"
    listed.write_text("word;topic\nJuraj Slafkovsky;curling\n")
    for topic, is_used in [([], True), (["--topic", "Curling"], True), (["--topic", "météo"], False)]:
        result = captionbox("caption", audio, "--lang=fr", "--words", listed, *topic)
        assert ("Slafkovsky" in result.stdout, "ce soir" in result.stdout, result.stderr) == (is_used, True, "")
    listed.write_text("Slafkovsky, Juraj")
    for command in (["caption", audio], ["run", "--audio", audio]):
        assert "words.csv, line 1" in only_line(captionbox(*command, "--lang=fr", "--words", listed))


def test_an_empty_topic_is_said_to_be(tmp_path):
    captionbox("topic", "add", "curling")
    result = captionbox("caption", write_wav(tmp_path / "a.wav", synthetic(GOAL, "fr")), "--lang=fr", "--topic=curling")
    assert (result.returncode, "ce soir" in result.stdout) == (0, True)
    assert "The topic 'curling' is empty" in result.stderr


def test_a_word_is_added_by_saying_it(home, tmp_path):
    said = write_wav(tmp_path / "said.wav", np.concatenate([synthetic("Jackaille.", "fr"), silence(1)] * 2))
    goal, quiet = (
        write_wav(tmp_path / "a.wav", synthetic("Le but est marqué par Jackaille ce soir.", "fr")),
        write_wav(tmp_path / "quiet.wav", silence(2)),
    )
    assert "Nothing was heard" in only_line(captionbox("words", "say", "Xhekaj", "--lang=fr", "--audio", quiet))
    assert "does not sound like" in only_line(captionbox("words", "say", "Xhekaj", "--lang=fr", "--audio", goal))
    (home / "settings.toml").write_text(f'lang = "fr"\naudio = "{said}"')
    assert "sounds like" in captionbox("words", "say", "Xhekaj").stdout
    assert "par Xhekaj ce soir" in captionbox("caption", goal, "--lang=fr").stdout


def test_a_spoilt_list_or_model_leaves_the_last_good_words_in_use(home, tmp_path):
    (listed := tmp_path / "words.txt").write_text("Slafkovsky")
    library = Library(home, listed, None, ["fr"])
    library.follow_edits(["fr"])
    listed.unlink()
    wait_until(lambda: "Cannot read" in (library.stock.fault or ""))
    assert library.configurations(None)["fr"].listed(("slafkovsky",))
    (home / "topics").mkdir(exist_ok=True)
    (home / "topics/culture.fr.npz").write_text("spoilt")
    listed.write_text("Xhekaj")
    wait_until(
        lambda: (
            library.configurations("parliament").get("fr")
            and library.configurations("parliament")["fr"].listed(("caucus",))
        )
    )
    wait_until(lambda: "topic learn culture --lang fr" in (library.stock.fault or ""))
    assert library.configurations("culture")["fr"].listed(("xhekaj",))
    library.close()


def test_edits_and_the_pad_change_the_names_on_air(tmp_path):
    def say_and_read():
        count = site.text.count("conférence")
        site.speak().wait()
        wait_until(lambda: site.text.count("conférence") > count, 20)
        return site.text.split("présentement le ")[-1].split(" dans")[0]

    (listed := tmp_path / "words.txt").write_text("")
    with Site(f'words = "{listed}"\ntopics = ["hockey", "curling"]\nstyle.topics.golf = {{}}') as site:
        site.command("topic", "add", "curling")
        site.start("--on-air")
        wait_until(lambda: site.ask()["gamepads"] and site.ask()["level_dbfs"] > -70)
        assert say_and_read() == "seul participant"
        listed.write_text("word,sounds like,topic\nSolparticipan,seul participant,golf\n")
        time.sleep(1)
        assert say_and_read() == "Solparticipan"

        like = ["--sounds-like", "seul participant"]
        assert site.command("words", "add", "Seulpartissipan", *like, "--topic=hockey").returncode == 0
        site.pad.send(ecodes.EV_KEY, ecodes.BTN_TL, 1)
        for topic in ("curling", "hockey-play"):
            site.pad.send(ecodes.EV_ABS, ecodes.ABS_HAT0X, 1)
            site.pad.send(ecodes.EV_ABS, ecodes.ABS_HAT0X, 0)
            wait_until(lambda topic=topic: site.ask()["topic"] == topic)
            wait_until(lambda topic=topic: ("topic" in site.ask()["alarms"]) == (topic == "curling"))
        assert say_and_read() == "Seulpartissipan"
        assert (site.text.count("conférence"), site.ask()["alarms"]) == (3, {})
