"""A real Dask cluster on loopback, of two worker processes.

Each worker has a working folder and a temporary folder of its own, and the paths given here are relative, so no worker
could find a file by them.
"""

import os
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import joblib
import pytest
from distributed import Client, LocalCluster
from sklearn.dummy import DummyRegressor

import confero
from simulated import PLAN, site_frame, sites_frame, split

WORKER = ["--nthreads=1", "--no-nanny", "--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
TASKS = 12


class Cluster:
    def __init__(self, stack, new_folder):
        no_dashboard = {"dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
        scheduler = stack.enter_context(LocalCluster(n_workers=0, host="127.0.0.1", **no_dashboard))
        self.client = stack.enter_context(Client(scheduler))
        self.stack, self.new_folder, self.workers = stack, new_folder, []

    def fill_up(self):
        self.workers = [worker for worker in self.workers if worker.poll() is None]
        while len(self.workers) < 2:
            folder = self.new_folder("worker")
            arguments = [sys.executable, "-m", "dask", "worker", self.client.scheduler.address, *WORKER]
            worker = subprocess.Popen(arguments, cwd=folder, env=os.environ | {"TMPDIR": str(folder)})
            self.workers.append(self.stack.enter_context(worker))
            self.stack.callback(worker.kill)
        self.client.wait_for_workers(2, timeout=120)
        # So that neither worker is still importing while the other does all the work.
        self.client.run(lambda: bool(confero.study and confero.predict_files))

    def doom_one_worker(self):
        """It is killed as it starts its second task from now."""

        class Doom:
            started = 0

            def transition(self, key, start, finish, **_):
                self.started += finish == "executing"
                if self.started == 2:
                    os.kill(os.getpid(), signal.SIGKILL)

        self.client.run(
            lambda dask_worker: dask_worker.plugins.update(doom=Doom()), workers=[min(self.client.ncores())]
        )

    def exit_statuses(self):
        return {worker.poll() for worker in self.workers}


@pytest.fixture(scope="module")
def running_cluster(tmp_path_factory):
    with ExitStack() as stack:
        yield Cluster(stack, tmp_path_factory.mktemp)


@pytest.fixture
def cluster(running_cluster):
    running_cluster.fill_up()
    return running_cluster


def assert_same_on_the_cluster(cluster, job):
    expected = job("alone")
    with joblib.parallel_config(backend="dask"):
        assert job("spread") == expected
        assert cluster.exit_statuses() == {None}
        cluster.doom_one_worker()
        assert job("harmed") == expected
        assert cluster.exit_statuses() == {None, -signal.SIGKILL}


def test_a_study(cluster):
    sites_frame(60).to_csv("toy.csv", index=False)
    Path("plan.toml").write_text(PLAN.format(seeds=TASKS, epochs=30))

    def job(out):
        confero.study("plan.toml", data=".", out=out)
        return [Path(out, name).read_text() for name in ["results.csv", "report.html"]]

    assert_same_on_the_cluster(cluster, job)


def test_a_folder_of_files(cluster, federation):
    wrapped = confero.WrappedRegressor(DummyRegressor(), name="west").fit(*split(site_frame(100, -4)))
    mixed = confero.FederatedRegressor.from_models([*federation.sites_.values(), wrapped])
    Path("queries").mkdir()
    for seed in range(TASKS):
        sites_frame(500, seed).to_parquet(f"queries/{seed}.parquet")

    def job(out):
        return {file: Path(out, file).read_bytes() for file in confero.predict_files(mixed, "queries", out=out).index}

    assert_same_on_the_cluster(cluster, job)
