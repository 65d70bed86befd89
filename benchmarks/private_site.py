"""Compares one differentially private site with InterpretML's DP-EBM, at the same epsilon and delta.

    python benchmarks/private_site.py target/release/confero CASES [--epsilon E]

Cases are as for members.py, each with a dictionary CASES/NAME.dictionary.json. The largest site of each is used. DP-EBM
takes numbers and two classes, and no empty cell, so it gets the middle of a column's bounds for one.
"""

import argparse
import json
import tempfile
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from accuracy import confero, read_case
from interpret.privacy import DPExplainableBoostingClassifier, DPExplainableBoostingRegressor

DELTA = 1e-6
REPEATS = 3
LEAST_PROBABILITY = 1e-3


def error(predicted: np.ndarray, truths: pd.Series, positive: str | None) -> float:
    """The RMSE, or the log loss of the probabilities of `positive`."""
    if positive is None:
        return float(np.sqrt(np.mean((predicted - truths.astype(float)) ** 2)))
    return float(-np.log(np.where(truths == positive, predicted, 1 - predicted).clip(LEAST_PROBABILITY)).mean())


def ours(program: str, flags: list[str], train: pd.DataFrame, test: pd.DataFrame) -> Any:
    """The means of the shared part: a list, or one for each class."""
    with tempfile.TemporaryDirectory() as folder:
        data, queries, model, state, reply = (Path(folder, name) for name in ["t.csv", "q.csv", "m", "s", "r.json"])
        train.to_csv(data, index=False)
        test.iloc[:, :-1].to_csv(queries, index=False)
        confero(program, "train", data, "--target", train.columns[-1], *flags, "--out", model)
        confero(program, "site", "answer", queries, "--model", model, "--state", state, "--out", reply)
        return json.loads(reply.read_text())["answers"]["mean"]


def theirs(
    fields: dict[str, Any], epsilon: float, train: pd.DataFrame, test: pd.DataFrame, positive: str | None
) -> np.ndarray:
    limits = {name: field.get("constraints", {}) for name, field in fields.items()}
    bounds = {
        name: (ends["minimum"], ends["maximum"])
        for name, ends in limits.items()
        if "minimum" in ends and fields[name]["type"] in ("number", "integer")
    }
    *features, target = train.columns
    features = [name for name in features if not fields[name]["type"].startswith("date")]

    def column(cells: pd.Series) -> pd.Series:
        if cells.name not in bounds:
            return cells.fillna("").replace("", "empty").astype(object)
        return pd.to_numeric(cells, errors="coerce").fillna(sum(bounds[str(cells.name)]) / 2)

    settings = {
        "epsilon": epsilon,
        "delta": DELTA,
        "feature_types": ["continuous" if name in bounds else "nominal" for name in features],
        "privacy_bounds": {name: bounds[name] for name in features if name in bounds},
        "n_jobs": 1,
    }
    rows, queries = train[features].apply(column), test[features].apply(column)
    if positive is not None:
        classifier = DPExplainableBoostingClassifier(**settings).fit(rows, train[target] == positive)
        return np.asarray(classifier.predict_proba(queries)[:, 1])
    low, high = bounds[target]
    regressor = DPExplainableBoostingRegressor(**settings, privacy_target_min=low, privacy_target_max=high)
    return np.asarray(regressor.fit(rows, train[target].astype(float)).predict(queries).clip(low, high))


def compare(program: str, cases: Path, name: str, has_classes: bool, epsilon: float) -> float:
    case, dictionary = read_case(cases, name), cases / f"{name}.dictionary.json"
    fields = {field["name"]: field for field in json.loads(dictionary.read_text())["fields"]}
    site = case[case["site"] == case["site"].mode()[0]]
    train, test = (site[site["split"] == part].drop(columns=["site", "split"]) for part in ["train", "test"])
    truths = test.iloc[:, -1]
    positive = max(truths) if has_classes else None
    flags = [f"--dictionary={dictionary}", f"--epsilon={epsilon}", "--independent"]
    errors = []
    for _ in range(REPEATS):
        means = ours(program, flags + (["--task=classification"] if has_classes else []), train, test)
        both = [np.array(means[positive] if has_classes else means), theirs(fields, epsilon, train, test, positive)]
        errors.append([error(predicted, truths, positive) for predicted in both])
    own, peer = np.mean(errors, axis=0)
    print(f"{name}, {len(train)} rows: our error is {own / peer:.2f} times that of DP-EBM", flush=True)
    return float(own / peer)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program", help="the confero command")
    parser.add_argument("cases", type=Path, help="the folder of cases")
    parser.add_argument("--epsilon", type=float, default=3.0)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    classes = pd.read_csv(options.cases / "peers.csv", index_col="case")["classes"]
    usable = classes[classes <= 2].items()
    ratios = [compare(options.program, options.cases, str(name), count > 0, options.epsilon) for name, count in usable]
    print(f"geometric mean: {np.exp(np.log(ratios).mean()):.2f}")


if __name__ == "__main__":
    main()
