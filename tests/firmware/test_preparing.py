"""From a programme's papers to names and a topic."""

import subprocess
import zipfile

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given
from hypothesis import strategies as st

from decoder_core.adapter.adapter import LANGUAGES
from decoder_core.live.configuration import Configuration
from decoder_core.ngram.grammar import generated
from decoder_core.words.entry import Entry
from decoder_core.words.spelling import words_of
from firmware.captions.settings import CaptionSettings
from firmware.errors import BoxError
from firmware.transcripts import output
from firmware.words import starter
from firmware.words.dictionary import opened
from firmware.words.documents import text_of, text_with_margins
from firmware.words.fields import phrase
from firmware.words.library import Library
from firmware.words.names import BUILT_IN
from firmware.words.proposals import proposed
from firmware.words.teaching import remove_topic, teaching
from tests import kenlm
from tests.helpers import captionbox, only_line, spoken

SCRIPT = "Le maire de Mascouche reçoit Juraj Slafkovsky. Il parle de l'aréna."


def pdf(text):
    parts = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R/Resources<</Font<</F 5 0 R>>>>>>",
        f"<</Length {len(drawn := f'BT /F 9 Tf 9 700 Td ({text}) Tj ET')}>>stream\n{drawn}\nendstream",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
    ]
    body = "".join(f"{number} 0 obj\n{part}\nendobj\n" for number, part in enumerate(parts, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\nstartxref\n0\n%%EOF".encode("cp1252")


def write(path):
    first, second = SCRIPT.split(". ")
    if path.suffix == ".docx":
        document = docx.Document()
        paragraph = document.add_paragraph(first[:15])
        paragraph.add_run(first[15:] + ".").bold = True
        document.add_table(1, 1).cell(0, 0).text = second
        document.save(path)
    elif path.suffix == ".pdf":
        path.write_bytes(pdf(SCRIPT))
    elif path.suffix == ".html":
        path.write_text(
            f"<style>p {{}}</style><!-- x --><p><b>{first[:15]}</b>{first[15:]}.<p>{second}<script>Zorglub</script>"
        )
    elif path.suffix == ".ttml":
        subprocess.run(["ffmpeg", "-v", "error", "-i", write(path.with_suffix(".srt")), path], check=True)
    else:
        output.write(path, spoken(SCRIPT), CaptionSettings())
    return path


@pytest.mark.parametrize("suffix", [".txt", ".docx", ".pdf", ".html", ".srt", ".vtt", ".scc", ".ttml", ".jsonl"])
def test_every_kind_of_document_gives_its_words_once(tmp_path, suffix):
    assert words_of(text_of(write(tmp_path / f"a{suffix}"))) == words_of(SCRIPT)


@pytest.mark.parametrize("suffix", [".docx", ".pdf", ".html", ".srt", ".scc", ".stl", ".ttml", ".jsonl", ".csv"])
@given(content=st.binary(max_size=60))
def test_a_damaged_document_gives_text_or_a_clear_error(tmp_path_factory, suffix, content):
    (path := tmp_path_factory.getbasetemp() / f"damaged{suffix}").write_bytes(content)
    try:
        assert text_of(path).strip()
    except BoxError as error:
        assert str(path) in str(error)  # noqa: PT017


def test_a_word_file_gives_moved_and_boxed_text_once_and_its_margins_only_when_asked(tmp_path):
    def run(text):
        return f"<w:r><w:t>{text}</w:t></w:r>"

    box = f"<w:txbxContent><w:p>{run('boîte')}</w:p></w:txbxContent>"
    paragraph = parse_xml(
        f'<w:p {nsdecls("w")} xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006">'
        f"<w:moveFrom>{run('déplacé')}</w:moveFrom><w:moveTo>{run('déplacé')}</w:moveTo><w:r><mc:AlternateContent>"
        f"<mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback></mc:AlternateContent></w:r></w:p>"
    )
    document = docx.Document()
    document.element.body.insert(0, paragraph)
    document.sections[0].header.add_paragraph("Slafkovsky")
    document.sections[0].footer.add_paragraph("Xhekaj")
    document.save(path := tmp_path / "a.docx")
    assert text_of(path).split() == ["déplacé", "boîte"]
    assert sorted(text_with_margins(path).split()) == ["Slafkovsky", "Xhekaj", "boîte", "déplacé"]
    assert captionbox("prepare", path, "--topic=world", "--lang=fr").stdout.split() == ["Slafkovsky", "Xhekaj"]


def test_a_pdf_keeps_its_signs_and_the_hyphens_that_belong_to_its_words(tmp_path):
    lines = ["Le gouver-", "nement aura peut-", "être dix-", "sept km² ½ à Saint-", "Jean"]
    (tmp_path / "a.pdf").write_bytes(pdf(") Tj 0 -12 Td (".join(lines)))
    assert text_of(tmp_path / "a.pdf") == "Le gouvernement aura peut-être dix-sept km² ½ à Saint-Jean"


def test_text_that_windows_saved_as_unicode_is_read(tmp_path):
    (tmp_path / "a.txt").write_text(SCRIPT, "utf-16")
    assert text_of(tmp_path / "a.txt") == SCRIPT


def test_a_scan_and_a_document_that_unpacks_hugely_are_refused(tmp_path):
    (tmp_path / "a.pdf").write_bytes(pdf(""))
    with zipfile.ZipFile(tmp_path / "a.docx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", bytes(61_000_000))
    for name, message in [("a.pdf", "may be a scan"), ("a.docx", "unpacks to over"), ("a.doc", "Save it as one of")]:
        with pytest.raises(BoxError, match=message):
            text_of(tmp_path / name)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (SCRIPT, {"Mascouche", "Juraj Slafkovsky"}),
        ("Selon Arber Xhekaj, le but d'Evgenii Dadonov. Xhekaj rit.", {"Arber Xhekaj", "Evgenii Dadonov"}),
        ("22 Cole Caufield\n31 Carey Price\n", {"Cole Caufield", "Carey Price"}),
        ("BONSOIR, LE MAIRE DE MASCOUCHE PARLE AUX CITOYENS.", {"Mascouche"}),
        (
            "Présents : M. Réjean TREMBLAY, Mme Ouellette et James van Riemsdyk",
            {"Réjean Tremblay", "Ouellette", "James van Riemsdyk"},
        ),
        ("Ordre Du Jour\nAdoption du budget à Paris. Voir www.Zorglub.ca ou Jo@Zorglub.ca, annexe XVII.", set()),
        ("le dekhockey, encore le dekhockey, et une fotte", {"dekhockey"}),
    ],
)
def test_names_are_proposed_and_ordinary_words_are_not(text, names):
    assert {entry.written for entry in proposed(text, "fr")} == names


