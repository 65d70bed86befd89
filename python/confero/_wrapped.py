"""Any regressor as a site."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import KFold, check_cv

from confero import _native
from confero._estimator import Site
from confero._notices import Progress
from confero._panel import Member
from confero._restorer import Restorer
from confero._types import Floats, Rows


class WrappedRegressor(Site):
    """A scikit-learn regressor, with the density and the calibration that make it a site.

    It has no uncertainty u, so its intervals have one width, and the `d-` rules refuse it. Store it with `pickle`.

    Parameters
    ----------
    estimator : regressor
        A clone of it is fitted to all rows. To use a model that is fitted already, give `FrozenEstimator(model)`, and
        call `fit` with rows that the model has not seen.
    name : str, optional
        The site's name, which no other site of its federation may have.
    cv : int or splitter, default=5
        The folds whose errors calibrate the intervals. They must hold each row out once.
    rows : int, optional
        How many rows the site claims, since more rows earn more weight. By default those given to `fit`; for a frozen
        model, give the number that it was trained on.
    categorical : list of str, optional
        Columns that the density reads as levels although they hold numbers or dates.
    random_state : int, RandomState or None, default=0
        Seeds the folds and the density. The estimator has its own.
    threads : int, optional
        How many threads compute the density; one per core by default.

    Attributes
    ----------
    estimator_ : regressor
        The fitted estimator.
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        Only if the columns had names.

    Examples
    --------
    >>> import numpy as np, confero
    >>> from sklearn.linear_model import LinearRegression
    >>> generator = np.random.default_rng(0)
    >>> X = generator.uniform(size=(500, 2))
    >>> y = 5 + X[:, 0] + X[:, 1] + generator.uniform(-1, 1, size=500)
    >>> confero.WrappedRegressor(LinearRegression()).fit(X, y).predict_interval([[0.5, 0.5]], level=0.99).round()
    array([[5., 7.]])
    """

    def __init__(
        self,
        estimator: Any,
        *,
        name: str | None = None,
        cv: Any = 5,
        rows: int | None = None,
        categorical: Sequence[str] | None = None,
        random_state: int | np.random.RandomState | None = 0,
        threads: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.name = name
        self.cv = cv
        self.rows = rows
        self.categorical = categorical
        self.random_state = random_state
        self.threads = threads

    def _fit(self, rows: Rows, table: _native.Table, target: str, settings: dict[str, Any]) -> Member:
        kept, targets = _native.Wrapper.targets(table, target)
        restorer = Restorer(rows, table)
        X, y = restorer.restore(table).take(kept, axis=0), np.array(targets)
        if isinstance(self.estimator, FrozenEstimator):
            estimator = self.estimator.estimator
            held_out = _flat(estimator.predict(X))
        else:
            estimator, held_out = clone(self.estimator, safe=False), self._out_of_fold(X, y, settings)
            estimator.fit(X, y)
        wrapper = _native.Wrapper.fit(table, settings["name"], target, held_out, settings)
        self.estimator_ = estimator
        return Member(settings["name"], wrapper, Means(estimator, restorer, wrapper))

    def _out_of_fold(self, X: Rows, y: Floats, settings: dict[str, Any]) -> Floats:
        """Unlike `cross_val_predict`, this asks no more of an estimator than `fit` and `predict`."""
        cv = self.cv
        if isinstance(cv, int | np.integer):
            cv = KFold(min(int(cv), len(y)), shuffle=True, random_state=settings["random_state"])
        folds, predictions = list(check_cv(cv).split(X, y)), np.empty(len(y))
        if not np.array_equal(np.sort(np.concatenate([held_out for _, held_out in folds])), np.arange(len(y))):
            raise ValueError("cv must hold out each row that has a target exactly once")
        with Progress(f"training {settings['name']}") as progress:
            for done, (fit, held_out) in enumerate(folds, start=1):
                estimator = clone(self.estimator, safe=False)
                estimator.fit(X.take(fit, axis=0), y[fit])
                predictions[held_out] = _flat(estimator.predict(X.take(held_out, axis=0)))
                progress(done / (len(folds) + 1))
        return predictions


@dataclass(frozen=True)
class Means:
    """The estimator's predictions for a table, from wherever that came."""

    estimator: Any
    restorer: Restorer
    wrapper: _native.Wrapper

    def __call__(self, table: _native.Table) -> Floats | None:
        if not self.wrapper.can_answer(table):
            return None
        # Most estimators refuse an empty table.
        return _flat(self.estimator.predict(self.restorer.restore(table)) if len(table) else [])


def _flat(predictions: Any) -> Floats:
    return np.array(predictions, dtype=np.float64).ravel()
