"""Training data for a network: pairs of a 25×25 torus and the same torus five generations later."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from numpy.typing import NDArray

import sparselife as sl


def batches(size: int, seed: int) -> Iterator[tuple[NDArray[np.float32], NDArray[np.float32]]]:
    """Inputs and targets without end, each of the shape (size, 1 channel, 25, 25)."""
    random = np.random.default_rng(seed)
    while True:
        density = random.uniform(0.1, 0.7, (size, 1, 1, 1))
        boards = random.random((size, 1, 25, 25)) < density
        # A few generations turn noise into the shapes that Life makes.
        sl.step_board(boards, 5, wrap=True)
        inputs, targets = sl.trajectory(boards, 5, every=5, wrap=True)
        is_alive = targets.any(axis=(1, 2, 3))
        yield inputs[is_alive].astype(np.float32), targets[is_alive].astype(np.float32)


for inputs, targets in islice(batches(4096, seed=1), 3):
    print(
        f"{len(inputs)} pairs, with {inputs.mean():.1%} alive before and {targets.mean():.1%} after"
    )
