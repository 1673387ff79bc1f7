import re
from importlib import import_module

import polars as pl
import pytest

import antlion
from antlion.methods import PAPERS


def experiment(method):
    return import_module(f"antlion.experiments.papers.{PAPERS[method]}").EXPERIMENT


@pytest.mark.parametrize("method", PAPERS)
def test_published_figures_belong_to_something_that_runs(method):
    of = experiment(method)
    names = {contender.name for contender in of.contenders}
    assert {contender for _, contender in of.published} | {*of.against_random, *of.against_random.values()} <= names
    assert {figure for figures in of.published.values() for figure in figures} <= set(of.figures)


def test_each_device_type_has_three_columns_and_a_sample_is_called_one(cli, data, tmp_path):
    folders = data / "n-baiot/Ennio_Doorbell", data / "n-baiot/Samsung_SNH_1011_N_Webcam"
    run = cli("reproduce", "ssa-alo", *folders, "--seeds", 1, "--iterations", 1, "-o", tmp_path)
    assert re.search(r"ssa-alo: doorbell.*?\nSSA–ALO +G-mean +0.964 +[01]\.\d{4} +[01]\.\d{4}\n", run.out, re.DOTALL)
    assert "SAMPLE of N-BaIoT" in run.out
    summary = pl.read_csv(tmp_path / "summary.csv").filter(figure="G-mean")
    assert summary["case"].unique(maintain_order=True).to_list() == ["webcam", "doorbell", "mean"]
    assert summary.filter(contender="SSA–ALO")["sound"].min() > 0.9


@pytest.mark.parametrize(
    ("method", "cases"),
    [
        ("bilevel", ["60% trained", "70% trained", "80% trained", "90% trained"]),
        ("sca-ssa", ["all classes"]),
        ("mleid", ["DNS", "DNS without TTL"]),
        ("h3sc", ["binary", "all classes"]),
    ],
)
def test_each_experiment_runs_on_a_stand_in_and_says_so(flows, tmp_path, monkeypatch, method, cases):
    monkeypatch.setitem(vars(experiment(method)), "folds", experiment(method).folds and 2)
    if method == "h3sc":  # Its own tests cover the network, which is slow to compile.
        monkeypatch.setattr("antlion.methods.h3sc.CANDIDATES", 1)
        monkeypatch.setitem(import_module("antlion.methods.h3sc").PAPER_SETTINGS, "epochs", 1)
    table = flows.gather_every(2).with_columns(service=pl.lit("dns"), sttl=pl.int_range(600).shuffle(0) % 3)
    results = antlion.reproduce(method, table, tmp_path, seeds=1, iterations=1)
    assert list(dict.fromkeys(row["case"] for row in results["summary"])) == cases
    assert "STAND-IN" in results["notes"][0]
    assert {(run["protocol"], run["as_published"]) for run in results["runs"]} == {
        ("as_published", True),
        ("sound", False),
    }
    assert {row["contender"] for row in results["summary"]} == {one.name for one in experiment(method).contenders}
    assert not any("sttl" in run["features"] for run in results["runs"] if "without" in run["case"])
