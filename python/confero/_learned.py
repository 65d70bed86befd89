"""A member's own model, learned from other sites that see none of its rows."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

import pandas as pd
from sklearn.base import clone

from confero import _native
from confero._estimator import Site
from confero._federated import FederatedClassifier, FederatedRegressor, FederatedSurvival, Federation
from confero._hub import Hub
from confero._network import NetworkSite, SiteClassifier, SiteRegressor, SiteSurvival
from confero._notices import Progress, warn
from confero._panel import FittedSite
from confero._rows import as_rows
from confero._tables import as_names, whole_table
from confero._types import ColumnLike, Path, Rows, TableLike

Teachers = Sequence[Site | Path] | Federation | Hub
NO_TEACHERS = "teachers must be a list of fitted sites or of paths, a fitted federation, or a hub"


@dataclass(kw_only=True, eq=False, repr=False)
class LearnedSite(NetworkSite):
    """`LearnedRegressor` documents its parameters."""

    _federation: ClassVar[type[Federation]]
    teachers: Teachers = field(default=(), kw_only=False)
    replies: Sequence[Path] | None = None
    skip: Sequence[str] | None = None
    queries: TableLike | None = None
    budget: int | None = None
    out: Path | None = None
    state: Path | None = None

    def __sklearn_clone__(self) -> Self:
        """scikit-learn would make the teachers forget their fits."""
        parameters = self.get_params(deep=False)
        teachers = parameters.pop("teachers")
        return type(self)(teachers, **clone(parameters, safe=False))

    def __getstate__(self) -> dict[str, Any]:
        """A hub's client holds a token, which no pickle may."""
        state = dict(super().__getstate__())
        return state | {"teachers": ()} if isinstance(self.teachers, Hub) else state

    def dry_run(self, X: TableLike, y: ColumnLike, path: Path, groups: ColumnLike | str | None = None) -> None:
        """Write the rows that `fit` would send to a CSV, JSON Lines or Parquet file, and send none."""
        _, table, target, _, settings = self._prepare(X, y, groups)
        self._learning(table, target, settings).write_queries(path)

    def _fit(
        self, rows: Rows, table: _native.Table, target: str, labels: list[Any], settings: dict[str, Any]
    ) -> tuple[FittedSite, list[str]]:
        if not self.replies and isinstance(self.teachers, Sequence) and len(self.teachers) == 0:
            raise ValueError(NO_TEACHERS)
        learning = self._learning(table, target, settings)
        with Progress(f"learning {settings['name']}") as progress:
            model, text, warnings = learning.run(progress)
        warn(warnings)
        summary = json.loads(text)
        self.verdict_: dict[str, Any] | None = summary["verdict"]
        self.saved_: str = summary["saved"]
        self.teachers_ = pd.DataFrame(summary["teachers"]).set_index("site")
        return FittedSite(model.name, model), model.warnings

    def _require_guarantee(self, site: FittedSite) -> None:
        """Here `epsilon` is that of the queries. Nobody hears a model that has no shared part."""
        if getattr(site.core, "sharing", None) or getattr(site.core, "guarantee", None):
            super()._require_guarantee(site)

    def _asked(self) -> tuple[_native.Sites | None, dict[str, Any]]:
        """The teachers, if there are any, and how to ask them."""
        teachers = self.teachers
        if isinstance(teachers, str | os.PathLike | Site):
            raise ValueError(NO_TEACHERS)
        if self.replies:
            if teachers or isinstance(self.replies, str | os.PathLike):
                raise ValueError("replies must be a list of paths, and take the place of teachers")
            return _native.Sites.of_replies(self.replies), {}
        if not isinstance(teachers, Federation | Hub):
            if len(teachers) == 0:
                return None, {}
            teachers = self._federation.from_models(teachers)
        return teachers._get_panel().sites, teachers._keywords()

    def _learning(self, table: _native.Table, target: str, settings: dict[str, Any]) -> _native.Learning:
        if self.state is not None and self.epsilon is None:
            raise ValueError("state counts what epsilon spends, so it needs an epsilon")
        sites, keywords = self._asked()
        public = None if self.queries is None else whole_table(as_rows(self.queries), [])
        keywords |= settings | {"skip": as_names(self.skip)}
        learning = _native.Learning(table, settings["name"], target, sites, public, keywords)
        warn(learning.warnings)
        return learning


