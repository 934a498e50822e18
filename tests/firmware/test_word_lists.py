"""Word lists as people save them, and the dictionary that keeps them."""

import csv
import sqlite3
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from decoder_core.words.entry import Entry
from firmware.errors import BoxError
from firmware.words.dictionary import opened
from firmware.words.fields import entry_of
from firmware.words.list_file import MOST_ENTRIES, parse_list, plain_lines, read_list, spreadsheet

NAMES = [Entry("Cole Caufield"), Entry("Lévis"), Entry("O'Ree")]
ROSTER = [
    Entry("Cole Caufield", ("col cofilde",), topics=("hockey",), word_class="PLAYER"),
    Entry("Lévis", topics=("weather",)),
]


def read(tmp_path, content):
    (path := tmp_path / "list.csv").write_bytes(content.encode() if isinstance(content, str) else content)
    return read_list(path)


@pytest.mark.parametrize(
    "content",
    [
        "Cole Caufield\nLévis\nO'Ree",
        "\ufeffCole Caufield\r\nLévis\r\nO'Ree\r\n",
        "Cole Caufield\rLe\u0301vis\rO\u2019Ree\r",
        "\n  Cole\u00a0 Caufield \n\n\nLévis\t\nO'Ree\n",
        '"Cole Caufield"\n"Lévis"\n"O\'Ree"\n',
        "Cole Caufield;;\n;;\nLévis;;\nO'Ree;;\n",
        "Cole Caufield,,\n,,\nLévis,,\nO'Ree,,\n",
        "# tonight, at home\nCole Caufield\nLévis\nO'Ree",
        "**Cole Caufield**\n*Lévis*\nO'Ree",
        "No,Nom,Buts\n22,Cole Caufield,3\n1,Lévis,1\nSous-total,,4\n2,O'Ree,0\n,**TOTAL**,4",
        "Word\nCole Caufield\nLévis\nO'Ree",
        "Tonight\n\n# ,Player Name,Pos\nForwards,,\n22,Cole Caufield,AD\n# ,Player Name,Pos\n1,Lévis,G\n2,O'Ree,G",
        "No,Prénom,Nom,Position\n22,Cole,Caufield,AD\n1,,Lévis,G\n2,,O'Ree,G",
    ],
)
def test_a_plain_list_is_the_same_however_it_was_saved(tmp_path, content):
    assert read(tmp_path, content) == NAMES


@pytest.mark.parametrize(
    "content",
    [
        "word,sounds like,topic,class\nCole Caufield,col cofilde,hockey,PLAYER\nLévis,,weather,\n",
        "WORD;Sounds-Like;Topics;Class\nCole Caufield;col cofilde;Hockey;player\nLévis;;Météo\n",
        "sep=;\nClasse;Sujet;Mot;Se prononce;Notes\njoueur;hockey;Cole Caufield;col cofilde;a, b\n;meteo;Lévis;;\n",
        "Names, 2 January\t\t\n\t\t\nwritten\tsounds_like\ttopic\tclass\n"
        "Cole Caufield\tcol cofilde\thockey\tPLAYER\nLévis\t\tweather",
        'word, sounds like, topic, class\nCole Caufield, "col cofilde", hockey, PLAYER\nLévis, , weather, \n',
        "Nom;Prononciation;Sujet;Classe\nCole CAUFIELD;col cofilde;hockey;PLAYER\nLévis;;weather\n",
    ],
)
def test_a_spreadsheet_is_the_same_however_it_was_saved(tmp_path, content):
    assert read(tmp_path, content) == ROSTER


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Roy, Patrick\nLévis", "line 1: it has several cells"),
        ("Élu;Circonscription\nRoy;Lévis", "line 1: it has several cells"),
        ("Roy,roi,hockey,PLAYER", "line 1: it has several cells"),
        ("Roy\nLévis\n\nJoueur\nHutson", "line 4: that may be a heading or an entry"),
        ("<b>Roy</b>", "markup"),
        ("word,topic\nRoy,hockey\nRoy,Patrick,hockey", "line 3: it has more cells"),
        ("word,topic\n,hockey", "line 2: '' has no letters"),
        ("Roy\n22", "line 2: '22' has no letters"),
        ("word,language\nRoy,klingon", "line 2: 'klingon' is not one of fr, en"),
        ("word,added\nRoy,01/02/2027", "line 2: the date '01/02/2027' is not clear"),
        ("word,name\nRoy,Roy", "two columns"),
        ('Roy\n"Lévis\nO', "quotation mark"),
        ("Roy\nLÃ©vis", "line 2: .* damaged characters"),
        ("Roy\x01", "damaged characters"),
        ("one two three four five six seven eight nine", "too long"),
        ("Lévis".encode("cp1252"), "not text in UTF-8"),
        (b"PK\x03\x04", "Save it as 'CSV UTF-8'"),
        pytest.param("Roy\n" * (MOST_ENTRIES + 1), "over 50,000 entries", id="many"),
        pytest.param("a" * 10_000_001, "over 10 MB", id="large"),
    ],
)
def test_a_list_that_is_unclear_is_refused_with_its_line(tmp_path, content, message):
    with pytest.raises(BoxError, match=message):
        read(tmp_path, content)


