class FileFormatError(Exception):
    """A problem that prevents a whole file from being read, as opposed to a problem in one row."""

    def __init__(self, message: str, line: int | None = None, *, column: str = "", code: str = "unreadable") -> None:
        super().__init__(message)
        self.line = line
        self.column = column
        self.code = code


class ReadAborted(Exception):
    """Raised after a file's format errors have been reported, because its rows cannot be read."""
