"""Measures a hub and its sites on loopback with TLS, each site a process of its own. Linux only.

    cargo build --release
    python benchmarks/federation.py latency
    python benchmarks/federation.py throughput
    python benchmarks/federation.py stations weather_all_stations.csv.gz

The exit status is 1 if a goal is missed.
"""

import argparse
import csv
import gzip
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from federation_rig import Caller, Rig, megabytes, program, read_csv, simulated_rows

SITES = 10
WEATHER_FEATURES = ["MinTemp", "Precip", "Snowfall"]


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def latency(rig: Rig, queries: int = 3000, warm_up: int = 100) -> bool:
    """One row at a time through /v1/predict, against an empty request on the same connection."""
    rig.serve_simulated(SITES)
    caller, rows = Caller(rig), iter(simulated_rows(warm_up + queries, centre=0, seed=100))

    def ask() -> None:
        status, response = caller.call("/v1/predict", {"rows": [next(rows)]})
        if status != 200 or len(response["answered"]) != SITES:
            raise RuntimeError(response)

    times = [1000 * seconds(ask) for _ in range(warm_up + queries)][warm_up:]
    empty = statistics.median(1000 * seconds(lambda: caller.call("/v2/health/live")) for _ in range(queries))
    median, tail = statistics.median(times), statistics.quantiles(times, n=100)[98]
    print(f"one row, {SITES} sites, {queries} queries: median {median:.2f} ms, 99th percentile {tail:.2f} ms")
    print(f"an empty request: median {empty:.3f} ms, so a query costs {median / empty:.0f} of them")
    return median <= 5 and tail <= 20


def throughput(rig: Rig, rows: int = 100_000, rounds: int = 5) -> bool:
    """`predict --hub` against `predict --model`, from file to file, taking turns."""
    sites = rig.serve_simulated(SITES)
    rig.write("queries.csv", simulated_rows(rows, centre=0, seed=100))
    flags = ["--rule", "d-ens-norm", "--out"]
    by_files, by_hub = [], []
    for _ in range(rounds):
        by_files.append(seconds(lambda: rig.predict_with_files("queries.csv", sites, *flags, "files.csv")))
        by_hub.append(seconds(lambda: rig.predict_with_hub("queries.csv", *flags, "hub.csv")))
    files, hub = rows / statistics.median(by_files), rows / statistics.median(by_hub)
    same = (rig.folder / "files.csv").read_bytes() == (rig.folder / "hub.csv").read_bytes()
    print(f"{rows} rows, {SITES} sites, median of {rounds}: files {files:.0f} rows/s, hub {hub:.0f} rows/s")
    print(f"the hub has {hub / files:.0%} of the files' rate; same bytes: {same}")
    return same and hub >= 0.7 * files


def stations(rig: Rig, data: Path, rows: int) -> bool:
    """Every station as a live site."""
    by_station = defaultdict(list)
    with gzip.open(data, "rt") as file:
        for row in csv.DictReader(file):
            by_station[f"station{row['STA']}"].append({name: row[name] for name in [*WEATHER_FEATURES, "MaxTemp"]})
    for site, own in by_station.items():
        rig.train(site, own, target="MaxTemp", epochs=1)
    rig.serve(list(by_station))
    everyone = [row for own in by_station.values() for row in own]
    rig.write("queries.csv", everyone[:: len(everyone) // rows][:rows])

    idle = megabytes(rig.processes["hub"])
    served = rig.predict_with_hub("queries.csv", "--deadline", "120")
    peak = megabytes(rig.processes["hub"], "VmHWM")
    answered = min(int(row["answered"]) for row in read_csv(served))
    same = served == rig.predict_with_files("queries.csv", by_station)
    print(f"{answered} of {len(by_station)} stations answered each of {rows} rows; same bytes as files: {same}")
    print(f"hub: {idle:.0f} MB idle, {peak:.0f} MB at its peak")
    return same and answered == len(by_station) and peak < 300


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    works = parser.add_subparsers(required=True)
    for work in (latency, throughput, stations):
        works.add_parser(work.__name__, help=work.__doc__).set_defaults(work=work)
    works.choices["stations"].add_argument("data", type=Path, help="with STA, MaxTemp, MinTemp, Precip and Snowfall")
    works.choices["stations"].add_argument("--rows", type=int, default=1000, help="of the query")
    arguments = vars(parser.parse_args())
    with tempfile.TemporaryDirectory() as folder, Rig(program("release"), Path(folder)) as rig:
        rig.start_hub()
        return 0 if arguments.pop("work")(rig, **arguments) else 1


if __name__ == "__main__":
    sys.exit(main())
