"""Measures confero beside CatBoost and LightGBM, and how its cost grows with the rows, the columns and the sites.

    python benchmarks/boosting.py target/release/confero [peers] [rows] [columns] [sites]
    python benchmarks/boosting.py target/release/confero --table houses.csv price

Training runs from a CSV file to a model, and answering from CSV to CSV. Times are processor seconds on one thread.
Every tool has its default settings. The peers read with pandas, take text as categories, and give only a mean. Their
imports, and saving and loading their models, are not counted. Needs pandas, catboost and lightgbm.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np
import pandas as pd
from catboost import CatBoostRegressor
from commands import seconds
from lightgbm import LGBMRegressor

TEST_SHARE = 0.2
# Answers are timed this often, and the least time counts.
RUNS = 2
SITE_ROWS = 500

# From the names of the columns of text.
PEERS: dict[str, Callable[[list[str]], Any]] = {
    "CatBoost": lambda text: CatBoostRegressor(cat_features=text, thread_count=1, verbose=0, allow_writing_files=False),
    "LightGBM": lambda _: LGBMRegressor(n_jobs=1, verbose=-1),
}


def generated(kind: str, rows: int, columns: int = 12, centre: np.ndarray | float = 0, seed: int = 0) -> pd.DataFrame:
    """Normal numbers around `centre`, of which the first six make the target y. Kind `levels` adds two of text."""
    generator = np.random.default_rng(seed)
    x = (centre + generator.normal(size=(rows, columns))).round(4)
    frame = pd.DataFrame(x).add_prefix("x")
    a, b, c, d, e, f = x.T[:6]
    signal = np.sin(2 * a) + b * c / 2 + d + np.tanh(e + f)
    if kind == "steps":
        signal = 2.0 * (a > 0.5) + 1.5 * (b > 0) * (c < 0.3) + np.floor(d) - (abs(e + 0.2) < 0.5)
    if kind == "levels":
        ward, code = generator.integers(4, size=rows), generator.integers(40, size=rows)
        frame = frame.assign(ward=[f"ward {level}" for level in ward], code=[f"code {level}" for level in code])
        signal = signal + np.cos(code) + (ward - 1.5) * f / 2
    return frame.assign(y=(20 + signal + generator.normal(0, 2 if kind == "noisy" else 0.3, rows)).round(4))


@dataclass(frozen=True)
class Costs:
    seconds_to_train: float
    microseconds_a_row: float
    rmse: float

    def over(self, other: "Costs") -> list[float]:
        return [own / theirs for own, theirs in zip(vars(self).values(), vars(other).values(), strict=True)]

    def cells(self) -> list[str]:
        return [f"{self.seconds_to_train:.2f} s", f"{self.microseconds_a_row:.2f} µs", f"{self.rmse:.4g}"]


@dataclass(frozen=True)
class Bench:
    confero: Path
    folder: Path
    rows: int
    queries: int

    def compare(self, frame: pd.DataFrame, target: str, queries: int) -> dict[str, Costs]:
        """A share of the rows is held out at random, and repeated to make the queries."""
        frame = frame.dropna(subset=target).sample(frac=1, random_state=0)
        held_out = round(TEST_SHARE * len(frame))
        frame[held_out:].to_csv(self.folder / "site.csv", index=False)
        truths = self.write_queries(frame[:held_out], target, queries)
        own = self.answer(["site"], self.train("site", target), truths)
        return {"confero": own} | {peer: self.run_peer(peer, target, truths) for peer in PEERS}

    def write_queries(self, frame: pd.DataFrame, target: str, count: int) -> np.ndarray:
        """Returns their targets."""
        queries = frame.iloc[np.arange(count) % len(frame)]
        queries.drop(columns=target).to_csv(self.folder / "queries.csv", index=False)
        return queries[target].to_numpy()

    def train(self, site: str, target: str) -> float:
        path = self.folder / site
        return seconds(self.confero, "train", f"{path}.csv", "--target", target, "--out", f"{path}.model")

    def answer(self, sites: list[str], seconds_to_train: float, truths: np.ndarray) -> Costs:
        models = [f"--model={self.folder / site}.model" for site in sites]
        command = [self.confero, "predict", self.folder / "queries.csv", *models, "--out", self.folder / "out.csv"]
        return self.costs(seconds_to_train, lambda: seconds(*command), truths)

    def run_peer(self, peer: str, target: str, truths: np.ndarray) -> Costs:
        start = time.process_time()
        features = pd.read_csv(self.folder / "site.csv")
        targets = features.pop(target)
        text = list(features.select_dtypes(exclude=["number", "bool"]))
        # LightGBM refuses some characters in names.
        names = {name: f"x{position}" for position, name in enumerate(features)}

        def prepared(frame: pd.DataFrame) -> pd.DataFrame:
            for name in text:
                frame[name] = frame[name].fillna("").astype(str).astype("category")
            return frame.set_axis(list(names.values()), axis="columns")

        model = PEERS[peer]([names[name] for name in text]).fit(prepared(features), targets)
        seconds_to_train = time.process_time() - start

        def answer() -> float:
            start = time.process_time()
            queries = prepared(pd.read_csv(self.folder / "queries.csv"))
            threads = {"thread_count": 1} if peer == "CatBoost" else {}
            pd.Series(model.predict(queries, **threads), name="prediction").to_csv(self.folder / "out.csv", index=False)
            return time.process_time() - start

        return self.costs(seconds_to_train, answer, truths)

    def costs(self, seconds_to_train: float, answer: Callable[[], float], truths: np.ndarray) -> Costs:
        """`answer` writes out.csv, and returns its seconds."""
        least = min(answer() for _ in range(RUNS))
        errors = pd.read_csv(self.folder / "out.csv").prediction.to_numpy() - truths
        return Costs(seconds_to_train, 1e6 * least / len(truths), float(np.sqrt(np.mean(errors**2))))


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def print_header(*cells: str) -> None:
    print()
    print_row(*cells)
    print("|---" * len(cells) + "|")


def times(ratios: list[float]) -> list[str]:
    return [f"{ratio:.2f}" for ratio in ratios]


def compare_tables(bench: Bench, tables: list[tuple[str, pd.DataFrame, str]]) -> None:
    """Each of `tables` is a name, its rows and its target."""
    over = [f"{what} over {peer}'s" for peer in PEERS for what in ["training", "answer", "RMSE"]]
    print_header("table", "training", "an answer", "RMSE", *over)
    all_ratios = []
    for name, frame, target in tables:
        costs = bench.compare(frame, target, bench.queries)
        all_ratios.append([ratio for peer in PEERS for ratio in costs["confero"].over(costs[peer])])
        print_row(name, *costs["confero"].cells(), *times(all_ratios[-1]))
    means = times([geometric_mean(ratios) for ratios in zip(*all_ratios, strict=True)])
    print("\nGeometric means:", "; ".join(f"{what} {mean}" for what, mean in zip(over, means, strict=True)))


def print_growth(sizes: list[str], small: dict[str, Costs], large: dict[str, Costs]) -> None:
    measures = [f"{what}, {size}" for size in sizes for what in ["training", "an answer", "RMSE"]]
    print_header("tool", *measures, "growth of training", "growth of an answer")
    for tool in small:
        print_row(tool, *small[tool].cells(), *large[tool].cells(), *times(large[tool].over(small[tool])[:2]))


def with_test_rows(rows: int) -> int:
    return round(rows / (1 - TEST_SHARE))


def peers(bench: Bench) -> None:
    kinds = ["smooth", "steps", "noisy", "levels"]
    compare_tables(bench, [(kind, generated(kind, with_test_rows(bench.rows)), "y") for kind in kinds])


def rows(bench: Bench) -> None:
    counts = [bench.rows, 10 * bench.rows]
    costs = (bench.compare(generated("smooth", with_test_rows(count)), "y", bench.queries) for count in counts)
    print_growth([f"{count:,} rows" for count in counts], *costs)


def columns(bench: Bench) -> None:
    counts = [12, 120]
    frames = (generated("smooth", with_test_rows(bench.rows), count) for count in counts)
    costs = (bench.compare(frame, "y", bench.queries // 4) for frame in frames)
    print_growth([f"{count} columns" for count in counts], *costs)


def sites(bench: Bench) -> None:
    """Each site's rows lie around a centre of its own. The queries are new rows of the sites that are asked."""
    counts = [10, 100]
    centres = np.random.default_rng(0).normal(size=(max(counts), 12))
    frames = [generated("smooth", 2 * SITE_ROWS, centre=centre, seed=seed) for seed, centre in enumerate(centres, 1)]
    names = [f"site-{position}" for position in range(max(counts))]
    for name, frame in zip(names, frames, strict=True):
        frame[:SITE_ROWS].to_csv(bench.folder / f"{name}.csv", index=False)
    spent = [bench.train(name, "y") for name in names]

    def costs(count: int) -> dict[str, Costs]:
        new_rows = pd.concat(frame[SITE_ROWS:] for frame in frames[:count]).sample(frac=1, random_state=0)
        truths = bench.write_queries(new_rows, "y", bench.queries // 2)
        return {"confero": bench.answer(names[:count], sum(spent[:count]), truths)}

    print_growth([f"{count} sites" for count in counts], *map(costs, counts))


def main() -> None:
    parts = {part.__name__: part for part in [peers, rows, columns, sites]}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("confero", type=Path)
    parser.add_argument("parts", nargs="*", metavar="PART", help="default: peers, unless a table is named")
    parser.add_argument("--table", nargs=2, action="append", default=[], metavar=("FILE", "TARGET"), help="repeatable")
    parser.add_argument("--rows", type=int, default=5000, help="training rows of a generated table")
    parser.add_argument("--queries", type=int, default=200_000)
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    tables = [(Path(file).name, pd.read_csv(file), target) for file, target in options.table]
    for name, frame, target in tables:
        if target not in frame.select_dtypes("number"):
            parser.error(f"{name} has no column of numbers named {target!r}")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(options.confero, Path(folder), options.rows, options.queries)
        if tables:
            compare_tables(bench, tables)
        for name in options.parts or ([] if tables else ["peers"]):
            parts[name](bench)


if __name__ == "__main__":
    main()
