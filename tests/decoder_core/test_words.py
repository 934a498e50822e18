import pytest
from hypothesis import given
from hypothesis import strategies as st

from decoder_core.live.search import Piece
from decoder_core.live.words import WordAssembler, whole_words


def add(assembler, texts):
    pieces = [Piece(0, text, frame, frame + 1, 0.9) for frame, text in enumerate(texts)]
    return [word for piece in pieces for word in assembler.add(piece, "fr", now_s=100)]


def assembled(texts):
    assembler = WordAssembler()
    return add(assembler, texts) + list(assembler.release(now_s=100))


@pytest.mark.parametrize(
    ("pieces", "words"),
    [
        (" Bon|jour|,| l|'|ami| |?", ["Bonjour,", "l'ami?"]),
        (" | |3|,|5| à| |1|0|:|3|0|.", ["3,5", "à", "10:30."]),
        (" |2|.|5| km", ["2.5", "km"]),
        (".| Oui|.|.|,|Non", ["Oui.", "Non"]),
    ],
)
def test_pieces_become_words(pieces, words):
    assert [word.text for word in assembled(pieces.split("|"))] == words


@given(st.lists(st.tuples(st.sampled_from([" a", "b", "é", " ", "7", "-"]), st.booleans()), max_size=150))
def test_releasing_early_changes_no_word(entries):
    assembler, words = WordAssembler(), []
    for text, release in entries:
        words += add(assembler, [text]) + (list(assembler.release(now_s=100)) if release else [])
    words += assembler.release(now_s=100)
    assert [word.text for word in whole_words(words)] == "".join(text for text, _ in entries).split()
