"""Differential privacy is given where it is asked for, or else refused."""

import json
from pathlib import Path

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression

import confero
from simulated import QUICK, quick_site, site_frame, split

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

DICTIONARY = {
    "fields": [
        {"name": "a", "type": "number", "constraints": {"minimum": -1, "maximum": 5}},
        {"name": "b", "type": "number", "constraints": {"minimum": -1, "maximum": 1}},
        {"name": "colour", "type": "string", "categories": ["red", "green", "blue"]},
        {"name": "y", "type": "number", "role": "target", "constraints": {"minimum": -3, "maximum": 13}},
    ]
}
X, y = split(site_frame(200))


def private_site(**parameters):
    return quick_site(**{"dictionary": DICTIONARY, "epsilon": 3} | parameters)


def test_the_shared_part_has_the_guarantee_and_the_private_part_is_unchanged():
    site = private_site(delta=1e-8).fit(X, y)
    np.testing.assert_array_equal(site.predict(X), quick_site(dictionary=DICTIONARY).fit(X, y).predict(X))
    site.save("site.model")
    loaded = confero.SiteRegressor.load("site.model")
    assert (loaded.epsilon, loaded.delta, loaded.share) == (3, 1e-8, None)
    X.to_csv("queries.csv", index=False)
    loaded.answer("queries.csv", state="state", out="reply.json")
    protection = json.loads(Path("reply.json").read_text())["profile"]["protection"]
    assert protection == {"differential": {"epsilon": 3, "delta": 1e-8}}


def test_no_cell_decides_how_the_other_persons_cells_are_read():
    texts = X.assign(a=["0,5"] + ["1.234"] * (len(X) - 1))
    with pytest.raises(ValueError, match="could be a fraction or thousands"):
        private_site().fit(texts, y)


def test_queries_are_paid_for_once_in_the_state_folder():
    member = confero.LearnedRegressor(dictionary=DICTIONARY, epsilon=2, state="state", budget=200, **QUICK)
    for name in ["first.csv", "second.csv"]:
        member.dry_run(X, y, name)
    member.set_params(state="other").dry_run(X, y, "other.csv")
    assert Path("first.csv").read_text() == Path("second.csv").read_text() != Path("other.csv").read_text()
    private_site(name="south").fit(*split(site_frame(200, seed=1))).answer("first.csv", state="south", out="reply.json")
    assert member.set_params(state="state", replies=["reply.json"]).fit(X, y).score(X, y) > 0.8
    member.save("member.model")
    with pytest.raises(ValueError, match="learn"):
        member.answer("first.csv", state="state", out="own.json")


def test_a_federation_and_an_evaluation_pass_it_on():
    table = site_frame(600).assign(site=["north", "south"] * 300)
    federation = confero.FederatedRegressor(quick_site(dictionary=DICTIONARY), epsilon=3)
    first, second = (federation.fit(*split(table), sites="site").predict(X) for _ in range(2))
    assert not np.array_equal(first, second)
    result = confero.evaluate(table, target="y", site_column="site", estimator=private_site(), seeds=1, budget=200)
    assert "ε = 3" in result.text


@pytest.mark.parametrize(
    ("estimator", "cause"),
    [
        (quick_site(epsilon=3), "dictionary"),
        (private_site(epsilon=0), "must be positive"),
        (private_site(share="exact"), "neither exact nor"),
        (quick_site(delta=1e-7), "needs an epsilon"),
        (confero.LearnedRegressor(replies=["reply.json"], state="state"), "needs an epsilon"),
        (confero.WrappedRegressor(LinearRegression(), epsilon=3), "cannot be made differentially private"),
        (confero.FederatedRegressor(LinearRegression(), epsilon=3), "cannot be made differentially private"),
    ],
)
def test_what_cannot_have_it_is_refused(estimator, cause):
    with pytest.raises(ValueError, match=cause):
        estimator.fit(X, y)


def test_an_epsilon_never_stands_beside_a_weaker_model():
    strict = private_site(name="strict").fit(X, y)
    confero.FederatedRegressor.from_models([strict], epsilon=3)
    for weaker in [private_site(epsilon=8).fit(X, y), quick_site(dictionary=DICTIONARY).fit(X, y)]:
        with pytest.raises(ValueError, match="less protected than epsilon"):
            confero.FederatedRegressor.from_models([strict, weaker], epsilon=3)
        weaker.set_params(epsilon=3)
        for call in [weaker.save, weaker.serve]:
            with pytest.raises(ValueError, match="less protected than epsilon"):
                call("place")
