"""Any regressor or classifier as a site."""

import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import KFold, PredefinedSplit, check_cv

from confero import _native
from confero._estimator import Classifier, Regressor, Site
from confero._labels import labels_for, positions_in
from confero._notices import Progress
from confero._panel import FittedSite
from confero._probabilities import probabilities, with_classes_of
from confero._restorer import Restorer
from confero._rows import column_names, positional_names
from confero._types import Floats, Rows

# The rows to fit on, and those held out.
Fold = tuple[NDArray[Any], NDArray[Any]]


@dataclass(kw_only=True, eq=False, repr=False)
class WrappedSite(Site):
    """`WrappedRegressor` documents its parameters."""

    estimator: Any = field(kw_only=False)
    cv: Any = 5
    rows: int | None = None

    def _fit(
        self, rows: Rows, table: _native.Table, target: str, labels: list[Any], settings: dict[str, Any]
    ) -> tuple[FittedSite, list[str]]:
        if self.epsilon is not None or self.delta is not None:
            raise ValueError("another library's estimator cannot be made differentially private: use confero's")
        if self.share == "protected" or self.fewest_persons is not None:
            raise ValueError("confero cannot protect another library's estimator: use its own model, or share='exact'")
        # Whoever gives a splitter has chosen which rows belong together, and a fitted model has chosen its features.
        if not isinstance(self.cv, int | np.integer):
            settings = settings | {"independent": True}
        if isinstance(self.estimator, FrozenEstimator):
            settings = settings | {"features": column_names(rows) or positional_names(rows.shape[1])}
        wrapping = _native.Wrapping(table, settings["name"], target, settings)
        noticed = wrapping.warnings
        kept, targets, names = wrapping.truths()
        features = wrapping.features()
        restorer = Restorer(rows, table, features)
        X, y = restorer.restore(features).take(kept, axis=0), np.array(targets)
        if names:
            own = labels_for(names, labels)
            y = own[positions_in(names, own)][y.astype(int)]
        if isinstance(self.estimator, FrozenEstimator):
            estimator = self.estimator.estimator
            names = with_classes_of(estimator, names) if names else names
            judged, held_out = np.arange(len(y)), _answers(estimator, X, names)
        else:
            folds = self._folds(X, y, wrapping, settings["random_state"])
            try:
                judged, held_out = self._out_of_fold(X, y, names, folds, settings["name"])
            except ValueError as error:
                # The estimator may refuse the gaps that codes such as -999 have become.
                for notice in noticed:
                    error.add_note(notice)
                raise
            estimator = self._fitted(X, y)
        probes = [] if names else wrapping.probes()
        probed = [_attempt(estimator, restorer, probe) for probe in probes]
        judged_rows = np.array(kept)[judged].tolist()
        wrapper = wrapping.fit(judged_rows, held_out.ravel(), probed, names, settings)
        if not names:
            errors = (y[judged] - held_out).tolist()
            noticed += wrapping.outlier_warnings(judged_rows, errors)
        self.estimator_ = estimator
        return FittedSite(settings["name"], wrapper, Means(estimator, restorer, wrapper, tuple(names))), noticed

    def _shared(self) -> FittedSite:
        if self.share != "exact":
            raise ValueError(
                "a wrapped estimator has no protected part, and its rows can be recovered from its answers. If they "
                "are not about people, fit it with share='exact'"
            )
        return super()._shared()

    def _fitted(self, X: Rows, y: NDArray[Any]) -> Any:
        estimator = clone(self.estimator, safe=False)
        estimator.fit(X, y)
        return estimator

    def _splitter(self, folds: int, y: NDArray[Any], seed: int) -> Any:
        return KFold(min(folds, len(y)), shuffle=True, random_state=seed)

    def _folds(self, X: Rows, y: NDArray[Any], wrapping: _native.Wrapping, seed: int) -> list[Fold]:
        cv, native = self.cv, wrapping.folds()
        if isinstance(cv, int | np.integer):
            if cv < 2:
                raise ValueError(f"cv is {cv}, but must be at least 2")
            is_independent = native.groups is None and not wrapping.is_timed
            cv = self._splitter(int(cv), y, seed) if is_independent else native.deal(int(cv))
        groups = None if native.groups is None else np.array(native.groups)
        folds = [(np.asarray(fit), np.asarray(held_out)) for fit, held_out in check_cv(cv).split(X, y, groups)]
        for fit, held_out in folds:
            native.check(fit.tolist(), held_out.tolist())
        if sum(len(held_out) for _, held_out in folds) < 2:
            raise ValueError("cv must hold out at least two rows")
        return folds

    def _out_of_fold(
        self, X: Rows, y: NDArray[Any], names: Sequence[str], folds: Sequence[Fold], site: str
    ) -> tuple[NDArray[Any], Floats]:
        """The rows that some fold holds out, and the answers to each of the last such fold.

        Unlike `cross_val_predict`, this asks no more of an estimator than `fit` and `predict`.
        """
        predictions = np.empty((len(y), len(names)) if names else len(y))
        with Progress(f"training {site}") as progress:
            for done, (fit, held_out) in enumerate(folds, start=1):
                estimator = self._fitted(X.take(fit, axis=0), y[fit])
                predictions[held_out] = _answers(estimator, X.take(held_out, axis=0), names)
                progress(done / (len(folds) + 1))
        judged = np.unique(np.concatenate([held_out for _, held_out in folds]))
        return judged, predictions[judged]


