"""Valid inputs, spoilt at random: each parser gives a sound result or its own kind of error.

Parsers of a stream, or with a stronger property, are fuzzed beside their other tests.
"""

import io
import json
import math
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from decoder_core.errors import DecoderError
from decoder_core.ngram import arpa, grammar
from decoder_core.ngram.corpus import Corpus
from decoder_core.script.meaning import figures
from decoder_core.script.script import Script
from firmware.addresses import split_address
from firmware.audio.address import kind_of, without_secrets
from firmware.audio.cut_off import ends_abruptly
from firmware.captions.captioner import Captioner
from firmware.captions.settings import CaptionSettings
from firmware.captions.typography import spaced
from firmware.commands.convert import stretch_of
from firmware.commands.highlights import _read_words
from firmware.commands.log import _span
from firmware.control import actions
from firmware.control.schedule import ScheduleSettings
from firmware.control.socket import NAME, ControlServer, ask
from firmware.errors import BoxError
from firmware.house_style.rewriter import Rewriter
from firmware.house_style.settings import StyleSettings
from firmware.report.accuracy import compared
from firmware.settings import load_settings
from firmware.settings_edits import with_changes
from firmware.settings_file import load
from firmware.store.export import zone_named
from firmware.sync import messages as sync
from firmware.sync.joining import server_url
from firmware.sync.membership import parts_of, token_of
from firmware.team import messages as team
from firmware.team.greeting import Greeting
from firmware.transcripts import output, timecode, writing
from firmware.transcripts.conversion import Wishes, converted
from firmware.transcripts.reading import parse_track
from firmware.unit.bench_report import read_report
from firmware.unit.boot_file import read_boot_file, settings_of
from firmware.words.documents import text_in
from firmware.words.list_file import parse_list, spreadsheet
from firmware.words.proposals import proposed
from hw.inserter import modem
from hw.inserter.control_a import Replies, command
from hw.inserter.port import check_address
from hw.inserter.reports import Buffer
from hw.inserter.settings import LinkSettings, place
from provisioning.enrolment.boot_files import boot_document, checked
from provisioning.enrolment.unit_list import read_units
from provisioning.night.filters import sighted
from provisioning.server.settings import FleetSettings
from provisioning.training.recordings import manifest_rows
from tests.helpers import spoken
from tests.stored.typed import ARPA, BOOT_FILE, FLEET_SETTINGS, SETTINGS

PROSE = (
    ">> M. TREMBLAY : L'aréna de Saint-Jean-d'Iberville coûte 2 500,50 $ (taxes).\n"
    "[rires] « Vraiment ? » À 19h30, vingt et un à trois, www.a.ca &amp; O'Neil's 3-2 win!\n"
)
ENTRY = '["Xhekaj",["jacaille"],"d\u0292akaj","en",["hockey"],"PLAYER","user","active","2026-03-02",null]'
# What parsers trip on: numbers that are not, or are huge; letters that change length with their case; odd spaces.
TRAPS = [
    *"\0\t\n\r \"'\\/.,:;=+-#|[]{}()<>&%$@é²٣ßİ\u0301\u00a0\u2028\ufeff\x85\x1c",
    *("0", "-1", "99", "1e999", "nan", "inf", "9" * 20, "9" * 400, "9" * 5000, "null", "true", "[]", "{}", '""'),
    *("\\u0000", "\\ud800", "[" * 2000, "a" * 300),
]


class Parser(NamedTuple):
    parse: Callable[[bytes, Path], object]  # it is given a scratch folder, and asserts what must hold of its result
    samples: list[bytes]
    errors: type[Exception]


PARSERS: dict[str, Parser] = {}


def parser(*samples, errors=BoxError, name=None):
    def add(parse):
        encoded = [each.encode() if isinstance(each, str) else each for each in samples]
        PARSERS[name or parse.__name__] = Parser(parse, encoded, errors)

    return add


def text(content):
    return content.decode(errors="replace")


