"""Prints the accuracy tables of the README and docs/benchmarks.md, from a folder of cases.

    python benchmarks/accuracy.py target/release/confero CASES [--only NAME...] [--real NAME...] [training flags]

A case is a file NAME.csv or NAME.csv.gz with the columns `site`, `split`, the features and, last, the target. Rows
whose split is `test` are predicted with neither site nor target; each site trains on its other rows alone.
CASES/peers.csv has a line per case: its name under `case`, then each peer's RMSE on the same test rows.
"""

import argparse
import io
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

LEVEL = 0.9
REAL_SITES = ["weather", "beijing", "california", "schools", "wine"]


def run(program: str, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
    done = subprocess.run([program, *arguments], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"confero {arguments[0]} failed: {done.stderr}")
    return done


def confero(program: str, *arguments: str | Path) -> str:
    return run(program, *arguments).stdout


def read_case(cases: Path, name: str) -> pd.DataFrame:
    """Every cell stays text, so that confero reads what the file says."""
    files = sorted(cases.glob(f"{name}.csv*"))
    if not files:
        sys.exit(f"{cases} has no {name}.csv or {name}.csv.gz")
    return pd.read_csv(files[0], dtype=str, keep_default_na=False)


def predict(program: str, case: pd.DataFrame, folder: Path, flags: list[str]) -> tuple[pd.DataFrame, set[str]]:
    """The federation's output for the test rows, with their target as `truth`, and the sites whose units it doubts."""
    target = case.columns[-1]
    is_test = case["split"] == "test"
    table = case.drop(columns=["site", "split"])
    model_flags: list[str | Path] = []
    for site, rows in table[~is_test].groupby(case["site"], sort=False):
        data, model = folder / f"{site}.csv", folder / f"{site}.model"
        rows.to_csv(data, index=False)
        confero(program, "train", data, "--target", target, "--out", model, *flags)
        model_flags += ["--model", model]
    queries = folder / "test rows.csv"
    table[is_test].drop(columns=target).to_csv(queries, index=False)
    done = run(program, "predict", queries, "--level", str(LEVEL), *model_flags)
    output = pd.read_csv(io.StringIO(done.stdout)).assign(truth=table.loc[is_test, target].to_numpy(dtype=float))
    return output, set(re.findall(r'site "([^"]+)" may have .* in another unit', done.stderr))


def measure(predicted: pd.DataFrame) -> dict[str, float]:
    truth, lower, upper = predicted["truth"], predicted["lower"], predicted["upper"]
    miss = (truth - truth.clip(lower, upper)).abs()
    return {
        "rmse": np.sqrt(((predicted["prediction"] - truth) ** 2).mean()),
        "coverage": (miss == 0).mean(),
        "unfamiliar": (~predicted["familiar"]).mean(),
        "interval score": (upper - lower + 2 / (1 - LEVEL) * miss).mean(),
    }


def print_tables(measured: pd.DataFrame, peers: pd.DataFrame, real: list[str]) -> None:
    ratios = peers.loc[measured.index].rdiv(measured["rmse"], axis="index")
    if "oracle" in peers:
        ratios["interval score over the Oracle's RMSE"] = measured["interval score"] / peers["oracle"]
    print("confero's RMSE over each peer's:")
    print(ratios.join(measured[["coverage", "unfamiliar"]]).to_string(float_format="{:.3f}".format))

    groups = {f"all {len(ratios)}": ratios, "real sites": ratios[ratios.index.isin(real)]}
    means = {name: np.exp(np.log(group).mean()) for name, group in groups.items() if len(group)}
    print("\nGeometric means:")
    print(pd.DataFrame(means).to_string(float_format="{:.2f}".format))
    print(f"\nIntervals at level {LEVEL} held {measured['coverage'].min():.0%} to {measured['coverage'].max():.0%}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program", help="the confero command")
    parser.add_argument("cases", type=Path, help="the folder of cases")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="the cases to run; by default all in peers.csv")
    parser.add_argument("--real", nargs="+", metavar="NAME", default=REAL_SITES, help="the cases with real sites")
    options, flags = parser.parse_known_args()

    peers = pd.read_csv(options.cases / "peers.csv", index_col="case")
    names = options.only or list(peers.index)
    if unknown := set(names) - set(peers.index):
        parser.error(f"peers.csv has no line for {', '.join(sorted(unknown))}")
    start = time.perf_counter()
    measured, doubted = {}, []
    for name in names:
        print(f"running {name}", file=sys.stderr)
        with tempfile.TemporaryDirectory() as folder:
            predicted, sites = predict(options.program, read_case(options.cases, name), Path(folder), flags)
        measured[name] = measure(predicted)
        doubted += [f"{site} of {name}" for site in sorted(sites)]
    print_tables(pd.DataFrame(measured).T, peers, options.real)
    print(f"Sites whose units are doubted: {', '.join(doubted) or 'none'}.")
    print(f"The run took {time.perf_counter() - start:.0f} s.")


if __name__ == "__main__":
    main()
