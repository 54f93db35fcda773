"""The kinds of argument that several functions take."""

import os
from collections.abc import Sequence
from typing import Any, SupportsIndex

# An integer, a float that is an exact one, or text such as "2^40".
Count = SupportsIndex | float | str
Path = str | os.PathLike[str]
# x, y, width and height.
Region = Sequence[SupportsIndex]


def brief(number: int) -> str:
    """A number in full, or its size if it is too long to read."""
    bits = number.bit_length()
    return str(number) if bits <= 200 else f"{'-' * (number < 0)}<a number of {bits} bits>"


def shown(value: object) -> str:
    """As `repr`, which refuses an integer of thousands of digits."""
    try:
        return repr(value)
    except ValueError:
        if not isinstance(value, int):
            raise
        return brief(value)


def repr_of_fields(self: Any) -> str:
    """The `__repr__` of a dataclass or a named tuple whose numbers may be of any size."""
    fields = getattr(self, "__dataclass_fields__", None)
    names = [it.name for it in fields.values() if it.repr] if fields else self._fields
    return f"{type(self).__name__}({', '.join(f'{it}={shown(getattr(self, it))}' for it in names)})"
