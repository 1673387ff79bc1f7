"""Results as tables of text, which the terminal, the page and LaTeX all show; and as files."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from antlion.experiments.latex import latex_table
from antlion.files import written_whole
from antlion.tables.writer import write_table

RESULTS = "results.json"
TITLES = {
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced accuracy",
    "macro_f1": "macro-F1",
    "mcc": "MCC",
    "tpr": "TPR",
    "fpr": "FPR",
    "g_mean": "G-mean",
    "auc": "AUC",
}


class TextTable(NamedTuple):
    caption: str
    header: list[str]
    rows: list[list[str]]
    text_columns: int = 1
    """The rest hold numbers."""
    case: str = ""


def grouped(rows: Iterable[dict[str, Any]], key: str) -> dict[Any, list[dict[str, Any]]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row[key]].append(row)
    return dict(groups)


def number(value: float | None, digits: int = 4, margin: float | None = None) -> str:
    return "-" if value is None else f"{value:.{digits}f}" + ("" if margin is None else f" ± {margin:.{digits}f}")


def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def search_of(report: dict[str, Any]) -> dict[str, Any]:
    """The course of a training's search, for features or else for weights. It is empty if there was none."""
    return report["details"].get("search") or report["details"].get("weight_search") or {}


def run_row(run: dict[str, Any]) -> dict[str, Any]:
    """A run, as one row of a CSV file."""
    return {
        **{name: run[name] for name in ("case", "contender", "seed", "fold")},
        **{name: run["metrics"][name] for name in TITLES},
        "n_features": len(run["features"]),
        "evaluations": search_of(run).get("evaluations", 0),
        "seconds": run["seconds"],
        "predict_seconds": run["metrics"]["predict_seconds"],
        "features": json.dumps(run["features"], ensure_ascii=False),
    }


def write_results(
    folder: Path, results: dict[str, Any], sheets: Mapping[str, Sequence[dict[str, Any]]], tables: Iterable[TextTable]
) -> None:
    for name, rows in sheets.items():
        write_table(iter([pl.DataFrame(rows, infer_schema_length=None)]), folder / f"{name}.csv")
    texts = {"tables.tex": "".join(latex_table(*table[:4]) for table in tables), RESULTS: json.dumps(results)}
    for name, text in texts.items():
        with written_whole(folder / name) as stream:
            stream.write(text.encode())
