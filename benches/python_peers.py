#!/usr/bin/env python3
"""Times the Python package beside NumPy, SciPy and python-lifelib, and checks that they agree."""

import argparse
import itertools
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.signal import convolve2d

import sparselife as sl

SIDE, GENERATIONS = 1024, 100
# One board: its shape and type, and whether it wraps.
BOARDS = [
    ((256, 256), "uint8", True),
    ((256, 256), "uint8", False),
    ((257, 301), "bool", True),
    ((511, 513), "bool", True),
    ((1024, 1024), "uint8", True),
    ((1024, 1024), "uint8", False),
    ((4096, 4096), "uint8", True),
]
BATCHES = [(100_000, 32, 32), (100_000, 25, 25)]
# NumPy is fastest on a batch when it takes few enough boards at a time to stay in the cache.
CHUNKS = [64, 256, 1024]
PERIOD_BOUNDS = [16, 30, 4096]
GLIDER = "bo$2bo$3o!"
# Long enough for nearly every collision to end.
SETTLING = 512

# The second glider's turn, as each package names it.
TURNS: list[tuple[sl.pattern.Transform, str]] = [("cw", "rcw"), ("half", "rot180")]
# Its turn, by its place in that list, then its phase and its shift.
Collision = tuple[int, int, int, int]


def best_of(runs: int, work: Callable[[], Any]) -> tuple[float, Any]:
    timed = []
    for _ in range(runs):
        start = time.perf_counter()
        result = work()
        timed.append(time.perf_counter() - start)
    return min(timed), result


def import_seconds(runs: int) -> float:
    script = (
        "import sys, time; start = time.perf_counter(); import sparselife; "
        "print(time.perf_counter() - start); assert 'numpy' not in sys.modules"
    )
    return min(float(subprocess.check_output([sys.executable, "-c", script])) for _ in range(runs))


def rolled(board: Any, wrap: bool) -> Any:
    """The quickest way that we know with `np.roll`: four rolls, not the usual eight."""
    cells = board.view(np.uint8) if wrap else np.pad(board.view(np.uint8), 1)
    rows = cells + np.roll(cells, 1, -2) + np.roll(cells, -1, -2)
    block = rows + np.roll(rows, 1, -1) + np.roll(rows, -1, -1)
    lives = (block == 3) | (block == 4) & cells.view(bool)
    return (lives if wrap else lives[1:-1, 1:-1]).view(board.dtype)


def roll_in_chunks(batch: Any, wrap: bool, chunk: int) -> None:
    for first in range(0, len(batch), chunk):
        batch[first : first + chunk] = rolled(batch[first : first + chunk], wrap)