def saved(content, folder, name="file"):
    (folder / name).write_bytes(content)
    return folder / name


def caption_file(content, _):
    track = parse_track(content, "a")
    assert all(0 <= cue.start < cue.end < math.inf and cue.text.strip() for cue in track.cues)
    form = writing.FORMATS[(".scc", ".stl", ".srt", ".vtt", ".ttml")[len(content) % 5]]
    assert b"".join(output.encoded(form.write(converted(track, form, Wishes(pop_on=len(content) % 3 == 0)))))


for suffix in (".scc", ".mcc", ".stl", ".srt", ".vtt", ".ttml"):
    made = output.FORMATS[suffix](spoken("Ça va? Très bien, merci.", start=2), CaptionSettings())
    parser(b"".join(output.encoded(made)), name=suffix[1:])(caption_file)
parser(
    '1\n00:00:01,000 --> 00:00:02,500 X1:4\n{\\an8}<i>Ça</i> <font color="#ff0000">va</font> &amp;\n',
    "WEBVTT\nLanguage: fr\n\nNOTE a\n\nb\n00:01.000 --> 00:02.500 line:10% align:left\n<v Zoé><c.red>Ça</c> va\n",
    '<tt xmlns="http://www.w3.org/ns/ttml" xmlns:s="http://www.w3.org/ns/ttml#styling" xml:lang="fr" '
    'xmlns:p="http://www.w3.org/ns/ttml#parameter" p:frameRate="30" p:frameRateMultiplier="1000 1001" p:tickRate="10" '
    'p:cellResolution="32 15"><head><styling><style xml:id="a" s:color="red" s:fontSize="1c"/></styling><layout>'
    '<region xml:id="r" s:origin="10% 10%" s:extent="80% 20%"/></layout></head><body><div><p region="r" style="a" '
    'begin="00:00:01:15" dur="20t">Ça<br/><span begin="0.5s" s:fontStyle="italic">va</span></p></div></body></tt>',
    name="marked_up_captions",
)(caption_file)

for suffix, sample in {
    ".txt": PROSE,
    ".csv": 'nom;rôle\n"Zoé; A.";maire\n',
    ".jsonl": '{"text": "Ça", "start": 1}\n{"text": "va"}\n',
    ".html": "<meta charset=utf-8><title>A</title><script>b</script><!-- c --><p>Ça <b>va</b><br>&eacute;</p>",
}.items():

    @parser(sample, name=f"{suffix[1:]}_document")
    def document(content, _, suffix=suffix):
        assert text_in(content, Path(f"a{suffix}")).strip().encode()


@parser(
    "word,sounds like,pronunciation,language,topics,class,origin,status,added,seen\n"
    "Xhekaj,jacaille|jékaï,/d\u0292akaj/,en,hockey|météo,PLAYER,user,active,2026-03-02,31/01/2026\n",
    'Équipe\n\nPrénom;Nom;No\nCOLE;CAUFIELD;22\n"Nick";Suzuki;14\n',
    "Gaspé\n# Villes\nSaint-Jean (Québec)\n",
)
def word_list(content, _):
    entries = parse_list(text(content), "a")
    again = parse_list("".join(spreadsheet(entries)).removeprefix("\ufeff"), "b")
    assert [entry.written for entry in again] == [entry.written for entry in entries]


@parser(ARPA, errors=DecoderError)
def arpa_file(content, _):
    model, _ = arpa.read(io.StringIO(text(content)), "a")
    assert model.chances[0].sum() == pytest.approx(1)


@parser("s: Il fera {t} {q}. | Gare ! # a\nt: beau\n  | très {t}\nq: demain |\n", errors=DecoderError)
def topic_grammar(content, _):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(grammar, "SENTENCES", 20)
        assert "{" not in grammar.generated(text(content), "a")


@parser(PROSE, errors=DecoderError)
def script(content, _):
    assert all(atom.text and atom.key for atom in Script(text(content)).atoms)


