"""Whom a prediction asks: sites in this process, or a hub."""

import os
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

from confero import _native
from confero._tables import implied_order
from confero._types import Floats

# Answers per thread between two looks at Ctrl-C, which is about a third of a second's work.
ANSWERS_PER_CHUNK = 2**15


class Panel(Protocol):
    @property
    def columns(self) -> _native.Columns: ...

    @property
    def order(self) -> Sequence[str] | None:
        """The names of an array's columns, if they are known."""

    def chunk_rows(self) -> int: ...

    def ask(self, table: _native.Table, keywords: dict[str, Any]) -> _native.Predictions: ...


class Member(NamedTuple):
    """A fitted site."""

    name: str
    core: _native.Model | _native.Wrapper
    # For a wrapped estimator: its means, or `None` if the table lacks its columns.
    predictor: Callable[[_native.Table], Floats | None] | None = None


class LocalPanel:
    def __init__(self, members: Sequence[Member], order: Sequence[str] | None) -> None:
        self.members = members
        self.federation = _native.Federation([(member.name, member.core) for member in members])
        self.columns = self.federation.columns
        self.order = order or implied_order(self.columns)
        self._cores = os.cpu_count() or 1

    def __reduce__(self) -> tuple[object, ...]:
        return LocalPanel, (self.members, self.order)

    def chunk_rows(self) -> int:
        return min(max(ANSWERS_PER_CHUNK * self._cores // len(self.members), 256), 2**17)

    def ask(self, table: _native.Table, keywords: dict[str, Any]) -> _native.Predictions:
        means = [member.predictor(table) if member.predictor else None for member in self.members]
        return self.federation.predict(table, means, keywords)


class Cautions:
    """What predictions give reason to warn of. Each thing is told once, however many chunks show it."""

    def __init__(self) -> None:
        self.rows = 0
        self.absent: dict[str, str] = {}
        self._far_out: list[tuple[str, int]] = []

    def add(self, predictions: _native.Predictions, rows: int) -> None:
        self.rows += rows
        self.absent.update(predictions.absent)
        self._far_out += predictions.far_out

    def messages(self) -> list[str]:
        messages = [f"site {site!r} is left out: {reason}" for site, reason in self.absent.items()]
        if self._far_out:
            counts: Counter[str] = Counter()
            for column, rows in self._far_out:
                counts[column] += rows
            messages += [
                f"column {column!r} lies far outside every site's range in {rows} of {self.rows} rows: check its unit"
                for column, rows in counts.most_common(10)
            ]
        return messages
