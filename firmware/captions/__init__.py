"""Words to CEA-608 byte pairs, and back to a screen. No I/O."""