@parser(PROSE)
def verbatim_transcript(content, _):
    found = compared(text(content), PROSE, "fr")
    assert found.words - found.omissions == found.caption_words - found.insertions


@parser(PROSE, errors=())
def running_text(content, _):
    corpus = Corpus({})
    assert all(number < len(corpus.words) for number in corpus.read(text(content)))
    assert all(entry.written.strip() for entry in proposed(text(content), "fr"))
    assert all(name for name in sighted([(text(content), None, [])], "fr").names)


@parser(
    "vingt et un virgule cinq pour cent, le 1er mai à dix heures trente; 5 1 4 555-0100 trois à deux",
    "two thousand and five dollars, oh five p.m. on the twenty-first; three point one four, 3 to 2",
    errors=(),
)
def spoken_numbers(content, _):
    for language in ("fr", "en"):
        words = spoken(
            " ".join(word[:64] for word in text(content).replace("+", " ").split()) or "a", language=language
        )
        rewriter = Rewriter(StyleSettings(scores=True), None)
        written = [each for word in words for each in rewriter.push(word)] + [*rewriter.advance(math.inf)]
        assert written
        assert all(spaced(word, CaptionSettings()) for word in written)
        assert all(figure[-1].isdecimal() for figure in figures(text(content), language))


@parser('{"text": "But !", "start": 1.5, "end": 2, "confidence": 0.9}\n{"text": "[rires]", "start": 2, "end": 3}\n')
def timed_words(content, folder):
    assert all(0 <= word.start <= word.end < math.inf for word in _read_words(saved(content, folder)))


@parser('{"audio": "a\\\\b.wav", "Text": "Ça va", "split": "train"}\n')
def manifest(content, folder):
    assert all(isinstance(row["audio"], str) for row in manifest_rows(saved(content, folder)))


@parser(
    b"RIFF\xff\0\0\0WAVE",
    b"riff" + bytes(20),
    b"caff\0\1data" + bytes(8),
    b"OggS\0\4" + bytes(20) + b"\1\1a",
    errors=(),
)
def audio_framing(content, folder):
    assert ends_abruptly(saved(content, folder)) in (True, False)


@parser(SETTINGS)
def settings_file(content, folder):
    found = load_settings(saved(content, folder))
    for each in found.all_outputs:
        assert Captioner(each.captions)
    assert found.schedule.programme_at(0) is None or found.schedule.slots


@parser('delay = "short"\n[style.macros]\na = "b"\n[[outputs]]\ninserter = "/dev/a"\n[link]\nbaud = 1200\n')
def change_of_settings(content, folder):
    load_settings(saved(with_changes(saved(SETTINGS.encode(), folder), text(content), []).encode(), folder))


@parser(FLEET_SETTINGS)
def fleet_settings(content, folder):
    assert all(source.name for source in load(FleetSettings, saved(content, folder), {}).sources)


@parser(
    'time_zone = "America/Montreal"\nslots = [{ days = ["lundi", "Sun"], start = "19h30", end = "24:00" }]\n',
    'time_zone = "UTC"\n[[slots]]\ndays = ["sun"]\nstart = 23:00:00\nend = "2:30"\n',
)
def schedule(content, folder):
    found = load(ScheduleSettings, saved(content, folder), {})
    for now in range(1_772_900_000, 1_773_100_000, 5000):  # the clocks go forward
        assert not (programme := found.programme_at(now)) or programme.start_s <= now < programme.end_s


@parser(BOOT_FILE)
def boot_file(content, folder):
    read_boot_file(path := saved(content, folder))
    assert "console" in settings_of(path.read_text("utf-8-sig"))


@parser("Nom;Site;Langue;IP;Passerelle;Fuseau;Panneau\nGaspé 1;Gaspé;français;192.0.2.9/24;192.0.2.1;UTC;oui\n")
def unit_list(content, folder):
    assert all(checked(boot_document(row.cells, False)).name for row in read_units(saved(content, folder), len))


