"""The bounded m×n board, and batches of them."""

from __future__ import annotations

import re
import warnings
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from . import _arrays, _native
from ._types import Count, Path
from .errors import Error, OutOfMemoryError, PatternWarning
from .rule import Rule

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

LIFE = Rule()


def step_board(
    board: list[list[Any]] | NDArray[Any],
    generations: Count = 1,
    *,
    wrap: bool = False,
    rule: Path = LIFE,
    threads: int | None = None,
    progress: bool | None = None,
) -> None:
    """Advances a list of lists or a NumPy array in place. A row is a y.

    Everything outside the board is dead, unless `wrap` joins its edges as a torus. The array may
    have any type and strides; a contiguous one of `uint8` or `bool` is fastest. Its leading axes
    are a batch of boards, which are shared among `threads`, or else among all cores. Neither an
    error nor Ctrl-C leaves it half stepped.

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
    rule = _rule(rule)
    if isinstance(board, list):
        cells, width = _read_rows(board, rule.states)
        settings = _settings(rule, (len(board), width), wrap, threads)
        _write_rows(board, _native.step_bytes(cells, settings, generations, progress), width)
        return

    array = _writable(board)
    _check_type(array, rule.states)
    settings = _settings(rule, array.shape, wrap, threads)
    if array.dtype.char in "B?":
        try:
            if array.flags.c_contiguous:
                return _native.step_array(array, settings, generations, progress)
            if array.flags.f_contiguous and array.ndim == 2 and rule == LIFE:
                # Life treats rows and columns alike.
                turned = _settings(rule, array.T.shape, wrap, threads)
                return _native.step_array(array.T, turned, generations, progress)
        except OutOfMemoryError:
            raise
        except Error:
            pass  # The way below names a bad cell's place, and takes any byte of a bool for True.
    stepped = _arrays.to_states(array, rule.states)
    _native.step_array(stepped, settings, generations, progress)
    array[...] = stepped


def trajectory(
    board: ArrayLike,
    generations: Count,
    *,
    every: Count = 1,
    wrap: bool = False,
    rule: Path = LIFE,
    threads: int | None = None,
    progress: bool | None = None,
) -> NDArray[Any]:
    """A new array of a board, or a batch, at generations 0, `every`, 2 × `every` and so on.

    Time is its first axis, and ends at `generations` or the last multiple of `every` before that.
    It has the type of the board, or `uint8` for lists. The keywords are as for `step_board`.

    >>> trajectory([[0, 1, 0], [0, 1, 0], [0, 1, 0]], 2)[:, 1].tolist()
    [[0, 1, 0], [1, 1, 1], [0, 1, 0]]
    >>> import numpy as np
    >>> trajectory(np.zeros((50, 8, 8), bool), 100, every=10, wrap=True).shape
    (11, 50, 8, 8)
    """
    import numpy as np

    rule, array = _rule(rule), _arrays.as_cells(board, batches=True)
    start = _arrays.to_states(array, rule.states)
    like = start if isinstance(board, list | tuple) else array
    _check_type(like, rule.states)
    # A wider type is converted from the bytes, so both are held at once.
    frame_bytes = start.size + (like.nbytes if like.itemsize > 1 else 0)
    count = _native.count_frames(generations, every, frame_bytes)
    frames = np.empty((count, *start.shape), np.uint8)
    frames[0] = start
    settings = _settings(rule, start.shape, wrap, threads)
    _native.fill_frames(frames, start.size, settings, every, progress)
    return frames.view(like.dtype) if like.itemsize == 1 else frames.astype(like.dtype)


def _rule(rule: Path) -> Rule:
    """Parsing takes as long as a small board's step. A name is not kept, as its file may change."""
    is_notation = type(rule) is str and re.fullmatch(r"[Bb][0-8][\w-]*/[Ss][\w-]*", rule)
    return _parsed(str(rule)) if is_notation else Rule(rule)


_parsed = lru_cache(64)(Rule)


def _settings(
    rule: Rule, shape: tuple[int, ...], wrap: bool, threads: int | None
) -> tuple[object, ...]:
    height, width = shape[-2:]
    if height == 1 and width and not wrap and re.fullmatch(r"W\d+", rule):
        cause = f"a board of one row has no room for {rule}, which draws in the row below"
        warnings.warn(f"{cause}; add rows of zeros", PatternWarning, stacklevel=3)
    return rule._native, width, height, wrap, threads


def _writable(board: NDArray[Any]) -> NDArray[Any]:
    import numpy as np

    # The checks below take a fifth as long as the step of a 256×256 board.
    if (
        type(board) is np.ndarray
        and board.flags.carray
        and board.ndim > 1
        and board.dtype.char in "B?"
    ):
        return board
    if not isinstance(board, np.ndarray):
        raise TypeError(f"a board is a list of lists or a NumPy array, not {type(board).__name__}")
    if not board.flags.writeable:
        raise Error("the array is read-only, so it cannot be stepped in place")
    array = _arrays.as_cells(board, batches=True)
    if _arrays.overlaps_itself(array):
        raise Error("the array's cells share their memory, so it cannot be stepped in place")
    return array


def _check_type(array: NDArray[Any], states: int) -> None:
    if states > {"?": 2, "b": 128}.get(array.dtype.char, 256):
        raise Error(f"an array of {array.dtype} cannot hold the rule's {states} states")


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
            raise _arrays.bad_cell([y, x], cell, states)
    return bytes(map(int, row))


def _write_rows(rows: list[list[Any]], cells: bytes, width: int) -> None:
    is_boolean = width > 0 and isinstance(rows[0][0], bool) and max(cells) <= 1
    for y, row in enumerate(rows):
        states = cells[y * width : (y + 1) * width]
        row[:] = map(bool, states) if is_boolean else states
