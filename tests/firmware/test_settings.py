import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from firmware.errors import BoxError
from firmware.settings import load_settings


def test_flags_override_the_file(tmp_path):
    (tmp_path / "box.toml").write_text('\ufefflang = "FR"\r\nprotocol = "Evertz"\r\n[captions]\r\nchannel = "cc3"\r\n')
    settings = load_settings(tmp_path / "box.toml", lang="en", protocol=None)
    assert (settings.lang, settings.protocol, settings.captions.channel) == ("en", "evertz", "CC3")
    assert not settings.on_air


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "Give --lang fr, --lang en or --lang auto"),
        ('[captions]\nlang = "fr"', "line 2: there is no setting 'captions.lang'. Did you mean 'lang'"),
        ('lang = "de"', "line 1: bad value for 'lang'.*'fr', 'en' or 'auto'"),
        ('lang = "fr"\nrows = 2', "line 2: there is no setting 'rows'. Did you mean 'captions.rows'"),
        ('lang = "fr"\n# zzz = 1\n[link]\nzzz = 1', "line 4: .*The settings there are: mode, baud"),
        ('lang = "fr"\n[link]\nbaud = 9600\n[[outputs]]\ninserter = "a"\nlink.baud = 3', "line 6: .*equal to 1200"),
        ('lang = "fr"\n[[outputs]]\nprotocol = "cdp"', "line 2: 'outputs.inserter' is missing"),
        ('lang = "fr"\n[style.topics.sport]\nscore = true', "line 3: .*Did you mean 'style.topics.*scores'"),
        ('lang = "fr"\n[gamepad.map]\n"l1+x" = "clear"', "line 3: .*south, east"),
        ('lang = "fr"\n[gamepad.map]\nl1 = "clear"', "line 2: .*l1 is held in .* set one of them to 'none'"),
        ('lang = "fr"\n[gamepad.map]\nl3 = "macro:bye"', "line 3: .*there is no macro 'bye'"),
        ('lang = "fr"\n[gamepad.map]\nl3 = "position:left"', "line 3: .*'position:lifted'"),
        ('lang = "fr"\n[style.spoken_commands]\nstop = "off-air"', "line 3: .*actions that can be spoken"),
        ('lang = "fr"\n[panel]\ninputs.lift = 5\noutputs.tally = 5', "line 2: .*GPIO 5 has two jobs"),
        ('lang = "fr"\n[[schedule.slots]]\ndays = ["mon"]\nstart = 19\nend = "20:00"', 'line 4: .*as "19:30"'),
        ('lang = "fr"\n[[schedule.slots]]\ndays = ["mon"]\nstart = "19h"\nend = "20:00"', "line 2: .*time_zone"),
        ('lang = "fr"\nprotocol = "other"', "line 2: .*needs a link.take_command"),
        ('lang = "fr"\n[link]\ntake_command = "^A3 {felid}"', "line 2: .*the names are channel, field"),
        ('lang = "fr"\n[captions]\nrows = 4\nbase_row = 3', "4 rows do not fit above base row 3"),
        ('lang = "fr"\n[link]\ntake_command = "3\\r\\u0006"', "'link.take_command'"),
        ('lang = "fr"\n[link]\nrefusal_pattern = "("', "'link.refusal_pattern'"),
        ('lang = "fr"\nalarms.snmp_host = "192.0.2..10"', "line 2: .*name or address alone"),
        ('lang = "fr"\nalarms.snmp_host = "nms:162"', "line 2: .*its port is snmp_port"),
        ('lang = "fr"\nschedule.slots = [{ days = ["mon"], start = "19:00", end = "9:30" }]', '"21:30", or as "09:30"'),
        ('lang = "fr"\nschedule.time_zone = "EST"', "line 2: .*name a place"),
        ('lang = "fr"\ninserter = "192.0.2.7:23"', "line 2: .*socket://HOST:PORT"),
        ('lang = "fr"\ninserter = "a"\nlink.monitor = "a"', "line 3: .*name a second one"),
        ('lang = "fr"\ninserter = "a"\nlink.tick_pin = 5\npanel.inputs.lift = 5', "line 3: .*GPIO 5 has two jobs"),
        ("a = " + "9" * 5000, "not TOML"),
        ("lang = fr", "not TOML.*line 1"),
        ("a = " + "[" * 5000, "not TOML"),
        ("#" * 200_000, "too large"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_setting_is_named(content, message, tmp_path):
    (tmp_path / "box.toml").write_text(content)
    with pytest.raises(BoxError, match=message):
        load_settings(tmp_path / "box.toml")


@given(st.binary(max_size=100))
def test_any_bytes_give_a_plain_error(tmp_path_factory, content):
    path = tmp_path_factory.mktemp("settings") / "box.toml"
    path.write_bytes(content)
    with pytest.raises(BoxError):
        load_settings(path)


def test_every_example_in_the_docs_loads(tmp_path):
    pages = "".join(page.read_text() for page in (Path(__file__).parents[2] / "docs").glob("*.md"))
    examples = re.findall(r"```toml\n(.*?)```", pages, re.DOTALL)
    assert len(examples) > 5
    for example in examples:
        (tmp_path / "box.toml").write_text(example)
        assert load_settings(tmp_path / "box.toml", lang="en").model_fields_set > {"lang"}
