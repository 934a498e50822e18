"""What the box keeps under its home: the as-aired log, recordings, and what to resume."""
