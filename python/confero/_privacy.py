"""Auditing what a model gives away."""

import json
from typing import Any

import pandas as pd

from confero import _native
from confero._notices import Progress
from confero._panel import LocalPanel
from confero._predictor import Predictor
from confero._results import Results
from confero._rows import as_rows
from confero._tables import described_table, whole_table
from confero._types import TableLike


class Audit(Results):
    """What `privacy` returns: one row per attack, indexed by its `source` and its name.

    Each has its `value`, the ends `lower` and `upper` of its 95% interval, what `chance` gives, its `limit`, and
    whether the model `passed`.

    Attributes
    ----------
    passed : bool
        Whether no attack clearly passes its limit. The column of the same name is `audit["passed"]`.
    figures : dict
        Everything, as `confero privacy --json` prints it.
    report, text : str
        As for `Results`. The report is the page for a data protection officer.
    """

    _metadata = [*Results._metadata, "passed", "figures"]  # noqa: RUF012  # pandas declares it so
    passed: bool
    figures: dict[str, Any]


def privacy(model: Predictor, data: TableLike, *, threads: int | None = None) -> Audit:
    """Attack a model's protection with shadow models, as `confero privacy` does.

    Parameters
    ----------
    model : a fitted SiteRegressor, SiteClassifier or SiteSurvival, or a learned model
    data : data frame
        The rows that it was fitted to, with the target, any event and any groups as columns, under their names then.
    threads : int, optional
        By default, one per core.

    Examples
    --------
    >>> import pandas as pd, confero
    >>> farm = pd.read_csv("examples/farms.csv").drop(columns="farm")[:60]
    >>> exact = confero.SiteRegressor(share="exact", epochs=5).fit(farm.drop(columns="harvest"), farm["harvest"])
    >>> confero.privacy(exact, farm).passed
    False
    """
    panel = model._get_panel() if isinstance(model, Predictor) else None
    cores = [site.core for site in panel.fitted] if isinstance(panel, LocalPanel) else []
    if len(cores) != 1 or not isinstance(cores[0], _native.Model):
        raise TypeError(f"only one site with a model of confero's own can be audited, and not a {type(model).__name__}")
    rows, export = as_rows(data), _native.audited_export(cores[0])
    table = whole_table(rows, _native.audited_levels(cores[0])) if export is None else described_table(rows, export)
    with Progress("auditing") as progress:
        figures, text, report = _native.audit(cores[0], table, {"threads": threads}, progress)
    found = json.loads(figures)
    result = Audit(pd.DataFrame(found["attacks"]).set_index(["source", "attack"]))
    result._attach(text=text, report=report, passed=found["passed"], figures=found)
    return result
