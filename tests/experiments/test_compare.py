import numpy as np
import polars as pl
import pytest
from running import eventually, running
from sklearn.metrics import f1_score
from sklearn.neighbors import KNeighborsClassifier

import antlion
from antlion import InputError
from antlion.experiments import runs
from antlion.reports.page import remove_figures

QUICK = {"seeds": 2, "evaluations": 30}
OWN_CODE = """
from sklearn.neighbors import KNeighborsClassifier
from antlion.swarm.search import Ask

SEEN = []

def first_two(search):
    yield Ask((search.scatter(1) * 0 + range(search.dimensions) < 2).astype(float))

class Spy(KNeighborsClassifier):
    def fit(self, X, y):
        SEEN.append([X, y])
        return super().fit(X, y)

    def predict_proba(self, X):
        SEEN[-1].append(X)
        return super().predict_proba(X)

class Broken(Spy):
    def fit(self, X, y):
        raise RuntimeError("no luck")
"""


@pytest.fixture
def own(tmp_path, monkeypatch):
    (tmp_path / "own.py").write_text(OWN_CODE)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(__import__("sys").modules, "own", raising=False)
    return __import__("own")


def scores(results):
    return [(run["contender"], run["features"], run["metrics"]["macro_f1"]) for run in results["runs"]]


def test_the_command_adds_baselines_keeps_the_budget_and_writes_every_file(cli, flows, flows_csv, tmp_path):
    flows.head(700).write_parquet(other := tmp_path / "other.parquet")
    out = tmp_path / "out"
    results = cli(
        "compare",
        flows_csv,
        other,
        "--methods",
        "mleid,gwo+tree",
        "--classifier",
        "tree",
        "--seeds",
        2,
        "--evaluations",
        40,
        "--max-features",
        3,
        "-o",
        out,
        "--json",
    ).json
    table = pl.read_csv(out / "runs.csv")
    assert table["contender"].unique(maintain_order=True).to_list() == [
        "mleid",
        "gwo+tree",
        "all+tree",
        "random+tree",
        "mi+tree",
    ]
    assert (table.height, table["evaluations"].max()) == (20, 40)
    assert table.remove(contender="all+tree")["n_features"].max() <= 3
    means = table.group_by("case", "contender", maintain_order=True).agg(pl.mean("macro_f1"))
    assert pl.read_csv(out / "summary.csv")["macro_f1"].to_list() == pytest.approx(means["macro_f1"].to_list())
    assert [(test["case"], test["blocks"]) for test in results["tests"]] == [
        ("flows", 2),
        ("other", 2),
        ("all cases", 2),
    ]
    assert (out / "tables.tex").read_text().count(r"\begin{tabular}") == 5
    assert (out / "figures/flows-convergence.pdf").read_bytes().startswith(b"%PDF")
    (out / "figures/mine.pdf").touch()
    remove_figures(out / "figures")
    assert [file.name for file in out.glob("figures/*")] == ["mine.pdf"]


def test_a_method_scores_as_it_does_in_train(flows, tmp_path):
    run = antlion.compare(flows, "mleid", tmp_path, seeds=1, first_seed=3, evaluations=30, classifier="tree")["runs"][0]
    alone = antlion.train(flows, "mleid", seed=3, evaluations=30)
    assert (run["features"], run["metrics"]["confusion"]) == (alone.features, alone.metrics["confusion"])


def test_folds_test_each_distinct_row_once_and_never_one_that_was_trained_on(rng, own, tmp_path):
    X = rng.normal(size=(200, 3))
    frame = pl.DataFrame(X).with_columns(label=pl.Series(X[:, 0] > 0).cast(int))
    results = antlion.compare(
        pl.concat([frame, frame]), "own:first_two+own:Spy", tmp_path, seeds=1, folds=4, evaluations=5
    )
    tested = [seen for seen in own.SEEN if len(seen) == 3 and len(seen[0]) + len(seen[2]) > 200]
    assert len(tested) == 16
    assert all(not set(map(bytes, fitted)) & set(map(bytes, asked)) for fitted, _, asked in tested)
    mine = [run for run in results["runs"] if run["contender"] == "own:first_two+own:Spy"]
    assert ({tuple(run["features"]) for run in mine}, sum(run["metrics"]["rows"] for run in mine)) == (
        {("column_0", "column_1")},
        200,
    )
    fitted, labels, asked = tested[0]
    asked = np.unique(asked, axis=0)
    cut = (fitted[labels == 1, 0].min() + fitted[labels == 0, 0].max()) / 2
    peer = f1_score(asked[:, 0] > cut, KNeighborsClassifier().fit(fitted, labels).predict(asked) == 1, average="macro")
    assert mine[0]["metrics"]["macro_f1"] == pytest.approx(peer, abs=0.03)


