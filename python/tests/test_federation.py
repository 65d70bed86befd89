"""Fitting and joining sites, and what is said when something is wrong."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge

import confero
from simulated import quick_site, site_frame, sites_frame, split


def test_a_simulated_site_learns_from_its_own_rows_alone(federation):
    queries = site_frame(20, 4, seed=1)
    own = sites_frame(200).query("site == 'south'").drop(columns="site")
    assert np.array_equal(federation.explain(queries)["mean:south"], quick_site().fit(*split(own)).predict(queries))


def test_sites_fitted_by_workers_are_the_same(federation, queries):
    frame = sites_frame(200)
    X, y = split(frame.drop(columns="site"))
    spread = confero.FederatedRegressor(quick_site(), share="exact", n_jobs=2).fit(X, y, sites=frame["site"].tolist())
    assert spread.explain(queries).equals(federation.explain(queries))
    assert np.array_equal(spread.predict(queries[X.columns].to_numpy()), federation.predict(queries))


def test_sites_without_names_are_numbered(queries):
    sites = [quick_site().fit(*split(site_frame(50, centre))) for centre in [0, 4]]
    weights = confero.FederatedRegressor.from_models(sites).explain(queries).filter(like="weight:")
    assert weights.idxmax(axis=1).equals(queries["site"].map({"north": "weight:site-1", "south": "weight:site-2"}))


def test_a_loaded_site_has_the_settings_that_it_was_trained_with():
    quick_site(name="north", noise="gaussian", random_state=7).fit(*split(site_frame(50))).save("north.model")
    loaded = confero.SiteRegressor.load("north.model")
    assert (loaded.name, loaded.noise, loaded.random_state, loaded.learning_rate) == ("north", "gaussian", 7, 0.01)
    with pytest.raises(ValueError, match="must be a data frame"):
        loaded.predict(np.zeros((1, 3)))


def test_warnings_name_their_cause_and_the_callers_line(federation, queries):
    with pytest.warns(UserWarning, match="'b' lies far outside every site's range in 100 of 100") as caught:
        federation.predict(queries.assign(b=1e4))
    assert caught[0].filename == __file__
    with pytest.warns(UserWarning, match="unbounded in 100 rows"):
        assert np.isinf(federation.predict_interval(queries, 0.9999)).all()
    with pytest.warns(UserWarning, match="fewer than 8 rows are left out: .'south'."):
        small = confero.FederatedRegressor(quick_site()).fit(*split(sites_frame(50)[:55]), sites="site")
    assert list(small.sites_) == ["north"]


def test_a_site_that_lacks_its_columns_is_left_out(federation, queries):
    other = quick_site(name="other").fit(*split(site_frame(50).rename(columns={"b": "c"})))
    with pytest.warns(UserWarning, match="not every site has these columns"):
        joined = confero.FederatedRegressor.from_models([federation.sites_["north"], other])
    with pytest.warns(UserWarning, match="site 'other' is left out: the queries have no column \"c\""):
        explained = joined.explain(queries[:50])
    assert (explained[["answered", "weight:north", "weight:other"]] == [1, 1, 0]).all(axis=None)


X, Y = split(site_frame(30))
FAULTS = [
    (lambda: quick_site(width=-1).fit(X, Y), ValueError, "width is -1, but must be a whole number"),
    (lambda: quick_site(p="high").fit(X, Y), ValueError, "p is 'high', but must be a number"),
    (lambda: quick_site(p=float("nan")).fit(X, Y), ValueError, "p is NaN, but must be from"),
    (lambda: quick_site(noise="static").fit(X, Y), ValueError, "dropconnect"),
    (lambda: quick_site(threads=0).fit(X, Y), ValueError, "threads is 0"),
    (lambda: quick_site(categorical=["absent"]).fit(X, Y), ValueError, "no column 'absent'"),
    (lambda: quick_site().fit(X, Y[:5]), ValueError, "X has 30 rows, but y has 5"),
    (lambda: quick_site().fit(X.assign(y=1), Y), ValueError, 'two columns are named "y"'),
    (lambda: quick_site().fit(X.assign(lag=pd.Timedelta("1D")), Y), TypeError, "column 'lag'"),
    (lambda: quick_site().fit(X, Y).predict(X[["a"]]), ValueError, 'no column "b", "colour"'),
    (lambda: quick_site().fit(X, Y).predict_interval(X, 90), ValueError, "between 0 and 1"),
    (lambda: quick_site().fit(X, Y).save("absent/a.model"), FileNotFoundError, "cannot write absent/a.model"),
    (lambda: confero.SiteRegressor.load("absent.model"), FileNotFoundError, "cannot read absent.model"),
    (lambda: confero.SiteRegressor.load(__file__), ValueError, "test_federation.py"),
    (lambda: confero.FederatedRegressor(rule="best").fit(X, Y), ValueError, "the rules are familiarity"),
    (lambda: confero.FederatedRegressor().fit(X, Y, sites="farm"), ValueError, "no such column"),
    (lambda: confero.FederatedRegressor().fit(X, Y, sites=[None] + ["a"] * 29), ValueError, "1 rows have no site"),
    (lambda: confero.FederatedRegressor.from_models([]), ValueError, "at least one model"),
    (lambda: confero.FederatedRegressor.from_models([Ridge()]), TypeError, "WrappedRegressor"),
]


@pytest.mark.parametrize(("fault", "exception", "message"), FAULTS, ids=[message for _, _, message in FAULTS])
def test_faults_are_ordinary_exceptions(fault, exception, message):
    with pytest.raises(exception, match=message):
        fault()
