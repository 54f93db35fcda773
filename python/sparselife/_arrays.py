"""NumPy arrays to and from bytes. NumPy is imported only when an array is met."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

from . import _native
from .errors import Error

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray


def as_matrix(rows: ArrayLike) -> NDArray[Any]:
    """The rows as an array of numbers, with no copy if they are one."""
    import numpy as np

    check_unmasked(rows)
    try:
        array = np.asarray(rows)
    except ValueError as error:
        raise Error("the rows are not all of one length") from error
    if array.ndim != 2 and array.shape != (0,):
        raise Error(f"an array of cells has two dimensions, not {array.ndim}")
    if array.dtype.kind not in "biuf":
        raise Error(f"a cell is a whole number or a boolean, not {array.dtype}")
    return array.reshape(0, 0) if array.ndim == 1 else array


def check_unmasked(rows: object) -> None:
    """Refuses an array, or a list of them, with masked cells: NumPy would read what they hide."""
    masked = sys.modules.get("numpy.ma")
    if masked and any(map(masked.is_masked, rows if isinstance(rows, list | tuple) else [rows])):
        raise Error("the array has masked cells; give them a state first, as with array.filled(0)")


def overlaps_itself(matrix: NDArray[Any]) -> bool:
    """Whether two of its cells share a byte."""
    import numpy as np

    if matrix.flags.forc:
        return False
    if matrix.shape[1] > 1 and abs(matrix.strides[1]) < matrix.itemsize:
        return True
    # The rows are evenly spaced, so if any two meet, the first meets another.
    return bool(np.shares_memory(matrix[0], matrix[1:]))


def to_bytes(array: NDArray[Any], states: int) -> bytes:
    """A byte for each cell, row after row. Every cell must be one of that many states."""
    import numpy as np

    _native.check_array_size(*array.shape)
    with np.errstate(invalid="ignore"):
        cells = array.astype(np.uint8, copy=False)
    is_exact = array.dtype in (np.uint8, np.bool_) or np.array_equal(cells, array)
    if not is_exact or cells.max(initial=0) >= states:
        row, column = divmod(int(np.argmax((cells != array) | (cells > states - 1))), len(array[0]))
        raise bad_cell(row, column, array[row, column].item(), states)
    return cells.tobytes()


def from_bytes(cells: bytes | bytearray, width: int, height: int) -> NDArray[Any]:
    import numpy as np

    return np.frombuffer(cells, np.uint8).reshape(height, width)


def bad_cell(row: int, column: int, value: object, states: int) -> Error:
    allowed = "0 or 1" if states == 2 else f"0 to {states - 1}"
    return Error(f"row {row}, column {column}: a cell must be {allowed}, not {value!r:.40}")
