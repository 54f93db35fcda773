"""A pattern's fate, its objects, and where a part of it lies.

The results have the fields of the command line's JSON. One that does not apply is None.
"""

from __future__ import annotations

import json
from dataclasses import dataclass, field, fields
from typing import Literal

from . import _native
from ._table import Table
from ._types import Count, repr_of_fields
from .pattern import Engine, Source, Transform, as_pattern


@dataclass(frozen=True, slots=True)
class Machine:
    """A gun, puffer or rake, and what it makes in each period, by apgcode."""

    kind: Literal["gun", "puffer", "rake"]
    period: int
    dx: int
    dy: int
    emits: dict[str, int] = field(hash=False)
    leaves: dict[str, int] = field(hash=False)


@dataclass(frozen=True, repr=False)
class Fate:
    """What a pattern does in the end. A list of these makes a `pandas.DataFrame`."""

    kind: Literal["dies", "still-life", "oscillator", "spaceship", "stabilizes", "grows", "unknown"]
    proved: bool
    summary: str
    rule: str
    generations_checked: int
    lifespan: int | None = None
    final_population: int | None = None
    period: int | None = None
    dx: int | None = None
    dy: int | None = None
    speed: str | None = None
    apgcode: str | None = None
    census: dict[str, int] | None = field(default=None, hash=False)
    growth_period: int | None = None
    growth_per_period: int | None = None
    growth_exponent: float | None = None
    machine: Machine | None = None
    heat: float | None = None
    rotor: int | None = None
    stator: int | None = None
    volatility: float | None = None
    mod: int | None = None
    min_population: int | None = None
    max_population: int | None = None
    min_rule: str | None = None
    max_rule: str | None = None
    min_isotropic_rule: str | None = None
    max_isotropic_rule: str | None = None
    limit: Literal["generations", "population", "time-limit", "memory"] | None = None
    population: int | None = None
    explodes: bool | None = None

    def __str__(self) -> str:
        return self.summary

    def __repr__(self) -> str:
        values = ((it.name, getattr(self, it.name)) for it in fields(self))
        return f"Fate({', '.join(f'{name}={it!r}' for name, it in values if it is not None)})"


@dataclass(frozen=True, slots=True)
class PlacedObject:
    """A still life, oscillator or ship that nothing has yet disturbed."""

    apgcode: str
    name: str | None
    x: int
    y: int
    width: int
    height: int
    population: int
    period: int
    dx: int
    dy: int
    phase: int
    direction: str | None = None
    lane: int | None = None


@dataclass(frozen=True, slots=True)
class ActiveRegion:
    """A cluster of cells that is not yet an object."""

    x: int
    y: int
    width: int
    height: int
    population: int


@dataclass(frozen=True, slots=True)
class Inventory(Table[PlacedObject]):
    """What `objects` found. It iterates over the objects, and so makes a `pandas.DataFrame`."""

    generation: int
    objects: list[PlacedObject]
    active: list[ActiveRegion]

    __repr__ = repr_of_fields

    def _table(self) -> tuple[type[PlacedObject], list[PlacedObject]]:
        return PlacedObject, self.objects


@dataclass(frozen=True, slots=True)
class Match:
    """The corner of the part's cells, once it is transformed and advanced by `phase`."""

    x: int
    y: int
    transform: Transform
    phase: int

    __repr__ = repr_of_fields


@dataclass(frozen=True, slots=True)
class Matches(Table[Match]):
    """What `find` found. It iterates over those listed, and so makes a `pandas.DataFrame`."""

    count: int
    matches: list[Match]

    __repr__ = repr_of_fields

    def _table(self) -> tuple[type[Match], list[Match]]:
        return Match, self.matches

    def __bool__(self) -> bool:
        return self.count > 0


def analyze(
    pattern: Source,
    *,
    period: Count | None = None,
    max_generations: Count = 10**9,
    max_population: Count | None = None,
    time_limit: float | Literal["auto"] | None = "auto",
    engine: Engine = "auto",
    threads: int | None = None,
    memory: Count | None = None,
    progress: bool | None = None,
) -> Fate:
    """The fate of a pattern. Its kind is "unknown" if one of the limits comes first.

    >>> fate = analyze("r-pentomino")
    >>> fate.kind, fate.lifespan, fate.census["xq4_153"]
    ('stabilizes', 1103, 6)
    >>> print(analyze("glider"))
    spaceship, period 4, c/4 diagonal: glider (xq4_153)

    The `time_limit` is in seconds: by default 10, or 60 for a pattern over 50,000 cells across.

    With a `period`, it only checks that the pattern comes back to its shape in that many
    generations, and raises a `ValueError` if it does not.

    >>> analyze("pulsar", period=30).period
    3
    """
    native = as_pattern(pattern)._native
    if time_limit == "auto":
        time_limit = _native.usual_time(native)
    limits = (period, max_generations, max_population, time_limit)
    resources = (engine, threads, memory)
    text, summary = _native.analyze(native, limits, resources, progress)
    report = json.loads(text)
    if "machine" in report:
        report["machine"] = Machine(**report["machine"])
    return Fate(summary=summary, **report)


def objects(
    pattern: Source, *, parts: bool = False, max_period: Count = 4096, progress: bool | None = None
) -> Inventory:
    """The objects of a pattern as it is now, settled or not, sorted by y, then x.

    >>> from sparselife import Pattern
    >>> gun = Pattern("gosper-gun")
    >>> [(it.name, it.direction) for it in objects(gun.advance(60))]
    [('block', None), ('block', None), ('glider', 'SE'), ('glider', 'SE')]

    Ruling out long periods is most of the work on a small active pattern, so a search should give
    a `max_period`, such as 16. `parts` takes each closed circuit apart, into its ships, its
    catalysts and what is active. It moves on to the phase with the most ships in flight, which is
    then the inventory's `generation`.

    >>> [it.name for it in objects("queen-bee-shuttle", parts=True)]
    ['block', 'block']
    """
    pattern = as_pattern(pattern)
    later, placed, active = json.loads(
        _native.objects(pattern._native, parts, max_period, progress)
    )
    return Inventory(
        pattern.generation + later,
        [PlacedObject(**report) for report in placed],
        [ActiveRegion(**report) for report in active],
    )


def find(
    part: Source, pattern: Source, *, limit: Count = 10_000, progress: bool | None = None
) -> Matches:
    """Counts the copies of `part`, in any orientation and phase, and lists the first `limit`.

    >>> from sparselife import Pattern
    >>> find("glider", Pattern("gosper-gun").advance(30 * 10**20), limit=2).count == 10**20
    True
    """
    count, listed = _native.find(
        as_pattern(part)._native, as_pattern(pattern)._native, limit, progress
    )
    return Matches(count, [Match(*match) for match in listed])
