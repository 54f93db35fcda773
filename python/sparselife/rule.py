"""Rules of every family."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Any

from . import _native
from ._types import Path


class Rule(str):
    """A rule in its canonical spelling. It is a string that also carries a rule file's table.

    It comes from any usual spelling, a name, or the path of a `.rule` file. A name is looked for in
    `rule_dirs`, in an installed Golly, and among the built-in rules. History and Super have their
    states, unless `keep_states=False` asks for the plain rule under them.

    >>> Rule("highlife")
    'B36/S23'
    >>> Rule("Brian's Brain").states, Rule("R5,C0,M1,S34..58,B34..45,NM").range
    (3, 5)
    """

    _native: _native.Rule

    def __new__(
        cls,
        rule: Path = "B3/S23",
        *,
        rule_dirs: Path | Iterable[Path] = (),
        keep_states: bool = True,
    ) -> Rule:
        if isinstance(rule, Rule):
            return rule
        return wrap(_native.Rule.find(os.fspath(rule), folders(rule_dirs), keep_states))

    @property
    def states(self) -> int:
        """The number of states, from 2 to 256. State 0 is empty."""
        return self._native.states()

    @property
    def range(self) -> int:
        """How far a cell sees, along a row or a column."""
        return self._native.range()

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (str(self), self._native.file_text())


def wrap(native: _native.Rule) -> Rule:
    rule = str.__new__(Rule, native.text())
    rule._native = native
    return rule


def unwrap(rule: Path | None) -> _native.Rule | None:
    return None if rule is None else Rule(rule)._native


def folders(paths: Path | Iterable[Path]) -> list[Path]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


# Stored pickles name this function and its arguments.
def _unpickle(text: str, file_text: str | None) -> Rule:
    return wrap(_native.Rule.restore(text, file_text))
