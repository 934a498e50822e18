"""Noticing faults, and telling people and systemd."""
