"""Times a study and a folder of Parquet files on a Dask cluster of one worker and of two, each with one thread.

    pip install . 'dask[distributed]' pyarrow
    python benchmarks/python_dask.py

The data is simulated. The scheduler runs within this process, so this process's CPU time is all the work that more
workers cannot share. It is a steady share of a core for waiting, and a cost per task, which the two runs tell apart.
"""

import pickle
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
from distributed import Client, LocalCluster
from joblib._dask import DaskDistributedBackend

import confero

TASKS, SITES, COLUMNS = 12, 4, 12
STUDY_ROWS, FILE_ROWS = 4_000, 150_000
PLAN = f"""
seeds = {TASKS}
training = {{ recipe = "thesis", epochs = 600, patience = 0 }}
dataset = [{{ name = "simulated", file = "sites.csv", target = "y", site-column = "site" }}]
"""


class AlwaysOnWorkers(DaskDistributedBackend):  # type: ignore[misc]  # joblib ships no types
    """joblib would do a lone worker's tasks in this process, and so spare them the cluster's costs."""

    def effective_n_jobs(self, n_jobs: int) -> int:
        return 2


def simulated(rows: int, seed: int) -> pd.DataFrame:
    generator = np.random.default_rng(seed)
    site, X = generator.integers(SITES, size=rows), generator.normal(size=(rows, COLUMNS))
    X[:, 0] += 2 * site
    y = np.sin(X[:, 0]) + X[:, 1] * X[:, 2] + generator.normal(0, 0.1, rows)
    return pd.DataFrame(X.round(4)).add_prefix("x").assign(site=site, y=y)


def make_jobs(folder: Path) -> dict[str, Callable[[Path], object]]:
    table = simulated(STUDY_ROWS, 0)
    table.to_csv(folder / "sites.csv", index=False)
    (folder / "plan.toml").write_text(PLAN)
    (folder / "queries").mkdir()
    for seed in range(TASKS):
        simulated(FILE_ROWS, seed).to_parquet(folder / f"queries/{seed}.parquet")
    federation = confero.FederatedRegressor(confero.SiteRegressor(epochs=2))
    federation.fit(table.drop(columns="y"), table["y"], sites="site")
    unit = confero._native.Study(folder / "plan.toml", folder, folder / "sizes", [], {}).unit(0)
    model, file = len(pickle.dumps(federation)), (folder / "queries/0.parquet").stat().st_size
    print(f"A unit is {len(unit) / 1e6:.2f} MB, the federation {model / 1e6:.2f} MB and a file {file / 1e6:.2f} MB")
    return {
        "study": lambda out: confero.study(folder / "plan.toml", data=folder, out=out),
        "files": lambda out: confero.predict_files(federation, folder / "queries", out=out),
    }


def time_jobs(jobs: dict[str, Callable[[Path], object]], workers: int, folder: Path) -> dict[str, tuple[float, float]]:
    """For each job, the seconds on the clock and this process's CPU seconds, both per task."""
    no_dashboard = {"dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    cluster = LocalCluster(n_workers=workers, threads_per_worker=1, host="127.0.0.1", **no_dashboard)
    seconds = {}
    with cluster, Client(cluster) as client, joblib.parallel_config(backend=AlwaysOnWorkers(), n_jobs=-1):
        client.run(lambda: [confero.study.__name__, confero.predict_files.__name__])  # imports them
        for name, job in jobs.items():
            start, own_start = time.perf_counter(), time.process_time()
            job(folder / f"{name}-{workers}")
            seconds[name] = (time.perf_counter() - start) / TASKS, (time.process_time() - own_start) / TASKS
    return seconds


def main() -> None:
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        jobs = make_jobs(Path(folder))
        one, two = (time_jobs(jobs, workers, Path(folder)) for workers in [1, 2])
    for name in jobs:
        (task, own), (shared_task, shared_own) = one[name], two[name]
        waiting = (own - shared_own) / (task - shared_task)
        print(
            f"{name}: a task takes {task:.1f} s, and two workers are {task / shared_task:.2f} times as fast as one;",
            f"the caller spends {waiting:.0%} of a core waiting, and {(own - waiting * task) * 1e3:.0f} ms a task",
        )


if __name__ == "__main__":
    main()
