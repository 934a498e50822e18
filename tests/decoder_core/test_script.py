"""A script beside what was heard, with no sound: the aligner, the live follower, and the summariser."""

from dataclasses import replace
from itertools import accumulate, chain, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from decoder_core.errors import DecoderError
from decoder_core.live.words import whole_words
from decoder_core.script import script as scripts
from decoder_core.script.alignment import align
from decoder_core.script.follower import Follower
from decoder_core.script.keywords import importance, keywords_of
from decoder_core.script.reading import Reading
from decoder_core.script.script import Script, atoms_of
from decoder_core.script.shortening import LATEST_S, shortened_each
from decoder_core.words.scores import DECADE, IMPOSSIBLE
from tests.helpers import spoken

NEWS = """Bonsoir à tous. L'incendie de Kuujjuaq a fait dix morts, selon Jean-Pierre Gauthier.
Les pompiers ne sont pas arrivés à temps : la route était fermée.
Le maire promet « une enquête complète » d'ici 2027."""
STORM = "Officials say the storm left ten dead in Moncton, and the search is not over. The mayor was found guilty."
TEXTS = st.lists(st.sampled_from([*NEWS.split(), "\n", "%", "3,5", "[rires]", "—", '"']), max_size=40).map(" ".join)
SPEECH = st.lists(st.sampled_from(NEWS.replace("«", "").replace("»", "").replace(" :", ",").split()), min_size=1)


def text_of(words):
    return " ".join(word.text for word in whole_words(words))


def keys_of(text):
    return [atom.key for atom in atoms_of(text)]


def followed(script, heard, language="fr", confidence=0.95):
    follower = Follower(Script(script))
    words = [replace(word, confidence=confidence) for word in spoken(heard, language=language)]
    return text_of(written for word in words for written in follower.push(word))


def read(script, heard, language="fr", gain=0):
    return text_of(Reading(Script(script)).written(spoken(heard, language=language), lambda *_: gain))


@pytest.mark.parametrize("write", [followed, read])
class TestLiveAndRecorded:
    def test_spelling_and_punctuation_are_the_scripts(self, write):
        heard = (
            "Bonsoir à tous, l'incendie de Kuujjuaq a fait dix mort selon Jean Pierre Gautier. Les pompiers ne sont "
            "pas arrivé à temps. La route était fermé. Le maire promet une enquête complète d'ici 2027."
        )
        assert write(NEWS, heard) == " ".join(NEWS.split()).replace("« ", "«").replace(" »", "»").replace(" :", ":")

    @pytest.mark.parametrize(
        "said",
        [
            STORM.replace("ten", "twelve"),
            STORM.replace("ten", "12"),
            STORM.replace("not ", ""),
            STORM.replace("not", "now"),
            STORM.replace("guilty", "not guilty"),
            STORM.replace("Moncton", "Halifax"),
            STORM.replace("ten", "ten thousand"),
        ],
    )
    def test_what_is_said_wins(self, write, said):
        assert write(STORM, said, "en") == said

    @pytest.mark.parametrize(
        ("written", "said"),
        [
            ("thirty", "thirteen"),
            ("15", "50"),
            ("legal", "illegal"),
            ("can", "can't"),
            ("10 $", "10 euros"),
            ("10", "-10"),
            ("-10", "10"),
            (".5", "5"),
            ("5", ".5"),
            ("increasing", "decreasing"),
            ("imported", "exported"),
            ("Tuesday", "Thursday"),
            ("east", "west"),
            ("millions", "billions"),
        ],
    )
    def test_no_doubt_or_likeness_of_sound_changes_the_meaning(self, write, written, said):
        line, options = "The council says that it is {} this year.", {"confidence": 0.3} if write is followed else {}
        assert write(line.format(written), line.format(said), "en", **options) == line.format(said)

    @pytest.mark.parametrize(
        ("written", "said"),
        [
            *((same, same) for same in ("-10", ".5", "info@radio.ca", "#storm", "the players' turn")),
            ("\u221210", "-10"),
            ("3\u20132", "3-2"),
            ("over (SOT 0:35) (ROLL THE TAPE NOW)", "over"),
            ("Jacaille (ja-KAI)", "Jacaille"),
        ],
    )
    def test_signs_are_kept_and_directions_are_not(self, write, written, said):
        line = "The council says that it is {} this year."
        assert write(line.format(written), line.format(said), "en") == line.format(said)

    def test_passages_may_be_skipped_added_and_moved(self, write):
        heard = (
            "Le maire promet une enquête complète d'ici 2027. Merci Luc, restez avec nous. "
            "Bonsoir à tous. L'incendie de Kuujjuaq a fait dix mort selon Jean Pierre Gautier."
        )
        written = write(NEWS, heard)
        assert "Merci Luc, restez avec nous. Bonsoir" in written
        assert written.endswith("dix morts, selon Jean-Pierre Gauthier.")
        assert "pompiers" not in written

    def test_a_prompters_capitals_give_marks_but_not_case(self, write):
        script = "ANCHOR: LA ROUTE ETAIT FERMEE, DIT LE MAIRE DE LEVIS. [VIDEO] ELLE ROUVRIRA DEMAIN."
        heard = "La route était fermée dit le maire de Lévis elle rouvrira demain."
        assert write(script, heard) == "La route était fermée, dit le maire de Lévis. Elle rouvrira demain."

    def test_a_bare_script_keeps_the_recognisers_marks(self, write):
        heard = "La route était fermée, dit Marie. Elle rouvrira demain."
        assert write("la route était fermée dit marie elle rouvrira demain", heard) == heard


