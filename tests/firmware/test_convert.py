"""`captionbox convert`: what it writes, as readers that others wrote see it; and its clocks."""

import struct
import subprocess
from fractions import Fraction
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ttconv.time_code import SmpteTimeCode

from firmware.captions.characters import BASIC, EXTENDED, SPECIAL
from firmware.captions.cues import COLOURS, HEIGHTS, SIDES, Cue, Place, Run, Style, rows_of, styled_words
from firmware.captions.settings import CaptionSettings
from firmware.commands.convert import convert_file, stretch_of
from firmware.errors import BoxError
from firmware.transcripts import output, stl, writing
from firmware.transcripts.conversion import Wishes, converted
from firmware.transcripts.output import encoded
from firmware.transcripts.reading import parse_track, read_track
from firmware.transcripts.timecode import NON_DROP, RATES
from firmware.transcripts.track import Reading, Track
from hw.line21 import FRAME_S
from tests.caption_readers import all_words, by_ffmpeg, by_ttconv, by_us, gstreamer_708_text
from tests.helpers import captionbox, only_line, spoken
from tests.oracles import zvbi_screen

SUFFIXES = [".scc", ".mcc", ".stl", ".srt", ".vtt", ".ttml"]
NEWS = """1
00:00:02,002 --> 00:00:04,500
Bonsoir à tous. Ça va ?

2
00:00:04,500 --> 00:00:07,007
<i>« Noël » où l'Île</i>
<font color="#ffff00">reçoit 5 $</font> ♪♪

3
00:00:09,000 --> 00:00:11,000
{\\an8}[rires]
"""
SEEN = [
    (2.002, 4.5, ["Bonsoir", "à", "tous.", "Ça", "va", "?"]),
    (4.5, 7.007, ["«", "Noël", "»", "où", "l'Île", "reçoit", "5", "$", "♪♪"]),
    (9, 11, ["[rires]"]),
]


@pytest.fixture
def convert(tmp_path):
    def convert(source, name, reading=None, **wishes):
        if isinstance(source, str):
            (tmp_path / "given.srt").write_text(source)
            source = tmp_path / "given.srt"
        convert_file(source, tmp_path / name, reading or Reading(), Wishes(**wishes), None)
        return tmp_path / name

    return convert


def one(start, end="00:00:09,000", text="Oui."):
    return f"1\n{start} --> {end}\n{text}\n"


def written(track, suffix, **wishes):
    form = writing.FORMATS[suffix]
    return b"".join(encoded(form.write(converted(track, form, Wishes(**wishes)))))


def times(found):
    return [time for start, end, _ in found for time in (start, end)]


@pytest.mark.parametrize(
    ("suffix", "reader", "within_s"),
    [
        *[(suffix, by_ttconv, 0.001) for suffix in (".srt", ".vtt", ".ttml")],
        *[(suffix, by_ffmpeg, 0.001) for suffix in (".srt", ".vtt")],
        (".scc", by_ttconv, FRAME_S / 2),
        (".scc", by_ffmpeg, 2 * FRAME_S),
        (".mcc", by_ffmpeg, FRAME_S),
        (".stl", by_ttconv, 0.0201),
    ],
)
def test_others_read_the_words_and_times_that_we_write(convert, suffix, reader, within_s):
    found = reader(convert(NEWS, f"a{suffix}"))
    expected = [[word.replace("$", "¤") if suffix == ".stl" else word for word in words] for *_, words in SEEN]
    assert [words for *_, words in found] == expected  # ttconv reads the EBU's dollar as ¤
    assert times(found) == pytest.approx(times(SEEN), abs=within_s)


def test_the_708_service_of_an_mcc_file_says_the_same(convert, tmp_path):
    path = convert(NEWS.replace(" ♪♪", ""), "a.mcc")
    assert gstreamer_708_text(path, tmp_path) == "Bonsoir à tous. Ça va ?« Noël » où l'Îlereçoit 5 $[rires]"
    line21, service = (read_track(path, Reading(channel=name)).cues for name in ("CC1", "s1"))
    assert service == line21


