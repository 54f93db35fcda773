"""The bounded m×n board, stepped in place."""

from __future__ import annotations

import re
import warnings
from typing import TYPE_CHECKING, Any

from . import _arrays, _native
from ._types import Count, Path
from .errors import Error, PatternWarning
from .rule import Rule

if TYPE_CHECKING:
    from numpy.typing import NDArray

LIFE = Rule()


def step_board(
    board: list[list[Any]] | NDArray[Any],
    generations: Count = 1,
    *,
    wrap: bool = False,
    rule: Path = LIFE,
    progress: bool | None = None,
) -> None:
    """Advances a list of lists or a NumPy array in place. A row is a y.

    Everything outside the board is dead, unless `wrap` joins its edges as a torus. The array may
    have any type and strides. After an error or Ctrl-C the board is as it was.

    >>> board = [[1, 1], [1, 0]]
    >>> step_board(board)
    >>> board
    [[1, 1], [1, 1]]
    >>> import numpy as np
    >>> torus = np.zeros((5, 5), bool)
    >>> torus[0, [4, 0, 1]] = True
    >>> step_board(torus, 10**30 + 1, wrap=True)
    >>> torus[:, 0].tolist()
    [True, True, False, False, True]
    """
    rule = Rule(rule)

    def stepped(cells: bytes, width: int) -> bytes:
        if 0 < width == len(cells) and not wrap and re.fullmatch(r"W\d+", rule):
            cause = f"a board of one row has no room for {rule}, which draws in the row below"
            warnings.warn(f"{cause}; add rows of zeros", PatternWarning, stacklevel=3)
        return _native.step_board(cells, width, generations, wrap, rule._native, progress)

    if isinstance(board, list):
        cells, width = _read_rows(board, rule.states)
        _write_rows(board, stepped(cells, width), width)
    else:
        _check_writable(board, rule.states)
        matrix = _arrays.as_matrix(board)
        if _arrays.overlaps_itself(matrix):
            raise Error("the array's cells share their memory, so it cannot be stepped in place")
        height, width = matrix.shape
        cells = stepped(_arrays.to_bytes(matrix, rule.states), width)
        matrix[...] = _arrays.from_bytes(cells, width, height)


def _check_writable(board: NDArray[Any], states: int) -> None:
    import numpy as np

    if not isinstance(board, np.ndarray):
        raise TypeError(f"a board is a list of lists or a NumPy array, not {type(board).__name__}")
    if not board.flags.writeable:
        raise Error("the array is read-only, so it cannot be stepped in place")
    if states > {"b": 2, "i": 128 if board.itemsize == 1 else 256}.get(board.dtype.kind, 256):
        raise Error(f"an array of {board.dtype} cannot hold the rule's {states} states")


def _read_rows(rows: list[list[Any]], states: int) -> tuple[bytes, int]:
    if not all(isinstance(row, list) for row in rows):
        raise Error("each row of a board is a list")
    if len(set(map(id, rows))) < len(rows):
        raise Error("two rows are one list, as [[0] * n] * m makes; give each row its own")
    width = len(rows[0]) if rows else 0
    _native.check_array_size(width, len(rows))
    for y, row in enumerate(rows):
        if len(row) != width:
            raise Error(
                f"row {y}, column {min(len(row), width)}: the board is ragged; "
                f"this row has length {len(row)} and row 0 has length {width}"
            )
    return b"".join(_read_row(y, row, states) for y, row in enumerate(rows)), width


def _read_row(y: int, row: list[Any], states: int) -> bytes:
    try:
        if max(cells := bytes(row), default=0) < states:
            return cells
    except (TypeError, ValueError):
        pass  # Floats may still be whole; anything else is named below.
    for x, cell in enumerate(row):
        if cell not in range(states):
            raise _arrays.bad_cell(y, x, cell, states)
    return bytes(map(int, row))


def _write_rows(rows: list[list[Any]], cells: bytes, width: int) -> None:
    is_boolean = width > 0 and isinstance(rows[0][0], bool) and max(cells) <= 1
    for y, row in enumerate(rows):
        states = cells[y * width : (y + 1) * width]
        row[:] = map(bool, states) if is_boolean else states
