"""`validate`, with scikit-learn as the judge of its figures."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats
from sklearn import metrics
from sklearn.calibration import calibration_curve
from sklearn.inspection import partial_dependence, permutation_importance
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

import confero
from simulated import run, sites_frame

FEATURES = ["a", "b", "c"]


def frame(rows, seed):
    random = np.random.default_rng(seed)
    data = pd.DataFrame(random.normal(size=(rows, 3)), columns=FEATURES)
    data["y"] = 3 * data.a + data.b**2 + random.normal(size=rows)
    data["ward"] = random.choice(["east", "west"], rows)
    return data


def assert_rounds(found, key, exact):
    """A figure is rounded to about its standard error, which is a quarter of its confidence interval."""
    assert abs(found[key] - exact) <= (found[f"{key}_upper"] - found[f"{key}_lower"]) / 6, key


@pytest.fixture(scope="module")
def numbers():
    old, new = frame(300, 0), frame(200, 1)
    model = confero.WrappedRegressor(make_pipeline(PolynomialFeatures(), LinearRegression())).fit(old[FEATURES], old.y)
    return model, new, confero.validate(model, new, truth="y", by=["ward"])


def test_errors_calibration_and_coverage_of_numbers(numbers):
    model, new, result = numbers
    for found, rows in [(result.loc["model"], new), (result.subgroups.loc["ward", "east"], new[new.ward == "east"])]:
        predicted = model.predict(rows)
        assert_rounds(found, "rmse", metrics.root_mean_squared_error(rows.y, predicted))
        assert_rounds(found, "mae", metrics.mean_absolute_error(rows.y, predicted))
        assert_rounds(found, "r2", metrics.r2_score(rows.y, predicted))
    assert_rounds(found, "slope", stats.linregress(predicted, rows.y).slope)
    bias = stats.ttest_rel(predicted, rows.y).confidence_interval()
    assert bias.low - 0.1 < found.bias_lower <= bias.low < bias.high <= found.bias_upper < bias.high + 0.1

    for level in [0.5, 0.8, 0.9, 0.95]:
        lower, upper = model.predict_interval(new, level).T
        covered = new.y.between(lower, upper)
        wilson = stats.binomtest(covered.sum(), len(new)).proportion_ci(method="wilson")
        found = result.coverage.loc[level]
        assert_rounds(found, "share", covered.mean())
        assert found["size"] == pytest.approx((upper - lower).mean(), abs=0.05)
        assert [found.share_lower, found.share_upper] == pytest.approx(list(wilson), abs=0.022)


def test_baselines_importance_and_effects(numbers):
    model, new, result = numbers
    linear = cross_val_predict(LinearRegression(), new[FEATURES], new.y, cv=KFold(5, shuffle=True, random_state=0))
    assert result.rmse["linear"] == pytest.approx(metrics.root_mean_squared_error(new.y, linear), rel=0.06)
    assert_rounds(result.loc["constant"], "rmse", new.y.std())

    scoring = "neg_root_mean_squared_error"
    shuffled = permutation_importance(model, new[FEATURES], new.y, scoring=scoring, n_repeats=10, random_state=0)
    growth = shuffled.importances_mean / result.rmse["model"]
    assert result.importance.error_growth[FEATURES].tolist() == pytest.approx(growth, rel=0.15, abs=0.02)

    effect = result.effects.loc["b"]
    expected = partial_dependence(model, new[FEATURES], ["b"], custom_values={"b": effect.number}, method="brute")
    assert effect.prediction.tolist() == pytest.approx(expected["average"][0], abs=0.06)


@pytest.mark.parametrize("edges", [[1], [-1, 2]])
def test_measures_of_classes(edges):
    names = np.array(["low", "middle", "top"])
    old, new = (it.assign(y=names[np.digitize(it.y, edges)]) for it in [frame(300, 0), frame(200, 1)])
    model = confero.WrappedClassifier(LogisticRegression()).fit(old[FEATURES], old.y)
    result = confero.validate(model, new, truth="y", budget=0)
    chances = model.predict_proba(new)
    scores = chances[:, 1] if len(edges) == 1 else chances
    found = result.loc["model"]
    assert_rounds(found, "log_loss", metrics.log_loss(new.y, chances))
    assert_rounds(found, "brier", metrics.brier_score_loss(new.y, chances, labels=model.classes_))
    assert_rounds(found, "accuracy", metrics.accuracy_score(new.y, model.predict(new)))
    assert_rounds(found, "auc", metrics.roc_auc_score(new.y, scores, multi_class="ovr"))
    in_set = model.predict_set(new)[np.arange(len(new)), np.searchsorted(model.classes_, new.y)]
    assert result.coverage.share[0.9] == pytest.approx(in_set.mean(), abs=0.011)
    if len(edges) == 1:
        observed, predicted = calibration_curve(new.y, scores, pos_label="middle", n_bins=10, strategy="quantile")
        assert result.calibration.observed.tolist() == pytest.approx(observed, abs=0.101)
        assert result.calibration.predicted.tolist() == pytest.approx(predicted, rel=0.05)
        cox = LogisticRegression(C=np.inf, tol=1e-8).fit(special.logit(scores)[:, None], new.y)
        assert result.figures["overall"]["calibration"]["slope"]["value"] == pytest.approx(cox.coef_[0, 0], abs=0.06)


def test_a_threshold_and_a_compared_score():
    old, new = (it.assign(y=(it.y > 2).astype(int)) for it in [frame(300, 0), frame(400, 1)])
    model = confero.WrappedClassifier(LogisticRegression()).fit(old[FEATURES], old.y)
    result = confero.validate(model, new, truth="y", thresholds=[0.5], compare="b", budget=0)
    flagged = model.predict(new)
    assert_rounds(result.thresholds.loc[0.5], "sensitivity", metrics.recall_score(new.y, flagged))
    assert_rounds(result.thresholds.loc[0.5], "positive_predictive_value", metrics.precision_score(new.y, flagged))
    assert_rounds(result.compared.loc["auc"], "score", 0.5 + abs(metrics.roc_auc_score(new.y, new.b) - 0.5))
    assert abs(result.events.loc["1", "count"] - new.y.sum()) <= 2
    assert result.decision_curve.model.min() > 0


def test_it_gives_what_the_command_gives_and_pickles(federation):
    new = sites_frame(40, seed=1)
    new.to_csv("new.csv", index=False)
    for name, site in federation.sites_.items():
        site.save(f"{name}.model")
    models = [f"--model={name}.model" for name in federation.sites_]
    printed = run("validate", "new.csv", *models, "--truth=y", "--by=site", "--budget=2000", "--json")
    result = confero.validate(federation, new, truth="y", by=["site"], budget=2000)
    assert result.figures == json.loads(printed)
    assert list(result.index) == ["model", "constant", "linear", *(f"site:{name}" for name in federation.sites_)]
    assert pickle.loads(pickle.dumps(result)).subgroups.equals(result.subgroups)


def test_drift_needs_no_truth_and_mistakes_are_named(numbers):
    model, new, _ = numbers
    with pytest.warns(UserWarning, match="check its unit"):
        result = confero.validate(model, new.assign(b=new.b + 3.5), by=["ward"], budget=3000, max_unfamiliar=0.05)
    assert result.empty
    assert not result.passed
    assert result.drift.query("is_cause").index.tolist() == ["b"]
    with pytest.raises(ValueError, match="no column 'dose'"):
        confero.validate(model, new, truth="dose")
    with pytest.raises(TypeError, match="no model of confero's"):
        confero.validate(LinearRegression(), new)
    with pytest.raises(ValueError, match="NaN"):
        confero.validate(model, new.assign(a=new.a.where(new.a > -1)))
