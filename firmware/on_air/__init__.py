"""The live loop, and the processes and threads around it."""
