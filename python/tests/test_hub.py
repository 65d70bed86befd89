"""A real hub on loopback, with a network at one site and a wrapped estimator at the other."""

import json
import os
import pickle
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn import clone
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import confero
from simulated import COMMAND, QUICK, run, site_frame, split


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def await_port(port):
    for _ in range(1200):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.05)
    pytest.fail("the hub did not start")


@contextmanager
def serving(folder, sites):
    port = free_port()
    url, state = f"https://127.0.0.1:{port}", f"--state={folder / 'hub'}"
    run("hub", "init", f"--url={url}", state)
    with ExitStack() as stack:
        hub = stack.enter_context(subprocess.Popen([*COMMAND, "hub", "serve", f"--listen=127.0.0.1:{port}", state]))
        stack.callback(hub.kill)
        await_port(port)
        for site in sites:
            run("site", "join", run("hub", "invite", site.name, state).strip(), f"--state={folder / site.name}")
            stack.enter_context(site.serve(folder / site.name))
        access = {"url": url, "token": run("hub", "token", "analyst", state).strip(), "ca": folder / "hub/ca.pem"}
        yield SimpleNamespace(access=access, sites=sites, folder=folder, state=state)


@pytest.fixture(scope="module")
def consortium(tmp_path_factory, federation):
    # This encoder fails on a colour that it has not seen.
    encoder = make_column_transformer((OneHotEncoder(), ["colour"]), remainder="passthrough")
    south = confero.WrappedRegressor(make_pipeline(encoder, DecisionTreeRegressor()), name="south", share="exact")
    sites = [federation.sites_["north"], south.fit(*split(site_frame(200, 4)))]
    with serving(tmp_path_factory.mktemp("consortium"), sites) as consortium:
        yield consortium


def test_a_hub_of_classifiers_predicts_as_its_sites_would_here(tmp_path):
    X = site_frame(120)[["a", "b"]]
    y = np.digitize(X["a"] + X["b"], [-0.5, 0.5])
    north = confero.SiteClassifier(name="north", **QUICK).fit(X[y < 2], y[y < 2])
    sites = [north, confero.WrappedClassifier(DecisionTreeClassifier(), name="south", share="exact").fit(X, y)]
    here = confero.FederatedClassifier.from_models(sites)
    with serving(tmp_path, sites) as consortium:
        hub = confero.Hub(**consortium.access)
        assert hub.classes_.tolist() == [0, 1, 2]
        for method in ["predict", "predict_proba", "predict_set"]:
            assert np.array_equal(getattr(hub, method)(X), getattr(here, method)(X))
        with pytest.raises(TypeError, match="use `predict_set`"):
            hub.predict_interval(X)
        labelled = X.assign(outcome=y)
        with pytest.warns(UserWarning, match="every site will see these 120 rows"):
            there, local = (confero.validate(it, labelled, truth="outcome", budget=0) for it in [hub, here])
        assert there.equals(local)
        assert there.figures["rows_asked"] == 120


@pytest.mark.parametrize("rule", ["familiarity", "median"])
def test_a_hub_predicts_as_its_sites_would_here(consortium, queries, rule):
    hub = confero.Hub(**consortium.access, rule=rule)
    here = confero.FederatedRegressor.from_models(consortium.sites, rule=rule)
    assert hub.explain(queries, 0.8).equals(here.explain(queries, 0.8))
    assert np.array_equal(hub.predict_interval(queries), here.predict_interval(queries))


def test_an_estimator_that_fails_tells_only_its_own_log(consortium, queries, caplog):
    strange = queries[:5].assign(colour="mauve")
    with pytest.warns(UserWarning, match="^site 'south' is left out: its model failed$"):
        assert (confero.Hub(**consortium.access).explain(strange)["answered"] == 1).all()
    assert "mauve" in caplog.text
    with pytest.raises(ConnectionError, match="quorum"):
        confero.Hub(**consortium.access, quorum=2).predict(strange)


