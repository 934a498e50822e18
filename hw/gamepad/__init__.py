"""Gamepads, through evdev."""