def test_a_sure_word_stands_on_air_and_a_doubtful_one_gives_way():
    script, heard = "The talks will resume in Iran tomorrow.", "The talks will resume in Iraq tomorrow."
    assert followed(script, heard, "en") == heard
    assert followed(STORM, STORM.replace("Moncton", "Munkten"), "en", confidence=0.6) == STORM


@pytest.mark.parametrize(("written", "said"), [("dessus", "dessous"), ("poison", "poisson"), ("le", "les")])
def test_like_letters_do_not_overrule_a_sure_word_on_air(written, said):
    line = "Il a dit que c'était {} hier soir."
    assert followed(line.format(written), line.format(said)) == line.format(said)


def test_a_doubtful_number_in_words_does_not_take_the_scripts_next_word():
    heard = "Il est arrivé à dix-huit heures ce soir."
    assert followed("Il est arrivé à 18 h ce soir.", heard, confidence=0.5) == heard


def test_a_recording_keeps_a_word_that_the_sound_does_not_allow():
    script, heard = "The price of the wheat fell again.", "The price of the meat fell again."
    assert [read(script, heard, "en", gain) for gain in (0, IMPOSSIBLE)] == [script, heard]
    script, heard = "The talks will resume in Iran tomorrow.", "The talks will resume in Iraq tomorrow."
    assert read(script, heard, "en", IMPOSSIBLE) == heard


@pytest.mark.parametrize(("confidence", "kept"), [(0.95, "train"), (0.6, "grain")])
def test_a_sure_word_needs_more_from_the_sound_to_give_way(confidence, kept):
    heard = [replace(word, confidence=confidence) for word in spoken("The price of the train fell.", language="en")]
    written = Reading(Script("The price of the grain fell.")).written(heard, lambda *_: -3 * DECADE)
    assert text_of(written) == f"The price of the {kept} fell."


def test_a_recording_takes_numbers_and_missed_words_from_the_script():
    script = "Il a payé 2 004 dollars à la ville de Laval."
    assert read(script, "Il a payé deux mille quatre dollars à la ville Laval.") == script.replace("2 ", "2\u00a0")


@given(TEXTS, SPEECH)
def test_on_air_each_word_goes_at_once_and_none_is_added(script, speech):
    follower = Follower(Script(script))
    for word in spoken(" ".join(speech)):
        aired = [each for each in follower.push(word) if keys_of(each.text)]
        assert [(len(keys_of(each.text)), each.start, each.emitted) for each in aired] == [
            (len(keys_of(word.text)), word.start, word.emitted)
        ]


@given(TEXTS, SPEECH)
def test_a_recording_loses_no_speech_and_stays_in_order(script, speech):
    heard = spoken(" ".join(speech))
    written = Reading(Script(script)).written(heard, lambda *_: IMPOSSIBLE)
    assert keys_of(text_of(written)) == keys_of(text_of(heard))
    assert all(word.start <= word.end <= following.start + 1e-9 for word, following in pairwise(written))


@given(st.lists(st.sampled_from("abc"), max_size=60), st.lists(st.sampled_from("abcd"), max_size=60))
def test_stretches_cover_what_was_heard_and_agree_where_they_say_so(written, heard):
    stretches = align(Script(" ".join(written)), heard)
    assert [at for stretch in stretches for at in stretch.heard] == list(range(len(heard)))
    for stretch in (each for each in stretches if each.agrees):
        assert [heard[at] for at in stretch.heard] == [written[at] for at in stretch.written]