def test_an_optional_column_may_be_absent_and_is_then_empty(consortium, queries):
    run("hub", "schema", "--optional=b", consortium.state)
    hub = confero.Hub(**consortium.access)
    with pytest.warns(UserWarning, match="no column 'b', so the sites take its cells as empty"):
        predictions = hub.predict(queries.drop(columns="b"))
    run("hub", "schema", "--required=b", consortium.state)
    assert np.array_equal(predictions, hub.predict(queries.assign(b=np.nan)))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_connects_anew(consortium, queries):
    hub = confero.Hub(**consortium.access)
    expected = hub.predict(queries)
    if (child := os.fork()) == 0:
        status = 1
        try:
            status = int(not np.array_equal(hub.predict(queries), expected))
        finally:
            os._exit(status)
    assert os.waitpid(child, 0)[1] == 0
    assert np.array_equal(hub.predict(queries), expected)


def test_faults_are_ordinary_exceptions(consortium, queries, monkeypatch):
    monkeypatch.delenv("CONFERO_TOKEN", raising=False)
    faults = [
        ({"token": None}, ValueError, "CONFERO_TOKEN"),
        ({"token": "wrong"}, ValueError, "refused"),
        ({"url": f"https://127.0.0.1:{free_port()}"}, ConnectionError, "cannot reach"),
        ({"retry_for": -1}, ValueError, "retry_for is -1"),
        ({"rule": "d-sel"}, ValueError, '"south" has none'),
    ]
    for change, exception, message in faults:
        with pytest.raises(exception, match=message):
            confero.Hub(**consortium.access | change).predict(queries)
    with pytest.raises(ValueError, match="share='exact'"):
        clone(consortium.sites[1]).set_params(share=None).fit(*split(site_frame(30))).serve("nowhere")
    with pytest.raises(ValueError, match="confero site join"):
        consortium.sites[0].serve("nowhere")


def test_waiting_raises_what_stopped_a_site(consortium):
    run("site", "join", run("hub", "invite", "west", consortium.state).strip(), "--state=west")
    with consortium.sites[0].serve("west") as service:
        assert service.online
        run("hub", "revoke", "west", consortium.state)
        with pytest.raises(ValueError, match="revoked"):
            service.wait()
        assert not service.online


def test_a_member_learns_through_a_hub_and_pickles_without_its_token(consortium):
    member = confero.LearnedRegressor(confero.Hub(**consortium.access), name="new", budget=300, width=8, epochs=5)
    member.fit(*split(site_frame(30, seed=7)))
    assert sorted(member.teachers_.index) == ["north", "south"]
    assert consortium.access["token"].encode() not in pickle.dumps(member)


def test_a_member_does_not_learn_from_fewer_sites_than_the_quorum(consortium):
    member = confero.LearnedRegressor(confero.Hub(**consortium.access, quorum=3), name="new", budget=300)
    with pytest.raises(ConnectionError, match="quorum is 3, but only 2"):
        member.fit(*split(site_frame(30, seed=7)))


def test_a_fit_that_was_stopped_goes_on_from_its_answers(consortium, monkeypatch):
    def stop_once_learning(self, share):
        if share > 0:
            raise KeyboardInterrupt

    def audit():
        return json.loads(run("site", "audit", "--json", f"--state={consortium.folder / 'north'}"))

    hub, rows = confero.Hub(**consortium.access), split(site_frame(30, seed=7))
    member = confero.LearnedRegressor(hub, name="new", budget=300, width=8, epochs=1_000_000, out="new.model")
    with monkeypatch.context() as patch:
        patch.setattr("confero._notices.Progress.__call__", stop_once_learning)
        with pytest.raises(KeyboardInterrupt):
            member.fit(*rows)
    assert sorted(os.listdir()) == ["confero-sent.jsonl", "new.model.answers"]

    before = audit()
    member.set_params(epochs=5).fit(*rows)
    assert audit() == before
    assert sorted(member.teachers_.index) == ["north", "south"]
    assert sorted(os.listdir()) == ["confero-sent.jsonl", "new.model"]
    assert np.array_equal(confero.SiteRegressor.load("new.model").predict(rows[0]), member.predict(rows[0]))
