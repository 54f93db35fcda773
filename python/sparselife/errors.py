"""What the package raises. Every message is the library's own."""

import errno


class Error(ValueError):
    """Bad input, or a pattern that cannot be run as asked."""


class ReadError(Error):
    """A file or text that was refused. `line` is that of the fault, from 1, if it has one."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line


class NotFoundError(ReadError, FileNotFoundError):
    """No such file, and no built-in pattern of that name."""

    def __init__(self, message: str, filename: str | None = None) -> None:
        super().__init__(message)
        self.errno, self.filename = errno.ENOENT, filename

    def __str__(self) -> str:
        return str(self.args[0])

    def __reduce__(self) -> tuple[type["NotFoundError"], tuple[str, str | None]]:
        return type(self), (str(self), self.filename)


class RuleError(ReadError):
    """A rule that is unknown or invalid."""


class TooLargeError(Error):
    """A pattern, array or picture past one of the documented limits."""


class OutOfMemoryError(Error, MemoryError):
    """Work that does not fit in the memory allowed. A universe keeps its last whole generation."""


class CheckpointError(Error):
    """A checkpoint or census that is damaged, or is of another run. The file is left as it is."""


class PatternWarning(UserWarning):
    """Something was left out in reading or writing a pattern."""
