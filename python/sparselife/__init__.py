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

from . import _native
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
from .board import step_board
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
from .picture import Picture
from .rule import Rule
from .soups import Census, CensusRow, LongLived, SoupList, census
from .universe import Outcome, Sample, Universe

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
]
