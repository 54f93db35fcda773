"""Patterns as immutable values."""

from __future__ import annotations

import operator
import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import IO, TYPE_CHECKING, Any, Literal, NamedTuple, SupportsIndex, final, get_args

from . import _arrays, _native
from . import rule as rules
from ._types import Count, Path, Region, brief, repr_of_fields
from .errors import Error
from .rule import Rule

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, DTypeLike, NDArray

    from .picture import Picture

Engine = Literal["auto", "set", "tiles", "hash"]
Format = Literal["rle", "cells", "life105", "life106", "mc", "mcell", "json"]
Theme = Literal["dark", "light"]
Transform = Literal["identity", "cw", "half", "ccw", "flip-x", "flip-y", "swap-xy", "swap-xy-flip"]

TRANSFORMS: tuple[Transform, ...] = get_args(Transform)


class Bounds(NamedTuple):
    """A rectangle of cells. (x, y) is its top-left one."""

    x: int
    y: int
    width: int
    height: int

    def __repr__(self) -> str:
        return repr_of_fields(self)


@final
class Pattern:
    """Cells on the plane, with their rule and generation. It never changes.

    `source` is a name such as `"long boat"`, an apgcode, `soup:SEED`, `"random"` (whose `name` then
    gives the soup), a path, an open file, or a file's text or bytes, in any format. `rule` replaces
    its rule, and `index` picks one of several patterns, from 1. `rule_dirs` is as for `Rule`. A
    file under History or Super is read under the plain rule, unless `keep_states` is set or `rule`
    is such a rule.

    >>> glider = Pattern("bo$2bo$3o!")
    >>> glider.advance(4) == glider.shift(1, 1)
    True
    >>> (glider | Pattern("block").shift(10, 0)).population
    9

    Patterns are equal when their cells and rules are. Generations and names do not count.
    """

    __slots__ = ("_native", "__weakref__")
    _native: _native.Pattern

    def __new__(
        cls,
        source: Source | None = None,
        *,
        rule: Path | None = None,
        index: int | None = None,
        rule_dirs: Path | Iterable[Path] = (),
        keep_states: bool = False,
    ) -> Pattern:
        if source is None or isinstance(source, Pattern):
            if index not in (None, 1):
                raise Error(f"there is no pattern {index}: the source is only one")
            pattern = cls.from_cells(()) if source is None else source
            if rule is None:
                return pattern
            return pattern.replace(rule=Rule(rule, rule_dirs=rule_dirs))
        text = rule._native if isinstance(rule, Rule) else rule and os.fspath(rule)
        reading = (text, index, rules.folders(rule_dirs), keep_states)
        if isinstance(source, os.PathLike):
            return wrap(_native.load(source, reading))
        if isinstance(source, str) and source != "-":
            return wrap(_native.resolve(source, reading))
        return wrap(_native.read(_content(source), reading))

    @staticmethod
    def from_cells(
        cells: Iterable[Sequence[SupportsIndex]] | Mapping[tuple[int, int], int],
        *,
        rule: Path | None = None,
    ) -> Pattern:
        """The pattern of `(x, y)` pairs, `(x, y, state)` triples, or a dict of pairs to states.

        >>> Pattern.from_cells([(0, 0), (1, 0), (2, 0)]).advance(1).cells()
        [(1, -1), (1, 0), (1, 1)]
        """
        if isinstance(cells, Mapping):
            listed = [(*cell, state) for cell, state in cells.items()]
        else:
            _arrays.check_unmasked(cells)
            rows = cells.tolist() if hasattr(cells, "tolist") else cells
            listed = [(*cell, 1) if len(cell) == 2 else tuple(cell) for cell in rows]
        if any(len(cell) != 3 for cell in listed):
            raise Error("a cell is (x, y) or (x, y, state); rows of states go to from_array")
        return wrap(_native.Pattern.from_cells(listed, rules.unwrap(rule)))

    @staticmethod
    def from_array(
        array: ArrayLike,
        *,
        x: SupportsIndex | None = None,
        y: SupportsIndex | None = None,
        rule: Path | None = None,
    ) -> Pattern:
        """The pattern of an array's states. A row is a y, and `array[0][0]` goes to (x, y).

        >>> Pattern.from_array([[0, 1], [1, 1]], x=10).cells()
        [(11, 0), (10, 1), (11, 1)]

        Without `x` and `y` that is (0, 0), unless the rule has a grid: then an array of the grid's
        size fills it, and a smaller one is centred if its cells would not otherwise fit.

        >>> torus = Pattern.from_array([[1, 0, 0, 0], [0, 0, 0, 1]], rule="B3/S23:T4,2")
        >>> torus.shift(1, 0).to_array(torus.grid).tolist()
        [[0, 1, 0, 0], [1, 0, 0, 0]]
        """
        matrix, native_rule = _arrays.as_cells(array), rules.unwrap(rule)
        states = _arrays.to_states(matrix, native_rule.states() if native_rule else 2).tobytes()
        region = (0 if x is None else x, 0 if y is None else y, *reversed(matrix.shape))
        is_placed = x is not None or y is not None
        return wrap(_native.Pattern.from_array(states, region, is_placed, native_rule))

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
    def grid(self) -> Bounds | None:
        """The rectangle of the rule's grid, or None unless that is finite both ways."""
        grid = self._native.grid()
        return Bounds(*grid) if grid else None

    @property
    def name(self) -> str | None:
        """The name that its file gave it. Cutting or combining drops it, with the other notes."""
        return self._native.notes()[0]

    @property
    def author(self) -> str | None:
        """Who found or built it."""
        return self._native.notes()[1]

    @property
    def comments(self) -> tuple[str, ...]:
        """Its file's comments, in order."""
        return tuple(self._native.notes()[2])

    @property
    def apgcode(self) -> str | None:
        """The code of a still life, oscillator or spaceship, and otherwise, or after 10 s, None.

        >>> Pattern("glider").apgcode
        'xq4_153'
        """
        return _native.apgcode(self._native)

    def cells(self) -> list[tuple[int, int]]:
        """The `(x, y)` of each cell that is not empty, sorted by y, then x. The limit is 2**26."""
        (left, top), cells = self._native.cells()
        return [(left + x, top + y) for x, y, _ in cells]

    def states(self) -> dict[tuple[int, int], int]:
        """The same cells, with their states.

        >>> Pattern("x = 3, y = 1, rule = WireWorld\\nBAC!").advance(1).states()
        {(0, 0): 3, (1, 0): 2, (2, 0): 1}
        """
        (left, top), cells = self._native.cells()
        return {(left + x, top + y): state for x, y, state in cells}

    def state_counts(self) -> dict[int, int]:
        """The number of cells in each state that occurs, but for 0."""
        return dict(self._native.state_counts())

    def to_array(self, region: Region | None = None, *, dtype: DTypeLike = "uint8") -> NDArray[Any]:
        """The states within the bounds, or within `(x, y, width, height)`. A row is a y.

        >>> Pattern("glider").to_array().tolist()
        [[0, 1, 0], [0, 0, 1], [1, 1, 1]]

        `pattern.to_array(pattern.grid)` is the whole of a finite grid. Past 2**30 cells it raises
        `TooLargeError`.
        """
        window = (self.bounds or (0, 0, 0, 0)) if region is None else tuple(region)
        return _arrays.from_bytes(*self._native.to_array(window)).astype(dtype, copy=False)

    def to_text(self, format: Format = "rle") -> str:
        """The text of a file. A `PatternWarning` tells of anything that the format loses.

        >>> Pattern("xs4_33").replace(name="Block").to_text("cells")
        '!Name: Block\\nOO\\nOO\\n'
        """
        return _native.write(self._native, format, False)

    def save(self, path: Path, format: Format | None = None) -> None:
        """Writes a file, whole or not at all, in the format of its extension. `.gz` compresses.

        If History's marks were dropped in reading, a `PatternWarning` says so. But a pattern that
        has only been advanced gets them back when it is saved over the file that it came from.
        """
        _native.save(self._with_marks_of(path)._native, path, format)

    def _with_marks_of(self, path: Path) -> Pattern:
        """The pattern with its marks, if they are in this file and it leads to the same cells."""
        source = self._native.marks_left_in()
        if not (source and all(map(os.path.isfile, (source, path)))):
            return self
        if not os.path.samefile(source, path):
            return self
        marked = wrap(_native.load(path, (None, 1, [], True)))
        if marked.rule.states == 2 or marked.generation > self.generation:
            return self
        later = marked.advance(self.generation - marked.generation)
        return wrap(self._native.with_marks_of(later._native) or self._native)

    def advance(
        self,
        generations: Count = 1,
        *,
        engine: Engine = "auto",
        threads: int | None = None,
        memory: Count | None = None,
        progress: bool | None = None,
    ) -> Pattern:
        """The pattern that many generations later. The keywords are as for `Universe`.

        >>> Pattern("r-pentomino").advance(1103).population
        116
        """
        return wrap(self._native.advance(generations, (engine, threads, memory), progress))

    def rewind(self, generations: Count = 1) -> Pattern:
        """An oscillator, a ship, or objects that have not met, as they were that long ago.

        The generation number goes down with it, as far as 0.

        >>> Pattern("glider").rewind(400).bounds
        Bounds(x=-100, y=-100, width=3, height=3)
        """
        earlier = wrap(_native.rewind(self._native, generations))
        return earlier.replace(name=self.name, author=self.author, comments=self.comments)

    def shift(self, dx: SupportsIndex, dy: SupportsIndex) -> Pattern:
        """The pattern moved right by `dx` and down by `dy`. On a torus it wraps, as turns do.

        On a triangular grid `dx + dy` must be even, so that each cell points as it did.
        """
        return wrap(self._native.shift(dx, dy))

    def at(self, x: SupportsIndex = 0, y: SupportsIndex = 0) -> Pattern:
        """The pattern moved so that the top-left corner of its bounds is at (x, y).

        >>> Pattern("glider").advance(400).at(0, 0) == Pattern("glider")
        True
        """
        left, top, _, _ = self.bounds or (0, 0, 0, 0)
        return self.shift(operator.index(x) - left, operator.index(y) - top)

    def transform(self, name: Transform) -> Pattern:
        """The pattern turned or flipped about the cell (0, 0), by one of `TRANSFORMS`.

        Triangles take only `flip-x`, `flip-y` and `half`, and the last two take y to -1 - y.

        >>> Pattern.from_cells([(2, 1)]).transform("swap-xy").cells()
        [(1, 2)]
        """
        return wrap(self._native.transform(name))

    def rotate(self, quarter_turns: SupportsIndex = 1) -> Pattern:
        """The pattern turned clockwise about (0, 0): one quarter turn takes (x, y) to (-y, x)."""
        return self.transform(TRANSFORMS[operator.index(quarter_turns) % 4])

    def flip_x(self) -> Pattern:
        """The pattern left for right: (x, y) goes to (-x, y)."""
        return self.transform("flip-x")

    def flip_y(self) -> Pattern:
        """The pattern top for bottom: (x, y) goes to (x, -y)."""
        return self.transform("flip-y")

    def crop(self, x: SupportsIndex, y: SupportsIndex, width: Count, height: Count) -> Pattern:
        """The cells inside a rectangle, where they are.

        >>> Pattern("glider").crop(0, 2, 2, 1).cells()
        [(0, 2), (1, 2)]
        """
        return wrap(self._native.crop((x, y, width, height)))

    def changed_cells(self, other: Pattern) -> Pattern:
        """The cells whose states differ between the two, each in state 1.

        >>> wire = Pattern("x = 4, y = 1, rule = WireWorld\\nBACC!")
        >>> wire.changed_cells(wire.advance(1)).cells()
        [(0, 0), (1, 0), (2, 0)]
        """
        return wrap(self._native.changed_cells(as_pattern(other)._native))

    def replace(
        self,
        *,
        rule: Path | None = None,
        generation: Count | None = None,
        name: str | None = None,
        author: str | None = None,
        comments: Sequence[str] | None = None,
    ) -> Pattern:
        """The same cells with whichever of these are given.

        >>> Pattern("glider").replace(rule="HighLife").rule
        'B36/S23'
        """
        lines = [comments] if isinstance(comments, str) else comments
        return wrap(self._native.replaced(rules.unwrap(rule), generation, name, author, lines))

    def picture(
        self,
        format: Literal["png", "svg"] = "png",
        *,
        size: tuple[int, int] | None = None,
        cell_size: int | None = None,
        cells_per_pixel: Count | None = None,
        region: Region | None = None,
        whole: bool = False,
        theme: Theme = "dark",
        grid: bool = True,
    ) -> Picture:
        """Draws the pattern. Sizes are in pixels, and what is not given is chosen to suit it.

        Ships that have flown far are left out unless `whole` is set.

        >>> Pattern("pulsar").picture(size=(320, 200))
        Picture(format='png', width=320, height=200, frames=1)
        """
        if format not in ("png", "svg"):
            raise Error(f"a picture is png or svg, not {format!r}; animate() makes a GIF")
        framing = _framing(size, cell_size, region, whole, theme, grid, cells_per_pixel)
        return self._draw(format, framing, None, None)

    def animate(
        self,
        frames: int | None = None,
        *,
        step: Count | None = None,
        fps: float | None = None,
        follow: bool | None = None,
        size: tuple[int, int] | None = None,
        cell_size: int | None = None,
        cells_per_pixel: Count | None = None,
        region: Region | None = None,
        whole: bool = False,
        theme: Theme = "dark",
        grid: bool = True,
        progress: bool | None = None,
    ) -> Picture:
        """Draws a GIF, with `step` generations to a frame. It loops if the pattern has a period.

        >>> Pattern("pulsar").animate().frames
        3
        """
        framing = _framing(size, cell_size, region, whole, theme, grid, cells_per_pixel)
        return self._draw("gif", framing, (frames, step, fps, follow), progress)

    def _draw(self, format: Any, framing: Any, timing: Any, progress: bool | None) -> Picture:
        from .picture import Picture

        drawn = _native.render(self._native, format == "svg", framing, timing, progress)
        return Picture(format, *drawn)

    def __or__(self, other: Pattern) -> Pattern:
        """The cells of either. The rules must agree; a cell of both keeps the left one's state."""
        if not isinstance(other, Pattern):
            return NotImplemented
        return wrap(self._native.union(other._native))

    def __and__(self, other: Pattern) -> Pattern:
        """The cells of the left pattern that are also in the right."""
        if not isinstance(other, Pattern):
            return NotImplemented
        return wrap(self._native.intersection(other._native))

    def __sub__(self, other: Pattern) -> Pattern:
        """The cells of the left pattern that are not in the right."""
        if not isinstance(other, Pattern):
            return NotImplemented
        return wrap(self._native.difference(other._native))

    def __xor__(self, other: Pattern) -> Pattern:
        """The cells of one but not both."""
        if not isinstance(other, Pattern):
            return NotImplemented
        return (self | other) - (self & other)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Pattern):
            return NotImplemented
        return self._native.equals(other._native)

    def __le__(self, other: Pattern) -> bool:
        """Whether every cell is also in the other, as for sets."""
        if not isinstance(other, Pattern):
            return NotImplemented
        return not self - other

    def __lt__(self, other: Pattern) -> bool:
        if not isinstance(other, Pattern):
            return NotImplemented
        return self <= other and not other <= self

    def __hash__(self) -> int:
        return self._native.digest()

    def __bool__(self) -> bool:
        return not self._native.is_empty()

    def __getitem__(self, cell: tuple[SupportsIndex, SupportsIndex]) -> int:
        """The state of `pattern[x, y]`."""
        return self._native.state(*coordinates(cell))

    def __contains__(self, cell: tuple[SupportsIndex, SupportsIndex]) -> bool:
        return self[cell] != 0

    def __iter__(self) -> Iterator[tuple[int, int]]:
        return iter(self.cells())

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise Error("a pattern holds no array, so one cannot be had without a copy")
        return self.to_array(dtype="uint8" if dtype is None else dtype)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a Pattern cannot be changed; replace() makes another")

    def __delattr__(self, name: str) -> None:
        self.__setattr__(name, None)

    def __copy__(self) -> Pattern:
        return self

    def __deepcopy__(self, memo: object) -> Pattern:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        macrocell = _native.write(self._native, "mc", True)
        return _unpickle, (
            macrocell,
            self.rule,
            *self._native.notes(),
            self._native.marks_left_in(),
        )

    def __str__(self) -> str:
        """RLE, or macrocell for a pattern too large for that."""
        return _native.write(self._native, None, True)

    def __repr__(self) -> str:
        name = f" {self.name!r}" if self.name else ""
        facts = f"generation {brief(self.generation)}, population {brief(self.population)}"
        return f"<Pattern{name}: {self.rule}, {facts}>"

    def _repr_png_(self) -> bytes:
        return self.picture().data


