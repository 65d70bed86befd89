import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, PolynomialFeatures

import confero
from simulated import QUICK, QUICK_FLAGS, quick_site, run, site_frame, split

SMALL = site_frame(20, seed=5)


def learner(teachers, **parameters):
    return confero.LearnedRegressor(teachers, name="small", budget=1000, **QUICK | parameters)


def rmse(model):
    X, y = split(site_frame(500, seed=9))
    return np.sqrt(np.mean((model.predict(X) - y) ** 2))


@pytest.fixture(scope="module")
def large():
    return quick_site(name="large").fit(*split(site_frame(500, seed=1)))


def test_a_wrapped_site_teaches():
    encoder = make_column_transformer((OneHotEncoder(), ["colour"]), remainder=PolynomialFeatures())
    wrapped = confero.WrappedRegressor(make_pipeline(encoder, LinearRegression()), name="wrapped")
    # A narrower student could not copy the teacher to within the noise, which is 0.1.
    size = {"width": 64, "epochs": 60}
    learned = learner([wrapped.fit(*split(site_frame(300, seed=2)))], **size).fit(*split(SMALL))
    assert rmse(learned) < 0.85 * rmse(quick_site(**size).fit(*split(SMALL)))
    assert list(learned.teachers_.index) == ["wrapped"]
    assert learned.verdict_["rmse_learned"] < learned.verdict_["rmse_alone"]


def test_it_gives_the_queries_and_the_model_of_the_command_line(large, tmp_path, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "0")
    large.save("large.model")
    SMALL.to_csv("small.csv", index=False)
    command = ["learn", "small.csv", "--target=y", "--model=large.model", "--budget=1000", *QUICK_FLAGS]
    run(*command, "--out=command.model")
    run(*command, "--dry-run=command.csv")
    learner(["large.model"]).fit(*split(SMALL)).save("python.model")
    learner([large]).dry_run(*split(SMALL), "python.csv")
    for ending in ["model", "csv"]:
        assert (tmp_path / f"python.{ending}").read_bytes() == (tmp_path / f"command.{ending}").read_bytes()
    assert list(pd.read_csv("python.csv")) == ["a", "b", "colour"]


def test_it_clones_pickles_and_cross_validates_with_its_teachers(large):
    model = learner([large])
    assert clone(model).teachers[0] is large
    assert cross_val_score(model, *split(site_frame(60, seed=3)), cv=2).min() > 0.95
    fitted = model.fit(*split(SMALL))
    assert rmse(pickle.loads(pickle.dumps(fitted))) == rmse(fitted)


def test_a_learned_model_neither_teaches_nor_serves(large):
    learned = learner([large]).fit(*split(SMALL))
    with pytest.raises(ValueError, match="hear their own answers"):
        learner([learned], random_state=1).set_params(name="other").fit(*split(site_frame(30)))
    with pytest.raises(ValueError, match="hear their own answers"):
        learned.serve("state")


def test_without_another_site_it_says_so(large):
    with pytest.raises(ValueError, match="teachers must be"):
        learner([]).fit(*split(SMALL))
    with pytest.raises(ValueError, match="trained on the member's own rows"):
        learner([large]).fit(*split(site_frame(500, seed=1)))


def test_replies_by_file_teach_as_their_sites_do(large):
    learner([]).dry_run(*split(SMALL), "queries.csv")
    large.answer("queries.csv", state="state", out="large.json")
    assert rmse(learner([], replies=["large.json"]).fit(*split(SMALL))) == rmse(learner([large]).fit(*split(SMALL)))
    with pytest.raises(ValueError, match=r"large\.json.*other queries"):
        learner([], replies=["large.json"], random_state=1).fit(*split(SMALL))
    pd.read_csv("queries.csv").drop(columns="b").to_csv("narrow.csv", index=False)
    with pytest.warns(UserWarning, match='no column "b"'):
        large.answer("narrow.csv", state="state", out="narrow.json")


def test_an_own_and_a_learned_model_of_one_name_are_told_apart(large):
    models = [quick_site(name="small").fit(*split(SMALL)), learner([large]).fit(*split(SMALL))]
    assert list(confero.FederatedRegressor.from_models(models).sites_) == ["small", "small (learned)"]
