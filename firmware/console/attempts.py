"""The limit on guessing passwords. No I/O."""

from collections import deque

MOST_FROM_AN_ADDRESS = 5
MOST_FOR_A_NAME = 20  # more, or anyone could lock a respeaker out just before air
WINDOW_S = 300.0
MOST_REMEMBERED = 1000  # past this, nobody may try


class Attempts:
    def __init__(self) -> None:
        self._recent: deque[tuple[float, str, str]] = deque()

    def admits(self, address: str, name: str, now_s: float) -> bool:
        """It counts as a failure from the start, so that many at once cannot slip through."""
        while self._recent and self._recent[0][0] < now_s - WINDOW_S:
            self._recent.popleft()
        name = name.strip().casefold()
        from_address, for_name = (
            sum(each[at] == value for each in self._recent) for at, value in ((1, address), (2, name))
        )
        if from_address >= MOST_FROM_AN_ADDRESS or for_name >= MOST_FOR_A_NAME or len(self._recent) >= MOST_REMEMBERED:
            return False
        self._recent.append((now_s, address, name))
        return True

    def succeeded(self, address: str, name: str) -> None:
        self._recent = deque(each for each in self._recent if each[1:] != (address, name.strip().casefold()))
