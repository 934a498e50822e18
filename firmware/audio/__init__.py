"""Sound from files and pipes, as 16 kHz mono."""
