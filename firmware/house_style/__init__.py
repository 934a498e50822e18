"""How a station writes: replacements, numbers, rude words and spoken commands. No I/O."""
