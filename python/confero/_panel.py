"""Whom a prediction asks: sites in this process, or a hub."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from confero import _native
from confero._tables import implied_order
from confero._types import Floats


class FittedSite(NamedTuple):
    name: str
    core: _native.Model | _native.Wrapper
    # For a wrapped estimator: its means or probabilities, or `None` if the table lacks its columns.
    predictor: Callable[[_native.Table], Floats | None] | None = None


# Pickles of release 0.2 hold it under this name.
Member = FittedSite


class Panel:
    def __init__(self, sites: _native.Sites, order: Sequence[str] | None = None) -> None:
        """`order` has the names of an array's columns, if they are known."""
        self.sites = sites
        self.order = order or implied_order(sites.columns)


class LocalPanel(Panel):
    def __init__(self, fitted: Sequence[FittedSite], order: Sequence[str] | None, mapping: str | None = None) -> None:
        """`mapping` is that of the queries, as TOML."""
        super().__init__(_native.Sites(fitted, mapping), order)
        self.mapping = mapping
        self.fitted = fitted

    def __reduce__(self) -> tuple[object, ...]:
        return LocalPanel, (self.fitted, self.order, self.mapping)
