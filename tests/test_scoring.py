"""The measure itself."""

from tests.scoring import plain_words, score


def test_case_punctuation_and_digits_do_not_count():
    assert plain_words("L\u2019an 2004, Jean-Luc\u00a0!", "fr") == ["l'an", "deux", "mille", "quatre", "jean", "luc"]
    assert plain_words("Mr. X, 3rd in 1984", "en") == ["mister", "x", "third", "in", "nineteen", "eighty", "four"]


def test_each_kind_of_error_counts_against_its_sentence():
    scored = score(["a b c", "d e", "f g h"], "a x c f g h i", "en")
    assert (scored.errors.tolist(), scored.percent, scored.lost) == ([1, 2, 1], 50, 1)


def test_a_misheard_word_alone_is_an_error_but_a_garbled_sentence_is_lost():
    assert score(["a", "b", "c"], "a x c", "en").lost == 0
    assert score(["a", "b c d", "e"], "a x y z e", "en").lost == 1
