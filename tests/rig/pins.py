"""gpiozero's mock pins, mirrored in a file that another process can read and write."""

import mmap

COUNT = 28


class Header:
    """For each pin: its level as an output, how often that has changed, and whether a contact grounds it."""

    def __init__(self, path):
        if not path.exists():
            path.write_bytes(bytes(3 * COUNT))
        with path.open("r+b") as file:
            memory = memoryview(mmap.mmap(file.fileno(), 0))
        self.levels, self.edges, self.grounded = (memory[at : at + COUNT] for at in range(0, 3 * COUNT, COUNT))


def shared_factory(path):
    from gpiozero.pins.mock import MockFactory, MockPin

    header = Header(path)

    class SharedPin(MockPin):
        @property
        def _at(self):
            return int(self.info.name.removeprefix("GPIO"))

        def _get_state(self):
            return super()._get_state() and not header.grounded[self._at]

        def _change_state(self, value):
            if self._function == "output" and header.levels[self._at] != value:
                header.levels[self._at], header.edges[self._at] = value, (header.edges[self._at] + 1) % 256
            self.states.clear()  # the mock would remember every change
            return super()._change_state(value)

    return MockFactory(pin_class=SharedPin)