def test_an_attack_that_is_left_out_is_caught_only_if_it_is_like_another(rng, tmp_path):
    centres = {"normal": (0, 0), "flood": (9, 0), "bigger flood": (12, 0), "odd": (0, -9)}
    names = rng.choice(list(centres), 600)
    frame = pl.DataFrame(rng.normal(size=(600, 2)) + [centres[name] for name in names]).with_columns(label=names)
    results = antlion.compare({"t": frame}, "all+knn", tmp_path, leave_one_attack_out=True, **QUICK)
    caught = {row["case"]: round(row["tpr"]) for row in results["summary"] if row["contender"] == "all+knn"}
    assert caught == {"t, unseen: bigger flood": 1, "t, unseen: flood": 1, "t, unseen: odd": 0}


def test_one_fixed_split_is_not_ten_pieces_of_evidence(flows, tmp_path):
    results = antlion.compare(flows, "all+knn", tmp_path, split="ordered", evaluations=10)
    assert [row["macro_f1_margin"] for row in results["summary"] if row["contender"] == "all+knn"] == [None]
    assert (results["tests"][0]["splits"], results["tests"][0]["pairs"][1]["p"] > 0.1) == (1, True)


@pytest.mark.parametrize("classifier", ["sklearn.svm:SVC", "xgboost:XGBClassifier"])
def test_other_classifiers_get_true_scores_and_classes_with_no_gaps(rng, tmp_path, classifier):
    X = rng.normal(size=(400, 2))
    names = np.append("odd", np.where(X[1:, 0] + rng.normal(size=399) / 2 > 0, "scan", "normal"))
    run = antlion.compare(
        pl.DataFrame(X).with_columns(label=names), f"all+{classifier}", tmp_path, seeds=1, evaluations=2
    )["runs"][0]
    assert run["metrics"]["auc"] > (run["metrics"]["tpr"] + run["metrics"]["specificity"]) / 2 + 0.03


def test_beside_a_one_class_method_all_get_its_task(flows, tmp_path):
    results = antlion.compare(flows, "ssa-alo", tmp_path, classifier="knn", **QUICK)
    assert {len(run["metrics"]["per_class"]) for run in results["runs"]} == {2}


def test_it_resumes_after_a_kill_and_reruns_only_what_changed(flows, flows_csv, tmp_path, monkeypatch):
    out, done, execute = tmp_path / "out", [], runs._execute
    with running("compare", flows_csv, "--methods", "ssa", "--seeds", 500, "--evaluations", 30, "-o", out):
        eventually(lambda: len(list(out.glob("runs/*.json"))) > 2)
    finished = len(list(out.glob("runs/*.json")))
    seeds = finished // 4 + 1
    monkeypatch.setattr(runs, "_execute", lambda *given: done.append(1) or execute(*given))
    resumed = antlion.compare(flows_csv, "ssa", out, seeds=seeds, evaluations=30)
    assert len(done) == 4 * seeds - finished
    assert scores(resumed) == scores(antlion.compare(flows_csv, "ssa", tmp_path / "fresh", seeds=seeds, evaluations=30))
    flows.slice(1).write_csv(flows_csv)
    done.clear()
    antlion.compare(flows_csv, "ssa", out, seeds=1, evaluations=30)
    assert len(done) == 4


@pytest.mark.parametrize(
    ("methods", "settings", "message"),
    [
        ("salp", {}, "no method or search 'salp'"),
        ("ssa+svm", {}, "no classifier 'svm'"),
        ("absent:thing", {}, "cannot be imported"),
        ("ssa+sklearn.svm:SVR", {}, "must be a scikit-learn classifier"),
        ("all+own:Broken", {}, "RuntimeError: no luck"),
        ("ssa", {"folds": 3, "test_share": 0.1}, "Leave out --test-share"),
        ("sca-ssa", {"classifier": "tree"}, "takes knn or xgboost"),
        ("ssa", {"metric": "speed"}, "no metric"),
    ],
)
def test_mistakes_are_named(flows, own, tmp_path, methods, settings, message):
    with pytest.raises(InputError, match=message):
        antlion.compare(flows, methods, tmp_path, **QUICK, **settings)
