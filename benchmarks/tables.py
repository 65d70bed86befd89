"""Measures reading against pandas, and time and memory as tables grow. All tables are simulated.

    cargo build --release --workspace --bins --examples
    python benchmarks/tables.py [all] [reading] [rows] [queries] [columns] [sites] [levels] [limits]

The default is reading alone. Needs numpy, pandas, pyarrow, GNU time and prlimit. All the tables together take 1 GB, and
are kept in --folder for the next run.
"""

import argparse
import contextlib
import gzip
import subprocess
import sys
import time
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

ROOT = Path(__file__).resolve().parent.parent
MEGABYTE = 1e6
BLOCK_ROWS = 100_000
# One epoch of one network, so that the time follows the rows. The default recipe sets its own number of steps.
ONE_EPOCH = ["--recipe", "thesis", "--epochs", "1"]


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    errors: str

    def __str__(self) -> str:
        return f"{self.seconds:7.2f} s {self.megabytes:6.0f} MB"


def simulated(rows: int, columns: int, seed: int = 0) -> pd.DataFrame:
    """Numbers with four decimals; the last column is the target y."""
    generator = np.random.default_rng(seed)
    features = generator.normal(size=(rows, columns - 1))
    target = np.sin(features[:, 0]) + features[:, 1] * features[:, 2] + 0.1 * generator.normal(size=rows)
    names = [*(f"x{index}" for index in range(columns - 1)), "y"]
    return pd.DataFrame(np.column_stack([features, target]).round(4), columns=names)


@dataclass(frozen=True)
class Bench:
    release: Path
    folder: Path

    def file(self, name: str, write: Callable[[Path], object]) -> Path:
        path = self.folder / name
        if not path.exists():
            partial = path.with_name(f"partial-{name}")
            write(partial)
            partial.rename(path)
        return path

    def table(self, rows: int, columns: int = 15) -> Path:
        def write(path: Path) -> None:
            with path.open("wb") as file:
                for start in range(0, rows, BLOCK_ROWS):
                    block = pa.Table.from_pandas(simulated(min(BLOCK_ROWS, rows - start), columns, seed=start))
                    pyarrow.csv.write_csv(block, file, pyarrow.csv.WriteOptions(include_header=start == 0))

        return self.file(f"{rows}x{columns}.csv", write)

    def run(self, *arguments: str | Path, status: int = 0, memory_cap: str = "unlimited") -> Run:
        command = ["prlimit", f"--as={memory_cap}", "time", "-qf", "%e %M", self.release / "confero", *arguments]
        done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, check=False)
        if done.returncode != status:
            sys.exit(f"{arguments} ended with status {done.returncode}: {done.stderr}")
        *errors, figures = done.stderr.splitlines()
        seconds, kibibytes = map(float, figures.split())
        return Run(seconds, kibibytes * 1024 / MEGABYTE, "\n".join(errors))

    def train(self, table: Path, *flags: str, site: str = "site") -> Run:
        return self.run("train", table, "--target", "y", "--name", site, "--out", self.folder / f"{site}.model", *flags)

    def predict(self, table: Path, *flags: str | Path, sites: tuple[str, ...] = ("site",)) -> Run:
        return self.run("predict", table, *(f"--model={self.folder / site}.model" for site in sites), *flags)


def mixed(rows: int) -> pd.DataFrame:
    """Integers, levels, dates and gaps beside the numbers."""
    frame, generator = simulated(rows, 11), np.random.default_rng(1)
    frame["x3"] = frame["x3"].mask(generator.random(rows) < 0.2)
    frame["count"] = generator.integers(0, 5000, rows)
    frame["ward"] = generator.choice(["north", "south", "intensive care"], rows)
    frame["code"] = [f"C{code}" for code in generator.integers(0, 2000, rows)]
    frame["time"] = pd.date_range("2020-01-01", periods=rows, freq="min")
    return frame


def reading(bench: Bench) -> None:
    """The best of five runs each, on one thread."""
    with contextlib.suppress(KeyError):  # Before version 3.1, pandas has one thread and no such option.
        pd.set_option("mode.max_threads", 1)
    rows = 400_000
    precise = np.random.default_rng(0).normal(size=(rows, 15))
    cases: list[tuple[str, Path, Callable[[Path], pd.DataFrame]]] = [
        ("numbers", bench.table(rows), pd.read_csv),
        (
            "17 digits",
            bench.file("precise.csv", lambda path: pd.DataFrame(precise).to_csv(path, index=False)),
            pd.read_csv,
        ),
        ("gzip", bench.file("numbers.csv.gz", lambda path: simulated(rows, 15).to_csv(path, index=False)), pd.read_csv),
        (
            "decimal commas",
            bench.file("commas.csv", lambda path: simulated(rows, 15).to_csv(path, index=False, sep=";", decimal=",")),
            lambda path: pd.read_csv(path, sep=";", decimal=","),
        ),
        (
            "levels and dates",
            bench.file("mixed.csv", lambda path: mixed(rows).to_csv(path, index=False)),
            lambda path: pd.read_csv(path, parse_dates=["time"]),
        ),
        ("2,000 columns", bench.table(3_000, 2_000), pd.read_csv),
    ]
    for name, path, read_with_pandas in cases:
        ours, theirs = [], []
        for _ in range(5):
            count, seconds = subprocess.check_output([bench.release / "examples" / "time_reading", path]).split()
            start = time.perf_counter()
            frame = read_with_pandas(path)
            theirs.append(time.perf_counter() - start)
            ours.append(float(seconds))
            assert int(count) == len(frame)
        print(f"{name:18} confero {min(ours):.3f} s, pandas {min(theirs):.3f} s: {min(theirs) / min(ours):.2f}x")


