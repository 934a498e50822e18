"""The dictionary and the topics: the files that users bring, their store, and what the decoder is given."""
