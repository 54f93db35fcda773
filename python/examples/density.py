"""Density against time: the mean over 1,000 random tori, from each of three starting densities."""

import numpy as np

import sparselife as sl

EVERY = 100
starts = np.array([0.1, 0.375, 0.7])
noise = np.random.default_rng(1).random((len(starts), 1000, 64, 64), np.float32)
tori = noise < starts[:, None, None, None]

# The axes are time, starting density, torus, y and x.
frames = sl.trajectory(tori, 1000, every=EVERY, wrap=True)
density = frames.mean(axis=(2, 3, 4))

print("generation", *(f"{start:6.3f}" for start in starts))
for frame, row in enumerate(density):
    print(f"{frame * EVERY:10}", *(f"{mean:6.4f}" for mean in row))
