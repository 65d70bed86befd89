"""The ways to predict, which sites, federations and hubs have in common."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from confero import _native
from confero._labels import key_of, positions_in
from confero._notices import Progress, warn
from confero._panel import Panel
from confero._tables import query_table
from confero._types import Floats, TableLike


class Predictor:
    def _get_panel(self) -> Panel:
        raise NotImplementedError

    def _keywords(self) -> dict[str, Any]:
        """How to ask and to fuse, as Rust reads it."""
        raise NotImplementedError

    def explain(self, X: TableLike, level: float = 0.9) -> pd.DataFrame:
        """Predict, and show each site's part.

        Returns
        -------
        DataFrame
            The columns of `confero predict --explain`: `prediction`, `lower`, `upper`, `familiar` (whether any site
            knows rows like this one) and `answered` (a count of sites), then `weight:SITE`, `mean:SITE` and
            `uncertainty:SITE` for each site. Classes have `probability:CLASS` and `set` in place of the interval, and
            `mean:CLASS:SITE`, and are given by their names. It has the index of `X`, if that is a pandas frame.
        """
        return self._frame(X, level=level, explain=True)

    def _frame(self, X: TableLike, explain: bool = False, **keywords: object) -> pd.DataFrame:
        parts = self._ask(X, explain=explain, **keywords)
        frame = pd.DataFrame(columns_of(parts, sorted({site for part in parts for site in part.sites if explain})))
        return frame.set_axis(X.index) if isinstance(X, pd.DataFrame) else frame

    def _ask(self, X: TableLike, **keywords: object) -> list[_native.Predictions]:
        """Goes a chunk at a time, which bounds memory and lets Ctrl-C in."""
        panel = self._get_panel()
        table = query_table(X, panel.sites.columns, panel.order, self)
        batch = _native.Batch(panel.sites, keywords | self._keywords())
        rows, step, parts = len(table), panel.sites.chunk_rows, []
        with Progress("predicting") as progress:
            for start in range(0, max(rows, 1), step):
                parts.append(batch.predict(table if rows <= step else table.part(start, start + step)))
                if batch.rows < rows:
                    progress(batch.rows / rows)
        warn(batch.warnings())
        return parts


class NumberPredictor(Predictor):
    def predict(self, X: TableLike) -> Floats:
        """Predict each row's target.

        Parameters
        ----------
        X : data frame or array of shape (rows, columns)
            A frame's columns are found by name, and others are ignored. An array's are in the order that `fit` saw.

        Returns
        -------
        ndarray of shape (rows,)
            NaN if no site answers.
        """
        return columns_of(self._ask(X))["prediction"]

    def predict_interval(self, X: TableLike, level: float = 0.9) -> Floats:
        """Give each row an interval that should hold its target with probability `level`.

        Returns
        -------
        ndarray of shape (rows, 2)
            Lower and upper bounds. They are infinite where the sites have too few rows to vouch for the level.
        """
        columns = columns_of(self._ask(X, level=level))
        bounds = np.column_stack([columns["lower"], columns["upper"]])
        if unbounded := np.count_nonzero(np.isinf(bounds[:, 1])):
            warn([f"the interval is unbounded in {unbounded} rows: the sites have too few rows for level {level}"])
        return bounds


class ClassPredictor(Predictor):
    classes_: NDArray[Any]

    def predict(self, X: TableLike) -> NDArray[Any]:
        """Predict each row's likeliest class.

        Parameters
        ----------
        X : data frame or array of shape (rows, columns)
            A frame's columns are found by name, and others are ignored. An array's are in the order that `fit` saw.

        Returns
        -------
        ndarray of shape (rows,)
            Labels from `classes_`, or `None` if no site answers.
        """
        probabilities = self.predict_proba(X)
        labels, is_unanswered = self.classes_[probabilities.argmax(axis=1)], np.isnan(probabilities[:, 0])
        return np.where(is_unanswered, np.array(None), labels) if is_unanswered.any() else labels

    def predict_proba(self, X: TableLike) -> Floats:
        """Give each row a calibrated probability for each of `classes_`.

        Returns
        -------
        ndarray of shape (rows, classes)
            Each row sums to 1, or is NaN if no site answers.
        """
        return np.concatenate([self._by_class(part)[0] for part in self._ask(X)])

    def predict_set(self, X: TableLike, level: float = 0.9) -> NDArray[np.bool_]:
        """Give each row a set of classes that should hold the true one with probability `level`.

        Returns
        -------
        ndarray of bool, of shape (rows, classes)
            Whether each of `classes_` is in the row's set. The likeliest class always is.
        """
        return np.concatenate([self._by_class(part)[1] for part in self._ask(X, level=level)])

    def _by_class(self, part: _native.Predictions) -> tuple[Floats, NDArray[np.bool_]]:
        """The probabilities and the sets, in the order of `classes_`."""
        if (sites := self._get_panel().sites).task != "classification":
            raise TypeError(f"the sites predict {sites.noun}, so there are no probabilities and no sets")
        names, probabilities, in_set = part.by_label()
        if {key_of(name) for name in names} != {key_of(label) for label in self.classes_}:
            raise ConnectionError("the sites' classes have changed since this client connected: connect again")
        shape = (-1, len(names))
        order = positions_in(self.classes_, names)
        own_probabilities = np.frombuffer(probabilities).reshape(shape)
        own_sets = np.frombuffer(in_set, bool).reshape(shape)
        return own_probabilities[:, order], own_sets[:, order]


def columns_of(parts: list[_native.Predictions], sites: Sequence[str] = ()) -> dict[str, NDArray[Any]]:
    """The output's columns over all parts, with those that explain each of `sites`."""
    tables = [{name: _as_array(cells, dtype) for name, dtype, cells in part.table(sites)} for part in parts]
    if len(tables) == 1:
        return tables[0]
    return {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}


def _as_array(cells: bytearray | list[str], dtype: str) -> NDArray[Any]:
    return np.array(cells, dtype) if isinstance(cells, list) else np.frombuffer(cells, dtype)
