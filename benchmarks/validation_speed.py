"""Times `confero validate` with one model, on 10,000 rows of 20 columns, with subgroups and a model card."""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from accuracy import confero

NUMBERS = 17


def table(rows: int, seed: int) -> pd.DataFrame:
    generator = np.random.default_rng(seed)
    frame = pd.DataFrame(generator.normal(size=(rows, NUMBERS)).round(3)).add_prefix("x")
    frame["kind"] = generator.choice(["a", "b", "c", "d"], rows)
    frame["ward"] = generator.choice([f"ward {number}" for number in range(12)], rows)
    frame["seen"] = pd.Timestamp("2031-01-01") + pd.to_timedelta(generator.integers(0, 365, rows), "D")
    law = np.sin(2 * frame.x0) + frame.x1 * frame.x2 + 0.5 * frame.x3 + (frame.kind == "a")
    return frame.assign(y=law + generator.normal(0, 0.5, rows))


def seconds(*command: object) -> float:
    start = time.perf_counter()
    confero(*map(str, command))
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("confero", type=Path)
    parser.add_argument("--training-rows", type=int, default=2000)
    parser.add_argument("--rows", type=int, default=10_000)
    options = parser.parse_args()
    print(f"{'target':8} {'threads':>8} {'validate':>9} {'--budget 0':>11}")
    with tempfile.TemporaryDirectory() as name:
        old, new, model, card = (Path(name) / file for file in ["old.csv", "new.csv", "old.model", "card.html"])
        for target in ["numbers", "classes"]:
            for path, frame in [(old, table(options.training_rows, 0)), (new, table(options.rows, 1))]:
                frame["y"] = frame.y if target == "numbers" else np.where(frame.y > 0.5, "high", "low")
                frame.to_csv(path, index=False)
            seconds(options.confero, "train", old, "--target=y", "--out", model)
            validate = [options.confero, "validate", new, "--truth=y", "--model", model, "--report", card]
            validate += ["--by=ward", "--by=x0", "--by=seen"]
            for threads, flags in [("1", ["--threads=1"]), ("all", [])]:
                whole, plain = seconds(*validate, *flags), seconds(*validate, *flags, "--budget=0")
                print(f"{target:8} {threads:>8} {whole:7.1f} s {plain:9.1f} s", flush=True)


if __name__ == "__main__":
    main()
