class BoxError(Exception):
    """A fault that the user can mend. The message is one line: the cause, then the next step."""
