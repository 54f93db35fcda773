"""What the results that are lists of rows have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import asdict, fields
from typing import Any, Generic, TypeVar

Row = TypeVar("Row")


class Table(ABC, Generic[Row]):
    __slots__ = ()

    @abstractmethod
    def _table(self) -> tuple[type[Row], list[Row]]:
        """The dataclass of a row, and the rows."""

    def to_dataframe(self) -> Any:
        """As `pandas.DataFrame(self)`, but with its columns even when there is no row."""
        import pandas

        table: tuple[Any, list[Any]] = self._table()
        kind, rows = table
        return pandas.DataFrame(map(asdict, rows), columns=[it.name for it in fields(kind)])

    def __iter__(self) -> Iterator[Row]:
        return iter(self._table()[1])

    def __len__(self) -> int:
        return len(self._table()[1])

    def __getitem__(self, index: int) -> Row:
        return self._table()[1][index]
