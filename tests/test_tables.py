"""Files that pandas, pyarrow and openpyxl write give the predictions of their CSV twin, and they can read ours."""

import datetime
import decimal
import io
import os
import struct
import subprocess
from collections.abc import Callable
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq
import pytest

CONFERO = Path(os.environ.get("CONFERO", Path(__file__).parent.parent / "target/debug/confero")).resolve()
ROWS = 60


def run(*arguments, stdin=None, status=0):
    done = subprocess.run([CONFERO, *arguments], input=stdin, capture_output=True, timeout=60, check=False)
    assert done.returncode == status, done.stderr
    return done


def confero(*arguments, stdin=None):
    return run(*arguments, stdin=stdin).stdout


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
    "spark.parquet": lambda frame, path: frame.to_parquet(path, use_deprecated_int96_timestamps=True),
    "one.zip": lambda frame, path: frame.to_csv(path, index=False),
    "rows.jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True, date_format="iso"),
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


@pytest.fixture(scope="module")
def predict(tmp_path_factory):
    """Runs `predict` with a model of the one column x, and keeps the named columns."""
    folder = tmp_path_factory.mktemp("model")
    pd.DataFrame({"x": range(ROWS), "y": np.sin(range(ROWS))}).to_csv(folder / "site.csv", index=False)
    quick = ["--recipe", "thesis", "--width", "8", "--epochs", "2"]
    confero("train", folder / "site.csv", "--target", "y", "--out", folder / "model", *quick)

    def predict(queries, *kept, status=0):
        done = run("predict", queries, "--model", folder / "model", *(f"--keep={name}" for name in kept), status=status)
        cells = pd.read_csv(io.BytesIO(done.stdout), dtype=str, keep_default_na=False) if status == 0 else None
        return cells, done.stderr.decode()

    return predict


def test_int96_holds_dates_of_any_century(predict, tmp_path):
    ends = [datetime.datetime(9999, 12, 31), datetime.datetime(1500, 1, 2, 3, 4, 5)]
    pq.write_table(pa.table({"x": [1, 2], "end": ends}), tmp_path / "q", use_deprecated_int96_timestamps=True)
    assert list(predict(tmp_path / "q", "end")[0]["end"]) == ["9999-12-31", "1500-01-02T03:04:05"]


def test_an_enum_is_text(predict, tmp_path):
    pq.write_table(pa.table({"x": [1, 2], "ward": ["ICU", None]}), tmp_path / "q", store_schema=False)
    # pyarrow writes no enum, so the column's converted and logical types are changed from those of a string.
    string, enum = b"ward\x25\x00\x4c\x1c", b"ward\x25\x08\x4c\x4c"
    (tmp_path / "q").write_bytes((tmp_path / "q").read_bytes().replace(string, enum))
    assert pq.read_metadata(tmp_path / "q").schema.column(1).logical_type.type == "ENUM"
    assert list(predict(tmp_path / "q", "ward")[0]["ward"]) == ["ICU", ""]


@pytest.mark.parametrize("write", [pd.DataFrame.to_parquet, pd.DataFrame.to_feather])
def test_periods_are_what_pandas_shows(predict, tmp_path, write):
    periods = {frequency: pd.PeriodIndex(["1969-11-30", "2024-03-31", None], freq=frequency) for frequency in "YQMDW"}
    write(pd.DataFrame({"x": [1, 2, 3], **periods}), tmp_path / "q")
    cells, _ = predict(tmp_path / "q", *"YQMD")
    for frequency in "YQMD":
        assert list(cells[frequency]) == [*map(str, periods[frequency][:2]), ""]
    assert "period[W-SUN]" in predict(tmp_path / "q", "W", status=2)[1]


def test_a_named_range_index_is_a_column_unless_it_is_stale(predict, tmp_path):
    table = pa.Table.from_pandas(pd.DataFrame({"x": range(3000)}, index=pd.RangeIndex(9000, 0, -3, name="id")))
    pq.write_table(table, tmp_path / "q")
    assert list(predict(tmp_path / "q", "id")[0]["id"].astype(int)) == list(pd.read_parquet(tmp_path / "q").index)
    pq.write_table(table.slice(1), tmp_path / "q")
    assert 'no column "id"' in predict(tmp_path / "q", "id", status=2)[1]


