"""Evaluations and studies."""

import json
import pathlib
from collections.abc import Sequence
from functools import partial
from typing import Any

import pandas as pd

from confero import _native
from confero._network import SiteClassifier, SiteRegressor, SiteSurvival
from confero._notices import Progress, warn
from confero._results import Evaluation, Results
from confero._rows import as_rows
from confero._tables import as_names, described_table, whole_table
from confero._types import Path, TableLike
from confero._workers import is_alone, run_tasks, threads_per_task

METRICS = {
    "regression": ["mae", "rmse"],
    "classification": ["log_loss", "brier", "accuracy", "auc", "calibration_error"],
    "survival": ["log_loss", "brier", "concordance"],
}
# What is told of the intervals or the sets. No truth can test the interval of a risk.
REGIONS = {"regression": ["coverage", "width"], "classification": ["coverage", "set_size"], "survival": []}


def evaluate(
    data: TableLike,
    *,
    target: str,
    event: str | None = None,
    site_column: str | None = None,
    clusters: int | None = None,
    groups: str | None = None,
    time: str | None = None,
    target_min: float | None = None,
    target_max: float | None = None,
    estimator: SiteRegressor | SiteClassifier | SiteSurvival | None = None,
    seeds: int | None = None,
    level: float = 0.9,
    budget: int | None = None,
    accept_units: Sequence[str] = (),
) -> Evaluation:
    """Split one table into sites, and measure whether federating them would help, as `confero evaluate` does.

    Parameters
    ----------
    data : data frame
        The rows of every site. Each column but the target and the site column is a feature.
    target : str
    event : str, optional
        Makes the target a time to an event. The column holds 1 where that was seen, and 0 where follow-up ended.
    site_column : str, optional
        The column that tells each row's site.
    clusters : int, optional
        Or make this many sites, by k-means on the table's principal components.
    groups : str, optional
        The column that tells which person or machine each row is of. A group's rows are tested together, and count as
        one in the interval of a gain.
    time, target_min, target_max : optional
        As for `SiteRegressor`, and in place of the estimator's own. With `time`, each site's latest rows are tested.
    estimator : SiteRegressor, SiteClassifier or SiteSurvival, optional
        Whose task, settings, dictionary and protection, such as `epsilon`, every network is trained with.
        Without one, a target of words is classes.
    seeds : int, optional
        How many times to split the rows and train everything; 3 by default.
    level : float, default=0.9
        The share of true values that an interval should hold.
    budget : int, optional
        The most rows that a member asks each site about when it learns.
    accept_units : list of str, optional
        Sites whose units are right, though their values are far from the others'.

    Returns
    -------
    Evaluation
        A frame with a row per approach: `mae` and `rmse` (means over the seeds), `mae_sd` and `rmse_sd`, and the
        intervals' `coverage` and `width`. For classes it has `log_loss`, `brier`, `accuracy`, `auc` and
        `calibration_error`, each with its `_sd`, and the sets' `coverage` and `set_size`. For a time to an event it has
        `log_loss`, `brier` and `concordance`, each with its `_sd`. Its `text` opens with the verdict, and its `gains`
        hold the comparisons.

    Examples
    --------
    >>> import pandas as pd, confero
    >>> farms = pd.read_csv("examples/farms.csv")
    >>> small = confero.SiteRegressor(width=16, epochs=20)
    >>> result = confero.evaluate(farms, target="harvest", site_column="farm", estimator=small, seeds=1, budget=200)
    >>> bool(result.loc["familiarity", "rmse"] < result.loc["mean", "rmse"])
    True
    """
    if (site_column is None) == (clusters is None):
        raise ValueError("give either site_column or clusters")
    task = None if estimator is None else getattr(estimator, "_task", None)
    estimator = SiteRegressor() if estimator is None else estimator
    if not isinstance(estimator, SiteRegressor | SiteClassifier | SiteSurvival):
        raise TypeError(f"estimator must be a SiteRegressor, SiteClassifier or SiteSurvival, not {estimator!r}")
    classes = target if isinstance(estimator, SiteClassifier) else None
    levels = as_names(estimator.categorical) + as_names(site_column) + as_names(groups) + as_names(classes)
    translation = estimator._translation()
    event = event or (None if translation is None else translation.event_column)
    if isinstance(estimator, SiteSurvival) and event is None:
        raise ValueError("give event, the column that tells whether the event was seen")
    if translation is None:
        table = whole_table(as_rows(data), levels)
    else:
        table = described_table(as_rows(data), translation.columns(as_names(site_column) + as_names(groups)))
    warn(table.warnings)
    framing = {"event": event, "group": groups, "time": time, "target_min": target_min, "target_max": target_max}
    keywords = estimator._settings() | {key: value for key, value in framing.items() if value is not None}
    keywords |= {"task": task, "clusters": clusters, "seeds": seeds, "level": level, "budget": budget}
    keywords |= {"translation": translation}
    with Progress("evaluating") as progress:
        figures, text, report = _native.evaluate(
            table, table.warnings, target, site_column, as_names(accept_units), keywords, progress
        )
    found = json.loads(figures)
    warn(found["warnings"])
    names = pd.Index([approach["name"] for approach in found["approaches"]], name="approach")
    result = Evaluation(
        [_overall(approach, found["task"]) for approach in found["approaches"]], index=names, dtype=float
    )
    result._attach(report=report, text=text, by_site=_by_site(found), gains=_gains(found))
    result._attach(**{name: found[name] for name in ["helps", "helps_members", "helps_clients"]})
    return result


