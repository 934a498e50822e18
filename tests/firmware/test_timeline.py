"""House style, and marks among words."""

import math
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from num2words import num2words

from decoder_core.live.words import Word
from firmware.captions.items import Edit
from firmware.house_style.settings import StyleSettings
from firmware.on_air.timeline import Timeline
from tests.helpers import spoken
from tests.scoring import plain_words


def text_of(captions):
    parts = (
        f" <{what.value}>" if isinstance(what, Edit) else " " * (not what.continues) + what.text
        for what in (caption.content for caption in captions)
    )
    return "".join(parts).strip().replace("\u00a0", "~")


def styled(text, language="fr", topic=None, presses=(), **style):
    """Word n is spoken from 0.3 n s and recognised a second later. A press is (time, action)."""
    timeline, given = Timeline(StyleSettings(**style), topic, language), []
    words = spoken(text, language=language)
    for at_s, event in sorted([(word.emitted, word) for word in words] + list(presses), key=lambda each: each[0]):
        if isinstance(event, str):
            timeline.insert(event, at_s, "gamepad")
        settled_s = min([word.start for word in words if word.emitted > at_s and not word.continues] + [at_s])
        given += timeline.advance([event] if isinstance(event, Word) else [], settled_s, at_s)
    return text_of(given + timeline.advance([], math.inf, 1000))


@pytest.mark.parametrize(
    ("heard", "written"),
    [
        ("trois cent trente-huit sièges", "338 sièges"),
        ("Vingt et un ans, 3 enfants et un chien neuf.", "21 ans, trois enfants et un chien neuf."),
        ("en deux mille quatre +.", "en 2004."),
        ("quinze mille dollars, deux millions de gens", "15~000 dollars, 2 millions de gens"),
        ("le six mars sur France 2", "le 6 mars sur France 2"),
        ("à quatorze heures trente ou 9h05, pendant deux heures", "à 14~h~30 ou 9~h~05, pendant 2 heures"),
        ("trois virgule cinq pour cent et dix pour cent", "3,5~% et 10~%"),
        ("au cinq un quatre cinq cinq cinq zéro un zéro zéro.", "au 514~555-0100."),
        ("au zéro un vingt-trois quarante-cinq soixante-sept quatre-vingt-neuf", "au 01~23~45~67~89"),
        ("entre vingt et trente, de trois à cinq", "entre 20 et 30, de trois à cinq"),
        ("le vingt et unième siècle, mille mercis aux uns", "le vingt et unième siècle, mille mercis aux uns"),
        ("deux points pour Trois-Rivières", "deux points pour Trois-Rivières"),
    ],
)
def test_french_numbers_have_one_style(heard, written):
    assert styled(heard) == written


@pytest.mark.parametrize(
    ("heard", "written"),
    [
        ("two hundred and five seats, 4 votes", "205 seats, four votes"),
        ("in nineteen ninety nine and twenty oh five", "in 1999 and 2005"),
        ("at three thirty p.m. or seven p.m. sharp", "at 3:30~p.m. or 7~p.m. sharp"),
        ("call one eight hundred five five five oh one oh oh", "call one eight hundred five five five oh one oh oh"),
        ("call four one six five five five oh one oh oh.", "call 416-555-0100."),
        ("two point five percent on May 5", "2.5% on May 5"),
        ("the twenty first century, a hundred and ten ones", "the twenty first century, a hundred and ten ones"),
        ("no one scored in the second period at three thirty", "no one scored in the second period at three thirty"),
    ],
)
def test_english_numbers_have_one_style(heard, written):
    assert styled(heard, "en") == written


@pytest.mark.parametrize(
    ("language", "heard", "written"),
    [
        ("fr", "un virgule deux pour cent en une heure trente", None),
        ("fr", "12 pour 100 000 habitants", None),
        ("fr", "6-4 6-3 7-6 6-2 6-4", None),
        ("fr", "du 4 au 7 juin, 5 % ou 5 $, à 10,4 milles", None),
        ("fr", "à dix heures vingt personnes sont mortes", "à 10 heures 20 personnes sont mortes"),
        ("fr", "en deux heures trois buts", "en 2 heures trois buts"),
        ("en", "at one point two people died", None),
        ("en", "twenty fifteen year olds", None),
        ("en", "between one hundred and twenty thousand", None),
        ("en", "on 1 May at 1 pm a category 1 hurricane, a hundred percent", None),
    ],
)
def test_what_could_be_read_two_ways_keeps_its_meaning(language, heard, written):
    assert styled(heard, language) == (written or heard)


def test_a_word_that_is_replaced_by_nothing_leaves_no_stray_mark():
    heard = "Euh, bon, euh, alors. Euh +, oui euh."
    assert styled(heard, replace={"euh": ""}) == "Bon, alors. Oui."


def test_a_mark_can_follow_an_erasure():
    timeline = Timeline(StyleSettings(), None, "fr")
    timeline.advance(spoken("la fin euh"), 2, 2)
    timeline.edit(Edit.ERASE_WORD, 2, "gamepad")
    timeline.insert("mark:.", 2, "gamepad")
    assert text_of(timeline.advance([], 2, 2)) == "."


@given(st.integers(10, 999_999), st.sampled_from(["fr", "en"]))
def test_a_number_keeps_its_value(number, language):
    written = styled(f"x {num2words(number, lang=language).replace(',', '')} y", language)
    assert written.replace("~", "").replace(",", "") == f"x {number} y" or number in (100, 1000)


