"""Hands rows to Rust, which types them as it types the cells of a file."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from confero import _native
from confero._notices import warn
from confero._rows import as_rows, as_series, column_names, has_long_integers, positional_names
from confero._types import ColumnLike, Rows, TableLike

UNNAMED_TARGET = "target"
UNNAMED_GROUP = "group"
TICKS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}


def as_target(y: ColumnLike, rows: Rows) -> "pd.Series[Any]":
    if y is None:
        raise ValueError("fit requires y to be passed, but the target y is None")
    target = as_series(y)
    if len(target) != len(rows):
        raise ValueError(f"X has {len(rows)} rows, but y has {len(target)}")
    return target if isinstance(target.name, str) else target.rename(UNNAMED_TARGET)


def part_with(rows: Rows, column: ColumnLike | str, role: str) -> tuple[Rows, "pd.Series[Any]"]:
    """The features, and a value for each row. A text names the column that holds those, which is then no feature."""
    if isinstance(column, str):
        if not isinstance(rows, pd.DataFrame) or column not in rows.columns:
            raise ValueError(f"{role} is {column!r}, but X has no such column")
        return rows.drop(columns=column), rows[column]
    values = as_series(column)
    if len(values) != len(rows):
        raise ValueError(f"X has {len(rows)} rows, but {role} has {len(values)}")
    return rows, values


def part_with_groups(
    rows: Rows, groups: ColumnLike | str | None, target: "pd.Series[Any]"
) -> tuple[Rows, "pd.Series[Any] | None"]:
    """The features, and each row's group under a name that no other column has."""
    if groups is None:
        return rows, None
    rows, values = part_with(rows, groups, "groups")
    name = values.name if isinstance(values.name, str) else UNNAMED_GROUP
    # scikit-learn's splitters want the groups apart, and the column is then often left in X as well.
    if isinstance(rows, pd.DataFrame) and name in rows.columns and rows[name].equals(values.set_axis(rows.index)):
        rows = rows.drop(columns=name)
    taken = {other.strip().lower() for other in [*(column_names(rows) or []), str(target.name)]}
    while name.strip().lower() in taken:
        name += "+"
    return rows, values.rename(name)


def as_names(names: str | Iterable[str] | None) -> list[str]:
    return [names] if isinstance(names, str) else [] if names is None else [str(name) for name in names]


def whole_table(rows: Rows, categorical: Sequence[str], *beside: "pd.Series[Any]") -> _native.Table:
    """A table to train on: every column, typed by what it holds unless `categorical` names it."""
    table = described_table(rows, _native.Columns.of_levels(categorical), *beside, whole=True)
    for name in categorical:
        if name not in table:
            raise ValueError(f"there is no column {name!r} to read as levels")
    return table.for_training()


def described_table(
    rows: Rows, columns: _native.Columns, *beside: "pd.Series[Any]", whole: bool = False
) -> _native.Table:
    """Those of `columns` that `rows` has, or else the `whole` of it, and then the series `beside`."""
    reader = _native.TableReader(len(rows), columns)
    _add_columns(reader, rows, column_names(rows) or positional_names(rows.shape[1]), None if whole else columns)
    for column in beside:
        _add_series(reader, str(column.name), column)
    return reader.finish()


def query_table(X: TableLike, columns: _native.Columns, order: Sequence[str] | None, asker: object) -> _native.Table:
    """The `columns` of `X`: by name, or else by their position in `order`."""
    rows = as_rows(X)
    names: Sequence[str] | None = column_names(rows)
    if names is None or (order == positional_names(len(names)) and not any(name in columns for name in names)):
        if order is None:
            raise ValueError(f"X must be a data frame, since the sites know their columns by name: {columns.names}")
        if rows.shape[1] != len(order):
            name = type(asker).__name__
            raise ValueError(f"X has {rows.shape[1]} features, but {name} is expecting {len(order)} features as input")
        names = order
    reader = _native.TableReader(len(rows), columns)
    _add_columns(reader, rows, names, columns)
    table = reader.finish()
    warn(table.warnings)
    return table


def named_table(rows: Rows, columns: _native.Columns, needed: Sequence[str]) -> _native.Table:
    """Those of `columns` that `rows` has, which must include the `needed`. One without a kind is typed by its cells."""
    names = column_names(rows)
    if names is None or not isinstance(rows, pd.DataFrame):
        raise ValueError(f"data must be a data frame, with the columns {columns.names}")
    present, wanted = ({_native.name_key(name) for name in each} for each in [names, columns.names])
    for name in needed:
        # One that is not wanted under this name is had from another column, by a mapping.
        if _native.name_key(name) in wanted - present:
            raise ValueError(f"there is no column {name!r}; the columns are {names}")
    reader = _native.TableReader(len(rows), columns)
    for name, (_, column) in zip(names, rows.items(), strict=True):
        if _native.name_key(name) in wanted:
            _add_series(reader, name, column)
    return reader.finish()


def implied_order(columns: _native.Columns) -> list[str] | None:
    """The order of columns that were fitted without names. Models keep no other."""
    order = positional_names(len(columns.names))
    return order if set(order) == set(columns.names) else None


def _add_columns(reader: _native.TableReader, rows: Rows, names: Sequence[str], wanted: _native.Columns | None) -> None:
    if isinstance(rows, np.ndarray):
        reader.add_numbers(names, _plain(rows, np.float64))
        return
    for name, (_, column) in zip(names, rows.items(), strict=True):
        if wanted is None or name in wanted:
            _add_series(reader, name, column)


def _add_series(reader: _native.TableReader, name: str, column: "pd.Series[Any]") -> None:
    kind = column.dtype.kind
    if kind in "fiub" and not has_long_integers(column):
        reader.add_numbers([name], _plain(column.to_numpy(np.float64, na_value=np.nan), np.float64))
    elif kind == "M":
        dates = pd.DatetimeIndex(column)
        ticks = (dates if dates.tz is None else dates.tz_convert(None)).to_numpy().view(np.int64)
        reader.add_dates(name, _plain(ticks, np.int64), TICKS_PER_SECOND[dates.unit])
    elif kind in "mc":
        raise TypeError(f"column {name!r} holds values of type {column.dtype}: convert them to plain numbers")
    else:
        try:
            codes, values = pd.factorize(column)
        except TypeError as error:
            raise TypeError(f"column {name!r}: each argument must be a string, a number or a date; {error}") from None
        reader.add_objects(name, _plain(codes, np.int64), [_as_cell(value) for value in values.tolist()])


def _as_cell(value: object) -> str | float:
    """A float stays one, since its text could be taken for thousands."""
    if isinstance(value, float):
        return value
    return value.decode() if isinstance(value, bytes) else str(value)


def _plain(values: Any, dtype: type[np.generic]) -> Any:
    """In the machine's byte order, aligned, and row after row."""
    values = np.ascontiguousarray(values, dtype)
    return values if values.flags.aligned else values.copy()
