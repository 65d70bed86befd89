"""Measures the accuracy and log loss of members' own, fused and learned classifiers, over random splits of one table.

The table has the column `site`, the features, and last the classes. A column `split` is left out. Each site trains on
66% of its rows of each class, which is the share in FLamby's Fed-Heart-Disease. Figures are over all test rows.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from members import judge_members

TRAIN_SHARE = 0.66


def measure(program: str, table: pd.DataFrame, seed: int) -> pd.DataFrame:
    """One row of figures for each way to predict."""
    trained_on = table.groupby(["site", table.columns[-1]]).sample(frac=TRAIN_SHARE, random_state=seed).index
    case = table.copy()
    case.insert(1, "split", np.where(table.index.isin(trained_on), "train", "test"))
    rows = judge_members(program, case, "--task", "classification", "--seed", str(seed))
    return rows.groupby("way", sort=False).mean().rename(columns={"loss": "log loss"})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("confero")
    parser.add_argument("table", type=Path)
    parser.add_argument("--splits", type=int, default=10)
    options = parser.parse_args()
    table = pd.read_csv(options.table, dtype=str, keep_default_na=False).drop(columns="split", errors="ignore")
    splits = pd.concat(measure(options.confero, table, seed) for seed in range(options.splits))
    print(splits.groupby("way", sort=False).agg(["mean", "sem"]).round(3))


if __name__ == "__main__":
    main()
