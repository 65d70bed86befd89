"""Times training and answering with two classes, beside a regression on the same rows, on one thread.

The classes are the regression's target cut at its median: as it is, and without its noise. Networks train longest on
classes that can be told apart.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from learning_speed import cost, law, table, train

QUERIES = 50_000


def cut(values: pd.Series) -> np.ndarray:
    return np.where(values > values.median(), "high", "low")


def seconds(confero: Path, folder: Path, frame: pd.DataFrame) -> np.ndarray:
    """To train, and to answer the queries."""
    predict = [confero, "predict", folder / "queries.parquet", "--model", folder / "site.model"]
    trained = train(confero, folder, "site", frame)
    return np.array([trained, min(cost(*predict, "--out", folder / "out.parquet")[0] for _ in range(2))])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("confero", type=Path)
    parser.add_argument("--rows", type=int, nargs="+", default=[100, 1000, 10_000])
    options = parser.parse_args()
    print("  rows  target        train (s)  ratio  answer (s)  ratio")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        table(QUERIES, 99).to_parquet(folder / "queries.parquet")
        for rows in options.rows:
            frame = table(rows, 0)
            targets = {"numbers": frame.y.to_numpy(), "noisy classes": cut(frame.y), "clean classes": cut(law(frame))}
            times = {kind: seconds(options.confero, folder, frame.assign(y=y)) for kind, y in targets.items()}
            for kind, own in times.items():
                ratios = own / times["numbers"]
                print(f"{rows:6}  {kind:13} {own[0]:9.2f} {ratios[0]:6.2f} {own[1]:11.2f} {ratios[1]:6.2f}", flush=True)


if __name__ == "__main__":
    main()