@parser(
    '{"version": 1, "serial": "a", "name": "b", "firmware": "c", "number": 1, "at": "2026-03-02T18:00:00Z", '
    '"checks": [{"check": "d", "result": "failed", "detail": "e"}]}'
)
def bench_report(content, folder):
    assert read_report(saved(content, folder)).as_text()


@parser(
    '{"kind":"captions","now_s":1,"items":[{"text":"Ça","length_s":0.3,"source":"speech","origin_s":0.5},'
    '{"edit":"new row","source":"gamepad","origin_s":1}]}',
    '{"kind":"host","you":"a","on_air":true,"floor":{"seats":[{"id":"a","name":"b"}],"holder":"a","turn_s":3}}',
    '{"kind":"start","at_s":1,"words":[["a",0.5]],"is_wary":false}',
    '{"kind":"order","action":"text:a"}',
    '{"kind":"pairs","data":"FCw="}',
    errors=ValidationError,
)
def team_message(content, _):
    message = team.MESSAGES.validate_json(content)
    assert team.MESSAGES.validate_json(message.model_dump_json()) == message
    for item in getattr(message, "items", []):
        assert team.item_of(team.caption_of(item, 0, "a")).source == item.source


for kind, sample in {
    Greeting: '{"version":1,"name":"a","key":"ab","proof":"","role":"host"}',
    sync.Edits: f'{{"since":1,"edits":[{{"was":null,"now":{ENTRY}}}]}}',
    sync.Changes: f'{{"revision":1,"entries":{{"xhekaj":{ENTRY},"a":null}},"epoch":"e"}}',
    sync.Report: '{"version":"1","release":2,"alarms":{"a":"b"},"temperature_c":50.5,"clock":1e9}',
    sync.Aired: '{"words":[{"number":1,"output":"a","text":"b","start":1,"end":2,"language":"fr","respeaker":null}]}',
    sync.Plan: '{"releases":{"1":["topics/a.fr.npz"]},"stable":1,"pins":{"2":1},"voices":["voices/a/fr.npz"]}',
}.items():

    @parser(sample, errors=ValidationError, name=f"{kind.__name__.lower()}_message")
    def message(content, _, kind=kind):
        found = kind.model_validate_json(content)
        assert kind.model_validate_json(found.model_dump_json()) == found


@parser("text: Ça va", "mark:?", "position:next", "on-air", errors=ValueError)
def action(content, _):
    assert actions.check(found := actions.check(text(content))) == found


@parser(b"\r\nE9\r\n*\x13[V1 B03 L00 H0042]\x11 Bypass: on, no video", errors=())
def inserter_reply(content, _):
    whole, by_byte = Replies(LinkSettings()), Replies(LinkSettings())
    whole.receive(seven_bits := bytes(byte & 0x7F for byte in content[:200]))
    for byte in seven_bits:
        by_byte.receive(bytes([byte]))
    assert (whole.paused, whole.refusal, whole.trouble) == (by_byte.paused, by_byte.refusal, by_byte.trouble)
    assert not whole.report or Buffer(0).note(whole.report, 0) != ""


@parser("^A3 2 F{field} {rows}<cr>", errors=ValidationError)
def inserter_command(content, _):
    assert command(LinkSettings(take_command=text(content)).take_command, place(3, 2, 15)).isascii()


@parser("01:00:00;29", "23:59:59:24")
def time_code(content, _):
    assert timecode.first_frame(timecode.label_parts(text(content)), timecode.DROP_FRAME) >= 0


@parser("25:23,976 fps", "29.97:59.94ndf")
def speed(content, _):
    assert 0.3 < stretch_of(text(content)) < 3


@parser("2026-11-01 01:30|2026-11-02|America/Montreal", "0001-01-02T00:00+05:00|9999-12-29|")
def span_of_time(content, _):
    start, end, zone, *_ = [*text(content).split("|"), "", ""]
    first, last = _span(start, end, zone_named(zone))
    assert first < last


