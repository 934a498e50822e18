"""Reading caption files: as people save them, damaged, and every one of the shared files."""

import re
import struct
from contextlib import suppress
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from firmware.captions.cues import Cue, Place, Run, Style, rows_of
from firmware.captions.dtvcc_decoder import DtvccDecoder
from firmware.captions.line21_decoder import Line21Decoder
from firmware.errors import BoxError
from firmware.transcripts import writing
from firmware.transcripts.conversion import Wishes, converted
from firmware.transcripts.output import encoded
from firmware.transcripts.reading import parse_track, read_track
from firmware.transcripts.screens import screens
from firmware.transcripts.track import Reading, Track
from hw.line21 import FRAME_S, with_parity
from tests import caption_files
from tests.caption_readers import by_us

CLEAN = "1\n00:00:01,000 --> 00:00:02,500\nÇa va ?\n12\n\n2\n00:00:03,000 --> 00:00:04,000\n<inaudible> R&D\n"
CLEAN_CUES = [(1, 2.5, "Ça va ?\n12"), (3, 4, "<inaudible> R&D")]


def cues_in(content, **reading):
    track = parse_track(content.encode() if isinstance(content, str) else content, "a", Reading(**reading))
    return [(round(cue.start, 3), round(cue.end, 3), cue.text) for cue in track.cues]


def scc(*lines):
    """Each line is a label and its text, with codes as {142c}."""

    def words(text):
        parts = (bytes.fromhex(code) * 2 or letters.encode() for code, letters in re.findall(r"{(\w+)}|([^{]+)", text))
        return with_parity(b"".join(part + b"\0" * (len(part) % 2) for part in parts)).hex(" ", 2)

    return "Scenarist_SCC V1.0\n\n" + "".join(f"{line[:11]}\t{words(line[12:])}\n\n" for line in lines)


def stl(*blocks, disk=b"STL25.01", start=b"00000000"):
    header = ((b"850" + disk + b"1000F").ljust(256) + start).ljust(1024)
    return header + b"".join(
        struct.pack("<BHBB8BBBB112s", 0, 1, 255, 0, *times, 20, 2, is_comment, text.ljust(112, b"\x8f"))
        for times, text, is_comment in blocks
    )


def ttml(body, attributes=""):
    spaces = " ".join(f'xmlns{name}="http://www.w3.org/ns/ttml{end}"' for name, end in NAMESPACES.items())
    return f"<tt {spaces} {attributes}><body>{body}</body></tt>"


NAMESPACES = {"": "", ":ttp": "#parameter", ":tts": "#styling"}