def test_a_score_is_one_only_in_a_topic_that_has_them():
    topics = {"hockey": {"scores": True, "replace": {"but": "BUT"}}}
    assert styled("but un à zéro puis trois à 2.", topic="hockey", topics=topics) == "BUT 1-0 puis 3-2."
    assert styled("but trois à deux", topics=topics) == "but trois à deux"


def test_replacements_take_whole_phrases_and_keep_marks_and_capitals():
    rules = {"radio canada": "Radio-Canada", "otan": "OTAN", "week end": "fin de semaine", "euh": ""}
    heard = "Week-end à radio Canada +, euh l'otan. La radio, Canada et la radio"
    assert styled(heard, replace=rules) == "Fin de semaine à Radio-Canada, l'OTAN. La radio, Canada et la radio"


def test_only_a_word_that_could_start_a_phrase_waits_and_a_pause_frees_it():
    timeline = Timeline(StyleSettings(replace={"radio canada": "R-C"}), None, "fr")
    assert text_of(timeline.advance(spoken("un mot radio"), 0.9, 2)) == "un mot"
    assert text_of(timeline.advance([], 1.5, 2.5)) == "radio"


def test_the_filter_takes_whole_words_and_can_be_turned_off():
    heard = "Merde, ce député de Scunthorpe dispute l'enculé, zut"
    assert styled(heard, also_rude=["Zut"]) == "[...], ce député de Scunthorpe dispute l'[...], [...]"
    assert styled(heard, filter_profanity=False) == heard
    assert styled("pique-niquer à Ostie") == "pique-niquer à Ostie"
    assert styled("quelle mer +de") == "quelle mer"
    assert styled("Mr. Shit", "en", not_rude=["shit"], upper_case=True) == "MR. SHIT"
    assert styled("phoque", replace={"phoque": "fuck"}) == "[...]"


@pytest.mark.parametrize(
    ("heard", "presses", "written"),
    [
        ("il pleut il neige", [(0.6, "mark:.")], "il pleut. Il neige"),
        ("il pleut, il neige", [(0.5, "mark:!")], "il pleut! Il neige"),
        ("il pleut. Il neige", [(0.6, "mark:,")], "il pleut, il neige"),
        ("il pleut. Paris gèle", [(0.6, "mark:,")], "il pleut, Paris gèle"),
        ("oui, il pleut +.", [(0.9, "mark:?")], "oui, il pleut?"),  # the earlier comma is not at its place
        ("il pleut.", [(3, "mark:?")], "il pleut. <erase mark>?"),  # the full stop has aired
        ("il pleut +.", [(3, "mark:?"), (4, "mark:!")], "il pleut. <erase mark>?!"),
        ("il pleut.", [(3, "mark:.")], "il pleut."),
        ("quoi", [(0.3, "mark:?"), (0.4, "mark:!")], "quoi?!"),
        ("oui. non", [(0.3, "speaker")], "oui. <new row> >> Non"),
        ("oui non", [(0.3, "speaker:Marie"), (0.6, "story")], "oui <new row> >> MARIE: Non <new row> >>>"),
        ("bravo à tous", [(0.3, "label:applause"), (0.9, "macro:fin")], "bravo [applaudissements] à tous À demain."),
        ("ils étaient vingt trois sont partis", [(0.9, "mark:.")], "ils étaient 20. Trois sont partis"),
        ("il a vingt deux ans", [(1.5, "mark:.")], "il a 22 ans."),
    ],
)
def test_a_mark_lands_after_the_word_that_was_being_spoken(heard, presses, written):
    assert styled(heard, presses=presses, macros={"fin": "À demain."}) == written


def test_a_press_waits_for_nothing_when_no_word_is_pending():
    timeline = Timeline(StyleSettings(), None, "en")
    timeline.insert("label:music", 5, "gamepad")
    assert text_of(timeline.advance([], 4.9, 5)) == "[music]"


def test_spoken_commands_need_their_cue_word():
    heard = "deux points top virgule, fin du point. Top, point d'interrogation. top locuteur top modèle top fin"
    assert styled(heard) == heard
    written = "deux points, fin du point. <erase mark>? <new row> >> Top modèle À demain."
    assert styled(heard, cue_word="top", macros={"fin": "À demain."}) == written


@given(
    st.lists(st.tuples(st.sampled_from(["a", "b,", "c.", "+,", "radio"]), st.sampled_from(["", "mark:.", "speaker"])))
)
def test_no_press_loses_or_reorders_a_word(entries):
    heard = " ".join(["x", *(text for text, _ in entries)])
    presses = [(0.3 * (number + 2), action) for number, (_, action) in enumerate(entries) if action]
    written = styled(heard, presses=presses, replace={"radio canada": "R-C"}).replace("<new row>", "")
    assert plain_words(written, "fr") == plain_words(heard, "fr")


@given(st.lists(st.text("0123456789hp.m-'%é ", max_size=6) | st.sampled_from(["et", "à", "oh", "cent", "and", "one"])))
def test_any_words_come_out_in_the_end(texts):
    for language in ("fr", "en"):
        timeline = Timeline(StyleSettings(scores=True), None, language)
        words = [replace(spoken("x", language=language)[0], text=text.strip() or "x") for text in texts]
        written = text_of(timeline.advance(words, math.inf, 1000))
        assert (bool(written), timeline.given_to_s(math.inf)) == (bool(words), math.inf)
