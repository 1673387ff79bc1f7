import subprocess
import sys

import polars as pl
import pytest

import antlion


@pytest.fixture(scope="module")
def tuned(flows):
    return antlion.train(flows.filter(flows["label"] != "upload"), "h3sc", max_features=2, iterations=1, candidates=3)


def test_tuning_starts_from_the_papers_settings(tuned):
    details = tuned.report["details"]
    trials = details["tuning"]["trials"]
    assert trials[0]["params"] == {"learning_rate": 0.01, "hidden": 32, "dropout": 0.5, "batch_size": 5}
    assert details["tuning"]["score"] == pytest.approx(max(trial["score"] for trial in trials))
    assert min(details["curves"]["tuning"]["validation_loss"]) < details["curves"]["tuning"]["validation_loss"][0]


def test_rows_unlike_any_in_training_are_marked(tuned, flows):
    known = flows.filter(label="benign")
    assert tuned.detect(known)["unfamiliar"].mean() < 0.02
    strange = tuned.detect(known.with_columns(pl.selectors.numeric() * 1e12))
    assert strange.columns == ["prediction", "score", "reconstruction_error", "unfamiliar"]
    assert strange["unfamiliar"].all()


def test_without_the_extra_it_gives_the_install_line_and_the_rest_works(tuned, flows_csv, tmp_path):
    def without_jax(*arguments):
        script = "import sys; sys.modules['jax'] = None; from antlion.cli import main; main()"
        return subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True)

    tuned.save(tmp_path / "deep")
    training = "train", flows_csv, "-o", tmp_path / "model", "--iterations", "0", "--method"
    for run in (without_jax(*training, "h3sc"), without_jax("evaluate", tmp_path / "deep", flows_csv)):
        assert (run.returncode, 'pip install ".[deep]"' in run.stderr) == (2, True)
    assert without_jax(*training, "bilevel").returncode == 0
