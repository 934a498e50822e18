class InserterError(Exception):
    """The message is one line: the cause, then the next step."""


class RefusalError(InserterError):
    """It heard us, and did not do as it was asked."""
