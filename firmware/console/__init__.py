"""The web console: a program of its own, started by the box."""
