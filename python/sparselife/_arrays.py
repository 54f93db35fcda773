"""NumPy arrays to and from bytes. NumPy is imported only when an array is met."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

from . import _native
from ._types import shown
from .errors import Error

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray


def as_cells(rows: ArrayLike, *, batches: bool = False) -> NDArray[Any]:
    """The rows as an array of numbers, with no copy if they are one."""
    import numpy as np

    check_unmasked(rows)
    try:
        array = np.asarray(rows)
    except ValueError as error:
        raise Error("the rows are not all of one length") from error
    if array.ndim != 2 and array.shape != (0,) and not (batches and array.ndim > 2):
        raise Error(f"an array of cells has two dimensions, not {array.ndim}")
    if array.dtype.kind not in "biuf":
        raise Error(f"a cell is a whole number or a boolean, not {array.dtype}")
    cells = array.reshape(0, 0) if array.ndim == 1 else array
    _native.check_array_size(*cells.shape[-2:])
    return cells


def check_unmasked(rows: object) -> None:
    """Refuses an array, or a list of them, with masked cells: NumPy would read what they hide."""
    masked = sys.modules.get("numpy.ma")
    if masked and any(map(masked.is_masked, rows if isinstance(rows, list | tuple) else [rows])):
        raise Error("the array has masked cells; give them a state first, as with array.filled(0)")


def overlaps_itself(array: NDArray[Any]) -> bool:
    """Whether two of its cells share a byte."""
    import numpy as np

    if array.flags.forc:
        return False
    # The parts along an axis are evenly spaced, so if any two meet, the first meets another.
    return bool(np.shares_memory(array[:1], array[1:])) or overlaps_itself(array[0, ...])


def to_states(array: NDArray[Any], states: int) -> NDArray[Any]:
    """A byte for each cell, row after row. Every cell must be one of that many states."""
    import numpy as np

    with np.errstate(invalid="ignore"):
        cells = array.astype(np.uint8, order="C", copy=False)
    is_exact = array.dtype in (np.uint8, np.bool_) or np.array_equal(cells, array)
    if not is_exact or cells.max(initial=0) >= states:
        place = np.unravel_index(np.argmax((cells != array) | (cells > states - 1)), array.shape)
        raise bad_cell([*map(int, place)], array[place].item(), states)
    return cells


def from_bytes(cells: bytes | bytearray, width: int, height: int) -> NDArray[Any]:
    import numpy as np

    return np.frombuffer(cells, np.uint8).reshape(height, width)


def bad_cell(place: list[int], value: object, states: int) -> Error:
    *batch, row, column = place
    where = f"{f'board {batch}, ' if batch else ''}row {row}, column {column}"
    allowed = "0 or 1" if states == 2 else f"0 to {states - 1}"
    return Error(f"{where}: a cell must be {allowed}, not {shown(value):.40}")
