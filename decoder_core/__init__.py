"""Samples in, timed words out. No devices, no captions."""
