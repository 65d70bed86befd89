"""Measures what each site costs a hub, up to 1,000 sites on loopback with TLS. Linux only.

    cargo build --release && pip install .
    python benchmarks/python_sites.py

The hub is a process of its own, and only its CPU time and memory are reported. The sites are threads of this one, each
with its own credential and connection, and all serve one tiny model.
"""

import argparse
import resource
import tempfile
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pandas as pd
from federation_rig import Rig, megabytes, program, simulated_rows

import confero


def hub_seconds(rig: Rig) -> float:
    threads = Path(f"/proc/{rig.processes['hub'].pid}/task").iterdir()
    return sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads) / 1e9


def cost(rig: Rig, hub: confero.Hub, queries: pd.DataFrame, sites: int, runs: int) -> str:
    start, hub_start = time.perf_counter(), hub_seconds(rig)
    hub.quorum = sites
    for _ in range(runs):
        hub.predict(queries)
    used, waited = (hub_seconds(rig) - hub_start) / runs, (time.perf_counter() - start) / runs
    return f"{len(queries)} rows {used * 1e3:.1f} ms of the hub's CPU ({waited * 1e3:.0f} ms in all)"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sites", type=int, nargs="+", default=[10, 100, 1000])
    counts = sorted(parser.parse_args().sites)
    warnings.simplefilter("ignore")
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    rows = pd.DataFrame(simulated_rows(1000, centre=0, seed=0))
    site = confero.SiteRegressor(recipe="thesis", width=8, depth=1, passes=2, epochs=5)
    site.fit(rows.drop(columns="y"), rows["y"])
    with tempfile.TemporaryDirectory() as folder, Rig(program("release"), Path(folder)) as rig, ExitStack() as stack:
        rig.start_hub("--max-connections", str(3 * counts[-1]))
        for start, count in zip([0, *counts], counts, strict=False):
            names = [f"site{number}" for number in range(start, count)]
            with ThreadPoolExecutor(8) as pool:
                list(pool.map(rig.join, names))
                for service in pool.map(site.serve, [rig.folder / name for name in names]):
                    stack.enter_context(service)
            hub, memory = confero.Hub(rig.url, token=rig.token, ca=rig.ca), megabytes(rig.processes["hub"])
            costs = [cost(rig, hub, rows[:1], count, 10), cost(rig, hub, rows, count, 2)]
            print(f"{count} sites: {memory:.0f} MB at rest; {'; '.join(costs)}", flush=True)


if __name__ == "__main__":
    main()
