"""The kinds of argument that several functions take."""

import os
from collections.abc import Sequence
from typing import SupportsIndex

# An integer, a float that is an exact one, or text such as "2^40".
Count = SupportsIndex | float | str
Path = str | os.PathLike[str]
# x, y, width and height.
Region = Sequence[SupportsIndex]


def brief(number: int) -> str:
    """A number in full, or its size if it is too long to read."""
    bits = number.bit_length()
    return str(number) if bits <= 200 else f"<a number of {bits} bits>"
