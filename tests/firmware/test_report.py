"""The compliance report, on logs whose right figures are known."""

import re
import sqlite3
import time
from contextlib import closing
from zoneinfo import ZoneInfo

import lxml.html
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from firmware.captions.items import Caption, Edit
from firmware.captions.settings import CaptionSettings
from firmware.commands.log import export_log
from firmware.console.running_text import RunningText, plain_text_of
from firmware.console.transcript import words_between
from firmware.errors import BoxError
from firmware.report.accuracy import MOST_WORDS, compared
from firmware.report.markup import Wording
from firmware.report.page import page
from firmware.report.report import gathered
from firmware.settings import Settings
from firmware.store import export
from firmware.store.home import LOG
from tests.helpers import captionbox, captions, only_line
from tests.logs import PORT, START, MadeLog
from tests.scoring import score

TEN_MINUTES = (START, START + 600)


def report_on(home, span=TEN_MINUTES, output=None, verbatim=None, **settings):
    return gathered(home, span, output, verbatim, Settings(lang="fr", **settings))


def printed(report, language="en"):
    return lxml.html.document_fromstring(page(report, Wording(language, ZoneInfo("America/Montreal"))))


def facts_of(document):
    pairs = [*zip(document.iter("dt"), document.iter("dd"), strict=True)]
    pairs += [(figure.getprevious(), figure) for figure in document.find_class("figure")]
    return {name.text: value.text_content().replace("\u00a0", " ") for name, value in pairs}


@pytest.fixture
def news(home):
    """On air for 400 s, with a lost inserter and then a mute."""
    with MadeLog(home) as made:
        made.event(60, "On air, by the schedule.")
        made.say(60, " ".join(["mot"] * 200), word_s=0.5)  # aired from 61 to 160.5
        made.event(161, f"ALARM: No reply on {PORT}.")
        made.say(170, "dix <b>morts</b>", is_lost=True)
        made.say(237.5, " ".join(["vite"] * 300), word_s=0.2, delay_s=2.5)  # from 240 to 299.8
        made.event(298, "Muted.")
        made.say(400, "[rires]", delay_s=0, source="gamepad")
        made.say(404, " ".join(["fin"] * 11), word_s=5)
        made.say(60, " ".join(["ailleurs"] * 900), word_s=0.4, output="screens")
        made.event(460, "Off air, by the schedule.")
    return home


def test_the_figures_are_those_worked_out_by_hand(news):
    document = printed(report_on(news))
    assert facts_of(document) | {"Made": "", "Box": ""} == {
        "Period": "2026-03-02 18:00:00 \u2013 2026-03-02 18:10:00 (EST)",
        **{"Box": "", "Made": "", "Output": PORT},
        **{"On air": "0:06:40", "Off air": "0:03:20", "Gaps": "2 (0:03:00)"},  # 79.5 s and 100.2 s
        "Coverage": "55.0 %",  # 55.075
        **{"Words sent": "512", "Confirmed by the inserter": "0", "Words that never aired": "2"},
        "The box's delay": "1.88 s",  # (211 * 1 + 300 * 2.5) / 511, without the label
        **{"Half of the words within": "2.50 s", "95 % within": "2.50 s", "Longest": "2.50 s"},
        **{"Limit on the whole mean": "5.00 s", "Left for the rest": "3.12 s"},
        "Reading rate": "139",  # 512 words in 220.3 s
        **{"Fastest minute": "300 (03-02 18:04)", "Minutes over 200": "1 / 5"},
        "Verbatim accuracy": "—",
    }
    assert [[cell.text for cell in row] for row in document.xpath("//tbody/tr")] == [
        ["2026-03-02 18:02:40", "0:01:20", f"ALARM: No reply on {PORT}."],
        ["2026-03-02 18:04:59", "0:01:40", "Muted."],
        ["2026-03-02 18:02:50", "dix <b>morts</b>"],
        ["2026-03-02 18:02:41", f"No reply on {PORT}."],
    ]
    assert [each.text for each in document.find_class("caution")] == ["Not in this report: screens."]
    assert not document.xpath("//b | //script")
    assert facts_of(printed(report_on(news), "fr"))["Couverture"] == "55,0 %"


def test_any_span_and_output_can_be_asked_for(news):
    inside = report_on(news, (START + 100, START + 200))
    assert (inside.on_air_s, [(gap.start - START, gap.end - START) for gap in inside.gaps]) == (100, [(160.5, 200)])
    assert report_on(news, output="screens").figures.words == 900
    assert report_on(news, report={"gap_s": 90}).captioned_s == pytest.approx(299.8)
    assert "has nothing on air" in printed(report_on(news, (START + 500, START + 600))).text_content()
    with pytest.raises(BoxError, match=f"The outputs were: {PORT}, screens"):
        report_on(news, output="COM1")
    with pytest.raises(BoxError, match="has not begun"):
        report_on(news, (time.time() + 60, time.time() + 90))


