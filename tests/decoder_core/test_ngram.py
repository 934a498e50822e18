import itertools
import string

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from decoder_core.errors import DecoderError
from decoder_core.ngram import arpa, recipe
from decoder_core.ngram.adaptation import toward
from decoder_core.ngram.corpus import Corpus
from decoder_core.ngram.grammar import generated
from decoder_core.ngram.kneser_ney import estimate
from decoder_core.ngram.mixing import fitted_weights, mixed, with_words
from decoder_core.ngram.model import START, UNKNOWN, WORD_BITS, normalised
from decoder_core.ngram.pruning import pruned
from decoder_core.ngram.recipe import Text
from decoder_core.ngram.topic_model import TopicModel
from decoder_core.words.pronouncer import Pronouncer
from decoder_core.words.scores import DECADE
from tests import kenlm

VOCABULARY = ["".join(letters) for letters in itertools.product(string.ascii_lowercase, "aeiou", "nrlst")]
sentences = st.lists(st.lists(st.sampled_from("abcdef"), min_size=1, max_size=6).map(" ".join), min_size=1).map(
    "\n".join
)


def made_up(sentence_count, seed=0, dialect=0):
    """Zipf's law, with each word leaning on the one before."""
    rng, lines = np.random.default_rng(seed), []
    for _ in range(sentence_count):
        words = [0]
        for step in rng.zipf(1.5, rng.integers(1, 12)):
            words.append((step + dialect + (7 * words[-1] if rng.random() < 0.5 else 0)) % len(VOCABULARY))
        lines.append(" ".join(VOCABULARY[word] for word in words[1:]))
    return "\n".join(lines) + "\n"


def model_of(text):
    corpus = Corpus({})
    return estimate(corpus.read(text), corpus.words)


def numbers_of(model, text):
    numbers = Corpus({}, model.words).read(text)
    return np.where(numbers < len(model.words), numbers, UNKNOWN)


def perplexity(model, text):
    return recipe.quality(Corpus({}, model.words), model, text).perplexity


def table_of(model):
    """The chance of every word after every pair."""
    words = np.arange(len(model.words))
    keys = (words[:, None, None] << 2 * WORD_BITS | words[:, None] << WORD_BITS | words).ravel()
    return model.chance(keys, 3).reshape(-1, len(words))


@pytest.mark.parametrize("sentence_count", [3, 5000])
def test_kneser_ney_gives_the_figures_of_lmplz(tmp_path, sentence_count):
    (text := tmp_path / "text").write_text(made_up(sentence_count))
    model, unseen = model_of(text.read_text()), made_up(300, seed=1) + "never seen\n"
    theirs = kenlm.log_chances(kenlm.lmplz(text, tmp_path / "a.arpa"), unseen)
    assert np.log10(model.chances_along(numbers_of(model, unseen))) == pytest.approx(theirs, abs=1e-4)


def test_kenlm_reads_a_mixed_pruned_and_adapted_model_as_we_do(tmp_path):
    texts = [Text("one", made_up(2000)), Text("other", made_up(1000, dialect=3))]
    model = pruned(recipe.built(Corpus({}), texts), 3000)
    model, unseen = recipe.adapted(Corpus({}, model.words), model, made_up(50, 2, 9) + "Caufield"), made_up(300, seed=1)
    (path := tmp_path / "ours.arpa").write_text("".join(arpa.lines_of(model, model.words)))
    ours = np.log10(model.chances_along(numbers_of(model, unseen)))
    assert ours == pytest.approx(kenlm.log_chances(path, unseen), abs=1e-4)


def test_a_file_from_lmplz_is_read_as_kenlm_reads_it(tmp_path):
    (text := tmp_path / "text").write_text(made_up(2000))
    path, unseen = kenlm.lmplz(text, tmp_path / "a.arpa"), made_up(300, seed=1)
    model, _ = arpa.read(path.read_text().splitlines(), "a.arpa")
    ours = np.log10(model.chances_along(numbers_of(model, unseen)))
    assert ours == pytest.approx(kenlm.log_chances(path, unseen), abs=1e-3)


@pytest.mark.parametrize("order", [2, 5])
def test_a_file_of_another_order_and_in_mixed_case_is_a_true_model(tmp_path, order):
    (text := tmp_path / "text").write_text("Le but de Roy\nRoy fait le but\nle roy de Roy\nà Roy\nsur Roy\n")
    model, forms = arpa.read(kenlm.lmplz(text, tmp_path / "a.arpa", order).read_text().splitlines(), "a.arpa")
    assert forms["roy"] == "Roy"
    assert table_of(model).sum(axis=1) == pytest.approx(1)


@given(sentences, sentences, st.integers(0, 30))
def test_every_context_adds_up_to_one_after_every_operation(one, other, size):
    corpus = Corpus({})
    texts = [corpus.read(one), corpus.read(other)]
    models = [estimate(text, corpus.words) for text in texts]
    small = pruned(mixed(models, [0.3, 0.7]), size)
    again, _ = arpa.read("".join(arpa.lines_of(small, small.words)).splitlines(), "x")
    assert small.size <= size + len(small.words)
    assert table_of(again) == pytest.approx(table_of(small), abs=1e-4)
    for model in [
        *models,
        small,
        toward(small, texts[1]),
        with_words(small, [*small.words[:3], "z", *small.words[3:]]),
    ]:
        assert table_of(model).sum(axis=1) == pytest.approx(1)


@given(sentences, sentences)
def test_mde_scales_a_word_alike_in_every_context(background, fresh):
    model = model_of(background)
    words = np.arange(len(model.words)) != START
    gains = table_of(toward(model, numbers_of(model, fresh)))[:, words] / table_of(model)[:, words]
    assert gains / gains[:, :1] == pytest.approx(np.broadcast_to(gains[0] / gains[0, 0], gains.shape))


