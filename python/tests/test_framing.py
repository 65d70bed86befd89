"""Groups, times and bounds."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GroupKFold, KFold, TimeSeriesSplit, cross_val_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

import confero
from simulated import coverage

QUICK = {"width": 16, "depth": 1, "epochs": 10}


def visits(persons, seed):
    """Five nearly equal rows of each person, whose own effect is as large as the signal."""
    generator = np.random.default_rng(seed)
    own = generator.normal(size=(persons, 4)).repeat(5, axis=0) + 0.03 * generator.normal(size=(5 * persons, 4))
    X = pd.DataFrame(own[:, :3], columns=["a", "b", "c"])
    return X, pd.Series(own[:, 0] + own[:, 3], name="y"), pd.Series(np.arange(5 * persons) // 5, name="person")


def walk(seed):
    generator = np.random.default_rng(seed)
    X = pd.DataFrame({"day": np.arange(380.0), "x": generator.normal(size=380)})
    y = X["x"] + 0.2 * generator.normal(size=380).cumsum()
    return X[:300], y[:300].rename("y"), X[300:], y[300:]


@pytest.mark.parametrize("cv", [5, GroupKFold(4)])
def test_a_wrapped_site_covers_new_persons_with_groups_given_or_found(cv):
    (X, y, groups), (new_X, new_y, _) = visits(200, 0), visits(400, 1)
    assert (
        0.85 < coverage(confero.WrappedRegressor(KNeighborsRegressor(2), cv=cv).fit(X, y, groups), new_X, new_y) < 0.95
    )
    with pytest.warns(UserWarning, match="persons.*`independent=True`"):
        assert 0.85 < coverage(confero.WrappedRegressor(KNeighborsRegressor(2)).fit(X, y), new_X, new_y) < 0.95
    assert coverage(confero.WrappedRegressor(KNeighborsRegressor(2), independent=True).fit(X, y), new_X, new_y) < 0.5


def test_a_wrapped_classifier_is_not_sure_of_new_persons():
    (X, y, groups), (new_X, _, _) = visits(100, 0), visits(100, 1)
    site = confero.WrappedClassifier(KNeighborsClassifier(1)).fit(X, y > 0, groups)
    assert site.predict_proba(new_X).max() < 0.85


@pytest.mark.filterwarnings("ignore:.*after the last time")
@pytest.mark.parametrize("cv", [5, TimeSeriesSplit(4)])
def test_a_wrapped_site_covers_later_rows_with_time(cv):
    site = confero.WrappedRegressor(LinearRegression(), cv=cv, time="day")
    covered = [coverage(site.fit(X, y), *later) for X, y, *later in map(walk, range(40))]
    assert 0.75 < np.mean(covered) < 0.99


@pytest.mark.filterwarnings("ignore:The groups parameter is ignored")
def test_a_splitter_that_flatters_is_refused():
    X, y, groups = visits(20, 0)
    with pytest.raises(ValueError, match="fits on rows of a group that it holds out"):
        confero.WrappedRegressor(LinearRegression(), cv=KFold(3, shuffle=True, random_state=0)).fit(X, y, groups)
    with pytest.raises(ValueError, match="later than some it holds out"):
        confero.WrappedRegressor(LinearRegression(), cv=KFold(3), time="a").fit(X, y)
    with pytest.raises(ValueError, match='"person" has too few groups: 4'):
        confero.SiteRegressor().fit(X, y, groups // 5)


def test_groups_are_a_column_or_an_array_and_never_a_feature():
    X, y, groups = visits(30, 0)
    whole = X.assign(person=groups)
    ways = [(X, groups.to_numpy()), (whole, "person"), (whole, groups)]
    sites = [confero.SiteRegressor(**QUICK).fit(rows, y, given) for rows, given in ways]
    assert all(np.array_equal(site.predict(X), sites[0].predict(X)) for site in sites)
    scores = cross_val_score(sites[0], X, y, groups=groups, cv=GroupKFold(2), params={"groups": groups})
    assert np.isfinite(scores).all()


def test_a_model_file_keeps_time_and_bounds_and_later_rows_are_named(tmp_path):
    X, y, later, _ = walk(0)
    confero.SiteRegressor(time="day", target_max=50, **QUICK).fit(X, y).save(tmp_path / "site.model")
    site = confero.SiteRegressor.load(tmp_path / "site.model")
    assert (site.time, site.target_min, site.target_max) == ("day", None, 50)
    with pytest.warns(UserWarning, match="after the last time .* in 80 of 80 rows, such as 300"):
        site.predict(later)


def test_a_federation_hands_groups_and_bounds_to_its_sites():
    X, y, groups = visits(60, 0)
    sites = np.select([groups < 4, groups < 30], ["tiny", "east"], "west")
    federation = confero.FederatedRegressor(LinearRegression(), target_min=0)
    with pytest.warns(UserWarning, match=r"fewer than 8 groups are left out: \['tiny'\]"):
        federation.fit(X, np.exp(y), sites, groups)
    assert pickle.loads(pickle.dumps(federation)).predict_interval(X).min() == 0


def test_a_member_learns_by_groups_and_sends_none(tmp_path):
    teacher = confero.SiteRegressor(name="teacher", **QUICK).fit(*visits(60, 1))
    X, y, groups = visits(30, 0)
    member = confero.LearnedRegressor([teacher], budget=200, **QUICK)
    member.dry_run(X.assign(person=groups), y, tmp_path / "sent.csv", "person")
    assert list(pd.read_csv(tmp_path / "sent.csv")) == ["a", "b", "c"]
    assert member.fit(X, y, groups).verdict_["rmse_alone"] > 0.8


def test_an_evaluation_takes_groups_and_classes():
    X, y, groups = visits(60, 0)
    data = X.assign(y=y > 0, person=groups, site=groups % 2)
    estimator = confero.SiteClassifier(recipe="thesis", learning_rate=0.01, **QUICK)
    result = confero.evaluate(
        data, target="y", site_column="site", groups="person", estimator=estimator, seeds=1, budget=100
    )
    assert "one person kept together" in result.text
    assert result.loc["own-constant", "log_loss"] == pytest.approx(np.log(2), abs=0.1)
    assert list(result.by_site) == ["log_loss"]
