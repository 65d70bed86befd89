"""Times to an event, in scikit-survival's conventions."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import cross_val_score

import confero
from simulated import QUICK, QUICK_FLAGS, cohort, run, run_predict

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

DICTIONARY = {
    "fields": [
        {"name": "a", "type": "number", "constraints": {"minimum": -1, "maximum": 1}},
        {"name": "b", "type": "number", "constraints": {"minimum": -1, "maximum": 1}},
        {"name": "days", "type": "number", "role": "target", "constraints": {"minimum": 0, "maximum": 400}},
        {"name": "died", "type": "boolean", "role": "event"},
    ]
}
X, Y = cohort(300, end=300)


def quick(**parameters):
    return confero.SiteSurvival(**QUICK | parameters)


@pytest.fixture(scope="module")
def site():
    return quick(name="long").fit(X, Y)


@pytest.fixture(scope="module")
def both(site):
    return confero.FederatedSurvival.from_models([site, quick(name="short").fit(*cohort(200, end=200, seed=1))])


def test_a_site_is_the_command_lines_model(site, tmp_path):
    X.join(pd.DataFrame(Y)).astype({"died": int}).to_csv("long.csv", index=False)
    run("train", "long.csv", "--target=days", "--event=died", "--out=long.model", *QUICK_FLAGS)
    site.save("ours.model")
    assert (tmp_path / "ours.model").read_bytes() == (tmp_path / "long.model").read_bytes()
    loaded = confero.FederatedSurvival.from_models(["long.model"]).sites_["long"]
    assert type(loaded) is confero.SiteSurvival
    expected = run_predict("long.csv", "--model=long.model", "--horizon=45.5", "--horizon=301", "--level=0.8")
    pd.testing.assert_frame_equal(loaded.predict_risk(X, [301, 45.5], level=0.8), expected)
    with pytest.raises(ValueError, match="needs a survival estimator"):
        confero.SiteRegressor.load("long.model")


def test_curves_agree_with_the_risks_and_are_near_the_truth(both):
    rows, times = X[:40], [0, 20, 100, 250]
    risks = both.predict_risk(rows, times[1:]).filter(like="risk:").to_numpy()
    survival = np.array([curve(times) for curve in both.predict_survival_function(rows)])
    np.testing.assert_allclose(survival, np.column_stack([np.ones(40), 1 - risks]))
    assert np.abs(survival[:, 2] - np.exp(-100 / 150 * np.exp(1.5 * rows["a"]))).mean() < 0.08
    hazards = pickle.loads(pickle.dumps(both)).predict_cumulative_hazard_function(rows)
    np.testing.assert_allclose([curve(100) for curve in hazards], -np.log(survival[:, 2]))
    at_own_times = both.predict_survival_function(rows, return_array=True)
    np.testing.assert_allclose(at_own_times, [np.exp(-curve.y) for curve in hazards])
    assert hazards[0].x.tolist() == both.unique_times_.tolist()
    assert both.predict_survival_function(X[:0]).shape == both.predict(X[:0]).shape == (0,)
    with pytest.raises(ValueError, match="from 0 to 300"):
        hazards[0](301)


def test_the_score_is_harrells_concordance(site):
    risk, died, days = site.predict(X), Y["died"], Y["days"]
    outlasts = (days[None] > days[:, None]) | ((days[None] == days[:, None]) & ~died[None])
    is_right = (1 + np.sign(risk[:, None] - risk[None])) / 2
    assert site.score(X, Y) == pytest.approx(is_right[outlasts & died[:, None]].mean())
    assert cross_val_score(quick(), X.to_numpy(), Y, cv=2).min() > 0.6


def test_a_mapping_says_what_the_exports_codes_mean():
    plain = quick(dictionary=DICTIONARY).fit(X, np.rec.fromarrays([Y["died"], Y["days"]], names="event,time"))
    export = pd.DataFrame({"alive": 1 - Y["died"], "days": Y["days"]})
    mapped = quick(dictionary=DICTIONARY, mapping={"died": {"from": "alive", "codes": {0: "yes", 1: "no"}}})
    np.testing.assert_array_equal(mapped.fit(X, export).predict(X), plain.predict(X))
    assert mapped.score(X, export) == plain.score(X, Y) > 0.6
    with pytest.raises(ValueError, match="do not read True in 'alive' as an event"):
        mapped.fit(X, export.astype({"alive": bool}))
    draft = confero.draft_dictionary(X.join(pd.DataFrame(Y)), "days", event="died")
    assert {field["name"]: field.get("role") for field in draft["fields"]}["died"] == "event"


@pytest.mark.parametrize(
    ("y", "cause"),
    [
        (Y["days"], "structured array or a data frame with two fields"),
        (Y[:9], "y has 9"),
        (pd.DataFrame(Y)[["days", "died"]], "give the event first"),
        (pd.DataFrame({"status": Y["died"] + 1, "days": Y["days"]}), "1 where the event was seen"),
        (pd.DataFrame({"died": Y["died"], "days": Y["days"] - 10}), "a time of 0 or more"),
    ],
)
def test_a_bad_outcome_is_refused(site, y, cause):
    for call in [quick().fit, site.score]:
        with pytest.raises(ValueError, match=cause):
            call(X, y)


def test_what_does_not_suit_the_task_is_refused(site):
    with pytest.raises(TypeError, match="must be a SiteSurvival"):
        confero.FederatedSurvival(LinearRegression()).fit(X, Y)
    with pytest.raises(ValueError, match="a horizon is 0"):
        site.predict_risk(X, [0])
    with pytest.raises(ValueError, match="give event"):
        confero.evaluate(X.join(pd.DataFrame(Y)), target="days", clusters=2, estimator=quick())


def test_files_get_the_risks_at_their_horizons(both, tmp_path):
    (tmp_path / "queries").mkdir()
    X.to_parquet("queries/part.parquet")
    confero.predict_files(both, "queries", out="out", horizons=[30])
    np.testing.assert_array_equal(pd.read_parquet("out/part.parquet")["risk:30"], both.predict_risk(X, 30)["risk:30"])


def test_an_evaluation_has_the_measures_under_censoring():
    table = X.join(pd.DataFrame(Y)).assign(site=np.arange(300) % 2)
    result = confero.evaluate(
        table, target="days", event="died", site_column="site", estimator=quick(), seeds=1, budget=200
    )
    assert list(result.columns[:3]) == ["log_loss", "brier", "concordance"]
    assert result.loc["familiarity", "concordance"] > 0.6
    assert result.by_site["log_loss"].notna().all()
