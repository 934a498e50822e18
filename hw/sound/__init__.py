"""Sound cards, through PortAudio. Each driver is a program of its own, because a pulled device can hang or abort it."""
