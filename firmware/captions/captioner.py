"""Words in; out, the bytes due at each video frame. Files and the live loop differ only in the clock they give it."""

from collections import deque
from collections.abc import Iterable

from decoder_core.live.words import Word
from firmware.captions.roll_up import RollUp
from firmware.captions.settings import CaptionSettings
from firmware.captions.typography import spaced
from hw.line21 import FRAME_RATE

MOST_WAITING_WORDS = 200  # over a minute of speech; past it the oldest are dropped
REPEATED_FRAMES = 120  # 4 s: more than a broken link takes to show
PADDING = b"\x00"


class Captioner:
    def __init__(self, settings: CaptionSettings) -> None:
        self._settings = settings
        self._roll_up = RollUp(settings)
        self._erase_after_frames = round(settings.erase_after_s * FRAME_RATE)
        self._words: deque[Word] = deque(maxlen=MOST_WAITING_WORDS)
        self._units: deque[bytes] = deque()
        self._sent: deque[tuple[int, Word]] = deque(maxlen=REPEATED_FRAMES)  # with the frame at which each began
        self._next_free_frame = 0
        self._showing = False

    @property
    def waiting_words(self) -> int:
        return len(self._words)

    @property
    def is_sending(self) -> bool:
        return bool(self._words or self._units)

    @property
    def is_clear(self) -> bool:
        """Nothing is on the screen, or on its way there."""
        return not (self.is_sending or self._showing)

    def add(self, words: Iterable[Word]) -> int:
        """Return how many older words had to be dropped."""
        words = list(words)
        dropped = max(len(self._words) + len(words) - MOST_WAITING_WORDS, 0)
        self._words += words
        return dropped

    def erase(self) -> None:
        """Clear the screen as soon as the word under way has gone."""
        self._units += self._roll_up.erase()
        self._showing = False

    def abandon(self) -> bytes:
        """Drop all that waits, and return the bytes that clear the screen."""
        self._words.clear()
        self._units.clear()
        self.erase()
        return self.due(self._next_free_frame)

    def start_afresh(self) -> None:
        """The link was broken, and nobody knows how long before that was noticed: clear the screen,
        and send its last words again."""
        since = self._next_free_frame - REPEATED_FRAMES
        self._words = deque([*(word for frame, word in self._sent if frame >= since), *self._words], MOST_WAITING_WORDS)
        self._sent.clear()
        self._units.clear()
        self.erase()

    def due(self, frame: int) -> bytes:
        """One pair, or none. Both copies of a doubled code come at once and take the next frame too:
        if jitter put an idle frame between them, a decoder would act twice."""
        if frame < self._next_free_frame:
            return b""
        if self._showing and not self.is_sending and frame >= self._next_free_frame + self._erase_after_frames:
            self.erase()
            self._sent.clear()
        if not self._has_unit(frame):
            return b""
        data = self._units.popleft()
        if len(data) == 2:
            data *= 1 + self._settings.double_codes
        else:
            data += self._units.popleft() if self._has_unit(frame) and len(self._units[0]) == 1 else PADDING
        self._next_free_frame = frame + len(data) // 2
        return data

    def _has_unit(self, frame: int) -> bool:
        while self._words and not self._units:
            word = self._words.popleft()
            self._units += self._roll_up.write(spaced(word, self._settings), word.continues)
            self._sent.append((frame, word))
            self._showing |= bool(self._units)
        return bool(self._units)
