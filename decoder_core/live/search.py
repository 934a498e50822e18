"""A small beam search over the encoder's frames.

A hypothesis is a run of pieces not yet given out. All the timings of one run add up: with little
look-ahead the network is often sure of a short word but not of its frame, and a greedy search drops it.
Waiting longer for the beam to agree measured no better, since a silent hypothesis costs nothing and wins.

The predictor restarts after a sentence and after a second with no token. It was trained on single
sentences: left to run on, it takes the recording to be over and ignores the next speaker.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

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


@dataclass(frozen=True)
class Piece:
    token: int
    text: str
    first_frame: int
    end_frame: int
    probability: float  # given that something was said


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
        self._allowed = np.append(vocabulary.writable(model.tokens), np.float32(1))
        start, certain = self._transducer.start, np.eye(DURATIONS, dtype=np.float32)[0]
        self._beam: _Beam = {(): _Hypothesis((), Piece(BLANK, "", 0, 0, 1), start, certain, start)}

    def advance(self, frame: Floats, index: int) -> list[Piece]:
        """Search one frame, and give out each piece as soon as it is likely that something was said."""
        self._beam = self._extended(self._beam, frame, index)
        return list(self._take_spoken())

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

    def _take_spoken(self) -> Iterator[Piece]:
        while True:
            shares: defaultdict[tuple[int, ...], float] = defaultdict(float)
            for tokens, hypothesis in self._beam.items():
                shares[tokens[:1]] += hypothesis.chance
            if shares[()] >= SURE_OF_SILENCE * sum(shares.values()):
                return
            first = max(filter(None, shares), key=shares.__getitem__)
            followers = {tokens[1:]: hypothesis for tokens, hypothesis in self._beam.items() if tokens[:1] == first}
            self._beam = {tokens: replace(old, pieces=old.pieces[1:]) for tokens, old in followers.items()}
            yield next(iter(followers.values())).pieces[0]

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
        moving_on = np.append(0, durations[1:] / durations[1:].sum())
        parent.chances[0] = 0
        parent.chances += weighted[BLANK] * moving_on
        likeliest = weighted[:BLANK].max()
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
            )
            restarted = self._transducer.start if ends_sentence else None
            child = _Hypothesis((*parent.pieces, piece), piece, parent.prediction, chances, restarted)
            if rival := beam.get((*tokens, token)):
                child = replace(max(rival, child, key=lambda timing: timing.chance), chances=rival.chances + chances)
            beam[(*tokens, token)] = child
