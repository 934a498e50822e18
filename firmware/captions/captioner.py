"""Captions in; out, the bytes due at each video frame. Files and the live box differ only in the clock they give it."""

from collections import deque
from collections.abc import Iterable

from firmware.captions.items import Caption, Edit
from firmware.captions.roll_up import RollUp
from firmware.captions.settings import CaptionSettings
from firmware.captions.typography import spaced
from hw.line21 import FRAME_RATE

MOST_WAITING_WORDS = 200  # over a minute of speech; past it the oldest are dropped
REMEMBERED_WORDS = 60
PADDING = b"\x00"


class Captioner:
    def __init__(self, settings: CaptionSettings) -> None:
        self._settings = settings
        self._roll_up = RollUp(settings)
        self._erase_after_frames = round(settings.erase_after_s * FRAME_RATE)
        self._waiting: deque[Caption] = deque()
        self._units: deque[bytes] = deque()
        self._under_way: Caption | None = None
        self._on_screen: deque[Caption] = deque(maxlen=REMEMBERED_WORDS)
        self._next_free_frame = 0
        self._showing = False
        self.finished: list[Caption] = []  # those whose last byte was in what `due` last gave

    @property
    def waiting_words(self) -> int:
        return len(self._waiting)

    @property
    def oldest(self) -> Caption | None:
        return self._under_way or (self._waiting[0] if self._waiting else None)

    @property
    def is_sending(self) -> bool:
        return bool(self._waiting or self._units)

    @property
    def is_clear(self) -> bool:
        """Nothing is on the screen, or on its way there."""
        return not (self.is_sending or self._showing)

    def add(self, captions: Iterable[Caption]) -> list[Caption]:
        """Return the older ones that had to be dropped."""
        dropped: list[Caption] = []
        for caption in captions:
            if caption.content == Edit.CLEAR:  # it does not wait its turn
                dropped += [self._waiting.popleft() for _ in range(len(self._waiting))]
            self._waiting.append(caption)
        return dropped + [self._waiting.popleft() for _ in range(len(self._waiting) - MOST_WAITING_WORDS)]

    def erase(self) -> None:
        """Clear the screen as soon as the word under way has gone."""
        self._units += self._roll_up.edit(Edit.CLEAR)
        self._showing = False
        self._on_screen.clear()

    def move(self, base_row: int) -> None:
        """As soon as the word under way has gone."""
        codes = self._roll_up.move(base_row)
        self._units += codes if self._showing else []

    def start_afresh(self, since_s: float) -> list[Caption]:
        """Nobody knows what the screen shows, or how long a link was broken before that was noticed: clear it,
        and send again all that dates from `since_s` or later. Return what is dropped without having been sent."""
        unsent = [*filter(None, [self._under_way]), *self._waiting]
        self._waiting = deque(each for each in [*self._on_screen, *unsent] if each.origin_s >= since_s)
        self._units.clear()
        self._under_way = None
        self.erase()
        return [each for each in unsent if each.origin_s < since_s]

    def due(self, frame: int) -> bytes:
        """One pair, or none. Both copies of a doubled code come at once and take the next frame too:
        if jitter put an idle frame between them, a decoder would act twice."""
        self.finished = []
        if frame < self._next_free_frame:
            return b""
        if self._showing and not self.is_sending and frame >= self._next_free_frame + self._erase_after_frames:
            self.erase()
        if not self._has_unit():
            return b""
        data = self._units.popleft()
        if len(data) == 2:
            data *= 1 + self._settings.double_codes
        else:
            data += self._units.popleft() if self._has_unit() and len(self._units[0]) == 1 else PADDING
        self._note_finished()
        self._next_free_frame = frame + len(data) // 2
        return data

    def _has_unit(self) -> bool:
        self._note_finished()
        while self._waiting and not self._units:
            self._under_way = self._waiting.popleft()
            content = self._under_way.content
            if content == Edit.CLEAR:
                self.erase()
            elif isinstance(content, Edit):
                self._units += self._roll_up.edit(content)
            else:
                self._units += self._roll_up.write(spaced(content, self._settings), content.continues)
                self._showing |= bool(self._units)
            if not self._units and content != Edit.NEW_ROW:
                self._under_way = None  # it changed nothing on the screen
            self._note_finished()
        return bool(self._units)

    def _note_finished(self) -> None:
        if self._under_way and not self._units:
            self.finished.append(self._under_way)
            self._on_screen.append(self._under_way)
            self._under_way = None
