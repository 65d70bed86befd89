"""The ways to predict a time to an event, in scikit-survival's conventions."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from confero import _native
from confero._events import as_follow_up
from confero._predictor import Predictor, columns_of
from confero._rows import as_rows
from confero._tables import described_table
from confero._types import Floats, TableLike


@dataclass(frozen=True, eq=False)
class Curve:
    """One row's survival function or cumulative hazard. Call it with a time, or with an array of times.

    It is used as scikit-survival's `StepFunction` is, but has no steps: it gives what `confero predict` would.

    Attributes
    ----------
    x, y : ndarray
        The times at which the sites tell their risks, and the values there.
    domain : tuple of float
        From 0 to the end of the longest follow-up. Any other time raises `ValueError`.
    """

    x: Floats
    _risks: Floats
    _of_risks: Callable[[Floats], Floats]

    @property
    def y(self) -> Floats:
        return self._of_risks(self._risks)

    @property
    def domain(self) -> tuple[float, float]:
        return 0.0, float(self.x[-1])

    def __call__(self, x: ArrayLike) -> Any:
        times = np.asarray(x, dtype=np.float64)
        if not np.all((times >= 0) & (times <= self.x[-1])):
            raise ValueError(f"a time must be from 0 to {self.x[-1]:g}, since no site has followed its rows for longer")
        risks = _native.risks_at(self.x.tolist(), self._risks.tolist(), times.ravel().tolist())
        return self._of_risks(np.reshape(risks, times.shape))[()]

    def __repr__(self) -> str:
        return f"Curve(x={self.x!r}, y={self.y!r})"


class SurvivalPredictor(Predictor):
    unique_times_: Floats

    def predict(self, X: TableLike) -> Floats:
        """Give each row a risk score, which is higher if the event is to come sooner.

        Parameters
        ----------
        X : data frame or array of shape (rows, columns)
            A frame's columns are found by name, and others are ignored. An array's are in the order that `fit` saw.

        Returns
        -------
        ndarray of shape (rows,)
            The risk by the middle one of `unique_times_`, or NaN if no site answers.
        """
        return self._risks(X)[:, len(self.unique_times_) // 2]

    def predict_risk(self, X: TableLike, horizons: ArrayLike | None = None, level: float = 0.9) -> pd.DataFrame:
        """Give each row the risk that the event comes by each of `horizons`, which are a few round times by default.

        Returns
        -------
        DataFrame
            The columns of `confero predict`: `risk:T` for each horizon, the ends `lower:T` and `upper:T` of its
            interval, the `median` time, `familiar` and `answered`. A risk past every site's follow-up is NaN, and so is
            a median that is not reached. It has the index of `X`, if that is a pandas frame.
        """
        self._require_survival()
        return self._frame(X, level=level, horizons=as_horizons(horizons))

    def predict_survival_function(self, X: TableLike, return_array: bool = False) -> NDArray[Any]:
        """Give each row the chance of being free of the event, as a function of time.

        Returns
        -------
        ndarray
            A `Curve` for each row or, with `return_array`, the values at `unique_times_`, of shape (rows, times).
        """
        return _survival(self._risks(X)) if return_array else self._curves(X, _survival)

    def predict_cumulative_hazard_function(self, X: TableLike, return_array: bool = False) -> NDArray[Any]:
        """As `predict_survival_function`, for minus the logarithm of that."""
        return _hazard(self._risks(X)) if return_array else self._curves(X, _hazard)

    def explain(self, X: TableLike, level: float = 0.9, horizons: ArrayLike | None = None) -> pd.DataFrame:
        """Predict, and show each site's part, as `confero predict --explain` does.

        For a time to an event, each site adds `weight:SITE`, `mean:T:SITE` and `uncertainty:SITE` to the columns of
        `predict_risk`.
        """
        return self._frame(X, level=level, explain=True, horizons=as_horizons(horizons))

    def score(self, X: TableLike, y: TableLike) -> float:
        """Harrell's concordance of `predict` with `y`, over the rows that have both. A coin toss has 0.5."""
        self._require_survival()
        rows, translation = as_rows(X), self._get_panel().sites.translation
        event, time = as_follow_up(y, rows, translation)
        columns = _native.Columns.of_levels([]) if translation is None else translation.columns([])
        table = described_table(pd.DataFrame(index=range(len(rows))), columns, event, time)
        return _native.concordance(self.predict(X).tolist(), table, str(event.name), str(time.name), translation)

    def _risks(self, X: TableLike) -> Floats:
        """[rows, `unique_times_`]."""
        self._require_survival()
        columns = columns_of(self._ask(X, horizons=self.unique_times_.tolist()))
        return np.column_stack([cells for name, cells in columns.items() if name.startswith("risk:")])

    def _curves(self, X: TableLike, of_risks: Callable[[Floats], Floats]) -> NDArray[np.object_]:
        self._require_survival()
        curves: list[Curve] = []
        for part in self._ask(X):
            labels, risks, _ = part.by_label()
            times = np.array(labels, dtype=np.float64)
            curves += (Curve(times, row, of_risks) for row in np.frombuffer(risks).reshape(-1, len(times)))
        return np.array(curves, dtype=object)

    def _require_survival(self) -> None:
        if (sites := self._get_panel().sites).task != "survival":
            raise TypeError(f"the sites predict {sites.noun}, and no time to an event")


def as_horizons(horizons: ArrayLike | None) -> list[float] | None:
    return None if horizons is None else [float(time) for time in np.ravel(horizons)]


def _survival(risks: Floats) -> Floats:
    return 1 - risks


def _hazard(risks: Floats) -> Floats:
    return -np.log1p(-risks)
