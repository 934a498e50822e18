"""Which words of a guess may go to air: a certain one at once, a doubtful one after more has been heard."""

import math
from typing import NamedTuple

from decoder_core.live.schedule import Schedule
from decoder_core.live.search import Guess, Piece
from decoder_core.live.vocabulary import breaks_word, is_mark

SLIGHT_DOUBT = 0.02  # any less counts as none
MARK_WEIGHT = 0.3  # a wrong comma matters less than a wrong word
SURE_OF_WORD_END = 0.8
PAUSE_AFTER_WORD_FRAMES = 4


class Ripe(NamedTuple):
    pieces: int
    end_a_word: bool  # if there are none, the word that earlier pieces began


def ripe(guess: Guess, schedule: Schedule, due_frame: int, newest_frame: int, before: Piece | None) -> Ripe:
    """Pieces chosen by `due_frame` cannot wait. `before` is the last final piece."""
    pieces, due = guess.pieces, guess.chosen_by(due_frame)
    found, certainty = Ripe(due, False), 1.0
    for count in range(due, len(pieces) + 1):
        last, following = pieces[count - 1] if count else before, pieces[count] if count < len(pieces) else None
        if not last:
            continue
        if count > due:
            certainty *= last.certainty ** (MARK_WEIGHT if is_mark(last.text) else 1)
        goes_on = following and not breaks_word(following.text) and not is_mark(last.text)
        if goes_on or last.text.endswith(("'", "-")):
            continue
        if count > due and newest_frame - last.first_frame < _hold(certainty, schedule):
            break
        paused = newest_frame + 1 - last.end_frame >= PAUSE_AFTER_WORD_FRAMES
        ended = following.breaks_word if following else guess.new_word + paused * guess.nothing
        if ended >= SURE_OF_WORD_END or is_mark(last.text):
            found = Ripe(count, True)
        certainty = 1.0
    return found


def _hold(certainty: float, schedule: Schedule) -> float:
    return schedule.shortest_hold + schedule.doubt_hold * math.log2(max((1 - certainty) / SLIGHT_DOUBT, 1))
