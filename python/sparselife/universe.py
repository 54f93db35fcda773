"""A pattern in an engine, for long runs and for editing."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, SupportsIndex

from . import _native
from . import pattern as patterns
from . import rule as rules
from ._types import Count, Path, brief, repr_of_fields
from .errors import Error
from .pattern import Bounds, Engine, Pattern, Source, as_pattern, coordinates
from .rule import Rule


@dataclass(frozen=True, slots=True)
class Sample:
    """One generation of a run. The bounds are None if nothing lives."""

    generation: int
    population: int
    x: int | None = None
    y: int | None = None
    width: int | None = None
    height: int | None = None

    __repr__ = repr_of_fields


@dataclass(frozen=True, slots=True)
class Outcome:
    """How a run ended.

    If it settled, `lifespan` is exactly when, counted from the universe's first pattern or, if
    cells have been edited, from the start of this run.
    """

    stopped: Literal["generations", "died", "settled", "population", "time-limit", "memory"]
    generation: int
    population: int
    seconds: float
    lifespan: int | None
    samples: list[Sample] = field(repr=False)

    __repr__ = repr_of_fields


class Universe:
    """A pattern that changes. It keeps what its engine has learned from one call to the next.

    >>> universe = Universe("r-pentomino")
    >>> universe.advance(1103)
    >>> universe.generation, universe.population
    (1103, 116)

    `threads` defaults to every core, and `memory`, in bytes, to half of what is free. After Ctrl-C
    or an error it holds its last whole generation, and can go on.

    With a `checkpoint`, it starts from that file if there is one. The file is written every
    `checkpoint_every` seconds and at the end of each `advance` and `run`, however that comes.
    Such a universe cannot be edited.
    """

    def __init__(
        self,
        pattern: Source | None = None,
        *,
        rule: Path | None = None,
        engine: Engine = "auto",
        threads: int | None = None,
        memory: Count | None = None,
        checkpoint: Path | None = None,
        checkpoint_every: float = 60.0,
    ) -> None:
        self._resources = (engine, threads, memory)
        saving = None if checkpoint is None else (checkpoint, checkpoint_every)
        start = Pattern(pattern, rule=rule)
        self._native = _native.Universe(start._native, self._resources, saving)
        self.samples: list[Sample] = []
        """Those of the last `run`, even if it was interrupted."""

    @property
    def rule(self) -> Rule:
        """The rule and its grid, as a string."""
        return rules.wrap(self._native.rule())

    @property
    def generation(self) -> int:
        """The generation number."""
        return self._native.generation()

    @property
    def population(self) -> int:
        """The number of live cells."""
        return self._native.population()

    @property
    def bounds(self) -> Bounds | None:
        """The rectangle around the cells, or None if there are none."""
        bounds = self._native.bounds()
        return Bounds(*bounds) if bounds else None

    @property
    def engine(self) -> str:
        """The engine that holds the cells now: under "auto", the one chosen last."""
        return self._native.engine()

    @property
    def memory_used(self) -> int:
        """The bytes that the engine is using."""
        return self._native.memory_used()

    def pattern(self) -> Pattern:
        """The present generation, as a value."""
        return patterns.wrap(self._native.pattern())

    def advance(self, generations: Count = 1, *, progress: bool | None = None) -> None:
        """Advances by that many generations.

        Long work shows a progress bar in a terminal or a notebook; `progress` turns it on or off.
        """
        self._native.advance(generations, progress)

    def run(
        self,
        generations: Count | None = None,
        *,
        to: Count | None = None,
        until: str | Iterable[str] | None = None,
        time_limit: float | None = None,
        every: Count | None = None,
        progress: bool | None = None,
    ) -> Outcome:
        """Advances by `generations`, or `to` a generation, unless something stops it first.

        `until` is "died", "settled", "population>=N" or "population<=N", or several of them.
        `time_limit` is in seconds.

        >>> Universe("diehard").run(until="died").generation
        130
        >>> Universe("r-pentomino").run(until="settled").lifespan
        1103

        `every` takes a sample that often, or at 0, 1, 2, 4 and so on if it is "log". The population
        is then tested only at the samples.

        >>> [sample.population for sample in Universe("r-pentomino").run(4, every=1).samples]
        [5, 6, 7, 9, 8]
        """
        conditions = [until] if isinstance(until, str) else list(until or ())
        if generations is not None and to is not None:
            raise Error("give generations or to, but not both")
        if generations is None and to is None and time_limit is None and not conditions:
            raise Error("the run would never end; give generations, to, until or time_limit")
        limits = (generations, to, conditions, time_limit)
        try:
            stopped, seconds, lifespan = self._native.run(limits, every, progress)
        finally:
            if (taken := self._native.take_samples()) is not None:
                self.samples = [Sample(at, cells, *bounds or ()) for at, cells, bounds in taken]
        facts = (self.generation, self.population, seconds, lifespan, self.samples)
        return Outcome(json.loads(stopped), *facts)

    def paste(self, pattern: Source) -> None:
        """Sets the cells that are in `pattern`, and leaves all others as they are."""
        self._native.paste(as_pattern(pattern)._native)

    def clear(self, x: SupportsIndex, y: SupportsIndex, width: Count, height: Count) -> None:
        """Empties a rectangle."""
        self._native.clear((x, y, width, height))

    def __getitem__(self, cell: tuple[SupportsIndex, SupportsIndex]) -> int:
        """The state of `universe[x, y]`."""
        return self._native.get(*coordinates(cell))

    def __contains__(self, cell: tuple[SupportsIndex, SupportsIndex]) -> bool:
        return self[cell] != 0

    def __iter__(self) -> Iterator[tuple[int, int]]:
        return iter(self.pattern())

    def __setitem__(self, cell: tuple[SupportsIndex, SupportsIndex], state: SupportsIndex) -> None:
        """Gives `universe[x, y]` a state.

        >>> universe = Universe("block")
        >>> universe[0, 0] = 0
        >>> universe.advance()
        >>> universe[0, 0]
        1
        """
        self._native.set(*coordinates(cell), state)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (self.pattern(), *self._resources)

    def __repr__(self) -> str:
        try:
            facts = f"generation {brief(self.generation)}, population {brief(self.population)}"
            return f"<Universe: {self.rule}, {facts}>"
        except RuntimeError:
            return "<Universe: busy>"

    def _repr_png_(self) -> bytes:
        return self.pattern()._repr_png_()


# Stored pickles name this function and its arguments.
def _unpickle(
    pattern: Pattern, engine: Engine, threads: int | None, memory: int | None
) -> Universe:
    return Universe(pattern, engine=engine, threads=threads, memory=memory)