class LearnedRegressor(LearnedSite, SiteRegressor):
    """A member's model, as `confero learn` makes it.

    `fit` asks the teachers about rows that it makes up, and combines what they say with the member's own rows. The
    fitted model then predicts by itself. It cannot be served, since its teachers would hear their own answers back.

    Parameters
    ----------
    teachers : list of fitted sites or paths of model files, a fitted FederatedRegressor, or a Hub
        Whom to learn from. A site that has the member's `name`, or was fitted to its very rows, is left out. A clone
        shares the teachers, and a pickle holds them unless they are a hub.
    replies : list of paths, optional
        In place of teachers: the files with which sites have answered the file of `dry_run`.
    skip : list of str, optional
        Sites of a hub that are not to be asked.
    queries : data frame or array, optional
        A public table to ask about, in place of rows that are made up.
    budget : int, optional
        The most rows that each site is asked; 20,000 by default.
    out : path, optional
        The model file that `fit` writes. Until then a hub's answers are kept beside it, with `.answers` added to the
        name, and a `fit` that was stopped goes on from them. Fits that run side by side need different paths.
    epsilon, delta : float, optional
        Make the queries differentially private for each person. They need a `dictionary` that bounds every column.
    state : path, optional
        The site's state folder, which counts what queries spend of `epsilon` before they leave. It is needed for a
        hub, a dry run, replies and wrapped teachers. `fit` needs the folder that `dry_run` had.
    name, recipe, noise, depth, width, p, learning_rate, batch, epochs, patience, passes
        As for `SiteRegressor`.
    time, independent, features, target_min, target_max, share, fewest_persons, categorical, random_state, threads
        As for `SiteRegressor`.
    dictionary, mapping, bad_as_missing
        As for `SiteRegressor`.

    Attributes
    ----------
    verdict_ : dict or None
        The `verdict` of `confero learn --json`: the `finding`, the RMSE alone and after learning on held-out `rows`,
        the `gain` with its confidence interval, and the `chance_better`. It is `None` with too few rows or events.
    saved_ : {"learned", "own"}
        Which of the two models this is: the one that is more likely the better.
    teachers_ : DataFrame
        By site: its `rows`, its `weight`, the `added_correlation` of its answers with the target, and whether it
        `helped`.
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        Only if the columns had names.

    Examples
    --------
    >>> import numpy as np, confero
    >>> X = np.random.default_rng(0).uniform(-3, 3, size=(640, 1))
    >>> y = np.cos(3 * X[:, 0])
    >>> large = confero.SiteRegressor(name="large", width=32).fit(X[40:], y[40:])
    >>> small = confero.LearnedRegressor([large], width=32, budget=2000).fit(X[:40], y[:40])
    >>> small.verdict_["finding"]
    'helps'
    """

    _federation = FederatedRegressor


class LearnedClassifier(LearnedSite, SiteClassifier):
    """A member's model of classes, as `confero learn --task classification` makes it.

    It takes the parameters of `LearnedRegressor`, and its teachers must be classifiers.

    Attributes
    ----------
    classes_ : ndarray
        The member's labels, and those that only its teachers know.
    verdict_, saved_, teachers_, n_features_in_, feature_names_in_
        As for `LearnedRegressor`, with the log loss in place of the RMSE.

    Examples
    --------
    >>> import numpy as np, confero
    >>> X = np.random.default_rng(0).uniform(-3, 3, size=(660, 1))
    >>> y = np.cos(3 * X[:, 0]) > 0
    >>> large = confero.SiteClassifier(name="large", width=32).fit(X[60:], y[60:])
    >>> small = confero.LearnedClassifier([large], width=32, budget=2000).fit(X[:60], y[:60])
    >>> small.predict([[0.0], [1.0]])
    array([ True, False])
    """

    _federation = FederatedClassifier


class LearnedSurvival(LearnedSite, SiteSurvival):
    """A member's model of the time to an event, as `confero learn --event` makes it.

    It takes the parameters of `LearnedRegressor`, and `y` as `SiteSurvival` does. Its teachers must predict that time.

    Attributes
    ----------
    unique_times_ : ndarray
        As for `SiteSurvival`.
    verdict_, saved_, teachers_, n_features_in_, feature_names_in_
        As for `LearnedRegressor`, with the log loss in place of the RMSE.

    Examples
    --------
    >>> import numpy as np, confero
    >>> generator = np.random.default_rng(0)
    >>> X = generator.uniform(-1, 1, size=(660, 2))
    >>> lifetime = generator.exponential(10 * np.exp(-2 * X[:, 0]))
    >>> y = np.rec.fromarrays([lifetime < 20, np.minimum(lifetime, 20)], names="event,time")
    >>> large = confero.SiteSurvival(name="large", width=16).fit(X[60:], y[60:])
    >>> small = confero.LearnedSurvival([large], width=16, budget=2000).fit(X[:60], y[:60])
    >>> small.score(X[60:], y[60:]) > 0.7
    True
    """

    _federation = FederatedSurvival
