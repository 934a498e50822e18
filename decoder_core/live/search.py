"""A small beam search over the encoder's frames.

Each window's frames are searched afresh from the last settled piece, so a word in doubt is heard again
with more of what follows it. A hypothesis is a run of pieces not yet chosen. All the timings of one run add
up: with little look-ahead the network is often sure of a short word but not of its frame, and a greedy
search drops it. A piece is chosen as soon as something was likely said, because a silent hypothesis costs
nothing and would win a longer race.

The predictor restarts after a sentence and after a second with no token. It was trained on single
sentences: left to run on, it takes the recording to be over and ignores the next speaker.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from decoder_core.live import vocabulary
from decoder_core.live.transducer import Prediction, Transducer
from decoder_core.model.model import Model
from decoder_core.network.sizes import BLANK, DURATIONS, Floats

BEAM_WIDTH = 4
NEGLIGIBLE = 0.02  # of the likeliest hypothesis
SURE_OF_SILENCE = 0.7  # below this share of the beam, something was said
LIFE_FRAMES = 6  # a piece that has not won by then was noise; left to add up, such doubts would become words
RESTART_AFTER_FRAMES = 13
MOST_TOKENS_A_FRAME = 6
SAID_WEIGHT = 0.3  # a low chance that something was said is mostly doubt about when


@dataclass(frozen=True)
class Piece:
    token: int
    text: str
    first_frame: int
    end_frame: int
    probability: float  # given that something was said
    said: float = 1  # the chance that something was
    breaks_word: float = 1  # the chance that it was a new word or a mark, whichever piece that is
    chosen_at: int = 0  # the frame
    follows: Prediction | None = None  # the predictor's state before it

    @property
    def certainty(self) -> float:
        return float(self.probability * self.said**SAID_WEIGHT)


@dataclass(frozen=True)
class Guess:
    """Pieces, and the chances of what follows them. The rest is that the last word goes on."""

    pieces: Sequence[Piece]
    new_word: float  # or a mark
    nothing: float

    def chosen_by(self, frame: int) -> int:
        return sum(piece.chosen_at <= frame for piece in self.pieces)


@dataclass
class _Hypothesis:
    pieces: tuple[Piece, ...]
    last: Piece
    before_last: Prediction
    chances: Floats  # that it is true and next looks at this frame, the one after, and so on
    prediction: Prediction | None = None  # worked out only if the hypothesis lives long enough

    @property
    def chance(self) -> float:
        return sum(self.chances.tolist())


_Beam = dict[tuple[int, ...], _Hypothesis]


class _State(NamedTuple):
    frame: int  # the last one searched
    pieces: int  # how many were chosen since the settled state
    beam: _Beam


class Search:
    def __init__(self, model: Model, transducer: Transducer) -> None:
        self._transducer = transducer
        self._texts = vocabulary.spell(model.tokens)
        self._allowed = np.append(vocabulary.writable(model.tokens), np.float32(1))
        start, certain = self._transducer.start, np.eye(DURATIONS, dtype=np.float32)[0]
        silent = _Hypothesis((), Piece(BLANK, "", 0, 0, 1), start, certain, start)
        self._trail = [_State(-1, 0, {(): silent})]  # the settled state, then each that the last guess went through

    def explore(self, encoded: Floats, frame_indices: Sequence[int]) -> Guess:
        """Search on from the settled state. Nothing is final until `settle`."""
        del self._trail[1:]
        (settled_to, _, beam), pieces = self._trail[0], []
        for frame, index in zip(encoded, frame_indices, strict=False):
            if index > settled_to:
                beam = self._extended(beam, frame, index)
                while _silent_share(beam) < SURE_OF_SILENCE:
                    piece, beam = _take_likeliest(beam, index)
                    pieces.append(piece)
                    self._trail.append(_State(index, len(pieces), beam))
                self._trail.append(_State(index, len(pieces), beam))
        return Guess(pieces, _breaking_share(beam), _silent_share(beam))

    def settle(self, pieces: int, frame: int) -> None:
        """This many pieces of the last guess are final, and no frame up to this one will be offered again."""
        state = next(state for state in self._trail if state.pieces >= pieces and state.frame >= frame)
        self._trail = [state._replace(pieces=0)]

    def rewind(self, frame: int) -> None:
        """Hear again the quiet frames that follow this one."""
        self._trail = [self._trail[0]._replace(frame=frame)]

    def _extended(self, old: _Beam, frame: Floats, index: int) -> _Beam:
        """The beam one frame later, likeliest first."""
        beam = {tokens: replace(hypothesis, chances=hypothesis.chances.copy()) for tokens, hypothesis in old.items()}
        # Shortest first, so that a hypothesis has received all that leads to it before it moves on.
        for _ in range(BEAM_WIDTH + MOST_TOKENS_A_FRAME):
            due = [tokens for tokens, hypothesis in beam.items() if hypothesis.chances[0] > NEGLIGIBLE]
            if not due:
                break
            self._expand(beam, min(due, key=len), frame, index)
        for hypothesis in beam.values():
            chances = hypothesis.chances
            chances[1] += chances[0]  # too slight to ask the network about, unless it adds up
            chances[:-1], chances[-1] = chances[1:], 0
        if () in beam:
            beam = {
                tokens: h for tokens, h in beam.items() if not tokens or index - h.pieces[0].first_frame <= LIFE_FRAMES
            }
        ranked = sorted(beam.items(), key=lambda entry: -entry[1].chance)[:BEAM_WIDTH]
        best = ranked[0][1].chance
        for _, hypothesis in ranked:
            hypothesis.chances /= best
        return {tokens: hypothesis for tokens, hypothesis in ranked if hypothesis.chance > NEGLIGIBLE}

    def _expand(self, beam: _Beam, tokens: tuple[int, ...], frame: Floats, index: int) -> None:
        parent = beam[tokens]
        if index - parent.last.first_frame > RESTART_AFTER_FRAMES:
            parent.prediction = self._transducer.start
        parent.prediction = parent.prediction or self._transducer.predict(parent.before_last, parent.last.token)
        probabilities, durations = self._transducer.join(frame, parent.prediction)
        weighted = probabilities * self._allowed
        weighted *= parent.chances[0] / weighted.sum()
        moving_on = np.concatenate([[0.0], durations[1:] / durations[1:].sum()])
        parent.chances[0] = 0
        parent.chances += weighted[BLANK] * moving_on
        likeliest = float(weighted[:BLANK].max())
        if likeliest < NEGLIGIBLE / 4:
            return
        for token in np.flatnonzero(weighted[:BLANK] >= min(likeliest, NEGLIGIBLE)).tolist():
            text = self._texts[token]
            ends_sentence = text.endswith(vocabulary.SENTENCE_ENDS) and not parent.last.text.isdigit()
            chances = (weighted[token] * (moving_on if ends_sentence else durations)).astype(np.float32)
            piece = Piece(
                token,
                text,
                index,
                index + max(int(durations.argmax()), 1),
                float(probabilities[token] / probabilities[:BLANK].sum()),
                follows=parent.prediction,
            )
            restarted = self._transducer.start if ends_sentence else None
            child = _Hypothesis((*parent.pieces, piece), piece, parent.prediction, chances, restarted)
            if rival := beam.get((*tokens, token)):
                child = replace(max(rival, child, key=lambda timing: timing.chance), chances=rival.chances + chances)
            beam[(*tokens, token)] = child


def _silent_share(beam: _Beam) -> float:
    return beam[()].chance / sum(hypothesis.chance for hypothesis in beam.values()) if () in beam else 0


def _breaking_share(beam: _Beam) -> float:
    breaking = [each for each in beam.values() if each.pieces and vocabulary.breaks_word(each.pieces[0].text)]
    return sum(each.chance for each in breaking) / sum(each.chance for each in beam.values())


def _take_likeliest(beam: _Beam, index: int) -> tuple[Piece, _Beam]:
    """The likeliest first piece, and the hypotheses that follow it."""
    shares: defaultdict[int, float] = defaultdict(float)
    for tokens, hypothesis in beam.items():
        if tokens:
            shares[tokens[0]] += hypothesis.chance
    first = max(shares, key=shares.__getitem__)
    followers = {tokens[1:]: hypothesis for tokens, hypothesis in beam.items() if tokens[:1] == (first,)}
    piece, said = next(iter(followers.values())).pieces[0], 1 - _silent_share(beam)
    piece = replace(
        piece,
        probability=min(piece.probability, shares[first] / sum(shares.values())),
        said=said,
        breaks_word=_breaking_share(beam) / said,
        chosen_at=index,
    )
    return piece, {tokens: replace(old, pieces=old.pieces[1:]) for tokens, old in followers.items()}
