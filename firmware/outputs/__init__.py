"""Each inserter, served by a thread of its own."""
