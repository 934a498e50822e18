import itertools
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from firmware.captions import characters
from firmware.captions.captioner import MOST_WAITING_WORDS, Captioner
from firmware.captions.items import Caption, Edit
from firmware.captions.screen import Screen
from firmware.captions.settings import CaptionSettings
from firmware.transcripts.scc import aired, scenarist
from hw.line21 import is_code
from tests.helpers import captions, rows_shown, spoken
from tests.oracles import ffmpeg_screens, ttconv_screens, zvbi_screen

FRENCH_LETTERS = "àâçéèêëîïôùûüÿœæÀÂÇÉÈÊËÎÏÔÙÛÜŸŒÆ"
RESPELT = str.maketrans({"ÿ": "y", "Ÿ": "Y", "œ": "oe", "Œ": "OE", "æ": "ae", "Æ": "AE"})
STAND_INS = str.maketrans("ëïùüÀÂÇÉÈÊËÎÏÔÙÛÜ", "eiuuAACEEEEIIOUUU")


def on_air(text, language="fr", **settings):
    return list(aired(spoken(text, language=language), Captioner(CaptionSettings(**settings))))


def pairs(text, language="fr", **settings):
    """All but the erasure at the end."""
    *sent, _ = on_air(text, language, **settings)
    return [data[at : at + 2] for _, data in sent for at in range(0, len(data), 2)]


def test_a_row_is_exactly_these_bytes():
    sent = b"".join(data for _, data in on_air("Été très"))
    assert sent.hex(" ", 2) == "1426 1426 142d 142d 1470 1470 4500 1221 1221 745c 2074 7200 113a 113a 7300 142c 142c"


@pytest.mark.parametrize("letter", FRENCH_LETTERS)
def test_three_decoders_read_each_french_letter_at_both_ends_of_a_row(letter, tmp_path):
    shown = letter.translate(RESPELT)
    filler = "x" * (31 - 2 * len(shown))
    # A full row; then one letter too many, so that the last word must wrap instead of reaching column 32.
    text = f"{letter}{filler}{letter} +. {letter}{filler[1:]} a{letter}"
    rows = [f"{shown}{filler}{shown}.", f"{shown}{filler[1:]}", f"a{shown}"]
    path = tmp_path / "letter.scc"
    path.write_text("".join(scenarist(spoken(text), CaptionSettings())))

    assert rows_shown(pairs(text)) == rows
    assert ttconv_screens(path.read_text())[-1] == rows
    assert ffmpeg_screens(path)[-1] == rows
    assert list(zvbi_screen(pairs(text)).values()) == [row.translate(STAND_INS) for row in rows]


def test_ttconv_reads_every_character_that_we_can_send():
    for character in {*characters.BASIC, *characters.SPECIAL, *characters.EXTENDED} - set(" █<>|^"):
        scc = "".join(scenarist(spoken(f"a{character}b", language="en"), CaptionSettings()))
        assert ttconv_screens(scc)[-1] == [f"a{character}b"]


@pytest.mark.parametrize("letter", "èâëÉ♪")
def test_a_code_that_is_meant_twice_shows_twice(letter, tmp_path):
    path = tmp_path / "twice.scc"
    path.write_text("".join(scenarist(spoken(f"a{letter}{letter}b"), CaptionSettings())))
    assert ttconv_screens(path.read_text())[-1] == ffmpeg_screens(path)[-1] == [f"a{letter}{letter}b"]


@pytest.mark.parametrize(
    ("rows", "base_row"), [(rows, base) for rows in (2, 3, 4) for base in range(2, 16) if base >= rows]
)
def test_the_window_has_its_depth_and_place(rows, base_row):
    words = [letter * 20 for letter in "abcde"]
    screen = zvbi_screen(pairs(" ".join(words), rows=rows, base_row=base_row))
    assert screen == dict(enumerate(words[-rows:], base_row - rows + 1))


