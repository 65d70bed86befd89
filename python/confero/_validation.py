"""Judging models on rows that one member holds."""

import json
from collections.abc import Sequence
from typing import Any

import pandas as pd

from confero import _native
from confero._notices import Progress, warn
from confero._predictor import Predictor
from confero._results import Results
from confero._rows import as_rows
from confero._tables import as_names, named_table
from confero._types import TableLike

ENDS = {"value": "", "lower": "_lower", "upper": "_upper"}
FRAMES = ["verdict", "calibration", "coverage", "subgroups", "importance", "effects", "drift"]
FRAMES += ["events", "thresholds", "decision_curve", "compared"]


class Validation(Results):
    """What `validate` returns: one row per predictor, with the model's first.

    A figure with a 95% confidence interval has three columns, as in `rmse`, `rmse_lower` and `rmse_upper`. Without a
    truth, this frame and those that need a truth are empty.

    Attributes
    ----------
    passed : bool
        Whether every limit is met.
    verdict : DataFrame
        Each `question` with its `answer` and its `reasons`, and whether it `is_concern`, indexed by topic.
    calibration : DataFrame
        The mean `predicted` and `observed` value in bands of like predictions.
    coverage : DataFrame
        The `share` of the intervals or sets that hold the truth, and their mean `size`, indexed by level.
    events : DataFrame
        For each class or horizon: the rounded `count` of events, the `auc`, the `brier` score, and calibration.
    thresholds : DataFrame
        The `sensitivity`, the `specificity`, the predictive values and the `net_benefit`, indexed by threshold.
    decision_curve : DataFrame
        The net benefit of acting on the `model` and on `all` rows, indexed by threshold.
    compared : DataFrame
        Each measure of the `model` and of the compared `score`, and their `difference`.
    subgroups : DataFrame
        The model's figures in each subgroup, and whether it clearly `errs_more` or `is_covered_less` there, indexed by
        column and label.
    importance : DataFrame
        The `error_growth` and the `movement` of a prediction when a column is shuffled, the most important first.
    effects : DataFrame
        The mean `prediction`, each `probability:CLASS` or each `risk:T` when all rows have one value, indexed by
        column and label.
    drift : DataFrame
        How each column differs from training, and whether it `is_cause` of unfamiliar rows.
    figures : dict
        Everything, as `confero validate --json` prints it.
    report, text : str
        As for `Results`. The report is the model card.
    """

    _metadata = [*Results._metadata, "passed", "figures", *FRAMES]  # noqa: RUF012  # pandas declares it so
    passed: bool
    figures: dict[str, Any]
    verdict: pd.DataFrame
    calibration: pd.DataFrame
    coverage: pd.DataFrame
    subgroups: pd.DataFrame
    importance: pd.DataFrame
    effects: pd.DataFrame
    drift: pd.DataFrame
    events: pd.DataFrame
    thresholds: pd.DataFrame
    decision_curve: pd.DataFrame
    compared: pd.DataFrame


