"""Several sites, fused."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, ClassVar, Self

import pandas as pd
from sklearn.base import clone

from confero import _native
from confero._dictionary import Described, mapping_text
from confero._estimator import UNNAMED_SITE, Classifier, Estimator, Regressor, Site, Survival
from confero._network import NetworkSite, SiteClassifier, SiteRegressor, SiteSurvival, load_site
from confero._notices import warn
from confero._rows import as_rows
from confero._tables import as_names, part_with, part_with_groups
from confero._types import ColumnLike, Path, Rows, TableLike
from confero._workers import run_tasks, threads_per_task
from confero._wrapped import WrappedClassifier, WrappedRegressor, WrappedSite


@dataclass(kw_only=True, eq=False, repr=False)
class Federation(Estimator):
    """`FederatedRegressor` documents its parameters."""

    # What each site is by default, and what wraps any other estimator.
    _network: ClassVar[type[NetworkSite]]
    _wrapper: ClassVar[type[WrappedSite] | None]
    estimator: Any = field(default=None, kw_only=False)
    rule: str = "familiarity"
    alpha: float | None = None
    target_scale: float | None = None
    accept_units: Sequence[str] | None = None
    n_jobs: int | None = None
    mapping: Described | None = None

    def fit(
        self, X: TableLike, y: ColumnLike, sites: ColumnLike | str | None = None, groups: ColumnLike | str | None = None
    ) -> Self:
        """Simulate a federation: fit one model to each site's rows alone.

        Parameters
        ----------
        X, y
            The rows of all sites, as for `SiteRegressor.fit`.
        sites : array of shape (rows,) or str, optional
            Each row's site, or the name of the column of `X` that tells it, which is then no feature. Without it all
            rows are one site. A site with too few rows to train on is left out, with a warning.
        groups : array of shape (rows,) or str, optional
            As for `SiteRegressor.fit`. A site with too few groups is left out too.
        """
        _native.Sites.check(self._keywords())
        rows, labels = _part_with_sites(as_rows(X), sites)
        target, events = self._outcome(y, rows)
        rows, group = part_with_groups(rows, groups, target)
        kept = _large_enough(labels.groupby(labels.to_numpy()).indices, target, group)
        outcome = pd.concat([*events, target], axis=1) if events else target
        columns: list[ColumnLike] = [outcome] if group is None else [outcome, group]
        tasks = (
            partial(_fit_site, self._new_site(name), rows.take(own, axis=0), *(column.take(own) for column in columns))
            for name, own in kept.items()
        )
        fitted = {str(site.name): site for site in run_tasks(tasks, len(kept), self.n_jobs, "fitting sites")}
        self._join({name: fitted[name] for name in kept})
        return self

    @classmethod
    def from_models(cls, models: Iterable[Site | Path], **parameters: Any) -> Self:
        """Join fitted sites into a federation that is ready to predict.

        Parameters
        ----------
        models : fitted sites, or paths of model files
            Those without a name are called `site-1`, `site-2` and so on, by their position. Units that
            `confero accept` has recorded beside a model's file count as accepted.
        **parameters
            As for the constructor, such as `rule`.
        """
        if isinstance(models, str | os.PathLike):
            raise TypeError("models must be a list of fitted sites or of paths")
        given = [load_site(model) if isinstance(model, str | os.PathLike) else model for model in models]
        for site in given:
            if not isinstance(site, Site):
                advice = (
                    f"fit it within a {cls._wrapper.__name__}" if cls._wrapper else f"fit a {cls._network.__name__}"
                )
                raise TypeError(f"a {type(site).__name__} is no site: {advice}")
        learned = [site for site in given if getattr(site._get_panel().fitted[0].core, "is_learned", False)]
        trained_names = {site.name for site in given if site not in learned}
        sites: dict[str, Site] = {}
        for position, site in enumerate(given, start=1):
            name = f"{UNNAMED_SITE}-{position}" if site.name is None else site.name
            name += " (learned)" if site in learned and name in trained_names else ""
            if name in sites:
                raise ValueError(f"two models are named {name!r}: give one another name with `set_params`")
            sites[name] = site
        federation = cls(**parameters)
        _native.Sites.check(federation._keywords())
        federation._join(sites)
        return federation

    def _keywords(self) -> dict[str, Any]:
        accepted = as_names(self.accept_units)
        names = ["rule", "alpha", "target_scale", "threads"]
        return {name: getattr(self, name) for name in names} | {"task": self._task, "accept_units": accepted}

    def _new_site(self, name: str) -> Site:
        estimator = self._network() if self.estimator is None else clone(self.estimator, safe=False)
        if isinstance(estimator, Site):
            site = estimator
        elif self._wrapper is None:
            raise TypeError(f"estimator must be a {self._network.__name__}, not a {type(estimator).__name__}")
        else:
            site = self._wrapper(estimator)
        if site._task != self._task:
            raise ValueError(f"{type(site).__name__} is for {site._task}, and {type(self).__name__} for {self._task}")
        names = ["time", "features", "target_min", "target_max", "share", "fewest_persons", "epsilon", "delta"]
        framing = {name: getattr(self, name) for name in names} | {"independent": self.independent or None}
        site.set_params(**{key: value for key, value in framing.items() if value is not None})
        site.set_params(name=name, threads=threads_per_task(self.n_jobs, site.threads or self.threads))
        return site

    def _join(self, sites: dict[str, Site]) -> None:
        panels = {name: site._get_panel() for name, site in sites.items()}
        orders = [panel.order for panel in panels.values()]
        order = orders[0] if orders and all(order == orders[0] for order in orders) else None
        fitted = [panel.fitted[0]._replace(name=name) for name, panel in panels.items()]
        for site in fitted:
            self._require_guarantee(site)
        named = all(hasattr(site, "feature_names_in_") for site in sites.values())
        labels = [label for site in sites.values() for label in getattr(site, "classes_", [])]
        mapping = getattr(self.estimator, "mapping", None) if self.mapping is None else self.mapping
        self._adopt(fitted, order, named, labels, mapping_text(mapping))
        self.sites_ = sites
        warn(self._panel.sites.warnings)


class FederatedRegressor(Regressor, Federation):
    """Sites that each learn from their own rows, and a rule that fuses their answers.

    `rule`, `alpha`, `target_scale` and `accept_units` play no part in fitting, so `set_params` can change them
    afterwards. Several sites answer with their shared parts, as they would through a hub.

    Parameters
    ----------
    estimator : regressor, optional
        What `fit` clones for each site: a `SiteRegressor` (the default), a `WrappedRegressor`, or any other regressor,
        which is then wrapped.
    rule : str, default="familiarity"
        How the sites are weighed: "familiarity", "mean", "median", "d-sel", "d-sel-norm", "d-ens", "d-ens-norm",
        "global-mean" or "near-mean".
    alpha : float, optional
        How sharply the `d-ens` rules favour the surest site; 10 by default.
    target_scale : float, optional
        The unit in which rules compare means and variances; by default the target's standard deviation over all sites.
    accept_units : list of str, optional
        Sites that are known to have the right units, however they differ from the rest. Any other site that looks to
        have its target or a column in another unit draws a warning, and counts only for rows that are clearly its own.
    mapping : path or dict, optional
        How the queries differ from the sites' dictionary. By default it is the estimator's, or else they do not.
    time, independent, features, target_min, target_max, share, fewest_persons, epsilon, delta : optional
        As for `SiteRegressor`. Each that is given holds for every site, in place of the estimator's own.
        `from_models` refuses a site that was not fitted with `epsilon`, or less.
    n_jobs : int, optional
        How many sites are fitted at once, by joblib. By default one is, on all threads.
    threads : int, optional
        How many threads compute; one per core by default. Results do not depend on it.

    Attributes
    ----------
    sites_ : dict of str to SiteRegressor or WrappedRegressor
        The fitted sites, by name.
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        Only if the columns had names.

    Examples
    --------
    >>> import numpy as np, confero
    >>> X = np.random.default_rng(0).uniform(-1, 1, size=(400, 2))
    >>> sites = np.where(X[:, 0] < 0, "west", "east")
    >>> federation = confero.FederatedRegressor(confero.SiteRegressor(width=32)).fit(X, X.sum(axis=1), sites=sites)
    >>> federation.explain([[0.9, 0.0]]).filter(like="weight:").round(1)
       weight:east  weight:west
    0          1.0          0.0
    """

    _network, _wrapper = SiteRegressor, WrappedRegressor


class FederatedClassifier(Classifier, Federation):
    """Sites that each learn classes from their own rows, and a rule that fuses their probabilities.

    It takes the parameters of `FederatedRegressor`. `estimator` is a `SiteClassifier` (the default), a
    `WrappedClassifier`, or any other classifier, which is then wrapped. `rule` may also be "majority", and may not be
    "global-mean". A site need not have every class, and is no evidence against one that it lacks.

    Attributes
    ----------
    classes_ : ndarray
        The labels of all sites together.
    sites_ : dict of str to SiteClassifier or WrappedClassifier
        The fitted sites, by name.
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        Only if the columns had names.

    Examples
    --------
    >>> import numpy as np, confero
    >>> from sklearn.linear_model import LogisticRegression
    >>> X = np.random.default_rng(0).uniform(0, 3, size=(600, 1))
    >>> y = np.array(["low", "middle", "high"])[X[:, 0].astype(int)]
    >>> sites = np.where((np.arange(600) % 4 == 0) | (y == "high"), "clinic", "school")
    >>> federation = confero.FederatedClassifier(LogisticRegression()).fit(X, y, sites=sites)
    >>> federation.sites_["school"].classes_
    array(['low', 'middle'], dtype=object)
    >>> federation.predict([[0.5], [2.5]])
    array(['low', 'high'], dtype=object)
    """

    _network, _wrapper = SiteClassifier, WrappedClassifier


class FederatedSurvival(Survival, Federation):
    """Sites that each learn the time to an event from their own rows, and a rule that fuses their curves.

    It takes the parameters of `FederatedRegressor`, and `y` as `SiteSurvival` does. `estimator` must be a
    `SiteSurvival`. A site answers only as far as it has followed its rows, and the others carry the curve on.

    Attributes
    ----------
    unique_times_ : ndarray
        The times at which any site tells its risks. The last is as far as the federation answers.
    sites_ : dict of str to SiteSurvival
        The fitted sites, by name.
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        Only if the columns had names.

    Examples
    --------
    >>> import numpy as np, confero
    >>> generator = np.random.default_rng(0)
    >>> X = generator.uniform(-1, 1, size=(400, 1))
    >>> lifetime, end = generator.exponential(10 * np.exp(-X[:, 0])), np.repeat([12, 20], 200)
    >>> y = np.rec.fromarrays([lifetime < end, np.minimum(lifetime, end)], names="event,time")
    >>> sites = np.repeat(["new", "old"], 200)
    >>> federation = confero.FederatedSurvival(confero.SiteSurvival(width=16)).fit(X, y, sites=sites)
    >>> federation.explain([[0.0]], horizons=[15])[["risk:15", "mean:15:new", "mean:15:old"]].notna()
       risk:15  mean:15:new  mean:15:old
    0     True        False         True
    """

    _network, _wrapper = SiteSurvival, None


def _part_with_sites(rows: Rows, sites: ColumnLike | str | None) -> tuple[Rows, "pd.Series[str]"]:
    """The features, and each row's site as text."""
    if sites is None:
        return rows, pd.Series([UNNAMED_SITE] * len(rows), dtype=object)
    rows, labels = part_with(rows, sites, "sites")
    if gaps := labels.isna().sum():
        raise ValueError(f"{gaps} rows have no site: give them one, or leave them out")
    return rows, labels.astype(str)


def _large_enough(sites: dict[Any, Any], target: "pd.Series[Any]", group: "pd.Series[Any] | None") -> dict[str, Any]:
    """`sites` has the positions of each site's rows."""
    has_target = target.notna().to_numpy()
    filled = {name: own[has_target[own]] for name, own in sites.items()}
    counts = {name: len(own) if group is None else group.take(own).nunique() for name, own in filled.items()}
    fewest, unit = (_native.FEWEST_ROWS, "rows") if group is None else (_native.FEWEST_GROUPS, "groups")
    small = sorted(str(name) for name, count in counts.items() if count < fewest)
    if len(small) == len(sites):
        most = max(counts.values(), default=0)
        raise ValueError(f"a site needs {fewest} {unit} with a target, and the largest has n_samples={most}")
    if small:
        warn([f"sites with fewer than {fewest} {unit} are left out: {small}"])
    return {str(name): sites[name] for name in sorted(sites) if counts[name] >= fewest}


def _fit_site(site: Site, X: Rows, y: ColumnLike, groups: "pd.Series[Any] | None" = None) -> Site:
    try:
        return site.fit(X, y, groups)
    except Exception as error:
        error.add_note(f"This happened while fitting site {site.name!r}.")
        raise