def study(
    plan: Path,
    *,
    data: Path,
    out: Path,
    seeds: int | None = None,
    only: Sequence[str] = (),
    n_jobs: int | None = None,
    threads: int | None = None,
) -> Results:
    """Run the experiments of a plan file, as `confero study` does.

    Each unit (a data set under one noise, variant and seed) is one task for joblib, so
    `joblib.parallel_config(backend="dask")` spreads them over a cluster. Only this process touches files. A study that
    was stopped goes on where it was when it is run again with the same `out`.

    Parameters
    ----------
    plan : path
        A TOML file of data sets, noises, rules and seeds.
    data : path
        The folder that holds the plan's data files.
    out : path
        The folder for `results.csv`, `tables.md`, `tables.tex` and `report.html`.
    seeds : int, optional
        How many seeds to run; by default the plan's.
    only : list of str, optional
        Run only these data sets, noises or variants.
    n_jobs : int, optional
        How many units run at once. By default `joblib.parallel_config` decides; without it, the study runs in this
        process on all threads.
    threads : int, optional
        Threads for each worker (by default 1), or for this process (by default one per core).

    Returns
    -------
    Results
        A frame of `results.csv`: one row per data set, noise, variant, rule and seed.
    """
    keywords = {"seeds": seeds, "threads": threads_per_task(n_jobs, threads)}
    work = _native.Study(plan, data, out, as_names(only), keywords)
    warn(work.warnings)
    if is_alone(n_jobs):
        with Progress("study") as progress:
            work.run(keywords, progress)
    else:
        pending = work.pending()
        tasks = (partial(_run_unit, work.unit(position), keywords) for position in pending)
        for unit_result in run_tasks(tasks, len(pending), n_jobs, "study"):
            work.store(unit_result)
    text, folder = work.write_outputs(), pathlib.Path(out)
    labels = dict.fromkeys(["dataset", "noise", "rule", "variant", "settled"], str)
    results = Results(pd.read_csv(folder / "results.csv", converters=labels))
    results.report, results.text = (folder / "report.html").read_text(encoding="utf-8"), text
    return results


def _run_unit(unit: bytes, keywords: dict[str, Any]) -> bytes:
    return _native.run_unit(unit, keywords, lambda _: None)


def _overall(approach: dict[str, Any], task: str) -> dict[str, float | None]:
    summaries = {metric: approach[metric] or {} for metric in METRICS[task]}
    means = {metric: summary.get("mean") for metric, summary in summaries.items()}
    spreads = {f"{metric}_sd": summary.get("sd") for metric, summary in summaries.items()}
    return means | spreads | {measure: approach[measure] for measure in REGIONS[task]}


def _by_site(found: dict[str, Any]) -> pd.DataFrame:
    metrics = METRICS["regression"] if found["task"] == "regression" else ["log_loss"]
    rows = [
        (approach["name"], site["name"], *(approach[f"site_{metric}"][position]["mean"] for metric in metrics))
        for approach in found["approaches"]
        for position, site in enumerate(found["sites"])
    ]
    return pd.DataFrame(rows, columns=["approach", "site", *metrics]).set_index(["approach", "site"])


def _gains(found: dict[str, Any]) -> pd.DataFrame:
    sites = [None, *(site["name"] for site in found["sites"])]
    rows = [
        {"approach": comparison["approach"], "base": comparison["base"], "site": site} | gain
        for comparison in found["comparisons"]
        for site, gain in zip(sites, [comparison["overall"], *comparison["sites"]], strict=True)
    ]
    return pd.DataFrame(rows).astype({"row": "Int64"})
