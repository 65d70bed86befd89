"""A site with confero's own network."""

import json
from dataclasses import dataclass
from typing import Any, Self, cast

from confero import _native
from confero._dictionary import Described, translation_of
from confero._estimator import Classifier, Regressor, Site, Survival
from confero._notices import Progress
from confero._panel import FittedSite
from confero._reasons import Reasoner
from confero._types import Path, Rows


@dataclass(kw_only=True, eq=False, repr=False)
class NetworkSite(Site, Reasoner):
    """`SiteRegressor` documents its parameters."""

    recipe: str = "default"
    noise: str = "dropout"
    depth: int | None = None
    width: int | None = None
    p: float | None = None
    learning_rate: float | None = None
    batch: int | None = None
    epochs: int | None = None
    patience: int | None = None
    passes: int | None = None
    dictionary: Described | None = None
    mapping: Described | None = None
    bad_as_missing: bool = False

    def save(self, path: Path) -> None:
        """Write the model file that the command line reads. An existing file is replaced in one step."""
        cast(_native.Model, self._shared().core).save(path)

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read a model file, whether `save` or `confero train` wrote it.

        A file keeps no order of columns, so the site takes data frames, unless it was fitted to an array.
        """
        return cls._around(_native.Model.load(path))

    @classmethod
    def _around(cls, model: _native.Model) -> Self:
        stored = {key.replace("-", "_"): value for key, value in json.loads(model.settings).items()}
        stored |= json.loads(model.framing)
        stored["share"], stored["fewest_persons"] = model.sharing or (None, None)
        stored["epsilon"], stored["delta"] = model.guarantee or (None, None)
        stored["features"] = stored["features"] or None
        site = cls(name=model.name, random_state=stored["seed"])
        site.set_params(**{key: stored[key] for key in site.get_params().keys() & stored.keys()})
        site._adopt([FittedSite(model.name, model)], None)
        return site

    def _translation(self) -> _native.Translation | None:
        if self.dictionary is None:
            if self.mapping is not None or self.bad_as_missing:
                raise ValueError("mapping and bad_as_missing need a dictionary")
            return None
        if self.categorical:
            raise ValueError("categorical cannot be given with a dictionary, which says what each column holds")
        return translation_of(self.dictionary, self.mapping, self.bad_as_missing)

    def _fit(
        self, rows: Rows, table: _native.Table, target: str, labels: list[Any], settings: dict[str, Any]
    ) -> tuple[FittedSite, list[str]]:
        with Progress(f"training {settings['name']}") as progress:
            model = _native.Model.train(table, settings["name"], target, settings, progress)
        return FittedSite(model.name, model), model.warnings


class SiteRegressor(Regressor, NetworkSite):
    """One site's model, as `confero train` makes it.

    Parameters
    ----------
    name : str, optional
        The site's name, which no other site of its federation may have.
    recipe : {"default", "equation", "thesis"}, default="default"
        A named set of the settings below. Each that is `None` follows from it.
    noise : {"dropout", "dropconnect", "gaussian", "gaussian-weights", "variational"}, default="dropout"
        What makes the network's passes differ.
    depth, width : int, optional
        Hidden layers, and units in each.
    p : float, optional
        The share that dropout drops. Other noises match its variance.
    learning_rate : float, optional
    batch : int, optional
        Rows per training step.
    epochs, patience : int, optional
        The most epochs, and how many without progress end training. Patience 0 never ends it early.
    passes : int, optional
        Noisy passes per row, whose variance is the uncertainty u. Recipe default works u out without passes,
        unless they are given.
    time : str, optional
        The column of dates or numbers that tells when a row arose. Later rows are held out, so that the intervals are
        those of a forecast. It stays a feature.
    independent : bool, default=False
        Holds rows out at random. By default persons and a time that the rows show are respected, with a warning.
    features : list of str, optional
        Columns to keep as they are, although they look like identifiers or give the target away.
    target_min, target_max : float, optional
        The least and the most that the target can be. No prediction or interval passes them.
    share : {"protected", "exact"}, optional
        What other sites hear: a protected part (the default), or the model itself, from which rows can be recovered.
    fewest_persons : int, optional
        The protected part names no class or level that fewer persons have. The default is 5, which is the least.
    epsilon : float, optional
        Makes all that leaves the site differentially private for each person. It needs a `dictionary` that bounds
        every column. The shared part then differs from fit to fit, whatever `random_state` is.
    delta : float, optional
        The chance that this guarantee may fail. The default is 1e-6, which is the most.
    categorical : list of str, optional
        Columns to read as levels although they hold numbers or dates, such as postal codes.
    dictionary : path or dict, optional
        A Table Schema, or the file of a REDCap data dictionary. Only its columns are read, and predictions are in its
        terms. A row with a cell that it does not allow is predicted as NaN.
    mapping : path or dict, optional
        How this site's tables differ from the dictionary. The model remembers it for its own queries.
    bad_as_missing : bool, default=False
        Whether `fit` reads the cells that the dictionary does not allow as missing, and does not stop at them.
    random_state : int, RandomState or None, default=0
        One seed always gives the same model.
    threads : int, optional
        How many threads compute; one per core by default. Results do not depend on it.

    Attributes
    ----------
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        Only if the columns had names.

    Examples
    --------
    >>> import numpy as np, confero
    >>> X = np.random.default_rng(0).uniform(size=(200, 2))
    >>> site = confero.SiteRegressor(width=32).fit(X, X[:, 0] + X[:, 1])
    >>> site.predict([[0.5, 0.5]]).round(1)
    array([1.])
    >>> site.predict_interval([[0.5, 0.5]]).shape
    (1, 2)
    """


class SiteClassifier(Classifier, NetworkSite):
    """One site's model of two to 100 classes, as `confero train --task classification` makes it.

    It takes the parameters of `SiteRegressor`. Labels that differ only in their spelling, as "Flu" and "flu" do, are
    one class.

    Attributes
    ----------
    classes_ : ndarray
        The labels. A model file keeps them as text, so only whole numbers and booleans come back from one as such.
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        Only if the columns had names.

    Examples
    --------
    >>> import numpy as np, confero
    >>> X = np.random.default_rng(0).uniform(size=(200, 2))
    >>> site = confero.SiteClassifier(width=32).fit(X, np.where(X[:, 0] > X[:, 1], "right", "left"))
    >>> site.predict([[0.9, 0.1]])
    array(['right'], dtype=object)
    >>> site.predict_set([[0.9, 0.1]])
    array([[False,  True]])
    """


class SiteSurvival(Survival, NetworkSite):
    """One site's model of the time to an event under right censoring, as `confero train --event` makes it.

    It takes the parameters of `SiteRegressor`, but no bounds of the target. As in scikit-survival, `y` is a structured
    array whose first field tells whether the event was seen, and whose second has the time. A data frame of those two
    columns serves too.

    Attributes
    ----------
    unique_times_ : ndarray
        The few times at which the model tells its risks. The last is as far as it answers.
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        Only if the columns had names.

    Examples
    --------
    >>> import numpy as np, confero
    >>> generator = np.random.default_rng(0)
    >>> X = generator.uniform(-1, 1, size=(400, 1))
    >>> lifetime = generator.exponential(10 * np.exp(-2 * X[:, 0]))
    >>> y = np.rec.fromarrays([lifetime < 20, np.minimum(lifetime, 20)], names="event,time")
    >>> site = confero.SiteSurvival(width=16).fit(X, y)
    >>> site.predict_risk([[-0.9], [0.9]], horizons=[5])["risk:5"].round().tolist()
    [0.0, 1.0]
    >>> site.score(X, y) > 0.7
    True
    """


def load_site(path: Path) -> NetworkSite:
    """Of the class that suits the file's task."""
    model = _native.Model.load(path)
    kinds: list[type[NetworkSite]] = [SiteRegressor, SiteClassifier, SiteSurvival]
    return {kind._task: kind for kind in kinds}[model.task]._around(model)