@parser("0.0.0.0:8021", "[::1]:80", "a.invalid", errors=ValueError)
def host_and_port(content, _):
    host, port = split_address(text(content), 1)
    assert host
    assert 0 <= port < 65_536


@parser("telnet://a.invalid:23", "socket://[::1]:4001", "/dev/ttyUSB0", errors=ValueError)
def inserter_address(content, _):
    assert check_address(text(content))


@parser("https://a.invalid:8030/", "[::1]")
def server_address(content, _):
    assert server_url(url := server_url(text(content))) == url


@parser("srt://a:b@c.invalid:9000?passphrase=d", "USB Audio", "a.wav")
def audio_address(content, _):
    assert kind_of(text(content))
    assert len(without_secrets(text(content))) <= len(text(content))


@parser(token_of("test-only", "ab" * 32))
def token(content, _):
    assert len(bytes.fromhex(parts_of(text(content))[1])) == 32


def spoilt(sample, edits):
    """Each edit is a place, how much is cut there, and what is put in: bytes, or a number of copies of the cut."""
    content = bytearray(sample)
    for at, length, new in edits:
        at %= len(content) + 1
        content[at : at + length] = content[at : at + length] * new if isinstance(new, int) else new
    return bytes(content)


def check(name, content, folder):
    parse, _, errors = PARSERS[name]
    with suppress(errors):
        parse(content, folder)


NEW = st.sampled_from(TRAPS).map(str.encode) | st.binary(max_size=3) | st.integers(0, 3)
EDITS = st.lists(st.tuples(st.integers(0, 9999), st.sampled_from([0, 1, 1, 2, 4, 12]), NEW), min_size=1, max_size=4)
quick = settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])


@pytest.mark.parametrize("name", PARSERS)
def test_each_sample_is_valid(name, tmp_path):
    for sample in PARSERS[name].samples:
        PARSERS[name].parse(sample, tmp_path)


@pytest.mark.parametrize("name", PARSERS)
@quick
@given(st.data(), EDITS)
def test_a_spoilt_input_is_read_or_refused(name, tmp_path, data, edits):
    check(name, spoilt(data.draw(st.sampled_from(PARSERS[name].samples)), edits), tmp_path)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("settings_file", "threads = " + "9" * 5000),
        ("boot_file", "threads = " + "9" * 5000),
        ("audio_address", "a" * 300),
        ("span_of_time", "||" + "." * 2000 + "America/Montreal"),
        ("changes_message", f'{{"revision":1,"entries":{{"a":{ENTRY.replace("user", "a" * 79 + " b")}}}}}'),
    ],
    ids=lambda value: value[:20],
)
def test_an_input_that_once_upset_its_parser(name, content, tmp_path):
    check(name, content.encode(), tmp_path)


@quick
@given(st.binary(max_size=300), st.sampled_from(["OK", "CONNECT 1200", "BUSY", "NO CARRIER"]), st.integers(1, 40))
def test_a_modems_result_is_found_after_any_noise(monkeypatch, noise, result, size):
    monkeypatch.setattr(time, "sleep", lambda _: None)
    line = io.BytesIO(bytes(size) + bytes(byte & 0x7F for byte in noise).lower() + f"\r\n{result}\r\n".encode())
    port = SimpleNamespace(read=lambda: line.read(size), write=len)
    assert modem._ask(port, "AT", 5) == result


@quick
@given(EDITS)
def test_the_control_socket_answers_after_any_request(home, edits):
    def wake():
        for action, reply in server.take():
            reply.set_result({"action": action})

    server = ControlServer(home, wake)
    try:
        with socket.socket(socket.AF_UNIX) as client:
            client.connect(str(home / NAME))
            client.sendall(spoilt(json.dumps("text:Ça va").encode() + b"\n", edits))
        assert ask(home, "clear") == {"action": "clear"}
    finally:
        server.close()