def validate(
    model: Predictor,
    data: TableLike,
    *,
    truth: str | None = None,
    positive: object = None,
    event: str | None = None,
    horizons: Sequence[float] | None = None,
    thresholds: Sequence[float] | None = None,
    compare: str | None = None,
    by: Sequence[str] = (),
    categorical: Sequence[str] = (),
    group: str | None = None,
    level: float = 0.9,
    min_rows: int | None = None,
    budget: int | None = None,
    max_error: float | None = None,
    min_coverage: float | None = None,
    max_unfamiliar: float | None = None,
) -> Validation:
    """Judge a model on rows that it was not trained on, as `confero validate` does.

    Parameters
    ----------
    model : a fitted site, learned model or federation, or a Hub
        Every site of a hub sees the rows, though not their truth. A warning says so before any is sent, with what they
        cost of the sites' budgets.
    data : data frame
        Columns are found by name, and those that play no part are ignored.
    truth : str, optional
        The column of true values. Without it, only drift and the columns' effects are measured.
    positive : class, optional
        The class whose probability calibration judges; by default the rarer of two.
    event : str, optional
        For times to an event: the column that tells whether it was seen; by default as in training.
    horizons : list of float, optional
        For times to an event: the times by which the risks are judged; by default a few round ones.
    thresholds : list of float, optional
        The risks from which someone would act, for sensitivity, specificity and the predictive values.
    compare : str, optional
        The column with a score that the model is compared with, such as the one in use today.
    by : list of str, optional
        Columns whose subgroups are judged too: levels, ranges of a number, or months of a date.
    categorical : list of str, optional
        Those of `by` whose numbers are codes.
    group : str, optional
        The column that tells which rows are one person's or machine's; by default as the model was trained.
    level : float, default=0.9
        The share of true values that an interval or a set should hold.
    min_rows : int, optional
        The fewest rows that a figure may rest on; 20 by default.
    budget : int, optional
        The most rows that each site is asked beside those of `data`; 20,000 by default through a hub.
    max_error, min_coverage, max_unfamiliar : float, optional
        Limits on the error, on coverage, and on the share of unfamiliar rows, which decide `passed`.

    Examples
    --------
    >>> import pandas as pd, confero
    >>> farms = pd.read_csv("examples/farms.csv")
    >>> old, new = farms[::2], farms[1::2]
    >>> model = confero.SiteRegressor(width=16).fit(old.drop(columns="harvest"), old["harvest"])
    >>> result = confero.validate(model, new, truth="harvest", by=["farm"], budget=5000)
    >>> result.loc["constant", "finding"]
    'helps'
    """
    if not isinstance(model, Predictor):
        raise TypeError(f"a {type(model).__name__} is no model of confero's: fit it within a wrapper")
    by, categorical = as_names(by), as_names(categorical)
    keywords = model._keywords() | {
        "truth": truth,
        "positive": None if positive is None else str(positive),
        "event": event,
        "horizons": horizons,
        "thresholds": thresholds,
        "compare": compare,
        "by": by,
        "categorical": categorical,
        "group": group,
        "level": level,
        "min_rows": min_rows,
        "budget": budget,
        "max_error": max_error,
        "min_coverage": min_coverage,
        "max_unfamiliar": max_unfamiliar,
    }
    sites = model._get_panel().sites
    columns = _native.validation_columns(sites, keywords)
    table = named_table(
        as_rows(data), columns, as_names(truth) + as_names(event) + as_names(compare) + by + as_names(group)
    )
    warn(table.warnings + as_names(_native.validation_notice(sites, table, keywords)))
    with Progress("validating") as progress:
        figures, text, report = _native.validate(sites, table, keywords, progress)
    found = json.loads(figures)
    warn(found["warnings"])
    result = Validation(_errors(found))
    result._attach(text=text, report=report, passed=found["passed"], figures=found, **_frames(found))
    return result


def _errors(found: dict[str, Any]) -> pd.DataFrame:
    rows = (found["overall"] or {}).get("errors", [])
    names = [row["predictor"] if row["site"] is None else f"site:{row['site']}" for row in rows]
    return _frame([row | {"predictor": name} for row, name in zip(rows, names, strict=True)], ["predictor"])


def _frames(found: dict[str, Any]) -> dict[str, pd.DataFrame]:
    chances = [f"probability:{name}" for name in found["classes"] or []]
    risks = [f"risk:{time}".removesuffix(".0") for time in found["horizons"] or []]
    outputs = chances or risks or ["prediction"]
    events = [{key: it[key] for key in it if key != "calibration"} | it["calibration"] for it in found["events"]]
    effects = [
        {"column": effect["column"], "label": point["label"], "number": point["number"]}
        | dict(zip(outputs, point["predictions"], strict=True))
        for effect in found["effects"]
        for point in effect["points"]
    ]
    return {
        "verdict": _frame(found["verdict"], ["topic"]),
        "calibration": _frame(found["calibration_curve"], []),
        "coverage": _frame((found["overall"] or {}).get("coverage", []), ["level"]),
        "subgroups": _frame([_subgroup(row, found["level"]) for row in found["subgroups"]], ["column", "label"]),
        "events": _frame(events, ["label"]),
        "thresholds": _frame(found["thresholds"], ["threshold"]),
        "decision_curve": _frame(found["decision_curve"], ["threshold"]),
        "compared": _frame((found["compared"] or {}).get("measures", []), ["measure"]),
        "importance": _frame(found["importance"], ["column"]),
        "effects": _frame(effects, ["column", "label"]),
        "drift": _frame(found["drift"]["columns"], ["column"]),
    }


def _subgroup(row: dict[str, Any], level: float) -> dict[str, Any]:
    """With the model's own errors, its calibration, and its coverage at `level`."""
    if "errors" not in row:
        return row
    flat = {name: value for name, value in row.items() if name not in {"errors", "calibration", "coverage"}}
    measures = {name: value for name, value in row["errors"][0].items() if isinstance(value, dict)}
    coverage = [("coverage", entry["share"]) for entry in row["coverage"] if entry["level"] == level]
    return {**flat, **measures, **row["calibration"], **dict(coverage)}


def _frame(rows: list[dict[str, Any]], index: list[str]) -> pd.DataFrame:
    """A figure with an interval becomes three columns, and a figure that does not exist NaN."""

    def cells(name: str, value: Any) -> dict[str, Any]:
        parts = {name + ENDS[end]: part for end, part in value.items()} if isinstance(value, dict) else {name: value}
        return {name: float("nan") if part is None else part for name, part in parts.items()}

    frame = pd.DataFrame([{key: cell for item in row.items() for key, cell in cells(*item).items()} for row in rows])
    return frame.set_index(index) if rows and index else frame
