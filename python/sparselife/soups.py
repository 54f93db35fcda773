"""Running random soups, and counting the objects that they leave."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from typing import Any

from . import _native
from . import rule as rules
from ._table import Table
from ._types import Count, Path
from .analysis import Machine
from .pattern import Pattern


@dataclass(frozen=True, slots=True)
class CensusRow:
    """One kind of object. `examples` are the seeds of the first three soups that left it."""

    apgcode: str
    name: str | None
    count: int
    share: float
    examples: list[str]
    speed: str | None = None


@dataclass(frozen=True, slots=True)
class MachineCount(Machine):
    """One kind of machine, how many soups made it, and the seeds of the first three."""

    count: int
    examples: list[str] = field(hash=False)


@dataclass(frozen=True, slots=True)
class LongLived:
    """A soup that was slow to settle."""

    seed: str
    lifespan: int


@dataclass(frozen=True, slots=True)
class SoupList:
    """Soups that did not end as objects with names, with the seeds of the first hundred."""

    count: int
    seeds: list[str]


@dataclass(frozen=True)
class Census(Table[CensusRow]):
    """What the soups left. It iterates over its rows, and so makes a `pandas.DataFrame`.

    `objects` has the count of each apgcode, and `rows` the same with more, commonest first.
    """

    rule: str
    seed: str
    symmetry: str
    size: tuple[int, int]
    density: float
    soups: int
    planned_soups: int
    objects: dict[str, int] = field(repr=False)
    examples: dict[str, list[str]] = field(repr=False)
    rows: list[CensusRow] = field(repr=False)
    longest_lived: list[LongLived] = field(repr=False)
    growing: SoupList = field(repr=False)
    exploded: SoupList = field(repr=False)
    undecided: SoupList = field(repr=False)
    unnamed: SoupList = field(repr=False)
    machines: list[MachineCount] = field(repr=False, default_factory=list)

    @staticmethod
    def load(path: Path) -> Census:
        """Reads what `save` or the command line wrote."""
        return _wrap(_native.Census.load(path))

    def save(self, path: Path) -> None:
        """Writes it as JSON, whole or not at all."""
        self._native.save(path)

    def merge(self, *others: Census) -> Census:
        """The sum of this and other shards of the same search.

        >>> first, second = (census("demo", 20, shard=(index, 2)) for index in (1, 2))
        >>> first.merge(second) == census("demo", 20)
        True
        """
        merged = self._native
        for other in others:
            if not isinstance(other, Census):
                raise TypeError(f"merge takes censuses, not a {type(other).__name__}")
            merged = merged.merge(other._native)
        return _wrap(merged)

    def soup(self, seed: str) -> Pattern:
        """The soup of one of this search's seeds, such as an example."""
        width, height = self.size
        name = f"soup:{seed}/{self.symmetry}/{width}x{height}/{self.density}"
        return Pattern(name, rule=self.rule)

    @property
    def _native(self) -> _native.Census:
        # Kept out of the fields, so that `dataclasses.asdict` gives plain data.
        native: _native.Census = self.__dict__["native"]
        return native

    def _table(self) -> tuple[type[CensusRow], list[CensusRow]]:
        return CensusRow, self.rows

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (self._native.to_json(),)


def census(
    seed: str,
    soups: Count,
    *,
    rule: Path | None = None,
    symmetry: str = "C1",
    size: int | tuple[int, int] = 16,
    density: float = 0.5,
    shard: tuple[int, int] = (1, 1),
    max_generations: Count | None = None,
    max_population: Count | None = None,
    threads: int | None = None,
    memory: Count | None = None,
    checkpoint: Path | None = None,
    checkpoint_every: float = 60.0,
    progress: bool | None = None,
) -> Census:
    """Runs the soups whose seeds are `seed` followed by 0, 1, 2 and so on, as Catagolue does.

    >>> [row.name for row in census("demo", 200)][:3]
    ['block', 'blinker', 'beehive']

    `shard=(3, 8)` runs only the third of eight slices. With a `checkpoint`, the search goes on from
    that file if there is one, and writes it every `checkpoint_every` seconds, at Ctrl-C and at the
    end. A write that fails on the way gives a `RuntimeWarning`, and the search goes on.
    """
    width, height = size if isinstance(size, tuple | list) else (size, size)
    found = _native.search(
        (seed, soups, tuple(shard)),
        (symmetry, width, height, density),
        # A census counts live cells, which are the same under the plain rule.
        rules.unwrap(rule and rules.Rule(rule, keep_states=False)),
        (max_generations, max_population, threads, memory),
        None if checkpoint is None else (checkpoint, checkpoint_every),
        progress,
    )
    return _wrap(found)


def _wrap(native: _native.Census) -> Census:
    report = json.loads(native.to_json())
    plain = ("rule", "seed", "symmetry", "density", "soups", "planned_soups", "objects", "examples")
    soup_lists = ("growing", "exploded", "undecided", "unnamed")
    fields = {name: report[name] for name in plain}
    fields |= {name: SoupList(**report[name]) for name in soup_lists}
    census = Census(
        size=tuple(report["size"]),
        rows=[CensusRow(**row) for row in json.loads(native.rows())],
        longest_lived=[LongLived(**soup) for soup in report["longest_lived"]],
        machines=[MachineCount(**machine) for machine in report["machines"]],
        **fields,
    )
    census.__dict__["native"] = native
    return census


# Stored pickles name this function and its argument.
def _unpickle(text: str) -> Census:
    return _wrap(_native.Census.from_json(text))