def test_an_english_surname_in_french_is_read_in_english():
    assert [entry.language for entry in proposed("avec Wheeler, Wheeler et Chicoutimi", "fr")] == ["en", None]


@given(st.text("AbÉé '-.\n1Stvan") | st.text())
def test_whatever_is_proposed_is_a_valid_entry(text):
    assert all(phrase(entry.written) == entry.written for entry in proposed(text, "fr"))


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_built_in_topic_starts_with_valid_words_and_its_classes_have_members(home, language):
    assert all(phrase(entry.written) == entry.written for entry in starter.entries(language))
    for topic in BUILT_IN:
        library = Library(home, None, topic, [language])
        assert not library.stock.empty
        assert not library.configurations(topic)[language].is_empty
    assert len(set(generated(starter.grammar("weather", language), "weather").splitlines())) > 1000


def ok(*arguments):
    result = captionbox(*arguments)
    assert result.returncode == 0, result.stderr
    return result.stdout


def configuration(home, topic) -> Configuration:
    return Library(home, None, topic, ["fr"]).configurations(topic)["fr"]


def test_a_new_roster_takes_the_contexts_of_its_class_in_both_hockey_topics(home, tmp_path):
    (roster := tmp_path / "roster.txt").write_text("Juraj Slafkovsky\nArber Xhekaj\n")
    ok("words", "import", roster, "--topic", "hockey", "--class", "player")
    play, weather = configuration(home, "hockey-play"), configuration(home, "weather")
    assert play.score(("xhekaj",), ("passe", "à"), None) > play.score(("xhekaj",), ("la", "ligne"), None) + 1000
    assert configuration(home, "hockey-intermission").listed(("slafkovsky",))
    assert not weather.listed(("slafkovsky",))