Source = Pattern | Path | bytes | IO[str] | IO[bytes]


def pattern_names() -> list[str]:
    """The names of the classic patterns. `Pattern` also takes any name that a report gives.

    >>> "gosper-gun" in pattern_names()
    True
    """
    return _native.builtin_names()


def as_pattern(source: Source) -> Pattern:
    """As `Pattern(source)`, except that None is a mistake rather than the empty pattern."""
    if source is None:
        raise TypeError("expected a pattern, not None")
    return Pattern(source)


def coordinates(cell: tuple[SupportsIndex, SupportsIndex]) -> tuple[int, int]:
    try:
        x, y = map(operator.index, cell)
    except (TypeError, ValueError):
        raise TypeError("a cell is two integers, x and y; see also advance() and crop()") from None
    return x, y


def wrap(native: _native.Pattern) -> Pattern:
    pattern = object.__new__(Pattern)
    object.__setattr__(pattern, "_native", native)
    return pattern


def _content(source: Any) -> bytes:
    """All the bytes of an open file, of standard input, or of bytes themselves."""
    if isinstance(source, str):
        return sys.stdin.buffer.read()
    if isinstance(source, bytes | bytearray | memoryview):
        return bytes(source)
    if not hasattr(source, "read"):
        kind = type(source).__name__
        ways = "its pattern()" if kind == "Universe" else "Pattern.from_cells or from_array"
        raise TypeError(f"a {kind} is not a pattern; use {ways}")
    content = source.read()
    return content.encode() if isinstance(content, str) else bytes(content)


def _framing(
    size: Sequence[int] | None, cell_size: int | None, region: Region | None, *style: object
) -> tuple[object, ...]:
    return (size and tuple(size), cell_size, None if region is None else tuple(region), *style)


# Stored pickles name this function and its arguments.
def _unpickle(
    macrocell: str,
    rule: Rule,
    name: str | None,
    author: str | None,
    comments: list[str],
    marks_left_in: str | None = None,
) -> Pattern:
    pattern = Pattern(macrocell.encode(), rule=rule, keep_states=True)
    pattern = wrap(pattern._native.with_marks_left_in(marks_left_in))
    return pattern.replace(name=name, author=author, comments=comments)
