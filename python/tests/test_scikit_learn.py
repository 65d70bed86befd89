"""The estimators among scikit-learn's tools."""

import numpy as np
import pandas as pd
import pytest
from sklearn import clone, config_context
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import confero
from simulated import QUICK, quick_site, sites_frame, split

ESTIMATORS = [quick_site(), confero.FederatedRegressor(quick_site()), confero.WrappedRegressor(Ridge())]
CLASSIFIERS = [
    confero.SiteClassifier(**QUICK),
    confero.FederatedClassifier(confero.WrappedClassifier(GaussianNB(), cv=2)),
    confero.WrappedClassifier(LogisticRegression()),
]
FOLDS = KFold(3, shuffle=True, random_state=0)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("estimator", ESTIMATORS + CLASSIFIERS, ids=lambda estimator: type(estimator).__name__)
def test_every_check_passes(estimator):
    results = check_estimator(estimator, on_fail=None)
    assert {result["check_name"]: result["exception"] for result in results if result["status"] == "failed"} == {}
    assert sum(result["status"] == "passed" for result in results) > 40


def test_a_pipeline_passes_the_sites_on():
    frame = sites_frame(150)
    pipeline = make_pipeline(StandardScaler(), confero.FederatedRegressor(quick_site()))
    sites = {"federatedregressor__sites": frame["site"]}
    assert cross_val_score(pipeline, frame[["a", "b"]], frame["y"], cv=FOLDS, params=sites).min() > 0.95


def test_a_grid_search_in_two_processes_finds_the_better_rule():
    grid = {"rule": ["mean", "familiarity"], "estimator__width": [8, 16]}
    # The two sites' targets truly differ in size.
    federation = confero.FederatedRegressor(quick_site(), accept_units=["north", "south"])
    search = GridSearchCV(federation, grid, cv=FOLDS, n_jobs=2, error_score="raise")
    search.fit(*split(sites_frame(150)), sites="site")
    assert search.best_params_["rule"] == "familiarity"
    assert list(search.best_estimator_.sites_) == ["north", "south"]


def test_seeds_and_not_threads_decide_the_model(queries):
    X, y = split(sites_frame(50).drop(columns="site"))
    one, three, other = (quick_site(**own).fit(X, y) for own in [{"threads": 1}, {"threads": 3}, {"random_state": 1}])
    assert np.array_equal(one.predict(queries), three.predict(queries))
    assert not np.array_equal(one.predict(queries), other.predict(queries))


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda estimator: type(estimator).__name__)
def test_feature_names_are_kept_as_scikit_learn_keeps_them(estimator):
    X, y = np.random.default_rng(0).normal(size=(40, 2)), np.arange(40.0)
    ours, theirs = clone(estimator), Ridge()
    for labels in [["a", "b"], None, ["x0", "x1"], [5, 7], ["b", "a"], [("a", "b"), ("a", "c")]]:
        rows = X if labels is None else pd.DataFrame(X, columns=labels)
        names = [list(getattr(fitted.fit(rows, y), "feature_names_in_", [])) for fitted in (ours, theirs)]
        assert names[0] == names[1]


def test_names_that_are_partly_text_are_no_feature_names():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 2)), columns=["a", 1])
    assert not hasattr(quick_site().fit(X, np.arange(40.0)), "feature_names_in_")


def test_workers_have_the_configuration_of_scikit_learn():
    frame = sites_frame(40)
    federation = confero.FederatedRegressor(make_pipeline(StandardScaler(), Ridge()), n_jobs=2)
    with config_context(transform_output="pandas"):
        federation.fit(frame[["a", "b"]], frame["y"], sites=frame["site"])
    for site in federation.sites_.values():
        assert list(site.estimator_[-1].feature_names_in_) == ["a", "b"]