@pytest.mark.parametrize("word_class", ["", "PLAYER"])
def test_a_tables_title_headings_and_total_are_no_names(home, tmp_path, word_class):
    header = "No;Joueur;Tirs Cadrés;PTS\n"
    (roster := tmp_path / "roster.csv").write_text(
        f"Alignement Préliminaire;;;\n{header}20;**Juraj Slafkovsky**;3;1\n{header}72;Arber Xhekaj;1;0\n;Total;;\n"
    )
    with teaching(home, "weather", "fr") as teacher:
        assert {each.written for each in teacher.prepare([roster], word_class)} == {"Juraj Slafkovsky", "Arber Xhekaj"}


def test_removing_a_topic_rebuilds_none_that_has_only_scripts(home, tmp_path, monkeypatch):
    with opened(home, to_change=True) as dictionary:
        dictionary.add([Entry("Roy", topics=("conseil",))])
    with teaching(home, "conseil", "fr") as teacher:
        teacher.learn([write(tmp_path / "a.txt")], "minutes")
    with teaching(home, "world", "fr") as teacher:
        teacher.prepare([tmp_path / "a.txt"], "")
    rebuilt = set()
    monkeypatch.setattr("firmware.words.teaching.rebuild", lambda _home, _words, topic, *_: rebuilt.add(topic))
    remove_topic(home, "conseil")
    assert rebuilt == {"conseil"}


def test_preparing_proposes_once_adapts_the_topic_and_can_be_forgotten(home, tmp_path):
    script, prepare = write(tmp_path / "a.docx"), ["prepare", "--topic", "Conseil municipal", "--lang", "fr"]
    assert "topic add conseil-municipal" in only_line(captionbox(*prepare, script))
    ok("topic", "add", "Conseil municipal")
    assert ok("topic", "list", "--lang", "fr").splitlines()[1].split() == [
        "conseil-municipal",
        "fr",
        "0",
        "0",
        "0",
        "empty",
    ]
    assert set(ok(*prepare, script).splitlines()) == {"Mascouche", "Juraj Slafkovsky"}
    ok("words", "reject", "mascouche")
    ok("words", "accept", "--all")
    assert ok(*prepare, script) == ""
    assert sorted(line.split("\t")[:2] for line in ok("words", "list").splitlines()) == [
        ["Juraj Slafkovsky", "active"],
        ["Mascouche", "rejected"],
    ]
    adapted = configuration(home, "conseil-municipal")
    assert "Mascouche" not in [term.written for term in adapted.near(["maskuS"])]
    ok("topic", "forget", "conseil-municipal", "--lang", "fr", "--scripts")
    after = configuration(home, "conseil-municipal")
    assert adapted.score(("aréna",), ("de", "l'"), None) > after.score(("aréna",), ("de", "l'"), None) + 2000
    ok("topic", "remove", "conseil-municipal")
    assert [path for path in home.rglob("*") if path.is_file() and b"lafkovsky" in path.read_bytes()] == []


def test_a_topic_learns_text_and_its_model_goes_out_and_in_as_arpa(tmp_path):
    def perplexity(topic):
        return float(ok("topic", "score", topic, unseen, "--lang", "fr").split()[1].rstrip(";"))

    grammar = "s: le {a} {b} le {a}\na: conseil | maire | budget | zonage\nb: adopte | rejette | reporte"
    (text := tmp_path / "a.txt").write_text(generated(grammar, "g"))
    (unseen := tmp_path / "b.txt").write_text("le maire adopte le budget")
    assert "has no model" in only_line(captionbox("topic", "score", "régional", unseen, "--lang", "fr"))
    ok("topic", "learn", "régional", text, "--lang", "fr")
    ok("topic", "export", "regional", arpa := tmp_path / "a.arpa", "--lang", "fr")
    ok("topic", "learn", "national", "--arpa", arpa, "--lang", "fr")
    theirs = 10 ** (-sum(kenlm.log_chances(arpa, unseen.read_text() + "\n")) / 6)
    assert perplexity("regional") == perplexity("national") == pytest.approx(theirs, abs=0.06)
    assert theirs < 3


def test_one_bad_file_among_several_teaches_nothing(home, tmp_path):
    good, missing = write(tmp_path / "a.txt"), tmp_path / "b.txt"
    assert "Cannot read" in only_line(captionbox("prepare", good, missing, "--topic", "world", "--lang", "fr"))
    assert ok("words", "list") == ""
    assert not list((home / "topics").glob("*.npz"))
