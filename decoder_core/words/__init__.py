"""Word lists: how entries are spelt and how they sound."""
