"""A real scheduler and two worker processes, on loopback."""

import json
import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from distributed import Client
from running import eventually
from sklearn.tree import DecisionTreeClassifier

import antlion


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    file = tmp_path_factory.mktemp("dask") / "scheduler.json"
    local = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0", "--scheduler-file", file
    with ExitStack() as stack:

        def start(*command):
            child = stack.enter_context(
                subprocess.Popen(
                    [sys.executable, "-m", "dask", *command, *local], cwd=file.parent, stderr=subprocess.DEVNULL
                )
            )
            stack.callback(child.kill)
            return child

        start("scheduler", "--port", "0")
        workers = [start("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
        address = json.loads(
            eventually(lambda: file.exists() and file.read_text().rstrip().endswith("}") and file.read_text())
        )["address"]
        client = stack.enter_context(Client(address, set_as_default=False))
        client.wait_for_workers(2, timeout=60)
        yield address, workers, client


def test_evaluations_run_on_both_workers_which_get_the_data_once(cluster, tmp_path):
    address, workers, client = cluster

    def unpacked():
        (tmp_path / f"{os.getpid()} {os.urandom(4).hex()}").touch()
        return lambda x: os.getpid()

    class Data:
        def __reduce__(self):
            return unpacked, ()

    with antlion.on_cluster(address):
        result = antlion.minimize(Data(), [(0, 1)], "random", evaluations=100)
    pids = sorted(worker.pid for worker in workers)
    assert (result.fun, sorted(int(path.name.split()[0]) for path in tmp_path.iterdir())) == (pids[0], pids)
    assert "antlion" not in str(client.run(lambda dask_worker: list(dask_worker.plugins)))


def test_searches_give_what_they_give_here(cluster, rng):
    X = rng.normal(size=(300, 8))
    y = X[:, 2] + X[:, 5] > 0

    def searches():
        selectors = [
            antlion.SwarmSelector("ssa-alo", model, iterations=4, random_state=0)
            for model in ("knn", DecisionTreeClassifier())
        ]
        tuner = antlion.SwarmTuner(DecisionTreeClassifier(), {"max_depth": [1, 2, 3, 5]}, random_state=0)
        return [search.fit(X, y).history_.tolist() for search in (*selectors, tuner)]

    with antlion.on_cluster(cluster[0]):
        far = searches()
    assert far == searches()


def test_workers_run_the_users_code_as_it_is_now(cluster, flows, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "mine.py").write_text(
        "import helper\nfrom antlion.swarm.search import Ask\n"
        "def only(search): yield Ask(search.scatter(1) * 0 + [n == helper.COLUMN for n in range(search.dimensions)])"
    )
    for column, feature in (("0", "dst_port"), ("2  ", "packets")):
        (tmp_path / "helper.py").write_text(f"COLUMN = {column}")
        with antlion.on_cluster(cluster[0]):
            results = antlion.compare(flows, "mine:only+tree", tmp_path / "out", seeds=1, evaluations=2)
        del sys.modules["mine"], sys.modules["helper"]
        assert results["runs"][0]["features"] == [feature]


def test_a_comparison_outlives_a_worker_and_equals_the_local_one(cluster, flows, tmp_path):
    address, workers, _ = cluster

    def compare(folder, address):
        with antlion.on_cluster(address):
            results = antlion.compare(flows, "ssa,mleid", tmp_path / folder, seeds=6, evaluations=60, classifier="knn")
        return [(run["features"], run["metrics"]["confusion"], run["metrics"]["auc"]) for run in results["runs"]]

    with ThreadPoolExecutor() as pool:
        far = pool.submit(compare, "far", address)
        eventually(lambda: far.done() or len(list(tmp_path.glob("far/runs/*.json"))) > 3)
        workers[0].kill()
        assert not far.done()
        assert far.result(120) == compare("here", None)


def test_an_absent_scheduler_is_a_clear_error(cli, flows_csv, tmp_path, monkeypatch):
    monkeypatch.setattr("antlion.cluster.connection._CONNECT_SECONDS", 0.3)
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        run = cli(
            "compare",
            flows_csv,
            "--methods",
            "ssa",
            "-o",
            tmp_path,
            "--cluster",
            f"127.0.0.1:{unheard.getsockname()[1]}",
        )
    assert (run.status, "No Dask scheduler answers" in run.err) == (2, True)
