"""Conway's Game of Life and its relatives, fast and exact.

A bounded board is stepped in place:

>>> import sparselife as sl
>>> board = [[0, 1, 0], [0, 1, 0], [0, 1, 0]]
>>> sl.step_board(board)
>>> board
[[0, 0, 0], [1, 1, 1], [0, 0, 0]]

A `Pattern` is a value on the infinite plane, where x grows to the right and y downwards:

>>> gun = sl.Pattern("gosper-gun")
>>> gun.advance(30 * 10**30).population == gun.population + 5 * 10**30
True
>>> sl.analyze(gun).machine.period
30
"""

from importlib import import_module
from typing import TYPE_CHECKING

from . import _native
from .board import step_board, trajectory
from .errors import (
    CheckpointError,
    Error,
    NotFoundError,
    OutOfMemoryError,
    PatternWarning,
    ReadError,
    RuleError,
    TooLargeError,
)
from .pattern import TRANSFORMS, Bounds, Pattern, pattern_names
from .rule import Rule

if TYPE_CHECKING:
    from .analysis import (
        ActiveRegion,
        Fate,
        Inventory,
        Machine,
        Match,
        Matches,
        PlacedObject,
        analyze,
        find,
        objects,
    )
    from .picture import Picture
    from .soups import Census, CensusRow, LongLived, SoupList, census
    from .universe import Outcome, Sample, Universe
else:
    # These need `dataclasses` and `json`, which would treble the time to import the package.
    def __getattr__(name: str) -> object:
        if name in __all__:
            for part in ("universe", "analysis", "soups", "picture"):
                found = vars(import_module(f".{part}", __name__))
                if name in found:
                    return globals().setdefault(name, found[name])
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})


__version__: str = _native.VERSION

__all__ = [
    "TRANSFORMS",
    "ActiveRegion",
    "Bounds",
    "Census",
    "CensusRow",
    "CheckpointError",
    "Error",
    "Fate",
    "Inventory",
    "LongLived",
    "Machine",
    "Match",
    "Matches",
    "NotFoundError",
    "Outcome",
    "OutOfMemoryError",
    "Pattern",
    "PatternWarning",
    "Picture",
    "PlacedObject",
    "ReadError",
    "Rule",
    "RuleError",
    "Sample",
    "SoupList",
    "TooLargeError",
    "Universe",
    "analyze",
    "census",
    "find",
    "objects",
    "pattern_names",
    "step_board",
    "trajectory",
]
