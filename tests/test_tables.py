"""Files that pandas, pyarrow and openpyxl write give the predictions of their CSV twin, and they can read ours."""

import datetime
import decimal
import io
import os
import subprocess
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

CONFERO = Path(os.environ.get("CONFERO", Path(__file__).parent.parent / "target/debug/confero")).resolve()
ROWS = 60


def confero(*arguments, stdin=None):
    done = subprocess.run([CONFERO, *arguments], input=stdin, capture_output=True, timeout=60, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def predictions(table):
    """Of a model that is trained on the table, for the same table on standard input."""
    model = table.with_name("model")
    confero("train", table, "--target", "y", "--out", model, "--recipe", "thesis", "--width", "8", "--epochs", "2")
    return confero("predict", "-", "--model", model, "--keep", "count", stdin=table.read_bytes())


@pytest.fixture
def frame():
    generator = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "dose": pd.Series(generator.normal(size=ROWS).round(2)).mask(lambda dose: dose > 1),
            "count": generator.integers(0, 9, ROWS),
            "ward": generator.choice(["Zürich", "a, b", None], ROWS),
            "smoker": generator.random(ROWS) < 0.5,
            "seen": pd.date_range("2020-01-01", periods=ROWS, freq="3217min"),
            "born": [datetime.date(1950 + row, 1 + row % 12, 9) for row in range(ROWS)],
            "woke": [datetime.time(row % 24, row) for row in range(ROWS)],
            "y": generator.normal(size=ROWS).round(3),
        }
    )


def write_other_arrow_types(frame, path):
    types = {"count": pa.uint8(), "ward": pa.string_view(), "seen": pa.timestamp("ms", "Asia/Tokyo")}
    columns = {name: pa.array(frame[name]) for name in frame}
    columns |= {name: columns[name].cast(kind) for name, kind in types.items()}
    columns["y"] = pa.array([decimal.Decimal(f"{y:.3f}") for y in frame["y"]])
    columns["empty"] = pa.nulls(ROWS)
    table = pa.table(columns)
    with pa.ipc.new_stream(path, table.schema) as writer:
        writer.write_table(table, max_chunksize=7)


WRITERS: dict[str, Callable[[pd.DataFrame, Path], object]] = {
    "indexed.csv.gz": lambda frame, path: frame.to_csv(path),
    "tabs.txt": lambda frame, path: frame.to_csv(path, sep="\t", decimal=",", encoding="utf-16", index=False),
    "indexed.parquet": lambda frame, path: frame.set_axis([f"row {row}" for row in range(ROWS)]).to_parquet(path),
    "zstd.parquet": lambda frame, path: frame.astype({"ward": "category"}).to_parquet(path, compression="zstd"),
    "gzip.parquet": lambda frame, path: frame.convert_dtypes().to_parquet(path, compression="gzip", row_group_size=7),
    "lz4.feather": lambda frame, path: frame.to_feather(path),
    "zstd.feather": lambda frame, path: frame.to_feather(path, compression="zstd"),
    "types.arrows": write_other_arrow_types,
    "offset.xlsx": lambda frame, path: frame.to_excel(path, startrow=3, startcol=2),
}


@pytest.mark.parametrize("name", WRITERS)
def test_a_file_gives_the_predictions_of_its_csv_twin(frame, tmp_path, name):
    frame.to_csv(tmp_path / "twin.csv", index=False)
    WRITERS[name](frame, tmp_path / name)
    ours, twins = (pd.read_csv(io.BytesIO(predictions(tmp_path / file))) for file in [name, "twin.csv"])
    pd.testing.assert_frame_equal(ours, twins, check_exact=True)


def test_pandas_reads_every_format_of_predictions_alike(frame, tmp_path):
    frame.to_csv(tmp_path / "site.csv", index=False)
    predictions(tmp_path / "site.csv")
    for name in ["p.csv", "p.parquet", "p.jsonl"]:
        confero("predict", tmp_path / "site.csv", "--model", tmp_path / "model", "--explain", "--out", tmp_path / name)
    expected = pd.read_csv(tmp_path / "p.csv", engine="pyarrow")
    lines = pd.read_json(tmp_path / "p.jsonl", lines=True, precise_float=True, dtype=False)
    assert len(expected) == ROWS
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "p.parquet"), expected, check_exact=True)
    pd.testing.assert_frame_equal(lines, expected, check_exact=True)
