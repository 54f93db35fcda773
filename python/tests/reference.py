"""Life written the slow, plain way, for expected values."""

from collections import Counter

import numpy as np

AROUND = [(dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1) if dx or dy]
GLIDER = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)]

# A fuse: state 1 burns when it touches state 2, which then goes out.
FUSE = """@RULE Fuse
@TABLE
n_states:3
neighborhood:oneDimensional
symmetries:reflect
var a={0,1,2}
var b={0,1,2}
1,2,a,2
2,a,b,0
@COLORS
1 10 20 30
"""


def next_cells(cells):
    counts = Counter((x + dx, y + dy) for x, y in cells for dx, dy in AROUND)
    return {cell for cell, count in counts.items() if count == 3 or count == 2 and cell in cells}


def next_board(board, wrap=False, birth=(3,), survival=(2, 3), states=2, reach=1):
    """One generation of any rule that counts the live cells in a square, the centre apart."""
    live = (board == 1).astype(int)
    padded = np.pad(live, reach, "wrap" if wrap else "constant")
    side = 2 * reach + 1
    counts = np.lib.stride_tricks.sliding_window_view(padded, (side, side)).sum((2, 3)) - live
    lives = (board == 0) & np.isin(counts, birth) | (board == 1) & np.isin(counts, survival)
    return np.where(lives, 1, np.where(board == 0, 0, (board.astype(int) + 1) % states))


def soup(seed, height, width):
    return np.random.default_rng(seed).integers(0, 2, (height, width))
