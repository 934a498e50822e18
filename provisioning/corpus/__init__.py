"""Programmes and their caption files, made into speech to train on."""
