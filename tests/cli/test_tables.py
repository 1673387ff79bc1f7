"""The commands that work on tables."""

import os
import subprocess
import sys

import polars as pl
import pytest


def test_train_predict_evaluate_inspect(cli, flows, flows_csv, tmp_path):
    model, output = tmp_path / "m.antlion", tmp_path / "out.csv"
    report = cli("train", flows_csv, "-o", model, "--method", "ssa-alo", "--drop", "ttl", "--json").json
    assert {"method", "features", "dropped", "metrics", "seconds"} <= set(report)
    assert {"accuracy", "macro_f1", "mcc", "auc", "predict_seconds", "tpr", "fpr", "g_mean"} <= set(report["metrics"])
    assert report["dropped"]["ttl"] == "--drop"

    assert cli("predict", model, flows_csv, "-o", output).status == 0
    predicted = pl.read_csv(output)
    assert predicted.columns == ["prediction", "score"]
    accuracy = ((predicted["prediction"] == "benign") == (flows["label"] == "benign")).mean()
    assert cli("evaluate", model, flows_csv, "--json").json["accuracy"] == pytest.approx(accuracy)
    assert accuracy > 0.98
    assert cli("inspect", model, "--json").json["features"] == report["features"]


def test_results_can_be_read(cli, flows_csv, model):
    assert "source port" in cli("inspect", flows_csv).out
    assert "true \\ predicted" in cli("evaluate", model, flows_csv).out


def test_no_test_rows_means_no_metrics(cli, flows_csv, model):
    assert (
        cli(
            "train", flows_csv, "-o", model, "--test-share", 0, "--method", "ssa-alo", "--iterations", 1, "--json"
        ).json["metrics"]
        is None
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "does not exist"),
        ("", "is empty"),
        ("a,b\n1,2\n3,4\n", "--label"),
        ("a,label\n1,normal\n3,normal\n", "one class only"),
    ],
)
def test_bad_tables_exit_2_and_keep_the_old_model(cli, tmp_path, model, content, message):
    before = model.read_bytes()
    if content is not None:
        (tmp_path / "bad.csv").write_text(content)
    run = cli("train", tmp_path / "bad.csv", "-o", model)
    assert (run.status, run.out, model.read_bytes()) == (2, "", before)
    assert "bad.csv" in run.err
    assert message in run.err


def test_a_damaged_model_exits_2(cli, model, flows_csv):
    model.write_bytes(model.read_bytes()[:200])
    run = cli("evaluate", model, flows_csv)
    assert (run.status, "damaged" in run.err) == (2, True)


def test_an_input_is_never_overwritten(cli, model, flows_csv):
    run = cli("predict", model, flows_csv, "-o", flows_csv)
    assert (run.status, "also an input" in run.err) == (2, True)


def test_labels_cannot_steer_the_terminal(cli, tmp_path):
    (tmp_path / "t.csv").write_text("a,label\n1,\x1b[2J\n3,[bold]x[/]\n")
    shown = cli("inspect", tmp_path / "t.csv").out
    assert "\x1b" not in shown
    assert "[bold]x[/]" in shown


def test_help_imports_nothing_heavy():
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "antlion", "--help"], capture_output=True, text=True
    )
    imported = {line.split("|")[-1].strip() for line in run.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"numpy", "polars", "numba", "sklearn", "xgboost", "jax"}


def test_only_the_first_run_compiles_and_it_says_so(model, flows_csv, tmp_path):
    command = [sys.executable, "-m", "antlion", "evaluate", model, flows_csv]
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    runs = [subprocess.run(command, capture_output=True, text=True, env=environment, check=True) for _ in range(2)]
    assert [run.stderr.count("Compiling") for run in runs] == [1, 0]
