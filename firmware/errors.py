class BoxError(Exception):
    """A fault that the user can mend. The message is one line: the cause, then the next step."""


class SettingError(ValueError):
    """A setting that does not agree with another, and the path of keys that leads to it."""

    def __init__(self, where: tuple[str, ...], message: str) -> None:
        super().__init__(message)
        self.where = where