def test_a_box_that_died_on_air_or_an_inserter_that_took_nothing_hides_no_gap(home):
    with MadeLog(home) as made:
        made.event(0, "On air, by the command.")
        made.say(0, " ".join(["mot"] * 20), output="screens")
        made.say(0, "rien", is_lost=True)
        made.event(300, "On air, by the command.")
    report = report_on(home)
    assert (report.output, report.on_air_s, report.captioned_s, report.gaps[0].events) == (
        PORT,
        600,
        0,
        ["On air, by the command."],
    )
    assert facts_of(printed(report))["Coverage"] == "0.0 %"


def test_a_word_counts_once_as_the_viewer_was_left_with_it(home):
    with MadeLog(home) as made:
        made.say(1, "Il y a dix")
        made.log.sent(PORT, [Caption(Edit.ERASE_WORD, "gamepad", 4)], 4)
        made.say(4.005, "douze mor +ts +.")
        made.say(4.005, "douze mor +ts +.", delay_s=6.0004)  # again, once the link is back
    with closing(sqlite3.connect(home / LOG)) as log, log:
        log.execute("UPDATE aired SET clock_trusted = 0")
    report = report_on(home, verbatim="Il y a 12 morts.")
    assert (report.accuracy.percent(counts_insertions=True), report.figures.mean_delay_s) == (100, 3)
    assert "Some times may be wrong" in printed(report).text_content()


def test_a_mark_that_a_person_replaced_is_theirs_in_the_transcript_the_report_and_on_a_screen(home):
    given = [*captions("il pleut."), Caption(Edit.ERASE_MARK, "gamepad", 4), *captions("+?")]
    with MadeLog(home) as made:
        made.say(1, "il pleut.")
        made.log.sent(PORT, given[2:3], 4.5)
        made.say(4, "+?")
    assert [word.text for word in words_between(home, 0, 1e10)] == ["il", "pleut?"]
    assert report_on(home, verbatim="il pleut").accuracy.percent(counts_insertions=True) == 100
    (screen := RunningText(CaptionSettings(french_space_before=""))).add(given)
    assert (screen.state()["lines"], plain_text_of(given)) == (["il pleut?"], "il pleut?")
    with export.reading_log(home) as log:
        assert "il pleut.<mark erased>?" in "".join(export.plain_text(export.rows_between(log, 0, 1e10, None)))


@settings(max_examples=10)
@given(st.lists(st.floats(0.02, 9), min_size=1, max_size=30))
def test_delays_agree_with_numpy(tmp_path_factory, delays):
    with MadeLog(home := tmp_path_factory.mktemp("home")) as made:
        for at, delay_s in enumerate(delays):
            made.say(1 + 10 * at, "mot", delay_s=delay_s)
    figures = report_on(home).figures
    assert [figures.mean_delay_s, *map(figures.delay_within_s, (0.5, 0.95, 1))] == pytest.approx(
        [np.mean(delays), *np.quantile(delays, [0.5, 0.95, 1], method="inverted_cdf")], abs=0.006
    )


@pytest.mark.parametrize(
    ("said", "captioned", "language", "counts"),
    [
        ("Le maire a dit non à tous hier soir.", "Le père a dit à tous hier au soir", "fr", (9, 1, 1, 1)),
        (
            "MARIE ROY: L\u2019ŒUVRE, c'est-à-dire [rires] ça !",
            ">> l'oeuvre c'est à dire. Ça [musique]",
            "fr",
            (5, 0, 0, 0),
        ),
        ("vingt-deux morts, dix mille deux cents dollars", "22 morts 10\u00a0200 $", "fr", (4, 0, 0, 0)),
        ("à quatorze heures trente, cinq pour cent", "à 14h30, 5 %", "fr", (6, 0, 0, 0)),
        ("douze morts, une à Québec", "10 morts, un a Québec", "fr", (5, 3, 0, 0)),
        ("In nineteen ninety nine, Mister Lee paid five dollars", "in 1999 Mr. Lee paid $5", "en", (7, 0, 0, 0)),
        ("two point five percent, twenty, one", "2.5% 20 1", "en", (4, 0, 0, 0)),
        (f"{'A' * 900} OUI", f"{'A' * 900} oui", "fr", (2, 0, 0, 0)),
        ("Un mot.", "", "fr", (2, 0, 2, 0)),
        (
            "MARIE\u00a0: Oui (rires).\n00:01:02 M. Roy : Non.\n[00:12] Luc: Si.\nLuc: Bon.\nAttention : il neige.",
            ">> Oui. >> Non. >> Si. Bon. Attention, il neige.",
            "fr",
            (7, 0, 0, 0),
        ),
        (
            "moins dix, le premier mai, 2e fois, 3 km",
            "-10, le 1er mai, deuxième fois, trois kilomètres",
            "fr",
            (9, 0, 0, 0),
        ),
        ("Il fait\u00a0-10.", "Il fait 10.", "fr", (4, 0, 1, 0)),
        ("ten per cent of $5 million, 3rd", "10% of five million dollars, third", "en", (7, 0, 0, 0)),
    ],
)
def test_only_a_different_word_is_an_error(said, captioned, language, counts):
    found = compared(said, captioned, language)
    assert (found.words, found.substitutions, found.omissions, found.insertions) == counts


