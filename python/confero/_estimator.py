"""What the scikit-learn estimators have in common."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import check_random_state, get_tags

from confero import _native
from confero._curves import SurvivalPredictor
from confero._events import as_follow_up
from confero._labels import factorize, labels_for, name_of
from confero._notices import warn
from confero._panel import FittedSite, LocalPanel
from confero._predictor import ClassPredictor, NumberPredictor, Predictor
from confero._rows import as_rows, column_names, has_text_names, positional_names
from confero._service import Service
from confero._tables import UNNAMED_TARGET, as_names, as_target, described_table, part_with_groups, whole_table
from confero._types import ColumnLike, Path, Rows, TableLike

UNNAMED_SITE = "site"
ESTIMATOR_OF_TASK = {"regression": "regressor", "classification": "classifier", "survival": "survival estimator"}


@dataclass(kw_only=True, eq=False, repr=False)
class Estimator(Predictor, BaseEstimator):  # type: ignore[misc]  # scikit-learn ships no types
    """Each public estimator is also a `Regressor`, a `Classifier` or a `Survival`.

    As fields of a dataclass, parameters get the constructor that scikit-learn expects, and an estimator that was
    pickled before a parameter existed has its default.
    """

    _task: ClassVar[str]
    time: str | None = None
    independent: bool = False
    features: Sequence[str] | None = None
    target_min: float | None = None
    target_max: float | None = None
    share: str | None = None
    fewest_persons: int | None = None
    epsilon: float | None = None
    delta: float | None = None
    threads: int | None = None

    def __sklearn_tags__(self) -> Any:
        tags, inner = super().__sklearn_tags__(), getattr(self, "estimator", None)
        tags.input_tags.allow_nan = not isinstance(inner, BaseEstimator) or get_tags(inner).input_tags.allow_nan
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return "_panel" in vars(self)

    def _get_panel(self) -> LocalPanel:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet: call `fit` first")
        return self._panel

    def _keywords(self) -> dict[str, Any]:
        return {"threads": self.threads}

    def _outcome(
        self, y: ColumnLike, rows: Rows, translation: _native.Translation | None = None
    ) -> "tuple[pd.Series[Any], list[pd.Series[Any]]]":
        """The target, and for a time to an event the one column that tells whether that was seen."""
        target = as_target(y, rows)
        if target.name == UNNAMED_TARGET and translation is not None and translation.target_column is not None:
            target = target.rename(translation.target_column)
        return target, []

    def _require_guarantee(self, site: FittedSite) -> None:
        """`epsilon` must not stand beside a model that was fitted with less protection."""
        if self.epsilon is None:
            return
        epsilon, delta = getattr(site.core, "guarantee", None) or (math.inf, math.inf)
        if not (epsilon <= self.epsilon and (self.delta is None or delta <= self.delta)):
            raise ValueError(f"site {site.name!r} is less protected than epsilon and delta say: fit it with them")

    def _adopt(
        self,
        fitted: Sequence[FittedSite],
        order: Sequence[str] | None,
        named: bool | None = None,
        labels: Sequence[Any] = (),
        mapping: str | None = None,
    ) -> None:
        """Becomes fitted.

        `order` names the columns of an array, where that is known. `named` says whether every column that was fitted
        had a text for its name. A model file does not tell, so there any names but an array's count. `labels` are
        those that a classifier was fitted to.
        """
        panel = LocalPanel(fitted, order, mapping)
        if (task := panel.sites.task) != self._task:
            cause = f"site {fitted[0].name!r} predicts {panel.sites.noun}"
            raise ValueError(f"{cause}, so it needs a {ESTIMATOR_OF_TASK[task]}, and {type(self).__name__} is none")
        if isinstance(self, Classifier):
            self.classes_ = labels_for(panel.sites.labels, labels)
        if isinstance(self, Survival):
            self.unique_times_ = np.array(panel.sites.labels, dtype=np.float64)
        self._panel = panel
        names = list(panel.order or panel.sites.columns.names)
        self.n_features_in_ = len(names)
        if named is None:
            named = names != positional_names(len(names))
        if named:
            self.feature_names_in_ = np.array(names, dtype=object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_


class Regressor(NumberPredictor, RegressorMixin):  # type: ignore[misc]
    _task: ClassVar[str] = "regression"


class Classifier(ClassPredictor, ClassifierMixin):  # type: ignore[misc]
    _task: ClassVar[str] = "classification"


class Survival(SurvivalPredictor):
    _task: ClassVar[str] = "survival"

    def _outcome(
        self, y: ColumnLike, rows: Rows, translation: _native.Translation | None = None
    ) -> "tuple[pd.Series[Any], list[pd.Series[Any]]]":
        event, time = as_follow_up(y, rows, translation)
        return time, [event]


@dataclass(kw_only=True, eq=False, repr=False)
class Site(Estimator):
    name: str | None = None
    categorical: Sequence[str] | None = None
    random_state: int | np.random.RandomState | None = 0

    def fit(self, X: TableLike, y: ColumnLike, groups: ColumnLike | str | None = None) -> Self:
        """Fit the site to its own rows.

        Parameters
        ----------
        X : data frame or array of shape (rows, columns)
            Numbers, text and dates, with gaps or without. An array's columns are named `x0`, `x1` and so on.
        y : series or array of shape (rows,)
            The target, whose name all sites of a federation must share. Without one it is named `target`. Rows
            where it is missing are left out. For a time to an event it is a structured array or a data frame, whose
            first field tells whether the event was seen, and whose second has the time.
        groups : array of shape (rows,) or str, optional
            Which person or machine each row is of, or the name of the column of `X` that tells it, which is then no
            feature. A group's rows are held out together, so that the intervals hold for a new one.
        """
        rows, table, target, labels, settings = self._prepare(X, y, groups)
        site, noticed = self._fit(rows, table, target, labels, settings)
        prefix = "" if self.name is None else f"site {self.name!r}: "
        warn(prefix + message for message in table.warnings + noticed)
        self._adopt([site], column_names(rows) or positional_names(rows.shape[1]), has_text_names(rows), labels)
        return self

    def serve(self, state: Path, *, ca: Path | None = None, timeout: float | None = 30.0) -> Service:
        """Answer a hub's queries in the background, under the policy and the audit in `state`.

        Parameters
        ----------
        state : path
            The folder in which `confero site join` has accepted the hub's invitation.
        ca : path, optional
            The authority to trust in place of the one that the invitation pins.
        timeout : float or None, default=30
            Seconds to wait for the hub's welcome before `TimeoutError`. Once welcomed, a site reconnects for ever.
        """
        return Service(self._shared(), state, ca, self._keywords(), timeout)

    def answer(self, queries: Path, *, state: Path, out: Path) -> None:
        """Answer a member's file of queries with the shared part, as `confero site answer` does.

        Parameters
        ----------
        queries : path
            What the member's dry run wrote.
        state : path
            The folder of the site's policy, budget and audit. It is made if there is none.
        out : path
            The reply to write, as JSON that you can read before you send it.
        """
        warn(_native.answer_file(self._shared(), queries, state, out, self._keywords()))

    def _shared(self) -> FittedSite:
        """The site, for other sites to hear."""
        site = self._get_panel().fitted[0]
        self._require_guarantee(site)
        return site

    def _translation(self) -> _native.Translation | None:
        return None

    def _prepare(
        self, X: TableLike, y: ColumnLike, groups: ColumnLike | str | None
    ) -> tuple[Rows, _native.Table, str, list[Any], dict[str, Any]]:
        """What `_fit` takes: the features, the table to train on, its target, a classifier's labels, and settings."""
        rows, translation = as_rows(X), self._translation()
        target, events = self._outcome(y, rows, translation)
        rows, group = part_with_groups(rows, groups, target)
        beside = events if group is None else [group, *events]
        carried = [] if group is None else [str(group.name)]
        settings = self._settings() | {"group": None if group is None else group.name, "translation": translation}
        settings |= {"event": events[0].name if events else None}
        if translation is not None:
            # The classes are the dictionary's values, and so none of the labels of `y`.
            columns = translation.columns(carried, is_strict=self.epsilon is not None)
            return rows, described_table(rows, columns, *beside, target), str(target.name), [], settings
        categorical = as_names(self.categorical) + carried
        if not isinstance(self, Classifier):
            return rows, whole_table(rows, categorical, *beside, target), str(target.name), [], settings
        codes, labels = factorize(target)
        features = whole_table(rows, categorical, *beside)
        table = features.with_classes(str(target.name), codes, [name_of(label) for label in labels])
        return rows, table, str(target.name), labels, settings

    def _fit(
        self, rows: Rows, table: _native.Table, target: str, labels: list[Any], settings: dict[str, Any]
    ) -> tuple[FittedSite, list[str]]:
        """The fitted site, and what there is to warn of."""
        raise NotImplementedError

    def _settings(self) -> dict[str, Any]:
        """The parameters, with a name, a whole-number seed and the task."""
        seed = self.random_state
        if seed is None or isinstance(seed, np.random.RandomState):
            seed = int(check_random_state(seed).randint(2**31))
        name = UNNAMED_SITE if self.name is None else self.name
        fixed = {"task": self._task, "features": as_names(self.features)}
        return {**self.get_params(deep=False), "name": name, "random_state": seed} | fixed