def rows(bench: Bench) -> None:
    for count in [400_000, 4_000_000]:
        for recipe, flags in [("one epoch", ONE_EPOCH), ("default recipe", [])]:
            run = bench.train(bench.table(count), *flags)
            ratio = run.megabytes / (count * 15 * 4 / MEGABYTE)
            print(f"train {count:>9,} x 15, {recipe:15}{run}  ({ratio:.2f} times the table in f32)", flush=True)


def queries(bench: Bench) -> None:
    """With a small model, since the rows' memory is what is measured."""
    bench.train(bench.table(10_000), *ONE_EPOCH, "--width", "16", "--depth", "1", "--passes", "2")
    for count in [400_000, 4_000_000]:
        print(f"predict {count:>9,} x 15 {bench.predict(bench.table(count))}", flush=True)


def columns(bench: Bench) -> None:
    for count in [200, 2_000]:
        table = bench.table(10_000, count)
        print(
            f"10,000 x {count:>5,}: train {bench.train(table, *ONE_EPOCH)}, predict {bench.predict(table)}", flush=True
        )


def sites(bench: Bench) -> None:
    names = tuple(f"site-{index}" for index in range(100))
    for seed, name in enumerate(names):
        bench.train(bench.table(1_000), *ONE_EPOCH, "--seed", str(seed), site=name)
    for count in [10, 100]:
        print(f"predict 5,000 rows, {count:>3} sites {bench.predict(bench.table(5_000), sites=names[:count])}")


def levels(bench: Bench) -> None:
    frame = simulated(400_000, 14).assign(code=[f"code {row % 100_000}" for row in range(400_000)])
    table = bench.file("levels.csv", lambda path: frame.to_csv(path, index=False))
    print(f"400,000 rows, 100,000 levels: train {bench.train(table, *ONE_EPOCH)}")


def write_huge_parquet(path: Path) -> None:
    block = pa.table({"x": pa.nulls(10_000_000, pa.int8()), "y": pa.nulls(10_000_000, pa.int8())})
    with pyarrow.parquet.ParquetWriter(path, block.schema) as writer:
        for _ in range(101):
            writer.write_table(block)


def write_huge_workbook(path: Path) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", "<workbook/>")
        archive.writestr("xl/sharedStrings.xml", b"<si><t>x</t></si>" * 20_000_000)


def write_huge_model(path: Path) -> None:
    with path.open("wb") as file:
        file.truncate(2 << 30)


def limits(bench: Bench) -> None:
    """Each file is past a limit, and must be refused with 1 GB of address space."""

    def unpacking_to_2_gb(start: bytes, repeated: bytes) -> Callable[[Path], object]:
        return lambda path: path.write_bytes(
            gzip.compress(start) + gzip.compress(repeated * (2**24 // len(repeated))) * 128
        )

    files = {
        "cell.csv": lambda path: path.write_bytes(b"x,y\n" + b"x" * 2**21 + b",1\n"),
        "quote.csv.gz": unpacking_to_2_gb(b'x,y\n"', b"1,2\n"),
        "columns.csv.gz": unpacking_to_2_gb(b"", b"x,"),
        "bomb.csv.gz": unpacking_to_2_gb(b"x,y\n", b"1,2\n"),
        "cells.parquet": write_huge_parquet,
        "bomb.xlsx": write_huge_workbook,
    }
    commands: list[list[str | Path]] = [
        ["train", bench.file(name, write), "--target", "y", "--out", bench.folder / "refused.model"]
        for name, write in files.items()
    ]
    commands.append(["predict", bench.table(1_000), "--model", bench.file("huge.model", write_huge_model)])
    for command in commands:
        run = bench.run(*command, status=2, memory_cap="1000000000")
        print(run, run.errors.replace(f"{bench.folder}/", ""))


def main() -> None:
    parts = {part.__name__: part for part in [reading, rows, queries, columns, sites, levels, limits]}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", default=["reading"], help="default: reading")
    parser.add_argument("--release", type=Path, default=ROOT / "target" / "release")
    parser.add_argument("--folder", type=Path, default=ROOT / "target" / "benchmark-tables")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - {"all", *parts}:
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for name in parts if "all" in arguments.parts else arguments.parts:
        print(f"# {name}", flush=True)
        parts[name](Bench(arguments.release, arguments.folder))


if __name__ == "__main__":
    main()
