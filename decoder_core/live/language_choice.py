"""French or English, chosen before a sentence's first word is final and kept until its end."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from decoder_core.adapter.adapter import Language
from decoder_core.live.search import Piece
from decoder_core.live.vocabulary import SENTENCE_ENDS, is_mark
from decoder_core.live.windows import Window
from decoder_core.network.sizes import Floats

Spoken = Literal[Language, "auto"]

PAUSE_BETWEEN_SENTENCES_FRAMES = 8  # for want of a full stop
SURE_EVIDENCE = 4.0  # a frame gives about 0.7
LOYALTY = 0.5  # a change must win by this much


class Choice(NamedTuple):
    opening: int  # the piece that starts the sentence
    language: Language | None  # None while it is in doubt


def choose(
    pieces: Sequence[Piece], due: int, before: Piece | None, window: Window, for_french: Floats, current: Language
) -> Choice | None:
    """For the first sentence that starts among these pieces, if one does. The first `due` pieces cannot wait."""
    for opening, piece in enumerate(pieces):
        if _opens_sentence(piece, pieces[opening - 1] if opening else before):
            evidence = (LOYALTY if current == "fr" else -LOYALTY) + sum(
                float(each)
                for each, frame in zip(for_french, window.frames, strict=False)
                if frame.index >= piece.first_frame and not frame.in_pause
            )
            if abs(evidence) < SURE_EVIDENCE and opening >= due:
                return Choice(opening, None)
            return Choice(opening, "fr" if evidence > 0 else "en")
    return None


def _opens_sentence(piece: Piece, before: Piece | None) -> bool:
    if is_mark(piece.text.strip()):
        return False
    if before is None or before.text.endswith(SENTENCE_ENDS):
        return True
    return piece.text.startswith(" ") and piece.first_frame - before.end_frame >= PAUSE_BETWEEN_SENTENCES_FRAMES