@given(st.permutations(range(8)), st.integers(1, 8), st.integers(0, 60))
def test_every_passage_is_found_in_any_order(order, count, ad_lib):
    places = [at for passage in order[:count] for at in [*range(10 * passage, 10 * passage + 10), *[None] * ad_lib]]
    stretches = align(Script(" ".join(f"w{at}" for at in range(80))), [f"w{at}" for at in places])
    found = {at: place for each in stretches if each.agrees for at, place in zip(*each[:2], strict=True)}
    assert [found.get(at) for at in range(len(places))] == places


def test_of_two_like_passages_the_expected_one_is_taken():
    script = Script("one two three four five. " * 50)
    assert align(script, keys_of("one two three four five"), expected=100)[0].written == range(100, 105)


def test_a_script_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(scripts, "MOST_ATOMS", 10)
    with pytest.raises(DecoderError, match="over 10 words"):
        Script(NEWS)


BULLETIN = [
    "The bridge, which is very old indeed, will close for repairs to the bridge.",
    "Meanwhile, traffic will cross by the ferry, and that may well take longer.",
    "The ferry, which does not run at night, carries cars beside the bridge.",
    "The council met about the bridge, which cost twelve million.",
    "The work on the bridge starts soon, because Tremblay asked for it.",
    "It was a lovely day.",
]


def timed(sentences, word_s):
    words = iter(spoken(" ".join(sentences), word_s=word_s, language="en"))
    return [[next(words) for _ in sentence.split()] for sentence in sentences]


def test_keywords_rank_the_sentences():
    ranks = [importance(each, keywords_of(" ".join(BULLETIN), "en")) for each in BULLETIN]
    assert min(ranks[0], ranks[2]) > max(ranks[1], *ranks[3:]) > ranks[-1] == 0


def test_slow_speech_is_left_as_it_is():
    sentences = timed(BULLETIN, 0.5)
    assert [(word.text, word.start) for word in chain(*shortened_each(sentences, 150))] == [
        (word.text, word.start) for sentence in sentences for word in sentence
    ]


def test_clauses_go_before_sentences():
    assert text_of(chain(*shortened_each(timed(BULLETIN, 0.3), 150))) == " ".join(
        ["The bridge will close for repairs to the bridge.", "Traffic will cross by the ferry.", *BULLETIN[2:]]
    )


@given(st.lists(st.sampled_from(BULLETIN), min_size=1, max_size=20), st.floats(0.15, 0.5), st.integers(100, 220))
def test_a_kept_sentence_keeps_its_negations_numbers_and_names_and_is_readable(texts, word_s, rate):
    sentences = [[replace(word, confidence=at) for word in each] for at, each in enumerate(timed(texts, word_s))]
    kept = [*chain(*shortened_each(sentences, rate))]
    assert all(following.start - word.start >= 60 / rate - 1e-9 for word, following in pairwise(kept))
    for at, text in enumerate(texts):
        if own := [word for word in kept if word.confidence == at]:
            assert own[-1].text.endswith(".")
            assert own[0].start <= sentences[at][1].start + LATEST_S + 1e-9
            assert all(word in text_of(own) for word in ("not", "twelve", "Tremblay") if word in text)


@given(st.lists(st.tuples(st.sampled_from(BULLETIN), st.booleans()), min_size=1, max_size=20), st.floats(0.15, 0.3))
def test_shortening_never_gives_one_speakers_words_to_another(turns, word_s):
    sentences = timed([text for text, _ in turns], word_s)
    for sentence, (_, is_new) in zip(sentences, turns, strict=True):
        sentence[0] = replace(sentence[0], opens_row=is_new)
    speakers = accumulate(int(is_new) for _, is_new in turns)
    kept = [(speaker, words) for speaker, words in zip(speakers, shortened_each(sentences, 120), strict=True) if words]
    for (before, _), (speaker, words) in pairwise([(0, []), *kept]):
        assert [word.opens_row for word in words] == [speaker != before, *[False] * (len(words) - 1)]


def test_no_clause_is_lost_to_make_room_for_a_sentence_that_is_then_left_out():
    sentences = timed([BULLETIN[0], "It was a lovely day."], 0.05)
    assert list(map(text_of, shortened_each(sentences, 60))) == [BULLETIN[0], ""]
