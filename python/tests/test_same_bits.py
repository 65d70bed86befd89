"""Every form of a table gives the bits that the command line gives."""

from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import confero
from simulated import QUICK_FLAGS, quick_site, run, run_predict, site_frame, split

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
TRAIN = ["--target=y", "--name=site", "--out=expected.model", *QUICK_FLAGS]


def awkward_frame(rows=90):
    generator, frame = np.random.default_rng(1), site_frame(rows)
    gapped = lambda values, dtype: pd.Series(values, dtype=dtype).mask(generator.uniform(size=rows) < 0.1)  # noqa: E731
    moments = pd.Timestamp("1969-06-01") + pd.to_timedelta(generator.integers(0, 4 * 10**10, rows), unit="ms")
    return frame.assign(
        colour=gapped(frame["colour"], "category"),
        count=gapped(generator.integers(0, 9, rows), "Int64"),
        share=gapped(generator.uniform(size=rows), "Float64"),
        flag=gapped(generator.uniform(size=rows) < 0.5, "boolean"),
        word=gapped(generator.choice(["NA", " Yes sir", "no sir", "Zürich"], rows), "string"),
        digits=generator.choice(["01", "2.5", "30"], rows),
        grade=pd.Categorical(generator.integers(1, 4, rows)),
        code=generator.choice([2**60 + 1, 2**60 + 2], rows),
        outlying=np.where(np.arange(rows) == 5, np.inf, frame["b"] ** 3),
        moment=gapped(moments, "datetime64[ms]"),
        zoned=moments.tz_localize("UTC").tz_convert("Asia/Tokyo"),
        day=moments.date,
        nothing=np.nan,
    )


def assert_same_as_command(site, X, queries_file):
    site.save("ours.model")
    assert Path("ours.model").read_bytes() == Path("expected.model").read_bytes()
    expected = run_predict(queries_file, "--model=expected.model", "--explain")
    pd.testing.assert_frame_equal(site.explain(X), expected, check_exact=True, check_dtype=False)


@pytest.mark.parametrize("file", ["table.csv", "table.parquet"])
def test_frames(file):
    frame = awkward_frame()
    frame.to_parquet("table.parquet")
    frame.to_csv("table.csv", index=False)
    run("train", file, *TRAIN)
    in_arrow = pd.read_parquet("table.parquet", dtype_backend="pyarrow")
    for form in [frame, frame.astype(object), frame.iloc[:, ::-1], in_arrow]:
        X, y = split(form)
        assert_same_as_command(quick_site().fit(X, y), X, file)
    polars = pl.read_parquet("table.parquet")
    assert_same_as_command(quick_site().fit(polars.drop("y"), polars["y"]), polars, file)
    assert_same_as_command(confero.SiteRegressor.load("expected.model"), pa.Table.from_pandas(frame), file)


def test_arrays_in_any_order_and_dtype():
    generator = np.random.default_rng(0)
    X, y = generator.integers(0, 100, (300, 3)), generator.normal(size=300)
    pd.DataFrame(X, columns=["x0", "x1", "x2"]).assign(target=y).to_csv("table.csv", index=False)
    run("train", "table.csv", *TRAIN[1:], "--target=target")
    floats = X.astype(float)
    unaligned = np.frombuffer(b"\0" + floats.tobytes(), offset=1).reshape(X.shape)
    layouts = [np.asfortranarray(floats), np.repeat(floats, 2, axis=1)[:, ::2], floats[::-1].copy()[::-1], unaligned]
    dtypes = ["u1", "i2", "i8", "f2", "f4", "f8", ">f8", ">i4", np.longdouble, object, str, bytes]
    expected = run_predict("table.csv", "--model=expected.model")["prediction"].to_numpy()
    for form in [*layouts, *map(X.astype, dtypes), X.tolist(), pd.DataFrame(X)]:
        assert np.array_equal(quick_site().fit(form, y).predict(form), expected)
    assert np.array_equal(confero.SiteRegressor.load("expected.model").predict(X), expected)


def test_a_masked_cell_is_an_empty_one():
    X, y = split(site_frame(50).drop(columns="colour"))
    site = quick_site().fit(X, y)
    assert site.predict(np.ma.masked_equal([[7.0, 0.5]], 7.0)) == site.predict([[np.nan, 0.5]])


@pytest.mark.parametrize("rule", ["familiarity", "d-ens-norm", "median"])
def test_federations(federation, queries, rule):
    queries.to_csv("queries.csv", index=False)
    for name, site in federation.sites_.items():
        site.save(f"{name}.model")
    flags = [f"--rule={rule}", "--alpha=3", "--target-scale=2", "--level=0.8", "--explain"]
    expected = run_predict("queries.csv", "--model=north.model", "--model=south.model", *flags)
    joined = confero.FederatedRegressor.from_models(["south.model", "north.model"], rule=rule, alpha=3, target_scale=2)
    pd.testing.assert_frame_equal(joined.explain(queries, 0.8), expected, check_exact=True, check_dtype=False)
    assert np.array_equal(joined.predict(queries), expected["prediction"])
    assert np.array_equal(joined.predict_interval(queries, 0.8), expected[["lower", "upper"]])


def test_chunks_change_nothing(federation):
    rows = federation._get_panel().sites.chunk_rows + 300
    queries = site_frame(rows).set_axis(range(rows, 0, -1))
    whole = federation.explain(queries)
    assert federation.explain(queries[-700:]).equals(whole[-700:])
    assert np.array_equal(federation.predict(queries), whole["prediction"])
    assert whole.index.equals(queries.index)
    assert federation.explain(queries[:0]).columns.equals(whole.columns)