def test_weights_go_to_the_source_that_is_like_the_newest_text():
    corpus = Corpus({})
    texts = [corpus.read(made_up(2000, dialect=dialect)) for dialect in (0, 40)]
    newest = corpus.read(made_up(400, 1, 0) + made_up(100, 1, 40))
    assert fitted_weights([estimate(text, corpus.words) for text in texts], newest) == pytest.approx(
        [0.8, 0.2], abs=0.08
    )


def test_a_topic_leans_to_its_newest_text_and_loses_none_of_it():
    old, new, unseen = made_up(3000, dialect=40), made_up(600) + "Slafkovsky\n", made_up(300, seed=1)
    model = recipe.built(Corpus({}), [Text("archive", old), Text("desk", new)])
    assert perplexity(model, unseen) < 0.9 * perplexity(model_of(old + new), unseen)
    assert "slafkovsky" in model.words


def test_entropy_pruning_beats_keeping_the_likeliest():
    model, unseen = model_of(made_up(5000)), made_up(500, seed=1)
    likeliest = np.sort(np.argsort(-model.chances[1])[:2000])
    keys, chances = ([each[0], each[1][likeliest], each[2][:0]] for each in (model.keys, model.chances))
    assert perplexity(pruned(model, 2000), unseen) < 0.9 * perplexity(normalised(model.words, keys, chances), unseen)


def test_a_little_fresh_text_helps_its_like_and_hardly_harms_the_rest():
    model = model_of(made_up(5000))
    adapted = recipe.adapted(Corpus({}, model.words), model, made_up(60, 2, 40))
    like, rest = made_up(300, 3, 40), made_up(300, 3)
    assert perplexity(adapted, like) < 0.5 * perplexity(model, like)
    assert perplexity(adapted, rest) < 1.6 * perplexity(model, rest)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("M. Roy l\u2019a dit. Qu'en 2027 !", "<s> m roy l' a dit </s> <s> qu' en [NUMBER] </s>"),
        ("Canada's well-known\n\n\n« Non ! » don't", "<s> canada 's well known </s> <s> non </s> <s> don't </s>"),
        ("Cole Caufield à Caufield, [TEAM] http://a.b/c", "<s> [PLAYER] à [PLAYER] [TEAM] </s>"),
        (" ... \n", ""),
    ],
)
def test_text_is_read_as_sentences_of_words_and_classes(text, words):
    corpus = Corpus({("cole", "caufield"): "[PLAYER]", ("caufield",): "[PLAYER]"})
    numbers = corpus.read(text)
    assert " ".join(corpus.words[number] for number in numbers) == words


@given(st.text())
def test_any_text_makes_a_true_model(text):
    model = recipe.built(Corpus({}), [Text("site", text)])
    assert model.chances[0].sum() == pytest.approx(1)
    assert all(word.split() == [word] for word in model.words)


def test_the_stored_model_gives_the_same_scores_as_integers_and_keeps_case(tmp_path):
    corpus = Corpus({})
    model = estimate(
        corpus.read(made_up(500) + "Le maire de Gatineau\nLE CONSEIL DE MASCOUCHE et le CHUM"), corpus.words
    )
    TopicModel.of(model, corpus.written(), "fr", Pronouncer()).save(tmp_path / "a.npz")
    stored, words = TopicModel.load(tmp_path / "a.npz", ""), ["<s>", *model.words[3:60:3], *made_up(9).split(), "</s>"]
    scores = [stored.score(word, words[:at]) for at, word in enumerate(words) if at]
    assert all(type(score) is int for score in scores)
    assert scores == pytest.approx(
        DECADE * np.log10(model.chances_along(numbers_of(model, " ".join(words[1:-1])))), abs=2
    )
    assert {"le", "Gatineau", "conseil", "Mascouche", "CHUM"} <= set(stored.written)


def test_a_grammar_gives_every_sentence_that_it_can_and_no_other():
    text = generated("# météo\ns: il fera {temps} {quand}\ntemps: beau\n  | froid  # brr\n\nquand: demain |", "g")
    assert {line.strip() for line in text.splitlines()} == {
        f"il fera {a}{b}" for a in ("beau", "froid") for b in ("", " demain")
    }


@pytest.mark.parametrize(
    ("grammar", "message"),
    [
        ("", "has no rule"),
        ("s: a\nb c", "line 2: write a rule"),
        ("s: a {b", "line 1: write a rule"),
        ("s: a\nt: {u}", "line 2: there is no rule 'u'"),
        ("s: {s} {s}", "over 100 rules"),
    ],
)
def test_a_wrong_grammar_is_explained(grammar, message):
    with pytest.raises(DecoderError, match=message):
        generated(grammar, "g")


@given(st.data())
def test_a_damaged_arpa_file_is_refused_or_is_a_true_model(data):
    model = model_of("a b c\nb a")
    lines = "".join(arpa.lines_of(model, model.words)).splitlines()
    junk = st.text("\\-.0129 \tabc<>/snif", max_size=12) | st.sampled_from(lines)
    lines[data.draw(st.integers(0, len(lines) - 1))] = data.draw(junk)
    try:
        read, _ = arpa.read(lines, "x")
    except DecoderError:
        return
    assert table_of(read).sum(axis=1) == pytest.approx(1)


def test_a_cut_arpa_file_is_refused():
    model = model_of("a b c\nb a")
    lines = "".join(arpa.lines_of(model, model.words)).splitlines()
    for cut in range(len(lines)):
        with pytest.raises(DecoderError, match="not a whole ARPA file"):
            arpa.read(lines[:cut], "x")
