"""Classifiers: their labels, their sites that differ, and their sameness with the command line."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.multiclass import OutputCodeClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, LinearSVC

import confero
from simulated import QUICK, QUICK_FLAGS, run, run_predict

NAMES = np.array(["cold", "flu", "mumps"])


def patients(rows, seed=0, names=NAMES):
    """Each class is a normal cloud, two standard deviations from the next."""
    generator = np.random.default_rng(seed)
    codes = generator.integers(len(names), size=rows)
    X = pd.DataFrame(generator.normal(size=(rows, 2)) + np.outer(codes, [2, 0]), columns=["a", "b"])
    return X, pd.Series(np.asarray(names)[codes], name="y")


def wrapped(name=None, estimator=None):
    return confero.WrappedClassifier(LogisticRegression() if estimator is None else estimator, name=name)


def coverage(model, X, y):
    return model.predict_set(X)[np.arange(len(y)), np.searchsorted(model.classes_, y)].mean()


def test_python_and_the_command_line_give_one_model_and_one_output(tmp_path):
    X, y = patients(90)
    X.assign(y=y).to_csv("north.csv", index=False)
    run("train", "north.csv", "--target=y", "--out=command.model", *QUICK_FLAGS)
    site = confero.SiteClassifier(name="north", **QUICK).fit(X, y)
    site.save("python.model")
    assert (tmp_path / "python.model").read_bytes() == (tmp_path / "command.model").read_bytes()
    printed = run_predict("north.csv", "--model=command.model", "--explain")
    loaded = confero.FederatedClassifier.from_models(["command.model"])
    pd.testing.assert_frame_equal(loaded.explain(X), printed, check_dtype=False)
    assert list(site.predict(X)) == list(printed["prediction"])
    with pytest.raises(ValueError, match="predicts classes, so it needs a classifier"):
        confero.SiteRegressor.load("command.model")


@pytest.mark.parametrize("names", [[2, 10], [False, True], ["None", "NA"], ["10", "9"], [-1.0, 1.0]], ids=str)
def test_labels_keep_their_type_and_their_order(names):
    X, y = patients(60, names=names)
    ours, theirs = wrapped().fit(X, y), LogisticRegression().fit(X, y)
    assert [(label, type(label)) for label in ours.classes_.tolist()] == [
        (c, type(c)) for c in theirs.classes_.tolist()
    ]
    assert np.abs(ours.predict_proba(X) - theirs.predict_proba(X)).mean() < 0.05


@pytest.mark.parametrize(
    "estimator",
    [
        KNeighborsClassifier(1),
        LinearSVC(),
        GaussianNB(priors=[0.9, 0.05, 0.05]),
        OutputCodeClassifier(GaussianNB(), code_size=4, random_state=0),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_any_classifier_is_a_site_whose_probabilities_and_sets_hold(estimator):
    site, (X, y) = wrapped(estimator=estimator).fit(*patients(600)), patients(2000, seed=1)
    probabilities = site.predict_proba(X)
    assert np.allclose(probabilities.sum(axis=1), 1)
    assert abs(probabilities.max(axis=1).mean() - site.score(X, y)) < 0.05
    assert coverage(site, X, y) > 0.87
    assert np.array_equal(pickle.loads(pickle.dumps(site)).predict_proba(X), probabilities)


@pytest.mark.parametrize("classes", [3, 4])
def test_scores_of_pairs_are_not_taken_for_classes(classes):
    (X, y), (queries, _) = (patients(200, seed, names=range(classes)) for seed in [0, 1])
    pairs, plain = (make_pipeline(SVC(decision_function_shape=shape)) for shape in ["ovo", "ovr"])
    found, expected = (wrapped(estimator=estimator).fit(X, y).predict_proba(queries) for estimator in [pairs, plain])
    np.testing.assert_allclose(found, expected)


def test_a_frozen_classifier_keeps_a_class_that_the_new_rows_lack():
    frozen = FrozenEstimator(LogisticRegression().fit(*patients(300)))
    site = wrapped(estimator=frozen).fit(*patients(100, seed=1, names=NAMES[:2]))
    assert list(site.predict(pd.DataFrame({"a": [-1, 6], "b": 0}))) == ["cold", "mumps"]


@pytest.mark.filterwarnings("ignore")
def test_sites_that_differ_in_their_classes_fuse_as_well_as_the_whole_one_alone():
    (X, y), (queries, truth) = patients(600, seed=2), patients(2000, seed=1)
    whole = wrapped("whole").fit(*patients(300))
    is_kept = (y != "mumps") | (y.index == y.eq("mumps").idxmax())
    sites = [
        whole,
        wrapped("lacking").fit(X[y != "mumps"], y[y != "mumps"].str.upper()),
        wrapped("lone").fit(X[y == "cold"][:50], y[y == "cold"][:50]),
        wrapped("single").fit(X[is_kept][:40], y[is_kept][:40]),
    ]
    federation = confero.FederatedClassifier.from_models(sites)
    assert list(federation.classes_) == list(NAMES)
    assert log_loss(truth, federation.predict_proba(queries)) < 1.1 * log_loss(truth, whole.predict_proba(queries))
    assert 0.88 < coverage(federation, queries, truth) < 0.96


def test_at_a_prevalence_of_one_percent_the_sets_find_the_rare_class():
    generator = np.random.default_rng(0)
    y = generator.uniform(size=12_000) < 0.01
    X = generator.normal(size=(12_000, 2)) + np.outer(y, [2, 0])
    federation = confero.FederatedClassifier(LogisticRegression()).fit(X[:6000], y[:6000], sites=np.arange(6000) % 3)
    risk, is_flagged = federation.predict_proba(X[6000:])[:, 1], federation.predict_set(X[6000:])[:, 1]
    assert roc_auc_score(y[6000:], risk) > 0.88
    assert 0.007 < risk.mean() < 0.014
    assert is_flagged[y[6000:]].mean() > 0.6
    assert is_flagged.mean() < 0.15


def test_files_get_the_columns_of_classes(tmp_path):
    X, y = patients(60, names=[0, 1])
    site = wrapped().fit(X, y)
    (tmp_path / "in").mkdir()
    X.to_parquet("in/a.parquet")
    confero.predict_files(site, "in", out="out")
    written = pd.read_parquet("out/a.parquet")
    assert list(written) == ["prediction", "probability:0", "probability:1", "set", "familiar", "answered"]
    assert list(written["prediction"]) == [str(label) for label in site.predict(X)]
    with pytest.raises(ValueError, match="two columns named 'set'"):
        confero.predict_files(site, "in", out="out", keep=["set"])


def test_what_does_not_fit_is_refused_with_its_cause():
    X, y = patients(40)
    regressor = confero.SiteRegressor(name="numbers", **QUICK).fit(X, (X["a"] * X["b"]).rename("y"))
    for cause, attempt in {
        "looks like an identifier": lambda: wrapped().fit(X, np.arange(40)),
        "has a .\\|. in its name": lambda: wrapped().fit(X, y + "|x"),
        "needs a regressor": lambda: wrapped().fit(X, X["a"].rename("y")),
        "must hold numbers": lambda: confero.SiteRegressor().fit(X, y),
        "cannot be fused": lambda: confero.FederatedClassifier.from_models([wrapped().fit(X, y), regressor]),
        "no sense for classification": lambda: confero.FederatedClassifier(rule="global-mean").fit(X, y),
        "SiteRegressor is for regression": lambda: confero.FederatedClassifier(regressor).fit(X, y),
    }.items():
        with pytest.raises(ValueError, match=cause):
            attempt()


def test_a_member_learns_a_class_that_only_its_teacher_knows():
    teacher = wrapped("teacher").fit(*patients(300, names=[0, 1, 2]))
    member = confero.LearnedClassifier([teacher], budget=1000, **QUICK).fit(*patients(40, seed=3, names=[0, 1]))
    assert member.classes_.tolist() == [0, 1, 2]
    assert member.score(*patients(500, seed=1, names=[0, 1])) > 0.75
