"""The board in real time, with its two ports behind pseudo-terminals for the real driver to open."""

import os
import termios
import time
import tty
from collections.abc import Callable
from contextlib import suppress

from hw.line21 import FRAME_S
from hw.pico.model.board import IDLE_STEP_S, TICK, Board
from hw.terminals import BehindTerminals


class SimulatedPico(BehindTerminals):
    def __init__(self, board: Board) -> None:
        self.board = board
        super().__init__(len(board.to_board))
        self.received = [bytearray() for _ in self.ports]
        self.on_tick: Callable[[], None] = lambda: None
        self.can_hear = self.can_speak = True  # each is a wire
        for ours, _ in self._terminals:
            os.set_blocking(ours, False)

    def _serve(self) -> None:
        board, due_s, ticks = self.board, time.perf_counter(), 0
        while not self._stopping.wait(due_s - time.perf_counter()):
            due_s = max(due_s + IDLE_STEP_S, time.perf_counter() - FRAME_S)  # on a busy machine, it runs slow
            for number in range(len(self.ports)):
                self._exchange(number)
            board.run(IDLE_STEP_S)
            ticks, before = (len(board.pins[TICK].edges) + 1) // 2, ticks
            if ticks > before:
                self.on_tick()

    def _exchange(self, number: int) -> None:
        (ours, theirs), board = self._terminals[number], self.board
        has_its_speed = termios.tcgetattr(theirs)[tty.OSPEED] == getattr(termios, f"B{board.to_board[number].baud}")
        reply = board.from_board[number].arrived(board.now_s)
        with suppress(BlockingIOError):  # nobody reads
            if reply and has_its_speed and self.can_speak:
                os.write(ours, reply)
        with suppress(BlockingIOError):
            if (data := os.read(ours, 4096)) and has_its_speed and self.can_hear:
                self.received[number] += data
                board.to_board[number].send(data, board.now_s)