def test_libzvbi_shows_each_caption_whole_and_in_its_place_and_then_nothing(convert):
    bursts = read_track(convert(NEWS, "a.scc")).pairs
    pairs = [(first + at // 2, data[at : at + 2]) for first, data in bursts for at in range(0, len(data), 2)]
    seen = [zvbi_screen([pair for frame, pair in pairs if frame * FRAME_S < at_s]) for at_s in (1.9, 4, 6, 8, 10, 12)]
    french = {14: '" Noel " ou l\'Ile', 15: "reçoit 5 $ ♪♪"}  # it shows the stand-ins
    assert seen == [{}, {15: "Bonsoir à tous. Ca va ?"}, french, {}, {1: "[rires]"}, {}]


def test_stl_is_in_iso_6937_and_its_header_counts_right(convert):
    content = convert(one("00:00:01,000", text="Œuvre à Noël, 5 $ ÉÇŸ"), "a.stl", out_start=(10, 0, 0, 0)).read_bytes()
    text = content[1024 + 16 :].strip(b"\x0d\x0b\x0a\x8f")
    assert subprocess.check_output(["iconv", "-f", "ISO_6937-2", "-t", "UTF-8"], input=text).decode() == (
        "Œuvre à Noël, 5 $ ÉÇŸ"
    )
    assert (len(content), content[:14], content[238:248]) == (1152, b"850STL25.01100", b"0000100001")
    assert (content[256:272], struct.unpack("8B", content[1029:1037])) == (
        b"1000000010000100",
        (10, 0, 1, 0, 10, 0, 9, 0),
    )


LETTERS = sorted({*BASIC, *SPECIAL, *EXTENDED} & stl.REPERTOIRE - {" "})
STYLES = st.sampled_from([*map(Style, COLOURS), Style(italic=True), Style("cyan", underline=True)])
ROW = st.tuples(st.lists(st.text(LETTERS, min_size=1, max_size=9), min_size=1, max_size=3), STYLES)
PLACES = st.builds(Place, st.sampled_from(HEIGHTS), st.sampled_from(SIDES))


@pytest.mark.parametrize("suffix", SUFFIXES)
@settings(max_examples=25)
@given(st.lists(st.tuples(st.lists(ROW, min_size=1, max_size=3), PLACES, st.floats(0, 0.9)), min_size=1, max_size=3))
def test_text_style_height_and_time_survive_each_format(suffix, entries):
    cues = [
        Cue(9 * at + 9 - gap_s, 9 * at + 17, rows_of(Run(f"{' '.join(row)}\n", style) for row, style in rows), place)
        for at, (rows, place, gap_s) in enumerate(entries)
    ]
    back = parse_track(written(Track(cues), suffix), "a").cues
    assert [(cue.rows, cue.place.height) for cue in back] == [(cue.rows, cue.place.height) for cue in cues]
    assert times(by_us(Track(back))) == pytest.approx(times(by_us(Track(cues))), abs=0.0201)


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("text", ["<i>a</i> &amp; <b", "{\\an8}{i}x", "00:00:01,000 --> 00:00:02,000", "7", "NOTE ]]>"])
def test_text_that_looks_like_markup_stays_text(tmp_path, suffix, text):
    cues = [Cue(start, start + 2, rows_of([Run(f"Oui\n{text}")])) for start in (3, 6)]
    (path := tmp_path / f"a{suffix}").write_bytes(written(Track(cues), suffix))
    assert [cue.rows for cue in read_track(path).cues] == [cue.rows for cue in cues]
    if suffix == ".srt":
        ass = subprocess.check_output(["ffmpeg", "-v", "error", "-i", path, "-f", "ass", "-"], text=True)
        assert ass.replace("\u2060", "").count(f"Oui\\N{text}\n") == 2


@settings(max_examples=30)
@given(
    st.lists(st.tuples(st.text("aé♪Éi ", min_size=1, max_size=70), st.floats(0.01, 2), st.floats(0, 0.3)), max_size=6)
)
def test_line_21_loses_no_word_however_crowded(entries):
    cues, now = [], 0.0
    for text, length_s, gap_s in [("Oui", 1, 0), *entries]:
        if rows := rows_of([Run(text)]):
            cues.append(Cue(now, now + length_s, rows))
        now += length_s + gap_s
    track = writing.fitted(Track(cues), writing.FORMATS[".scc"])
    assert all(first + len(data) // 2 <= then for (first, data), (then, _) in pairwise(track.pairs))
    back = parse_track("".join(writing.FORMATS[".scc"].write(track)).encode(), "a")
    assert "".join(all_words(by_us(back))) == "".join(all_words(by_us(Track(cues))))
    assert times(by_us(back)) == pytest.approx(times(by_us(track)))


def test_a_change_of_style_in_mid_row_takes_a_spaces_place(convert):
    row = 'Un <i>très</i> beau <font color="red">but</font> <u>hier</u>'
    (cue,) = read_track(convert(one("00:00:03,000", text=row), "a.scc")).cues
    assert (cue.text, [word.style for word in styled_words(cue.rows[0])]) == (
        "Un très beau but hier",
        [Style(), Style(italic=True), Style(), Style("red"), Style(underline=True)],
    )


@pytest.mark.parametrize("name", RATES)
@settings(max_examples=25)
@given(st.integers(0, 2_000_000) | st.sampled_from([1799, 1800, 3599, 3600, 17_981, 17_982, 35_964, 107_892]))
def test_time_code_agrees_with_ttconv(name, frame):
    rate = RATES[name]
    theirs = SmpteTimeCode.from_frames(frame, Fraction(1000 * rate.counted, 1000 + rate.is_slowed), rate.drops)
    assert (rate.label_of(frame), rate.frame_of(*rate.parts_of(frame))) == (str(theirs), frame)
    assert frame * rate.frame_s == pytest.approx(float(theirs.to_seconds()))


def test_an_hour_is_an_hour_at_every_rate_and_start(convert):
    hour = one("01:00:00,000", "01:00:02,000")
    assert "\n01:00:00;00\t942f 942f" in convert(hour, "df.scc").read_text()
    assert "\n00:59:56:12\t942f 942f" in convert(hour, "ndf.scc", out_rate=NON_DROP).read_text()
    tape = convert(hour, "tape.scc", out_rate=NON_DROP, out_start=(1, 0, 0, 0))
    assert "\n01:59:56:12\t942f 942f" in tape.read_text()
    pal = convert(tape, "pal.stl", in_start=(1, 0, 0, 0), out_start=(10, 0, 0, 0))
    assert by_ttconv(pal)[0][0] == 11 * 3600
    assert by_ttconv(convert(pal, "web.vtt"))[0][0] == 3600  # the STL file states its start
    assert "\n11:00:00;00\t942f 942f" in convert(pal, "back.scc").read_text()
    assert by_ttconv(convert(pal, "late.srt", offset_s=-1.5))[0][0] == 3598.5
    assert by_ttconv(convert(pal, "film.srt", stretch=stretch_of("25:23.976")))[0][0] == 3753.75
    assert by_ttconv(convert(pal, "ntsc.stl", out_rate=RATES["29.97df"]))[0][0] == pytest.approx(39_600, abs=0.05)


def test_a_tape_that_may_start_at_an_hour_is_not_guessed(convert):
    tape = convert(one("01:00:05,000", "01:00:07,000"), "a.scc")
    with pytest.raises(BoxError, match="Give --in-start 01:00:00:00, or 00:00:00:00"):
        convert(tape, "a.srt")
    starts = [by_ttconv(convert(tape, "a.srt", in_start=(hour, 0, 0, 0)))[0][0] for hour in (1, 0)]
    assert starts == pytest.approx([5, 3605], abs=0.02)


def test_a_row_of_unbreakable_spaces_is_still_broken_between_words(convert):
    text = "Le premier ministre annonce aujourd'hui la fermeture définitive du pont"
    source = one("00:00:05,000", "00:00:12,000", text.replace(" ", "\u00a0"))
    assert " ".join(cue.text for cue in read_track(convert(source, "a.scc")).cues).split() == text.split()


def test_roll_up_goes_between_scc_and_mcc_byte_for_byte(convert, tmp_path):
    output.write(live := tmp_path / "live.scc", spoken("Élise a vu " * 12 + "ça."), CaptionSettings())
    assert convert(convert(live, "a.mcc"), "back.scc").read_text() == live.read_text()
    later = read_track(convert(live, "later.scc", offset_s=10.01)).pairs
    assert later == [(frame + 300, data) for frame, data in read_track(live).pairs]
    for source in (live, convert(live, "rolling.srt")):  # the second shows each row three times
        again = by_ttconv(convert(source, "again.scc", pop_on=True))
        assert all_words(again) == ("Élise a vu " * 12 + "ça.").split()


@pytest.mark.parametrize(
    ("source", "name", "wishes", "message"),
    [
        (one("00:00:01,000", text="Жук"), "a.scc", {}, "has no 'Ж', as at 00:00:01.000"),
        (one("00:00:01,000"), "a.srt", {"offset_s": -9.5}, "would end before time zero"),
        (one("00:00:01,000"), "a.srt", {"offset_s": float("nan")}, "Give it in seconds"),
        (one("00:00:01,000"), "a.scc", {"out_rate": RATES["25"]}, "written at 29.97df, 29.97ndf"),
        (one("00:00:01,000"), "a.stl", {"out_start": (1, 0, 0, 27)}, "not a time code at 25"),
        (one("00:00:01,000", "120:00:00,000"), "a.mcc", {}, "past the 99 hours"),
        (one("00:00:01,000", "00:00:02,000", "trop vite " * 90), "a.scc", {}, "Line 21 cannot carry"),
        (one("00:00:01,000", "40:00:00,000"), "a.mcc", {}, "may span 36 hours"),
        (one("00:00:01,000") * 21, "a.vtt", {}, "Over 20 captions are on the screen"),
        (one("00:00:01,000"), "given.srt", {}, "would be lost"),
    ],
)
def test_what_cannot_be_right_is_refused_and_nothing_is_written(convert, tmp_path, source, name, wishes, message):
    with pytest.raises(BoxError, match=message):
        convert(source, name, **wishes)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"given.srt": source}


def test_the_command(tmp_path):
    (tmp_path / "a.srt").write_text(NEWS)
    result = captionbox("convert", tmp_path / "a.srt", tmp_path / "a.SCC", "--out-start=01:00:00;00", "--offset=-1")
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")
    assert "\n01:00:01;00\t942f 942f" in (tmp_path / "a.SCC").read_text()
    refused = captionbox("convert", tmp_path / "a.srt", tmp_path / "b.scc", "--out-rate=29.97")
    assert "29.97df, 29.97ndf" in only_line(refused)
