"""A federation behind a hub."""

import os
from dataclasses import InitVar, dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from confero import _native
from confero._curves import SurvivalPredictor
from confero._dictionary import Described, mapping_text
from confero._labels import labels_for
from confero._notices import warn
from confero._panel import Panel
from confero._predictor import ClassPredictor, NumberPredictor
from confero._types import Floats, Path, TableLike

TOKEN_VARIABLE = "CONFERO_TOKEN"


@dataclass(kw_only=True, eq=False, repr=False)
class Hub(NumberPredictor, ClassPredictor, SurvivalPredictor):
    """A client of a running hub, which predicts as a federation of the same sites would.

    For numbers it has `predict_interval`, and for classes `predict_proba` and `predict_set`. For a time to an event it
    has the methods of `FederatedSurvival`.

    It connects at once. Only the columns of the hub's schema are sent, and every site sees them. Threads may share a
    client, and a forked process connects anew. It does not pickle, since that would store its token.

    Parameters
    ----------
    url : str
    token : str, optional
        What `confero hub token` printed; by default the variable CONFERO_TOKEN.
    ca : path, optional
        The authority to trust, as a rule the hub's `ca.pem`; by default the system's.
    rule, alpha, target_scale
        As for `FederatedRegressor`.
    quorum : int, optional
        Fail unless at least this many sites answer.
    deadline : float, optional
        Seconds to wait for sites; by default as the hub is set.
    retry_for : float, default 30
        Seconds for which a query is tried again while the hub is busy, restarting or out of reach.
    mapping : path or dict, optional
        How the queries differ from the hub's dictionary. It is applied here, and is not sent.

    Attributes
    ----------
    classes_ : ndarray
        Only for classes: those of the sites that were there when it connected.
    unique_times_ : ndarray
        Only for a time to an event: the times at which those sites tell their risks.

    Raises
    ------
    ValueError
        If the address, the token, the certificate or a setting is wrong.
    ConnectionError
        If the hub is out of reach or cannot answer now.
    """

    url: str = field(kw_only=False)
    token: InitVar[str | None] = None
    ca: Path | None = None
    rule: str = "familiarity"
    alpha: float | None = None
    target_scale: float | None = None
    quorum: int | None = None
    deadline: float | None = None
    retry_for: float = 30
    mapping: Described | None = None

    def __post_init__(self, token: str | None) -> None:
        token = token or os.environ.get(TOKEN_VARIABLE)
        if not token:
            raise ValueError(f"give `token`, or set {TOKEN_VARIABLE} to the token that `confero hub token` printed")
        sites = _native.Sites.connect(self.url, token, self.ca, self.retry_for, mapping_text(self.mapping))
        warn(sites.warnings)
        self._panel = Panel(sites)
        if sites.task != "regression" and not sites.labels:
            unknown = "classes" if sites.task == "classification" else "horizons"
            raise ConnectionError(f"no site is connected, so the hub's {unknown} are not known")
        if sites.task == "classification":
            self.classes_ = labels_for(sites.labels)
        elif sites.task == "survival":
            self.unique_times_ = np.array(sites.labels, dtype=np.float64)

    def predict(self, X: TableLike) -> NDArray[Any]:
        """Predict each row's target, its likeliest class, or its risk score."""
        if self._panel.sites.task == "classification":
            return ClassPredictor.predict(self, X)
        if self._panel.sites.task == "survival":
            return SurvivalPredictor.predict(self, X)
        return NumberPredictor.predict(self, X)

    def predict_interval(self, X: TableLike, level: float = 0.9) -> Floats:
        """As `FederatedRegressor.predict_interval`."""
        if (sites := self._panel.sites).task != "regression":
            method = "predict_set" if sites.task == "classification" else "predict_risk"
            raise TypeError(f"the sites predict {sites.noun}, so there are no intervals: use `{method}`")
        return super().predict_interval(X, level)

    def _get_panel(self) -> Panel:
        return self._panel

    def _keywords(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ["rule", "alpha", "target_scale", "quorum", "deadline"]}
