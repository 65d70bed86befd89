"""Any regressor as a site."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import ShuffleSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

import confero
from simulated import coverage, site_frame, sites_frame, split


def encoded(regressor):
    encoder = make_column_transformer((OneHotEncoder(handle_unknown="ignore"), ["colour"]), remainder="passthrough")
    return make_pipeline(encoder, regressor)


def test_boosting_at_every_site():
    X, y = split(sites_frame(400).astype({"colour": "category"}))
    federation = confero.FederatedRegressor(HistGradientBoostingRegressor(max_iter=40)).fit(X, y, sites="site")
    tests = sites_frame(500, seed=1)
    assert federation.score(*split(tests)) > 0.99
    assert 0.86 < coverage(federation, *split(tests)) < 0.96


def uneven(rows, seed):
    """The noise grows twentyfold along b."""
    a, b, noise = np.random.default_rng(seed).uniform(-1, 1, size=(3, rows))
    return pd.DataFrame({"a": a, "b": b, "y": 9 * a + (1.05 + 0.95 * b) * noise})


def test_intervals_follow_the_noise_the_gaps_and_the_distance():
    tests, quarters = uneven(4000, 9), []
    for seed in range(4):
        fitted = confero.WrappedRegressor(make_pipeline(SimpleImputer(), LinearRegression()))
        site = pickle.loads(pickle.dumps(fitted.fit(*split(uneven(600, seed)))))
        quarters.append([coverage(site, *split(rows)) for _, rows in tests.groupby(tests["b"] // 0.5)])
        assert 0.9 < coverage(site, *split(tests.assign(a=np.nan))) < 0.99
    # One width for all rows would cover the quietest quarter wholly, and the noisiest far too little.
    assert all(0.87 < covered < 0.97 for covered in np.mean(quarters, axis=0))
    with pytest.warns(UserWarning, match="far outside|unlike any|usual values"):
        near, far = np.diff(site.predict_interval(pd.DataFrame({"a": [1.5, 9.0], "b": 0.0}))).ravel()
    assert far > 5 * near


def test_an_outlier_is_named_and_left_out():
    rows = uneven(200, 0)
    with pytest.warns(UserWarning, match="9999 in data row 201.*left out"):
        site = confero.WrappedRegressor(LinearRegression()).fit(*split(pd.concat([rows, rows[:1].assign(y=9999)])))
    clean = confero.WrappedRegressor(LinearRegression()).fit(*split(rows))
    assert np.array_equal(site.predict_interval(rows), clean.predict_interval(rows))


def test_a_slip_that_only_its_error_shows_is_named():
    rows = uneven(200, 0).assign(y=lambda rows: rows["y"] + 1000 * rows["a"])
    rows.loc[4, "y"] += 500
    with pytest.warns(UserWarning, match="in data row 5, far from .* that row is kept"):
        confero.WrappedRegressor(LinearRegression()).fit(*split(rows))


def test_a_fitted_model_is_calibrated_and_left_as_it_is():
    model, (X, y) = encoded(LinearRegression()).fit(*split(site_frame(300))), split(site_frame(19, seed=1))
    site = confero.WrappedRegressor(FrozenEstimator(model)).fit(X, y)
    assert np.array_equal(site.predict(X.iloc[:, ::-1]), model.predict(X))
    # The 18th of 19 errors bounds the interval. It is read off a curve through the means of neighbours.
    errors = np.sort(np.abs(model.predict(X) - y))
    assert errors[12:].mean() < np.median(np.diff(site.predict_interval(X))) / 2 < errors[18]


class Plane:
    """Has `fit` and `predict`, and nothing else of scikit-learn's."""

    def fit(self, X, y):
        self.slopes = np.linalg.lstsq(X, y)[0]

    def predict(self, X):
        return X @ self.slopes


def test_fit_and_predict_are_enough():
    X = np.random.default_rng(0).normal(size=(40, 2))
    y = X @ [1, 2]
    federation = confero.FederatedRegressor(Plane()).fit(X, y, sites=X[:, 0] > 0)
    frozen = confero.WrappedRegressor(FrozenEstimator(federation.sites_["True"].estimator_)).fit(X, y)
    assert federation.predict(X) == pytest.approx(y)
    assert frozen.predict(X) == pytest.approx(y)
    assert confero.WrappedRegressor(Plane(), cv=ShuffleSplit(2)).fit(X, y).predict(X) == pytest.approx(y)


def test_claimed_rows_earn_weight():
    X, y = split(site_frame(50))
    sites = [confero.WrappedRegressor(DummyRegressor(), rows=rows).fit(X, y) for rows in [None, 150]]
    weights = confero.FederatedRegressor.from_models(sites).explain(X)["weight:site-2"]
    assert weights.to_numpy() == pytest.approx(0.75, abs=0.02)


def test_the_estimator_gets_the_dtypes_and_spellings_that_it_knows():
    frame, seen = site_frame(40), []
    X = frame.drop(columns="y").assign(
        small=frame["a"].astype("float32"),
        count=pd.array([1, None] * 20, "Int64"),
        flag=frame["b"] > 0,
        zip=["01", "002", "NA", "30"] * 10,
        grade=pd.Categorical([1, 2] * 20, categories=[3, 2, 1]),
        moment=pd.date_range("2020-01-01", periods=40, freq="90min", tz="Asia/Tokyo"),
    )
    spy = make_pipeline(FunctionTransformer(lambda rows: seen.append(rows) or rows), DummyRegressor())
    site = confero.WrappedRegressor(spy).fit(X, frame["y"])
    site.predict(X.astype(object).iloc[:, ::-1].assign(colour=X["colour"].str.upper(), other=1))
    pd.testing.assert_frame_equal(seen[-1], X)
    site.predict(X[:1].assign(colour="mauve", grade=3, count=1.5))
    assert seen[-1].loc[0, ["colour", "grade", "count"]].tolist() == ["mauve", 3, 1.5]


def test_beside_a_network(federation, queries):
    south = confero.WrappedRegressor(encoded(LinearRegression()), name="south").fit(*split(site_frame(200, 4)))
    mixed = confero.FederatedRegressor.from_models([federation.sites_["north"], south])
    explained = pickle.loads(pickle.dumps(mixed)).explain(queries)
    assert explained.equals(mixed.explain(queries))
    assert ((explained["weight:south"] > 0.5) == (queries["site"] == "south")).all()
    assert explained["uncertainty:south"].isna().all()
    with pytest.raises(ValueError, match=r'rule d-ens weighs sites by their uncertainty u, and .* "south" has none'):
        mixed.set_params(rule="d-ens").predict(queries)


def test_the_estimators_own_errors_reach_the_caller():
    X, y = split(site_frame(50).drop(columns="colour"))
    site = confero.WrappedRegressor(LinearRegression()).fit(X, y)
    with pytest.raises(ValueError, match="LinearRegression does not accept missing values"):
        site.predict([[np.nan, 0.0]])
