"""Gives a wrapped estimator its rows in the form that it was fitted to.

Queries reach a site as a table of numbers, dates and levels, whether they began in Python, in a file or at a hub. The
estimator expects its own order of columns, its own dtypes and its own spelling of each level.
"""

from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from confero import _native
from confero._rows import EXACT_INTEGERS, column_names, positional_names
from confero._types import Floats, Rows

NUMBERS = {"floating", "integer", "mixed-integer-float", "decimal", "boolean", "empty"}
DATES = {"datetime64", "datetime", "date"}


class Restorer:
    # Older pickles have none.
    _declared = "{}"
    _left_out: frozenset[str] = frozenset()

    def __init__(self, rows: Rows, table: _native.Table, features: _native.Table) -> None:
        """A column that is not among the `features` keeps its place, since a pipeline may name it, and is constant."""
        self._names = column_names(rows) or positional_names(rows.shape[1])
        self._left_out = frozenset(name for name in self._names if name not in features)
        self._declared = features.declared
        self._matrix_dtype = rows.dtype if isinstance(rows, np.ndarray) else None
        if isinstance(rows, pd.DataFrame):
            self._labels = rows.columns
            columns = zip(self._names, rows.items(), strict=True)
            self._columns = [
                _Constant(column) if name in self._left_out else _form_of(name, column, table)
                for name, (_, column) in columns
            ]

    def restore(self, table: _native.Table) -> Rows:
        table = table.read_as(self._declared)
        if self._matrix_dtype is not None:
            matrix = np.column_stack([_numbers(table, name) for name in self._names])
            matrix[:, [name in self._left_out for name in self._names]] = 0
            return matrix.astype(self._matrix_dtype if self._matrix_dtype.kind == "f" else np.float64, copy=False)
        columns = {position: column.restore(table) for position, column in enumerate(self._columns)}
        return pd.DataFrame(columns, copy=False).set_axis(self._labels, axis="columns")


def _form_of(name: str, column: "pd.Series[Any]", table: _native.Table) -> "_Numbers | _Dates | _Levels":
    content = pd.api.types.infer_dtype(column)
    # Long identifiers would be rounded on their way through floats.
    has_long_codes = (
        content == "integer" and table.holds_levels(name) and (column.dropna().abs() >= EXACT_INTEGERS).any()
    )
    if content in NUMBERS and not has_long_codes:
        return _Numbers(name, column.dtype)
    return _Dates(name, column.dtype) if content in DATES else _Levels(name, column, table)


def _numbers(table: _native.Table, name: str) -> Floats:
    """A column that was wholly empty at the site need not be in a query."""
    return np.frombuffer(table.numbers(name)) if name in table else np.full(len(table), np.nan)


class _Constant:
    def __init__(self, column: "pd.Series[Any]") -> None:
        self._value = 0 if column.dtype.kind in "fiu" else ""

    def restore(self, table: _native.Table) -> "pd.Series[Any]":
        return pd.Series([self._value] * len(table))


class _Numbers:
    def __init__(self, name: str, dtype: Any) -> None:
        self._name, self._dtype = name, dtype

    def restore(self, table: _native.Table) -> "pd.Series[Any]":
        numbers = _numbers(table, self._name)
        column = pd.Series(numbers, copy=False)
        if self._dtype.kind == "f":
            return pd.Series(column.astype(self._dtype))
        # Whole numbers and booleans stay floats if a query has a gap or a fraction that the dtype cannot hold.
        with suppress(TypeError, ValueError):
            cast: pd.Series[Any] = column.astype(self._dtype)
            if np.array_equal(cast.to_numpy(np.float64, na_value=np.nan), numbers, equal_nan=True):
                return cast
        return column


class _Dates:
    def __init__(self, name: str, dtype: Any) -> None:
        self._name, self._dtype = name, dtype

    def restore(self, table: _native.Table) -> "pd.Series[Any]":
        seconds = np.frombuffer(table.dates(self._name)) if self._name in table else np.full(len(table), np.nan)
        dates = pd.Series(np.round(seconds * 1e6).astype("datetime64[us]"))
        if isinstance(self._dtype, pd.DatetimeTZDtype):
            dates = dates.dt.tz_localize("UTC")
        return pd.Series(dates.astype(self._dtype)) if self._dtype.kind == "M" else dates


class _Levels:
    def __init__(self, name: str, column: "pd.Series[Any]", table: _native.Table) -> None:
        self._name, self._dtype = name, column.dtype
        categories: Any = column.cat.categories if isinstance(column.dtype, pd.CategoricalDtype) else []
        self._value_of_key = {_native.level_key(str(category)): category for category in categories}
        # What stood for an empty cell, which may be a word such as "NA".
        self._gap: Any = np.nan
        codes, levels = self._read(table)
        present, first_rows = np.unique(codes, return_index=True)
        for code, value in zip(present, column.iloc[first_rows], strict=True):
            if code < 0:
                self._gap = value
            else:
                self._value_of_key[levels[code][0]] = value

    def restore(self, table: _native.Table) -> "pd.Series[Any]":
        codes, levels = self._read(table)
        is_closed = isinstance(self._dtype, pd.CategoricalDtype)
        values = [self._value_of_key.get(key, np.nan if is_closed else text) for key, text in levels]
        return pd.Series([*values, self._gap], dtype=self._dtype).take(codes).reset_index(drop=True)

    def _read(self, table: _native.Table) -> tuple[Any, list[tuple[str, str]]]:
        if self._name not in table:
            return np.full(len(table), -1), []
        codes, levels = table.levels(self._name)
        return np.frombuffer(codes, np.int32), levels
