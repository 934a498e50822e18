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
        ('[captions]\nlang = "fr"', "no setting 'captions.lang'"),
        ('lang = "de"', "'lang' in .*'fr', 'en' or 'auto'"),
        ('lang = "fr"\nrows = 2', "no setting 'rows'"),
        ('lang = "fr"\n[captions]\nrows = 4\nbase_row = 3', "4 rows do not fit above base row 3"),
        ('lang = "fr"\n[link]\ntake_command = "3\\r\\u0006"', "'link.take_command'"),
        ('lang = "fr"\n[link]\nrefusal_pattern = "("', "'link.refusal_pattern'"),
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
