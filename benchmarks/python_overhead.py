"""Measures what Python adds to the time that Rust takes to predict.

    pip install . polars
    python benchmarks/python_overhead.py

One site of recipe default answers, which is the hardest case: more sites take Rust longer, and Python no longer.
Rust's time is that of the compiled call on a table that Rust holds already. The two calls take turns, and each figure
is a median.
"""

import statistics
import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import polars as pl

import confero
from confero._tables import query_table

COLUMNS, MANY_ROWS = 12, 100_000


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def rust_and_added(site: confero.SiteRegressor, X: Any, runs: int) -> tuple[float, float]:
    panel = site._get_panel()
    table = query_table(X, panel.sites.columns, panel.order, site)
    pairs = [
        (seconds(lambda: confero._native.Batch(panel.sites, {}).predict(table)), seconds(lambda: site.predict(X)))
        for _ in range(runs)
    ]
    return statistics.median(rust for rust, _ in pairs), statistics.median(whole - rust for rust, whole in pairs)


def main() -> None:
    warnings.simplefilter("ignore")
    generator = np.random.default_rng(0)
    matrix = generator.normal(size=(MANY_ROWS, COLUMNS))
    y = np.sin(matrix[:, 0]) + matrix[:, 1]
    columns: dict[str, Any] = {f"number{position}": matrix[:, position] for position in range(COLUMNS - 3)}
    columns |= {name: generator.choice(["clay", "loam", "sand"], MANY_ROWS) for name in ["soil", "subsoil"]}
    columns["day"] = generator.integers(0, 20_000, MANY_ROWS).astype("datetime64[D]").astype("datetime64[us]")
    of_numbers = confero.SiteRegressor(epochs=2).fit(matrix[:2000], y[:2000])
    of_frames = confero.SiteRegressor(epochs=2).fit(pd.DataFrame(columns)[:2000], y[:2000])
    cases: dict[str, tuple[confero.SiteRegressor, Any]] = {
        "NumPy, C order": (of_numbers, matrix),
        "NumPy, Fortran order, float32": (of_numbers, np.asfortranarray(matrix, np.float32)),
        "pandas, with text and dates": (of_frames, pd.DataFrame(columns)),
        "polars, with text and dates": (of_frames, pl.DataFrame(columns)),
    }
    for name, (site, X) in cases.items():
        rust, added = rust_and_added(site, X, 5)
        print(f"{MANY_ROWS} rows, {name}: Rust {rust * 1e3:.0f} ms, added {added * 1e3:.0f} ms ({added / rust:.1%})")
    for name, (site, X) in cases.items():
        rust, added = rust_and_added(site, X[:1], 500)
        print(f"1 row, {name}: Rust {rust * 1e6:.0f} us, added {added * 1e6:.0f} us")


if __name__ == "__main__":
    main()