@pytest.mark.parametrize("number", [1, 2, 3, 4])
def test_each_channel_shows_on_itself_alone(number):
    # In field 2, libzvbi acts on both copies of a doubled code.
    sent = pairs("très bien", channel=f"CC{number}", double_codes=number <= 2)
    neighbour = number + 1 if number % 2 else number - 1
    assert zvbi_screen(sent, number) == {15: "très bien"}
    assert zvbi_screen(sent, neighbour) == {}
    assert rows_shown(sent, f"CC{number}") == ["très bien"]
    assert rows_shown(sent, f"CC{neighbour}") == []
    assert sent[0].hex() == ["1426", "1c26", "1526", "1d26"][number - 1]


@pytest.mark.parametrize(
    ("language", "settings", "text", "row"),
    [
        ("fr", {}, "Quoi? Non +! Voici: 10:30, oui.", "Quoi ? Non ! Voici : 10:30, oui."),
        ("fr", {}, "«Vraiment?!» dit-il;", "« Vraiment ?! » dit-il ;"),
        ("fr", {"french_space_before": ":"}, "Quoi? Voici +:", "Quoi? Voici :"),
        ("en", {}, "What? No +! Here: 10:30", "What? No! Here: 10:30"),
        ("fr", {}, "l\u2019œuf… 5€ Dvořák e\u0301te\u0301", "l'oeuf... 5EUR Dvorák été"),
        ("en", {}, "a\x01b\x03c\x14\x2c", "abc,"),
    ],
)
def test_spacing_and_respelling(language, settings, text, row):
    assert rows_shown(pairs(text, language, **settings)) == [row]


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        (f"{'a' * 27} non +?", [f"{'a' * 27} non?"]),
        (f"{'a' * 27} non?", ["a" * 27, "non ?"]),
        (f"{'a' * 28} non +,", ["a" * 28, "non,"]),
        ("a" * 40, ["a" * 31, "a" * 9]),
        ("Saint-Rémy-en-Bouzemont-Saint-Genest", ["Saint-Rémy-en-Bouzemont-Saint-", "Genest"]),
    ],
)
def test_rows_break_between_words_and_a_mark_stays_with_its_word(text, rows):
    assert rows_shown(pairs(text)) == rows


def test_the_screen_clears_after_a_pause_and_starts_a_new_row():
    words = spoken("un") + spoken("+.", start=6) + spoken("deux", start=10)
    sent = list(aired(words, Captioner(CaptionSettings(erase_after_s=2))))
    erasures = [number for number, (_, data) in enumerate(sent) if data == b"\x14\x2c" * 2]
    assert [sent[number][0] - sent[number - 1][0] for number in erasures] == [61, 61]
    assert rows_shown(data[:2] for _, data in sent) == ["un", "deux"]


def test_the_queue_is_bounded_and_keeps_the_newest():
    captioner = Captioner(CaptionSettings())
    assert len(captioner.add(captions(" ".join(map(str, range(MOST_WAITING_WORDS + 5)))))) == 5
    sent = [data[:2] for frame in range(2000) if (data := captioner.due(frame))]
    assert " ".join(rows_shown(sent)).split() == list(map(str, range(5, MOST_WAITING_WORDS + 5)))


@given(st.lists(st.text(FRENCH_LETTERS + "abc'-", min_size=1, max_size=15), min_size=1, max_size=30))
def test_words_come_back_whole_and_in_order(words):
    rows = rows_shown(pairs(" ".join(words)))
    assert " ".join(rows) == " ".join(words).translate(RESPELT)
    assert max(map(len, rows)) <= 31


@given(st.text(max_size=200), st.sampled_from(["CC1", "CC2", "CC3", "CC4"]))
def test_any_text_gives_legal_pairs_at_one_a_frame(text, channel):
    sent = on_air(text, channel=channel)
    for (frame, data), (next_frame, _) in itertools.pairwise(sent):
        assert next_frame >= frame + len(data) // 2
    for _, data in sent:
        if is_code(data[0]):
            assert (data[2:], 0x20 <= data[1] <= 0x7F) == (data[:2], True)
        else:
            assert (len(data), 0x20 <= data[0] <= 0x7F, data[1] == 0 or 0x20 <= data[1] <= 0x7F) == (2, True, True)
    letters = [character for character in unicodedata.normalize("NFC", text) if character in "abcdé"]
    shown = iter("".join(rows_shown((data[at : at + 2] for _, data in sent for at in range(0, len(data), 2)), channel)))
    assert all(letter in shown for letter in letters)


