"""Times `confero predict --reasons` on one thread, and compares its estimated shares with exact ones.

python benchmarks/reasons.py target/release/confero
"""

import argparse
import contextlib
import io
import json
import math
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from commands import cut, seconds, table, train

ROWS = 200


def printed(*command: str) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def predict(program: str, rows: pd.DataFrame, *flags: str) -> pd.DataFrame:
    rows.to_csv("rows.csv", index=False)
    return pd.read_csv(io.StringIO(printed(program, "predict", "rows.csv", "--model=own.model", *flags)))


def time_it(program: str) -> None:
    table(ROWS, 1, 19).to_csv("queries.csv", index=False)
    rows = table(2000, 0, 19)
    train(program, "numbers", rows)
    train(program, "classes", rows.assign(y=cut(rows.y)))
    rows[:300].to_csv("member.csv", index=False)
    seconds(program, "train", "member.csv", "--target=y", "--out=small.model")
    table(300, 2, 19).to_csv("member.csv", index=False)
    seconds(program, "learn", "member.csv", "--target=y", "--out=learned.model", "--model=numbers.model")
    for name in ["small", "numbers", "classes", "learned"]:
        spent = seconds(program, "predict", "queries.csv", f"--model={name}.model", "--reasons")
        print(f"20 columns, {name}: {1000 * spent / ROWS:.1f} ms a row")


def exact_shares(program: str, row: pd.Series, usual: pd.Series) -> np.ndarray:
    count, coalitions = len(usual), np.arange(2 ** len(usual))
    has = (coalitions[:, None] >> np.arange(count) & 1).astype(bool)
    mixed = pd.DataFrame(np.where(has, row[usual.index], usual), columns=usual.index)
    values = predict(program, mixed).prediction.to_numpy()
    weights = np.array([1 / (count * math.comb(count - 1, size)) for size in range(count)])
    without = [coalitions[~column] for column in has.T]
    return np.array(
        [weights[has[own].sum(1)] @ (values[own | 1 << at] - values[own]) for at, own in enumerate(without)]
    )


def compare(program: str) -> None:
    train(program, "own", table(1000, 0, 13))
    usual = pd.Series(json.loads(printed(program, "inspect", "own.model", "--usual-row")))
    rows = table(10, 1, 13)
    found = predict(program, rows, "--reasons")[[f"reason:{column}" for column in usual.index]].to_numpy()
    exact = np.array([exact_shares(program, row, usual) for _, row in rows.iterrows()])
    errors = np.abs(found - exact).max(axis=1) / np.abs(exact).max(axis=1)
    print(
        f"14 columns: a row's worst error is {errors.mean():.1%} of its largest share, and at most {errors.max():.1%}"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=lambda path: str(Path(path).resolve()))
    program = parser.parse_args().program
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        time_it(program)
        compare(program)