WORDS = st.lists(st.sampled_from(["le", "but", "Roy", "marque.", "l'été", "non,"]), max_size=25).map(" ".join)


@given(WORDS.filter(bool), WORDS)
def test_accuracy_is_what_the_benchmarks_scorer_leaves(said, captioned):
    assert compared(said, captioned, "fr").percent(counts_insertions=True) == pytest.approx(
        100 - score([said], captioned, "fr").percent
    )


@given(
    *[st.lists(st.text("a1 .,[]>:$\n", max_size=5) | st.sampled_from(["cent", "et", "un", "ROY:"])).map(" ".join)] * 2
)
def test_the_worksheet_holds_all_of_both_texts_in_order(said, captioned):
    passages = compared(f"oui {said}", captioned, "fr").passages
    for side, text in (("said", f"oui {said}"), ("captioned", captioned)):
        kept = "".join(word.text for passage in passages for word in getattr(passage, side))
        assert "".join(kept.split()) == "".join(text.split())


def test_a_transcript_that_is_too_long_or_has_no_words_is_refused(news):
    for verbatim, message in [("a " * (MOST_WORDS + 1), "over 50,000 words"), ("[musique]", "no spoken words")]:
        with pytest.raises(BoxError, match=message):
            report_on(news, verbatim=verbatim)


def test_the_command_writes_a_worksheet_and_gives_no_ner_score_of_its_own(home, tmp_path):
    with MadeLog(home) as made:
        made.say(5, "Bonsoir. Il y a 10 morts. <script>")
    (tmp_path / "dit.txt").write_text("Bonsoir à tous.\r\nIl y a douze morts.", "utf-8-sig")
    (home / "settings.toml").write_text("[report]\nner_false = 0.75\ncounts_insertions = false")
    span = ["--from", "2026-03-02 18:00", "--to", "2026-03-02", "--time-zone", "America/Montreal"]
    result = captionbox("report", *span, "--verbatim", tmp_path / "dit.txt", "--out", tmp_path / "a.html")
    assert (result.returncode, result.stderr) == (0, "")
    document = lxml.html.parse(tmp_path / "a.html").getroot()
    assert facts_of(document)["Exactitude mot à mot"] == "62,5 %"
    assert facts_of(document)["Minimum exigé"] == "85,0 %, NON ATTEINT"
    rows = document.xpath("//*[@class='worksheet']//tbody/tr")
    assert [[re.sub(r"\s+$", "", cell.text_content()) for cell in row[1:3]] for row in rows] == [
        ["Bonsoir à tous.", "Bonsoir."],
        ["Il y a douze morts.", "Il y a 10 morts. <script>"],
    ]
    assert [mark.text for mark in document.iter("mark")] == ["à", "tous.", "douze", "10", "<script>"]
    assert rows[0].xpath(".//@data-weight") == ["0.25", "0.5", "0.25", "0.5", "0.75"]
    assert (document.get_element_by_id("score").text, len(document.xpath("//script"))) == (None, 1)
    assert "End it with one of .html" in only_line(captionbox("report", *span, "--out", tmp_path / "a.pdf"))


def test_an_empty_span_of_the_log_says_what_came_before(home, capsys):
    with MadeLog(home) as log:
        log.event(0, "Off air, by the schedule.")
    export_log("2026-04-01", None, "America/Montreal", None)
    assert capsys.readouterr() == (
        "",
        "Nothing was logged then. The last event before it: 2026-03-02 18:00:00   * Off air, by the schedule.\n",
    )
