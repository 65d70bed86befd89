"""Coverage at level 0.9 on generated tables of repeated persons and of a random walk, with and without their flag.

python benchmarks/dependent_rows.py target/release/confero [--seeds 8] [training flags]
"""

import argparse
import io
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

SITES = 3
# Each site's rows, and the new rows to predict.
Tables = tuple[list[pd.DataFrame], pd.DataFrame]


def visits(generator: np.random.Generator, persons: int) -> pd.DataFrame:
    """Five nearly equal rows of each person, whose own effect is as large as the signal."""
    own = generator.normal(size=(persons, 4)).repeat(5, axis=0)
    a, b, c = (own[:, :3] + 0.05 * generator.normal(size=(5 * persons, 3))).T
    y = 0.8 * a + np.sin(b) + own[:, 3] + 0.1 * generator.normal(size=5 * persons)
    return pd.DataFrame({"person": np.arange(5 * persons) // 5, "a": a, "b": b, "c": c, "y": y})


def persons(generator: np.random.Generator) -> Tables:
    return [visits(generator, 120) for _ in range(SITES)], visits(generator, 400)


def walk(generator: np.random.Generator) -> Tables:
    """All sites share the walk. They hold 550 days, and the next 150 are predicted."""
    level = 0.2 * generator.normal(size=700).cumsum()

    def days() -> pd.DataFrame:
        x = generator.normal(size=700)
        y = x + level + 0.1 * generator.normal(size=700)
        return pd.DataFrame({"date": pd.date_range("2022-01-01", periods=700), "x": x, "y": y})

    return [days()[:550] for _ in range(SITES)], days()[550:]


def measure(
    run: Callable[..., str], folder: Path, tables: Tables, flag: list[str], plain: list[str]
) -> dict[str, float]:
    sites, new = tables
    new.to_csv(folder / "new.csv", index=False)
    for number, site in enumerate(sites):
        site.to_csv(folder / f"{number}.csv", index=False)
        run("train", f"{number}.csv", "--out", f"{number}.model", *flag)
    models = [f"{number}.model" for number in range(SITES)]
    run("train", "0.csv", "--out", "plain.model", "--independent", *plain)
    run("learn", "0.csv", "--out", "learned.model", "--budget", "1000", *flag, "--model", *models[1:])

    def coverage(*models: str) -> float:
        found = pd.read_csv(io.StringIO(run("predict", "new.csv", *(f"--model={it}" for it in models))))
        return float(((found["lower"] <= new["y"].to_numpy()) & (new["y"].to_numpy() <= found["upper"])).mean())

    return {
        "without the flag": coverage("plain.model"),
        "one site": float(np.mean([coverage(model) for model in models])),
        "three fused": coverage(*models),
        "learned": coverage("learned.model"),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("confero", type=Path)
    parser.add_argument("--seeds", type=int, default=8)
    arguments, training = parser.parse_known_args()
    cases = {
        "new persons": (persons, ["--group", "person"], ["--ignore", "person"]),
        "later days": (walk, ["--time", "date"], []),
    }
    found = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:

        def run(command: str, *flags: str) -> str:
            more = [] if command == "predict" else ["--target", "y", *training]
            line = [arguments.confero.resolve(), command, *flags, *more]
            return subprocess.run(line, cwd=folder, check=True, capture_output=True, text=True).stdout

        for name, (make, flag, plain) in cases.items():
            for seed in range(arguments.seeds):
                found[name].append(measure(run, Path(folder), make(np.random.default_rng(seed)), flag, plain))
    print(pd.DataFrame({name: pd.DataFrame(seeds).mean() for name, seeds in found.items()}).T.round(3).to_string())


if __name__ == "__main__":
    main()