@given(st.lists(st.tuples(st.sampled_from([0, 0x11, 0x12, 0x14, 0x41, 0x7F]), st.integers(0, 127)), max_size=300))
def test_the_screen_survives_any_bytes(stream):
    screen = Screen()
    for pair in [(0x14, 0x27), *stream]:
        screen.receive(bytes(pair))
    assert 2 <= len(screen.rows) <= 4
    assert max(map(len, screen.rows)) <= 32


def edited(*steps):
    """Each step is words, an edit, or a base row to move to."""
    captioner, sent, frames = Captioner(CaptionSettings(erase_after_s=15)), [], iter(range(10_000))
    for step in steps:
        if isinstance(step, int):
            captioner.move(step)
        else:
            captioner.add([Caption(step)] if isinstance(step, Edit) else captions(step))
        while captioner.is_sending:
            data = captioner.due(next(frames))
            sent += [data[at : at + 2] for at in range(0, len(data), 2)]
    return sent


@pytest.mark.parametrize(
    ("steps", "rows"),
    [
        (["le chat noir", Edit.ERASE_WORD, "blanc"], ["le chat blanc"]),
        (["où êtes-vous +?", Edit.ERASE_WORD, Edit.ERASE_WORD, Edit.ERASE_WORD, "ici"], ["ici"]),
        (["a" * 26 + " mots.", Edit.ERASE_WORD, "oui"], ["a" * 26 + " oui"]),  # from column 32
        (["un", Edit.NEW_ROW, "deux", Edit.ERASE_WORD, Edit.ERASE_WORD, "+. trois"], ["un", "trois"]),
        (["un", Edit.CLEAR, "deux"], ["deux"]),
        (["il pleut +.", Edit.ERASE_MARK, "+, oui"], ["il pleut, oui"]),
        (["voici:", Edit.ERASE_MARK, "+."], ["voici."]),  # with its space
        (["a" * 26 + " mots.", Edit.ERASE_MARK, "+? oui"], ["a" * 26 + " mots?", "oui"]),  # in column 32
        (["un.", Edit.NEW_ROW, Edit.ERASE_MARK, "+?"], ["un."]),
    ],
)
def test_edits_leave_the_same_screen_here_and_in_libzvbi(steps, rows):
    screen = Screen()
    for pair in (sent := edited(*steps)):
        screen.receive(pair)
    assert list(filter(None, screen.rows)) == list(zvbi_screen(sent).values()) == rows


def test_clear_does_not_wait_its_turn():
    captioner = Captioner(CaptionSettings())
    assert len(captioner.add([*captions("un long texte"), Caption(Edit.CLEAR)])) == 3
    assert captioner.due(0) == b"\x14\x2c" * 2


def test_captions_move_clear_of_a_crawl():
    assert zvbi_screen(edited("avant", 11, "après"))[11] == "après"
    assert max(zvbi_screen(edited("avant", 11, "après"))) == 11
    assert edited(3) == []


def test_after_a_broken_link_recent_words_are_sent_again_and_stale_ones_are_not():
    captioner = Captioner(CaptionSettings(erase_after_s=15))
    captioner.add(captions("ancien", origin_s=1) + captions("mots perdus", origin_s=10))
    for frame in range(100):
        captioner.due(frame)
    captioner.add(captions("vieux", origin_s=2) + captions("neuf", origin_s=11))
    assert [each.content.text for each in captioner.start_afresh(since_s=5)] == ["vieux"]
    assert rows_shown(data[:2] for frame in range(100, 200) if (data := captioner.due(frame))) == ["mots perdus neuf"]