def test_a_page_that_fails_its_checksum_is_refused(predict, tmp_path):
    table = pa.table({"x": [1.5, 2.5, 3.5]})
    pq.write_table(table, tmp_path / "q", write_page_checksum=True, compression="none", write_statistics=False)
    (tmp_path / "q").write_bytes((tmp_path / "q").read_bytes().replace(struct.pack("d", 2.5), struct.pack("d", 9.5)))
    with pytest.raises(OSError, match="CRC"):
        pq.read_table(tmp_path / "q", page_checksum_verification=True)
    assert "checksum" in predict(tmp_path / "q", status=2)[1]


def test_a_hive_folder_has_the_rows_and_columns_that_pyarrow_finds(predict, tmp_path):
    table = pa.table({"x": [1, 2, 3, 4], "site": ["St Mary/East", "b", None, "b"], "year": [2020, 2021, 2020, 2020]})
    pq.write_to_dataset(table, tmp_path / "q", partition_cols=["site", "year"])
    (tmp_path / "q" / "_SUCCESS").touch()
    found = pq.read_table(tmp_path / "q", partitioning=ds.partitioning(flavor="hive")).to_pydict()
    cells, _ = predict(tmp_path / "q", *found)
    assert cells[list(found)].to_dict("list") == {name: [str(cell or "") for cell in found[name]] for name in found}
    part = next((tmp_path / "q").rglob("*.parquet"))
    assert 'column "year" is only in the name of a folder' in predict(part)[1]
    pq.write_table(pa.table({"z": [1]}), tmp_path / "q" / "z.parquet")
    assert "z.parquet: most of its columns" in predict(tmp_path / "q", status=2)[1]


def test_an_arrow_stream_that_is_cut_between_batches_draws_a_warning(predict, tmp_path):
    batch = pa.record_batch({"x": [20, 30], "id": [2**53 + 1, None]})
    with pa.OSFile(str(tmp_path / "q"), "wb") as file, pa.ipc.new_stream(file, batch.schema) as writer:
        writer.write_batch(batch)
        cut = file.tell()
        writer.write_batch(batch)
    cells, warnings = predict(tmp_path / "q", "id")
    assert (list(cells["id"]), warnings) == (["9007199254740993", ""] * 2, "")
    os.truncate(tmp_path / "q", cut)
    assert "may have been cut short" in predict(tmp_path / "q")[1]


@pytest.mark.parametrize("epoch", [datetime.datetime(1899, 12, 30), datetime.datetime(1904, 1, 1)])
def test_a_workbook_has_early_dates_and_tells_of_formulas_without_a_value(predict, tmp_path, epoch):
    workbook = openpyxl.Workbook()
    workbook.epoch = epoch
    for row in [["x", "born"], [1, datetime.datetime(1850, 6, 7, 18)], ["=A2+1", datetime.date(9999, 12, 31)]]:
        workbook.active.append(row)
    workbook.save(tmp_path / "q")
    cells, warnings = predict(tmp_path / "q", "born")
    assert list(cells["born"]) == ["1850-06-07T18:00:00", "9999-12-31"]
    assert "1 formula with no saved value, as in row 3, column 1" in warnings


def test_a_column_of_formulas_that_were_never_calculated_is_refused(predict, tmp_path):
    workbook = openpyxl.Workbook()
    for row in [["x"], ["=1+1"], ["=1+2"], ["=1+3"]]:
        workbook.active.append(row)
    workbook.save(tmp_path / "q")
    assert "column 1 has 3 formulas with no saved value" in predict(tmp_path / "q", status=2)[1]


@pytest.mark.parametrize("version", [114, 118])
def test_a_stata_file_is_named(predict, tmp_path, version):
    pd.DataFrame({"x": [1.0]}).to_stata(tmp_path / "q", version=version)
    assert "a Stata file cannot be read" in predict(tmp_path / "q", status=2)[1]
