"""Trigram models of words: estimating, mixing, pruning, adapting, and ARPA files."""
