"""The same cells give the same result in a file and in a data frame, and a site reads queries as it read its rows."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import confero
from simulated import QUICK_FLAGS, quick_site, run, run_predict

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

# "1,234" and "03.04.2024" are settled only by the other columns.
CELLS = {
    "dose": ["2,5", "NA", "<10", "nan", "None", "7"],
    "cost": ["1,234", "7", "12", "5", None, "9"],
    "pain": ["None", "Mild", None, "nan", "Severe", "NA"],
    "code": ["250.1", "250.10", "01", "1", "V45", None],
    "seen": ["31.03.2024", "9999-12-31", "NaT", "2024-01-05", None, "None"],
    "left": ["03.04.2024", "05.04.2024", "06.04.2024", None, "07.04.2024", "08.04.2024"],
}


def test_awkward_cells_give_the_same_model_and_predictions_in_every_form():
    columns = {name: cells * 10 for name, cells in CELLS.items()}
    y = pd.Series(np.arange(60) % 7, name="y")
    frame = pd.DataFrame(columns, dtype=object)
    frame.assign(y=y).to_csv("table.csv", index=False)
    run("train", "table.csv", "--target=y", "--name=site", "--categorical=code", "--out=file.model", *QUICK_FLAGS)
    expected = run_predict("table.csv", "--model=file.model")["prediction"]
    assert expected.nunique() == 6
    for form in [frame, frame.astype("category"), columns, pl.DataFrame(columns), pa.table(columns)]:
        site = quick_site(categorical=["code"]).fit(form, y)
        site.save("frame.model")
        assert Path("frame.model").read_bytes() == Path("file.model").read_bytes()
        assert np.array_equal(site.predict(form), expected)


def test_a_loaded_model_reads_a_frame_as_its_file_was_declared():
    pd.DataFrame({"x": ["1.000", "2.000", "-999", "500"] * 10, "y": range(40)}).to_csv("table.csv", index=False)
    run("train", "table.csv", "--target=y", "--decimal=comma", "--missing=-999", "--out=file.model", *QUICK_FLAGS)
    site = confero.SiteRegressor.load("file.model")
    written, meant = pd.DataFrame({"x": ["1.500", "-999"]}), pd.DataFrame({"x": [1500, np.nan]})
    assert np.array_equal(site.predict(written), site.predict(meant))


def test_a_float_among_texts_is_no_thousands():
    site = quick_site().fit(pd.DataFrame({"x": np.arange(40.0)}), np.arange(40.0))
    mixed, plain = pd.DataFrame({"x": [1.234, "0,5"]}), pd.DataFrame({"x": [1.234, 0.5]})
    assert np.array_equal(site.predict(mixed), site.predict(plain))


def one_hot_site(**parameters):
    return confero.WrappedRegressor(make_pipeline(OneHotEncoder(), LinearRegression()), **parameters)


@pytest.mark.parametrize("cells", [["None", "Mild", None], ["250.1", "250.10", "V45"]])
def test_a_wrapped_estimator_keeps_its_levels_apart_even_after_a_pickle(cells):
    site = one_hot_site(categorical=["x"], features=["x"]).fit(pd.DataFrame({"x": cells * 20}), [1.0, 2.0, 3.0] * 20)
    found = pickle.loads(pickle.dumps(site)).explain(pd.DataFrame({"x": cells}))
    np.testing.assert_allclose(found["prediction"], [1, 2, 3], atol=1e-6)
    assert found["familiar"].all()


@pytest.mark.parametrize("form", [dict, pa.table, pl.DataFrame])
def test_long_integers_beside_a_gap_stay_apart(form):
    ids = [2**53, 2**53 + 1, None]
    site = one_hot_site(categorical=["id"], features=["id"]).fit(form({"id": ids * 20}), [1.0, 2.0, 3.0] * 20)
    np.testing.assert_allclose(site.predict(form({"id": ids})), [1, 2, 3], atol=1e-6)


def test_advice_is_worded_for_python():
    X, y = pd.DataFrame({"id": range(40), "x": ["1", "2", "3", "T"] * 10}), np.sin(np.arange(40))
    with pytest.warns(UserWarning, match="column") as caught:
        quick_site().fit(X, y)
    messages = "\n".join(str(warning.message) for warning in caught)
    assert "name it in `categorical`" in messages
    assert "--" not in messages
    with pytest.raises(ValueError, match=r"day or the month: convert the column with pandas\.to_datetime"):
        quick_site().fit(X.assign(x="03/04/2020"), y)