def test_a_company_named_total_is_no_sum_and_stars_within_a_name_stay():
    assert parse_list("word,topic\nTotal,\nM*A*S*H,", "x") == [Entry("Total"), Entry("M*A*S*H")]


@pytest.mark.parametrize("written", ["2027-01-31", "2027/1/31", "31/01/2027", "1/31/2027", "31.01.2027 00:00"])
def test_a_date_that_a_spreadsheet_has_respelt_is_read(written):
    assert parse_list(f"word;added\nRoy;{written}", "x")[0].added == date(2027, 1, 31)


@given(st.text(' \n\t,;|"#=wordRé1\0\\') | st.text())
def test_any_text_is_a_list_or_a_clear_error(text):
    try:
        entries = parse_list(text, "x")
    except BoxError as error:
        assert str(error).startswith("x")  # noqa: PT017
        return
    assert all(entry.written == entry.written.strip() != "" for entry in entries)


phrases = st.text("ab É'\"+@,;|-", max_size=6).map(lambda text: f"{text}z") | st.sampled_from(["word", "Nom", "#MeToo"])
entries = st.builds(
    entry_of,
    st.fixed_dictionaries(
        {"written": phrases},
        optional={
            "sounds_like": st.sampled_from(["+a", "a b|c"]),
            "pronunciation": st.just("ʁwa"),
            "language": st.sampled_from(["fr", "en"]),
            "topics": st.sampled_from(["hockey|météo", "conseil municipal"]),
            "word_class": st.just("PLAYER"),
            "status": st.sampled_from(["proposed", "rejected"]),
            "added": st.just("2027-01-02"),
        },
    ),
)


@given(st.lists(entries, max_size=4))
def test_what_is_exported_is_imported_whole_and_runs_no_formula(listed):
    lines = list(spreadsheet(listed))
    assert parse_list("".join(lines).removeprefix("\ufeff"), "x") == listed
    assert not any(cell.startswith(tuple("=+-@")) for row in csv.reader(lines) for cell in row)
    kept = [entry.written for entry in listed if entry.status != "rejected"]
    assert [entry.written for entry in parse_list("".join(plain_lines(listed)), "x")] == kept


def test_an_entry_gains_what_is_added_and_a_proposal_overrules_nobody(home):
    with opened(home, to_change=True) as dictionary:
        assert dictionary.add([Entry("roy", ("roi",), topics=("a",)), Entry("Truc", status="rejected")]) == 2
        assert dictionary.add([Entry("Roy", ("roua",), topics=("b",)), Entry("TRUC"), Entry("Roy")]) == 0
    with opened(home) as dictionary:
        assert dictionary.entries() == [
            Entry("Roy", ("roi", "roua"), topics=("a", "b"), added=date.today()),
            Entry("Truc", status="rejected", added=date.today()),
        ]
        assert dictionary.topics() == ["a", "b"]


def test_a_refused_import_changes_nothing(home):
    with pytest.raises(BoxError, match="over 100 topics"), opened(home, to_change=True) as dictionary:
        dictionary.add(Entry(f"Roy {number}", topics=(f"t{number}",)) for number in range(101))
    with opened(home) as dictionary:
        assert dictionary.entries() == []


def test_a_dictionary_from_a_later_release_is_left_alone(home):
    sqlite3.connect(home / "words.sqlite3").execute("PRAGMA user_version = 99").connection.close()
    with pytest.raises(BoxError, match="later release"), opened(home):
        pass
