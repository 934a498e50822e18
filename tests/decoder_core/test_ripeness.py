import pytest
from hypothesis import given
from hypothesis import strategies as st

from decoder_core.live.confidence import calibrated
from decoder_core.live.ripeness import Ripe, ripe
from decoder_core.live.schedule import Schedule
from decoder_core.live.search import Guess, Piece
from decoder_core.live.vocabulary import breaks_word

SCHEDULE = Schedule(window=20, look_ahead=14, shortest_hold=3, doubt_hold=2)


def pieces(*entries):
    """Each is (text, frame, probability)."""
    return [
        Piece(0, text, frame, frame + 1, chance, breaks_word=breaks_word(text), chosen_at=frame)
        for text, frame, chance in entries
    ]


def at_frame_20(entries, new_word=0.0, nothing=0.0, before=None):
    return ripe(Guess(pieces(*entries), new_word, nothing), SCHEDULE, 6, 20, before)


@pytest.mark.parametrize(
    ("entries", "outlook", "expected"),
    [
        ([(" bon", 15, 1), ("jour", 17, 1)], {"new_word": 0.95}, Ripe(2, True)),
        ([(" bon", 15, 1), ("jour", 18, 1)], {"new_word": 0.95}, Ripe(0, False)),  # too fresh
        ([(" bon", 15, 0.6), ("jour", 17, 1)], {"new_word": 0.95}, Ripe(0, False)),  # doubt in any piece
        ([(" bon", 7, 0.6), ("jour", 8, 1)], {"new_word": 0.95}, Ripe(2, True)),  # but not for ever
        ([(" bon", 12, 1)], {"new_word": 0.5}, Ripe(0, False)),  # it may go on
        ([(" bon", 17, 1)], {"nothing": 1}, Ripe(0, False)),  # too soon to call it a pause
        ([(" bon", 12, 1)], {"nothing": 1}, Ripe(1, True)),
        ([(" l", 10, 1), ("'", 11, 1)], {"nothing": 1}, Ripe(0, False)),
        ([(" les", 14, 0.5), (" amis", 16, 1), (" de", 19, 1)], {}, Ripe(0, False)),  # order is kept
        ([(" les", 14, 1), (" amis", 16, 0.5), (" de", 19, 1)], {}, Ripe(1, True)),
        ([(" anti", 5, 0.2), ("gel", 19, 1)], {}, Ripe(1, False)),  # due, though its word is not over
    ],
)
def test_what_may_air(entries, outlook, expected):
    assert at_frame_20(entries, **outlook) == expected


def test_a_word_whose_pieces_are_final_ends_when_the_next_begins():
    assert at_frame_20([(" de", 19, 0.3)], before=pieces((" ami", 3, 1))[0]) == Ripe(0, True)


@given(st.lists(st.tuples(st.sampled_from([" a", "b", ",", ".", "'"]), st.integers(0, 20), st.floats(0.01, 1))))
def test_all_that_is_due_airs_and_no_word_is_cut_before_then(entries):
    entries = sorted(entries, key=lambda entry: entry[1])
    final, due = at_frame_20(entries), sum(frame <= 6 for _, frame, _ in entries)
    assert due <= final.pieces <= len(entries)
    assert final.pieces == due or final.end_a_word


@given(st.floats(0, 1), st.floats(0, 1))
def test_confidence_is_a_chance_that_rises_with_certainty(first, second):
    assert 0 < calibrated(min(first, second)) <= calibrated(max(first, second)) < 1
