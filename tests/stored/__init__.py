"""A frozen sample of each stored format, which every later release must open.

After raising a format's version, run `python -m tests.stored`: it writes the missing sample beside the older ones.
With `--again` it also rewrites those of today's versions, which is right only while they are unreleased.
Every key and password in the samples is a constant of `pretence.py`, for tests only.
"""
