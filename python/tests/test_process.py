"""Threads, forks, signals and the command."""

import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest

import confero
from simulated import COMMAND, PLAN, quick_site, run, run_python, site_frame, sites_frame, split

ENDLESS = {"epochs": 1_000_000, "patience": 0}


def test_a_forked_child_predicts_and_fits():
    run_python("""
import multiprocessing, numpy as np, confero
from sklearn.linear_model import Ridge
X = np.random.default_rng(0).uniform(size=(600, 2))
small = confero.SiteRegressor(width=8, epochs=2)
models = [small, confero.SiteRegressor(width=8, epochs=2, threads=2), confero.FederatedRegressor(Ridge())]
expected = [model.fit(X, X[:, 0] * X[:, 1]).predict(X) for model in models]

def child():
    for model, predictions in zip(models, expected):
        assert np.array_equal(model.predict(X), predictions)
        assert np.array_equal(model.fit(X, X[:, 0] * X[:, 1]).predict(X), predictions)

process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
process.start()
process.join(60)
assert process.exitcode == 0
""")


def fit():
    quick_site(**ENDLESS).fit(*split(site_frame(500)))


def predict():
    X = np.random.default_rng(0).uniform(size=(20, 2))
    site = confero.SiteRegressor(epochs=1, passes=20, threads=1).fit(X, X[:, 0] * X[:, 1])
    site.predict(np.zeros((5_000_000, 2)))


def evaluate():
    confero.evaluate(sites_frame(200), target="y", site_column="site", estimator=quick_site(**ENDLESS))


def study():
    sites_frame(200).to_csv("toy.csv", index=False)
    Path("plan.toml").write_text(PLAN.format(seeds=4, epochs=1_000_000))
    confero.study("plan.toml", data=".", out="out")


@pytest.mark.parametrize("long_call", [fit, predict, evaluate, study])
def test_a_long_call_shows_progress_and_stops_on_ctrl_c(long_call, monkeypatch, capsys):
    """The signal comes from a thread, which could not run if the call held the GIL."""
    monkeypatch.setattr("confero._notices.QUIET_SECONDS", 0.3)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)

    ended, printed = threading.Event(), []

    def interrupt_once_a_bar_shows():
        for _ in range(1200):
            if ended.wait(0.05):
                return
            printed.append(capsys.readouterr().err)
            if "% |" in printed[-1]:
                break
        os.kill(os.getpid(), signal.SIGINT)

    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt_once_a_bar_shows).start()
    try:
        with pytest.raises(KeyboardInterrupt):
            long_call()
    finally:
        ended.set()
        signal.signal(signal.SIGINT, handler)
    assert "% |" in printed[-1]
    assert falls_idle()


def falls_idle():
    for _ in range(100):
        before = time.process_time()
        time.sleep(0.3)
        if time.process_time() - before < 0.005:
            return True
    return False


def test_the_command_starts_without_the_heavy_libraries():
    assert run("--version") == f"confero {confero.__version__}\n"
    run_python("import sys, confero.__main__; assert not {'numpy', 'sklearn'} & sys.modules.keys()")
    assert subprocess.run([*COMMAND, "train"], capture_output=True, timeout=60).returncode == 2


def test_the_command_stops_on_ctrl_c():
    site_frame(500).to_csv("north.csv", index=False)
    arguments = [*COMMAND, "train", "north.csv", "--target=y", "--out=north.model", "--epochs=1000000"]
    as_in_a_terminal = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, preexec_fn=as_in_a_terminal) as process:
        try:
            assert process.stdout.readline().startswith(b"Read 500 rows")
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == -signal.SIGINT
        finally:
            process.kill()
