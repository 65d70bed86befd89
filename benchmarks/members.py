"""Prints what members gain on their own rows, as docs/benchmarks.md gives it.

    python benchmarks/members.py target/release/confero CASES [--only NAME...] [--splits N] [--epsilon E]

Cases are as for accuracy.py. Each site's test rows are predicted by its own model, by all sites' fused, and by the one
that it learns. CASES/peers.csv has a line per case: its name under `case`, the number of `classes` (0 for a target of
numbers), and under `pooled` the error to divide by, which is an RMSE or a log loss on the same test rows.
With --epsilon, each case needs a dictionary CASES/NAME.dictionary.json.
"""

import argparse
import io
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from accuracy import confero, read_case

LEAST_PROBABILITY = 1e-3
WAYS = ["own", "fused", "learned"]


def judged(printed: str, truths: list[str]) -> pd.DataFrame:
    """For each row, its squared error or log loss, and whether its interval or set holds the truth."""
    rows = pd.read_csv(io.StringIO(printed), dtype=str, keep_default_na=False)
    if "set" not in rows:
        prediction, lower, upper = (rows[name].astype(float) for name in ["prediction", "lower", "upper"])
        truth = pd.Series(truths).astype(float)
        return pd.DataFrame({"loss": (prediction - truth) ** 2, "coverage": truth.between(lower, upper)})
    return pd.DataFrame(
        {
            "loss": -np.log(max(float(row.get(f"probability:{name}") or 0), LEAST_PROBABILITY)),
            "coverage": name in row["set"].split("|"),
            "accuracy": name == row["prediction"],
        }
        for row, name in zip(rows.to_dict("records"), truths, strict=True)
    )


def judge_members(program: str, case: pd.DataFrame, *flags: str) -> pd.DataFrame:
    """The figures of `judged` for all test rows, indexed by the way to predict, the site and the row."""
    table, is_test = case.drop(columns=["site", "split"]), case["split"] == "test"
    task = ["--target", table.columns[-1], *flags]
    parts = {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        models = {site: folder / f"{site}.model" for site in case["site"].unique()}
        for site, model in models.items():
            table[~is_test & (case["site"] == site)].to_csv(model.with_suffix(".csv"), index=False)
            confero(program, "train", model.with_suffix(".csv"), *task, "--out", model)
        learned, queries = folder / "learned model", folder / "test rows"
        for site, model in models.items():
            others = [other for other in models.values() if other != model]
            confero(program, "learn", model.with_suffix(".csv"), *task, "--out", learned, "--model", *others)
            test = table[is_test & (case["site"] == site)]
            test.iloc[:, :-1].to_csv(queries, index=False)
            for way, asked in zip(WAYS, [[model], list(models.values()), [learned]], strict=True):
                printed = confero(program, "predict", queries, *(f"--model={path}" for path in asked))
                parts[way, site] = judged(printed, list(test.iloc[:, -1]))
    return pd.concat(parts, names=["way", "site", "row"])


def measure(program: str, case: pd.DataFrame, has_classes: bool, pooled: float, *flags: str) -> dict[str, float]:
    """A member is harmed if its learned model loses to its own by two standard errors."""
    rows = judge_members(program, case, *flags, *(["--task", "classification"] if has_classes else []))
    losses = rows["loss"].unstack("way")
    excess = (losses["learned"] - losses["own"]).groupby("site")
    errors = {way: float(losses[way].mean() ** (1 if has_classes else 0.5) / pooled) for way in WAYS}
    coverage = rows["coverage"].groupby("way").mean()["learned"]
    return errors | {"coverage": coverage, "harmed": float((excess.mean() > 2 * excess.sem()).mean())}


def print_splits(program: str, case: pd.DataFrame, splits: int) -> None:
    """Each site trains on 66% of its rows of each class, which is the share in FLamby's Fed-Heart-Disease."""
    means = []
    for seed in range(splits):
        trained_on = case.groupby(["site", case.columns[-1]]).sample(frac=0.66, random_state=seed).index
        split = case.assign(split=np.where(case.index.isin(trained_on), "train", "test"))
        means.append(judge_members(program, split, "--task=classification", f"--seed={seed}").groupby("way").mean())
    print(pd.concat(means).groupby("way").agg(["mean", "sem"]).round(3))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program", help="the confero command")
    parser.add_argument("cases", type=Path, help="the folder of cases")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="the cases to run; by default all in peers.csv")
    parser.add_argument("--splits", type=int, help="for classes: so many random splits, in place of a case's own")
    parser.add_argument("--epsilon", help="train and learn under differential privacy")
    options = parser.parse_args()

    def flags(name: object) -> list[str]:
        dictionary = options.cases / f"{name}.dictionary.json"
        return (
            [f"--epsilon={options.epsilon}", f"--dictionary={dictionary}", "--independent"] if options.epsilon else []
        )

    if options.splits and (options.epsilon or not options.only):
        parser.error("--splits needs --only, and takes no --epsilon")
    if options.splits:
        for name in options.only:
            print_splits(options.program, read_case(options.cases, name), options.splits)
        return
    peers = pd.read_csv(options.cases / "peers.csv", index_col="case")
    peers = peers.loc[options.only or peers.index]
    for has_classes, group in peers.groupby(peers["classes"] > 0):
        lines = {
            name: measure(options.program, read_case(options.cases, str(name)), bool(has_classes), pooled, *flags(name))
            for name, pooled in group["pooled"].items()
        }
        results = pd.DataFrame(lines).T
        results.loc["mean"] = results.mean().mask(results.columns.isin(WAYS), np.exp(np.log(results[WAYS]).mean()))
        print(results.to_string(float_format="{:.3f}".format), flush=True)


if __name__ == "__main__":
    main()