@cache
def sample(suffix):
    cues = [Cue(start + 1, end + 1, rows_of([Run(text, Style("cyan"))])) for start, end, text in CLEAN_CUES]
    form = writing.FORMATS[suffix]
    return b"".join(encoded(form.write(converted(Track(cues), form, Wishes()))))


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        CLEAN.replace("\n", "\r").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\r\n"),
        CLEAN.replace("\n\n", "\n"),
        CLEAN.replace("\n", " \t\n").strip(),
        CLEAN.replace("?\n", "?\n\n"),
        CLEAN.replace(",000", "").replace(",500", ".5").replace("00:00:", "0:0:").replace(" --> ", "->"),
        "Le titre\n\n" + CLEAN.replace("Ç", "C\u0327").replace("R&D", "R&amp;D"),
        CLEAN[CLEAN.index("2\n00") :] + "\n\ufeff" + CLEAN[: CLEAN.index("2\n00")],
        CLEAN[2:].replace("\n2\n", "\n"),
        "WEBVTT - x\n\nNOTE a\n\n" + CLEAN.replace("\n2\n", "\nNOTE\nb\n\nnom\n").replace("<in", "<v Roy>&lt;in"),
        "0:00:01.000,0:00:02.500\nÇa va ?\n12\n\n0:00:03.000,0:00:04.000\n<inaudible> R&D",
    ],
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(saved):
    assert cues_in(saved) == CLEAN_CUES


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.encode("cp1252"), "not text in UTF-8"),
        (CLEAN.replace("03,000", "03:12"), "times at line 7"),
        (CLEAN.replace("03,000", "05,000"), "ends before it starts, at line 7"),
        (CLEAN[: CLEAN.index("03,")], "cut off"),
        ("Bonsoir.", "has no captions"),
        (scc("00:00:01:00 {1420}") + "00:00:02:00\t94", "line 5 is not a time code and words"),
        (scc("00:00:09:00 {1420}", "00:00:01:00 {1420}"), "line 5 is earlier"),
        (scc("00:00:01:30 {1420}"), "not a time code at 30"),
        (sample(".mcc")[:-20], "cut off, damaged"),
        (sample(".mcc").replace(b"Rate=30DF", b""), "Give --in-rate"),
        (sample(".stl")[:-9], "cut off"),
        (stl(((0, 0, 1, 27, 0, 0, 2, 0), b"a", 0)), "not a time code at 25"),
        (sample(".ttml")[:-9], "not well-formed"),
        (ttml('<div><p begin="soon" end="2s">a</p></div>'), "'soon'"),
        (ttml('<div><p begin="1s" end="2s">a</p></div><p begin="3s" end="4s">b</p>'), "wrongly nested"),
        (ttml('<div><p begin="3s" end="2s">a</p></div>'), "timed never to show"),
        (CLEAN + "<i>a</i>" * 999, "too much text"),
        (scc("00:00:01:00 {1425}" + "a" * 400), "runs on for over 300 columns"),
        (ttml("<div><p>a</p></div>"), "has no times"),
        ('<!DOCTYPE a [<!ENTITY b SYSTEM "b.txt">]><tt>&b;</tt>', "not well-formed"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_a_damaged_file_is_refused_with_its_cause(content, message):
    with pytest.raises(BoxError, match=message):
        cues_in(content)


@pytest.mark.parametrize("suffix", [".scc", ".mcc", ".stl", ".srt", ".vtt", ".ttml"])
@settings(max_examples=50)
@given(
    st.lists(
        st.tuples(
            st.floats(0, 1),
            st.integers(0, 3),
            st.binary(max_size=3) | st.text("019:;AF<>/\n", max_size=3).map(str.encode),
        )
    )
)
def test_a_spoilt_file_converts_or_is_refused(suffix, edits):
    content = bytearray(sample(suffix))
    for share, length, new in edits[:4]:
        at = int(share * len(content))
        content[at : at + (len(new) if suffix == ".stl" else length)] = new
    with suppress(BoxError):
        track = parse_track(bytes(content), "a")
        assert all(cue.start < cue.end and cue.text.strip() for cue in track.cues)
        assert (
            parse_track(b"".join(encoded(writing.FORMATS[".vtt"].write(track))), "b").cues[0].text == track.cues[0].text
        )


CODES = st.sampled_from(
    [*(bytes([0x14, second]) for second in range(0x20, 0x30)), b"\x14\x70", b"\x11\x40", b"\x12\x21", b"ab"]
)


@given(st.lists(CODES | st.binary(min_size=2, max_size=2)), st.lists(st.binary(max_size=31)))
def test_no_bytes_upset_the_decoders(pairs, blocks):
    line21, service = Line21Decoder("CC1"), DtvccDecoder()
    line21.decode([(0, bytes(byte & 0x7F for byte in b"".join(pairs)))])
    line21.finish()
    service.decode(enumerate([bytes.fromhex("98 38 4a 00 62 1f 21"), *blocks]))
    assert all(cue.start < cue.end and cue.text.strip() for cue in line21.cues + service.cues)


def test_times_of_day_in_a_caption_are_text():
    assert cues_in(CLEAN.replace("12", "9:30 -> 10:00"))[0] == (1, 2.5, "Ça va ?\n9:30 -> 10:00")


def test_each_roll_up_row_is_one_cue_with_its_corrections_made():
    row = "{1425}{142d}{1470}"
    content = scc(
        f"00:00:01:00 {row}Un chat{{1421}}{{1421}}ien",
        f"00:00:02:00 {row}dix morts{{1470}}{{1424}}douze morts",
        f"00:00:04:00 {row}fin{{1c25}}{{1c70}}other{{142a}}text service",
    )
    assert [(round(start / FRAME_S), round(end / FRAME_S), text) for start, end, text in cues_in(content)] == [
        (36, 122, "Un chien"),
        (66, 263, "douze morts"),
        (126, 263, "fin"),  # nothing erases it, so it stays for 4 s after the last pair
    ]
    assert [text for *_, text in cues_in(content, channel="cc2")] == ["other"]
    assert parse_track(content.encode(), "a").pairs[-1] == (263, bytes.fromhex("142c142c"))
    with pytest.raises(BoxError, match=r"no captions on CC3.*try CC1, CC2"):
        cues_in(content, channel="CC3")


def test_text_that_is_painted_over_is_kept_and_field_2_is_found():
    painted = scc("00:00:01:00 {1429}{1470}Il pleut", "00:00:03:00 {1470}Il neige", "00:00:05:00 {142c}")
    assert [text for *_, text in cues_in(painted)] == ["Il pleut", "Il neige"]
    field_2 = scc("00:00:01:00 {1520}{1470}Oui\0\x01\x03XDS \x0f\x1d{152f}")
    assert [text for *_, text in cues_in(field_2)] == ["Oui"]


def test_time_runs_on_past_midnight():
    content = scc("23:59:58:00 {1420}{1470}Oui{142f}", "00:00:01:00 {142c}")
    assert [round(end - start, 1) for start, end, _ in cues_in(content)] == [2.8]
    assert cues_in(stl(((23, 59, 59, 0, 0, 0, 1, 0), b"Oui", 0))) == [(86_399, 86_401, "Oui")]


def test_mcc_at_another_rate_keeps_real_time():
    frames = ["FC9420FC9420", "FC9470", "FC9470", "FC4F75", "FC942F", "FC942F"]
    lines = [
        f"01:00:00:{at:02}\tT{len(data) // 2 + 13:02X}SZ1F43ZZ72E{len(data) // 6}{data}74ZZZZ"
        for at, data in enumerate(frames)
    ]
    ((start, _, text),) = cues_in("\n".join(["File Format=MacCaption_MCC V2.0", "Time Code Rate=24", *lines]))
    assert (start, text) == (pytest.approx((3600 + 4 / 24) * 1.001, abs=FRAME_S), "Ou")


def test_a_708_roll_up_with_its_own_letters():
    decoder = DtvccDecoder()
    decoder.decode(enumerate([bytes.fromhex("98 38 4a 00 61 1f 21") + b"c\x10", b"<urx\x08\r", b"deux\r", b"\x7f"]))
    assert [(cue.start, cue.end, cue.text) for cue in decoder.cues] == [(0, 2, "cœur"), (2, 7, "deux"), (3, 7, "♪")]


def test_stl_comments_never_air_and_no_words_are_joined_or_lost():
    content = stl(
        ((0, 0, 1, 0, 0, 0, 3, 0), b"\x0b\x0bDeux  mots\x03\x0ben \x80plus\x81 ici", 0),
        ((0, 0, 2, 0, 0, 0, 3, 0), b"A revoir", 1),
        ((0, 0, 2, 0, 0, 0, 2, 20), b"Dessous", 0),
    )
    assert cues_in(content) == [(1, 3, "Deux mots en plus ici"), (2, 2.8, "Dessous")]
    assert (
        cues_in(stl(((0, 1, 0, 0, 0, 1, 2, 0), b"a", 0), disk=b"STL30.01"))[0][0] == 60.06
    )  # no such drop-frame label


def test_ttml_times_nest_and_one_with_no_end_ends():
    body = '<div begin="10s"><p begin="1s" end="5s">a <span tts:display="none">b</span></p><p begin="6s">c</p></div>'
    assert cues_in(ttml(body)) == [(11, 15, "a"), (16, 18, "c")]
    smpte = 'ttp:timeBase="smpte" ttp:frameRate="30" ttp:frameRateMultiplier="1000 1001" ttp:dropMode="dropNTSC"'
    assert cues_in(ttml('<div><p begin="00:01:00;02" end="00:01:01:00">a</p></div>', smpte))[0][0] == 60.06


def test_overlaps_are_shown_together_and_a_slip_does_not_flicker():
    cues = [
        Cue(start, end, rows_of([Run(text)]), Place(height))
        for start, end, text, height in [(0, 2.04, "a", "bottom"), (2, 6, "b", "bottom"), (4, 5, "c", "top")]
    ]
    assert by_us(Track(cues)) == [(0, 2, ["a"]), (2, 4, ["b"]), (4, 5, ["c", "b"]), (5, 6, ["b"])]


@given(st.lists(st.tuples(st.floats(0, 2), st.floats(0.01, 1)), max_size=12))
def test_screens_never_overlap_and_show_every_cue(spans):
    shown = screens([Cue(start, start + length, rows_of([Run(str(at))])) for at, (start, length) in enumerate(spans)])
    assert {word for cue in shown for word in cue.text.split()} == set(map(str, range(len(spans))))
    times = [time for cue in shown for time in (cue.start, cue.end)]
    assert times == sorted(times)


SHARED_FILES = caption_files.shared_files() or [pytest.param(None, marks=pytest.mark.skip("no ../shared"))]


@pytest.mark.parametrize("path", SHARED_FILES, ids=lambda path: path and path.name)
def test_a_shared_file_reads_as_another_reader_has_it_and_survives_round_trips(path, tmp_path):
    track = read_track(path)
    caption_files.check_reading(path, track, tmp_path)
    # An MCC file of minutes takes a second to write and read: `make bench` takes every file through that too.
    caption_files.check_round_trips(path, track, {path.suffix, ".scc", ".stl", ".srt", ".vtt", ".ttml"})


def test_ticks_of_no_stated_length_are_not_taken_for_seconds():
    body = '<body><div><p begin="50t" end="100t">Hello</p></div></body>'
    content = f'<tt xmlns:ttp="http://www.w3.org/ns/ttml#parameter" ttp:frameRate="25">{body}</tt>'
    with pytest.raises(BoxError, match="tickRate"):
        parse_track(content.encode(), "a.ttml")
    (cue,) = parse_track(content.replace("frameRate", "tickRate").encode(), "a.ttml").cues
    assert (cue.start, cue.end) == (2, 4)
