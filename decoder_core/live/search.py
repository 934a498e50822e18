"""A small beam search over the encoder's frames.

A hypothesis is a run of pieces not yet given out. All the timings of one run add up: with little
look-ahead the network is often sure of a short word but not of its frame, and a greedy search drops it.

The predictor restarts after a sentence and after a second with no token. It was trained on single
sentences: left to run on, it takes the recording to be over and ignores the next speaker.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from decoder_core.live import vocabulary
from decoder_core.live.transducer import Prediction, Transducer
from decoder_core.model.model import Model
from decoder_core.network.sizes import BLANK, DURATIONS, Floats

BEAM_WIDTH = 4
NEGLIGIBLE = 0.02  # of the likeliest hypothesis
AGREED = 0.9
PATIENCE_FRAMES = 2
TOKEN_BONUS = 1.0
SURE_OF_SILENCE = 0.7
CREDIT = 1
LIFE = 6
RESTART_AFTER_FRAMES = 13
MOST_TOKENS_A_FRAME = 6


@dataclass(frozen=True)
class Piece:
    token: int
    text: str
    first_frame: int
    end_frame: int
    probability: float


@dataclass(frozen=True)
class Outlook:
    """The chances of what follows the pieces given out. The rest is that the same word goes on."""

    new_word: float  # or a mark
    nothing: float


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


class Search:
    def __init__(self, model: Model) -> None:
        self._transducer = Transducer(model)
        self._texts = vocabulary.spell(model.tokens)
        self._weights = np.append(TOKEN_BONUS * vocabulary.writable(model.tokens), 1).astype(np.float32)
        start, certain = self._transducer.start, np.eye(DURATIONS, dtype=np.float32)[0]
        self._beam: _Beam = {(): _Hypothesis((), Piece(BLANK, "", 0, 0, 1), start, certain, start)}
        self._last_index = 0

    def advance(self, encoded: Floats, frame_indices: Sequence[int]) -> Iterator[Piece]:
        for frame, self._last_index in zip(encoded, frame_indices, strict=True):
            self._beam = self._extended(self._beam, frame, self._last_index)
            yield from self.take_agreed()

    def take_agreed(self, patience_frames: int | None = None) -> Iterator[Piece]:
        """Give out the pieces that the beam agrees on, and the likeliest of those that have waited long enough."""
        patience_frames = PATIENCE_FRAMES if patience_frames is None else patience_frames
        while True:
            shares: dict[tuple[int, ...], float] = {}
            for tokens, hypothesis in self._beam.items():
                shares[tokens[:1]] = shares.get(tokens[:1], 0) + hypothesis.chance
            total = sum(shares.values())
            if shares.pop((), 0) >= SURE_OF_SILENCE * total:
                return
            first = max(shares, key=shares.__getitem__)
            followers = {tokens[1:]: hypothesis for tokens, hypothesis in self._beam.items() if tokens[:1] == first}
            piece, share = next(iter(followers.values())).pieces[0], shares[first] / total
            if share < AGREED and self._last_index - piece.first_frame < patience_frames:
                return
            self._beam = {tokens: replace(old, pieces=old.pieces[1:]) for tokens, old in followers.items()}
            yield replace(piece, probability=piece.probability)

    def outlook(self, encoded: Floats, frame_indices: Sequence[int]) -> Outlook:
        """Judged with the help of frames that are not yet to be trusted, and which leave no trace."""
        beam = self._beam
        for frame, index in zip(encoded, frame_indices, strict=True):
            if () not in beam:
                break
            beam = self._extended(beam, frame, index)
        total = sum(hypothesis.chance for hypothesis in beam.values())
        breaks = [h.chance for h in beam.values() if h.pieces and vocabulary.breaks_word(h.pieces[0].text)]
        return Outlook(sum(breaks) / total, beam[()].chance / total if () in beam else 0)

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
            beam = {tokens: h for tokens, h in beam.items() if not tokens or index - h.pieces[0].first_frame <= LIFE}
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
        weighted = probabilities * self._weights
        weighted *= parent.chances[0] / weighted.sum()
        moving_on = np.append(0, durations[1:] / durations[1:].sum())
        parent.chances[0] = 0
        parent.chances += weighted[BLANK] * moving_on
        # The few likeliest tokens stand for all: doubt about a spelling must not count as silence.
        spoken = weighted[:BLANK].sum()
        if spoken < NEGLIGIBLE / 4:
            return
        likely = np.flatnonzero(weighted[:BLANK] >= min(weighted[:BLANK].max(), NEGLIGIBLE))
        if CREDIT:
            weighted[likely] *= spoken / weighted[likely].sum()
        for token in likely.tolist():
            text = self._texts[token]
            ends_sentence = text.endswith(vocabulary.SENTENCE_ENDS) and not parent.last.text.isdigit()
            chances = (weighted[token] * (moving_on if ends_sentence else durations)).astype(np.float32)
            piece = Piece(
                token,
                text,
                index,
                index + max(int(durations.argmax()), 1),
                float(probabilities[token] / probabilities[:BLANK].sum()),
            )
            restarted = self._transducer.start if ends_sentence else None
            child = _Hypothesis((*parent.pieces, piece), piece, parent.prediction, chances, restarted)
            if rival := beam.get((*tokens, token)):
                child = replace(max(rival, child, key=lambda timing: timing.chance), chances=rival.chances + chances)
            beam[(*tokens, token)] = child