def one_generation(shape: tuple[int, ...], dtype: str, wrap: bool, runs: int) -> None:
    ours = np.random.default_rng(1).integers(0, 2, shape, np.uint8).astype(dtype)
    theirs = ours.copy()
    if len(shape) == 2:
        runs *= max(1, 10**7 // ours.size)
        peer, job = "`np.roll`", f"A {shape[0]}×{shape[1]} `{dtype}` array"

        def step() -> None:
            nonlocal theirs
            theirs = rolled(theirs, wrap)

        their_time, _ = best_of(runs, step)
    else:
        peer, job = "`np.roll` in chunks", f"{shape[0]:,} boards of {shape[1]}×{shape[2]}"
        steps = [partial(roll_in_chunks, theirs, wrap, chunk) for chunk in CHUNKS]
        their_time = min(best_of(runs, step)[0] for step in steps)
        runs *= len(CHUNKS)
    our_time, _ = best_of(runs, lambda: sl.step_board(ours, wrap=wrap))
    if not np.array_equal(ours, theirs):
        sys.exit("the boards differ")
    row(f"{job}, {'wrapped, ' * wrap}1 generation", our_time, peer, their_time)


def convolved(board: Any) -> Any:
    around = np.array([[1, 1, 1], [1, 0, 1], [1, 1, 1]], np.uint8)
    for _ in range(GENERATIONS):
        counts = convolve2d(board, around, mode="same")
        board = ((counts == 3) | (counts == 2) & (board == 1)).astype(np.uint8)
    return board


def stepped(board: Any) -> Any:
    board = board.copy()
    sl.step_board(board, GENERATIONS)
    return board


def collisions(count: int) -> list[Collision]:
    """Gliders that meet at a right angle or head on, on nearby lanes, from ever further apart."""
    lanes = itertools.product(range(100), range(4), range(-9, 10))
    pairs = (
        [(0, phase, 12 + gap, lane // 2), (1, phase, 14 + gap + lane, 14 + gap)]
        for gap, phase, lane in lanes
    )
    return list(itertools.islice(itertools.chain.from_iterable(pairs), count))


def named_here(work: list[Collision]) -> list[str | None]:
    """The apgcode of what each leaves, if that repeats as a whole.

    The loops test that first, since lifelib's `apgcode` searches long before it gives up.
    """
    glider, names = sl.Pattern(GLIDER), []
    for turn, phase, x, y in work:
        both = glider | glider.advance(phase).transform(TURNS[turn][0]).shift(x, y)
        ash = both.advance(SETTLING)
        repeats = ash and ash.advance(4).at(0, 0) == ash.at(0, 0)
        names.append(ash.apgcode if repeats else None)
    return names


def named_by_lifelib(tree: Any, work: list[Collision]) -> list[str | None]:
    glider, names = tree.pattern(GLIDER), []
    for turn, phase, x, y in work:
        both = glider + glider[phase].transform(TURNS[turn][1]).shift(x, y)
        ash = both[SETTLING]
        repeats = ash.nonempty() and ash[4].digest() == ash.digest()
        names.append(ash.apgcode if repeats else None)
    return names


def shown(seconds: float) -> str:
    return f"{seconds * 1e6:.0f} µs" if seconds < 1e-3 else f"{seconds * 1e3:,.1f} ms"


def row(job: str, ours: float, peer: str, theirs: float) -> None:
    cells = (job, shown(ours), peer, shown(theirs), f"{theirs / ours:.1f}×")
    print(f"| {' | '.join(cells)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3, help="take the best of this many")
    parser.add_argument("--collisions", type=int, default=10_000)
    parser.add_argument("--no-lifelib", action="store_true", help="leave out the collisions")
    args = parser.parse_args()

    print("| Job | sparselife | Peer | Its time | Ratio |\n|---|--:|---|--:|--:|")
    print(f"| `import sparselife` | {shown(import_seconds(args.runs))} | | | |")
    for shape, dtype, wrap in BOARDS:
        one_generation(shape, dtype, wrap, args.runs)
    for batch in BATCHES:
        one_generation(batch, "uint8", True, args.runs)

    board = np.random.default_rng(1).integers(0, 2, (SIDE, SIDE), np.uint8)
    ours, result = best_of(args.runs, lambda: stepped(board))
    theirs, expected = best_of(args.runs, lambda: convolved(board))
    if not np.array_equal(result, expected):
        sys.exit("the boards differ")
    row(f"A {SIDE}×{SIDE} array, {GENERATIONS} generations", ours, "`convolve2d`", theirs)

    active = sl.Pattern("r-pentomino").advance(45)
    for bound in PERIOD_BOUNDS:
        ours, _ = best_of(5 * args.runs, partial(sl.objects, active, max_period=bound))
        job = f"`objects` on {active.population} active cells, `max_period={bound}`"
        print(f"| {job} | {shown(ours)} | | | |")

    if not args.no_lifelib:
        import lifelib

        work, session = collisions(args.collisions), lifelib.load_rules("b3s23")
        ours, names = best_of(args.runs, lambda: named_here(work))
        theirs, expected = best_of(
            args.runs, lambda: named_by_lifelib(session.lifetree(n_layers=1), work)
        )
        if names != expected:
            sys.exit("the names differ")
        row(f"{len(work):,} two-glider collisions", ours, "python-lifelib", theirs)


if __name__ == "__main__":
    main()
