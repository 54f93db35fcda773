"""The progress bar of long work. The native half makes one, and calls it as the work goes on."""

import sys
import time
from typing import Any

from ._types import brief

DELAY_SECONDS = 0.5
# A count can be too large for a float, so the bar holds only the share that is done.
STEPS = 1000


class Bar:
    """Appears after a delay. Unless told, it does so only in a terminal or a notebook."""

    def __init__(self, is_wanted: bool | None, unit: str) -> None:
        is_notebook = type(sys.stderr).__module__.startswith("ipykernel")
        is_watched = is_notebook or bool(sys.stderr and sys.stderr.isatty())
        self.is_shown = is_watched if is_wanted is None else is_wanted
        self.unit = unit
        self.due = time.monotonic() + (0 if is_wanted else DELAY_SECONDS)
        self.tqdm: Any = None

    def show(self, done: int, total: int | None) -> None:
        if not self.is_shown or time.monotonic() < self.due:
            return
        if self.tqdm is None:
            from tqdm import tqdm

            layout = (
                "{percentage:3.0f}%|{bar}| {desc} [{elapsed}]" if total else "{desc} [{elapsed}]"
            )
            self.tqdm = tqdm(total=STEPS, bar_format=layout, leave=False)
        self.tqdm.n = STEPS * done // total if total else 0
        self.tqdm.set_description_str(f"{brief(done)} {self.unit}" if self.unit else "working")

    def close(self) -> None:
        if self.tqdm is not None:
            self.tqdm.close()