class WrappedRegressor(Regressor, WrappedSite):
    """A scikit-learn regressor, with the density and the calibration that make it a site.

    It has no uncertainty u, so the `d-` rules refuse it. Store it with `pickle`.

    Parameters
    ----------
    estimator : regressor
        A clone of it is fitted to all rows. To use a model that is fitted already, give `FrozenEstimator(model)`, and
        call `fit` with rows that the model has not seen.
    name : str, optional
        The site's name, which no other site of its federation may have.
    cv : int or splitter, default=5
        The folds whose errors calibrate the intervals. A number gives folds that keep `groups` whole and follow
        `time`. A splitter, such as `GroupKFold` or `TimeSeriesSplit`, must do the same, and is given the groups.
    rows : int, optional
        How many rows the site claims, since more rows earn more weight. By default those given to `fit`; for a frozen
        model, give the number that it was trained on.
    time : str, optional
        The column of dates or numbers that tells when a row arose. Later rows are held out, so that the intervals are
        those of a forecast. It stays a feature.
    independent : bool, default=False
        Holds rows out at random. By default persons and a time that the rows show are respected, with a warning.
    features : list of str, optional
        Columns to keep as they are, although they look like identifiers or give the target away.
    target_min, target_max : float, optional
        The least and the most that the target can be. No prediction or interval passes them.
    share : {"exact"}, optional
        Lets the site be served, although its rows can be recovered from its answers. It has no protected part,
        so `fewest_persons`, `epsilon` and `delta` are refused.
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


class WrappedClassifier(Classifier, WrappedSite):
    """A scikit-learn classifier, with the density and the calibration that make it a site.

    It takes the parameters of `WrappedRegressor`, and its folds are stratified. It calibrates what the estimator's
    `predict_proba` gives or, for want of that, its `decision_function` or its `predict`. It has no uncertainty u, so
    the `d-` rules refuse it. Store it with `pickle`.

    Attributes
    ----------
    classes_ : ndarray
    estimator_ : classifier
        The fitted estimator. Where the rows have one class, it is a `DummyClassifier`.
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        Only if the columns had names.

    Examples
    --------
    >>> import numpy as np, confero
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> generator = np.random.default_rng(0)
    >>> X = generator.uniform(size=(2000, 1))
    >>> y = (X[:, 0] > 0.5) ^ (generator.uniform(size=2000) < 0.1)
    >>> site = confero.WrappedClassifier(DecisionTreeClassifier(random_state=0)).fit(X, y)
    >>> site.estimator_.predict_proba([[0.9]]), site.predict_proba([[0.9]]).round(1)
    (array([[0., 1.]]), array([[0.2, 0.8]]))
    """

    def _fitted(self, X: Rows, y: NDArray[Any]) -> Any:
        """Most classifiers refuse rows of one class."""
        return DummyClassifier().fit(X, y) if (y == y[0]).all() else super()._fitted(X, y)

    def _splitter(self, folds: int, y: NDArray[Any], seed: int) -> Any:
        """Unlike `StratifiedKFold`, this takes classes with fewer rows than there are folds."""
        shuffled = np.random.default_rng(seed).permutation(len(y))
        dealt = shuffled[np.argsort(y[shuffled], kind="stable")]
        return PredefinedSplit(np.argsort(dealt) % folds)


@dataclass(frozen=True)
class Means:
    """The estimator's predictions for a table, from wherever that came."""

    estimator: Any
    restorer: Restorer
    wrapper: _native.Wrapper
    # Empty for numbers.
    classes: Sequence[str] = ()

    def __call__(self, table: _native.Table) -> Floats | None:
        if not self.wrapper.can_answer(table):
            return None
        # Most estimators refuse an empty table.
        return (
            _answers(self.estimator, self.restorer.restore(table), self.classes).ravel() if len(table) else np.empty(0)
        )


def _attempt(regressor: Any, restorer: Restorer, probe: _native.Table) -> list[float] | None:
    """A probe has gaps or unknown levels, which a regressor may refuse with any error, or warn of."""
    with suppress(Exception), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return [float(mean) for mean in _answers(regressor, restorer.restore(probe), ())]
    return None


def _answers(estimator: Any, X: Rows, classes: Sequence[str]) -> Floats:
    return probabilities(estimator, X, classes) if classes else np.array(estimator.predict(X), dtype=np.float64).ravel()
