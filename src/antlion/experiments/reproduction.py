"""A paper's experiment, as published and by the sound protocol, beside the paper's own figures."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from antlion.errors import choose, require_count
from antlion.experiments.papers.experiment import MEAN, Experiment
from antlion.experiments.results import TextTable, grouped, number, p_value, run_row, write_results
from antlion.experiments.runs import Result, Run, carry_out, repeats
from antlion.experiments.statistics import LEVEL, mean_and_margin, wilcoxon
from antlion.methods import PAPERS
from antlion.methods.fitting import Protocol
from antlion.methods.inspection import describe
from antlion.methods.method import find_method
from antlion.methods.task import Options
from antlion.methods.training import training_table
from antlion.tables.audit import Dataset
from antlion.tables.names import key
from antlion.tables.reader import Reader

PROTOCOLS = {"as_published": "ours, as published", "sound": "ours, sound"}


def reproduce(
    method: str,
    data: Any,
    output: str | PathLike[str],
    *,
    seeds: int | None = None,
    iterations: int | None = None,
    n_jobs: int | None = -1,
    **columns: Any,
) -> dict[str, Any]:
    """What `antlion reproduce` does, but for the page. Returns what it saves as results.json in `output`.

    `columns` are `label`, `normal`, `drop`, `keep` and `text`, as for `train`.
    """
    experiment: Experiment = import_module(f"antlion.experiments.papers.{choose('paper', method, PAPERS)}").EXPERIMENT
    seeds = (1 if experiment.folds else 5) if seeds is None else seeds
    require_count("--seeds", seeds)
    group = next((name for name in Reader(data).columns if key(name) == experiment.group), None)
    runs, tables = list[Run](), dict[str, Dataset]()
    for protocol, paper in zip(PROTOCOLS, (find_method(method).paper, None), strict=True):
        whole = training_table(data, group=group, spared=paper.spared if paper else "", **columns)
        options = Options(iterations=iterations, n_jobs=n_jobs, as_published=bool(paper))
        for case in experiment.cases(whole, Protocol(paper=paper)):
            tables[table := f"{case.name}, {protocol}"] = replace(case.table, group=None)
            for part, seed in repeats(case.protocol, range(seeds), experiment.folds):
                runs += [Run(case.name, table, contender, part, options, seed) for contender in experiment.contenders]
    found = [
        run | {"protocol": "as_published" if run["as_published"] else "sound"}
        for run in carry_out(runs, tables, Path(output))
    ]
    figures = [name for name, figure in experiment.figures.items() if any(figure.of(run) is not None for run in found)]
    for run in found:
        run["score"] = experiment.figures[figures[0]].of(run)
    repeated = f"{seeds} seed(s)" + (f" of {experiment.folds} folds" if experiment.folds else "")
    results: dict[str, Any] = {
        "kind": "reproduction",
        "method": method,
        "figure": figures[0],
        "own": list(experiment.against_random),
        "notes": [
            _about_the_data(experiment, whole),
            f"Our figures are means of {repeated}{'' if iterations is None else f', with {iterations} iterations'}.",
            "As published, equal rows may be on both sides of a split. The sound protocol counts each only once.",
            *experiment.notes,
        ],
        "audits": {whole.name: describe(whole)},
        "summary": list(_rows(experiment, found, figures)),
        "against_random": list(_against_random(experiment, found)),
        "runs": found,
    }
    sheets = {"runs": [{"protocol": run["protocol"], **run_row(run)} for run in found], "summary": results["summary"]}
    write_results(Path(output), results, sheets, reproduction_tables(results))
    return results


def _about_the_data(experiment: Experiment, table: Dataset) -> str:
    rows = len(table.labels.codes)
    size = f"{rows:,} rows of {len(table.labels.classes)} classes"
    if not experiment.is_its_data(table):
        return f"This table, {size}, is a STAND-IN: the paper used {experiment.data}. The columns do not compare."
    if experiment.rows is None:
        return f"This table has {size}, laid out as {experiment.data} is. It may be only a sample of that."
    if rows < 0.99 * experiment.rows:
        return f"This table, {size}, is a SAMPLE of {experiment.data}'s {experiment.rows:,}. It compares loosely."
    return f"This table has {size}, as many as {experiment.data}."


def _rows(experiment: Experiment, runs: list[Result], figures: Sequence[str]) -> Iterator[dict[str, Any]]:
    cases = grouped(runs, "case")
    if experiment.averages_cases and len(cases) > 1:
        cases[MEAN] = runs
    for case, of_case in cases.items():
        for contender, own in grouped(of_case, "contender").items():
            for name in figures:
                figure, row = experiment.figures[name], {"case": case, "contender": contender, "figure": name}
                ours: dict[str, Any] = {}
                for protocol, part in grouped(own, "protocol").items():
                    ours[protocol], margin = mean_and_margin(list(map(figure.of, part)))
                    ours[f"{protocol}_margin"] = None if case == MEAN else margin
                published = experiment.published.get((case, contender), {}).get(name)
                if published is not None or any(value is not None for value in ours.values()):
                    yield {**row, "published": published, **ours, "digits": figure.digits}


def _against_random(experiment: Experiment, runs: list[Result]) -> Iterator[dict[str, Any]]:
    """Over every case and split, in pairs."""
    for protocol, part in grouped(runs, "protocol").items():
        scores = {
            name: np.array([run["score"] for run in own], float) for name, own in grouped(part, "contender").items()
        }
        for own, twin in experiment.against_random.items():
            known = ~np.isnan(scores[own] + scores[twin])
            lead, p = (
                float(np.mean((scores[own] - scores[twin])[known])),
                wilcoxon(scores[own][known], scores[twin][known]),
            )
            yield {"contender": own, "protocol": protocol, "pairs": int(known.sum()), "lead": lead, "p": p}


def reproduction_tables(results: dict[str, Any]) -> Iterator[TextTable]:
    """Every figure of the paper's own method; of the others, the main one and those that were published."""
    for case, rows in grouped(results["summary"], "case").items():
        cells = [
            [row["contender"], row["figure"], "-" if row["published"] is None else f"{row['published']:g}"]
            + [number(row[protocol], row["digits"]) for protocol in PROTOCOLS]
            for row in rows
            if row["published"] is not None or row["figure"] == results["figure"] or row["contender"] in results["own"]
        ]
        yield TextTable(
            f"{results['method']}: {case}", ["", "figure", "published", *PROTOCOLS.values()], cells, 2, case
        )
    verdicts = [
        [
            one["contender"],
            PROTOCOLS[one["protocol"]],
            _verdict(one),
            f"{one['lead']:+.4f}",
            str(one["pairs"]),
            p_value(one["p"]),
        ]
        for one in results["against_random"]
    ]
    caption = (
        f"{results['method']}: {results['figure']} against random search with the same budget, by Wilcoxon's test."
    )
    yield TextTable(caption, ["", "protocol", "verdict", "lead", "pairs", "p"], verdicts, 3)


def _verdict(test: dict[str, Any]) -> str:
    if test["p"] < LEVEL:
        return "beats it" if test["lead"] > 0 else "loses to it"
    return "too few runs to tell" if 2 ** (1 - test["pairs"]) >= LEVEL else "does not beat it"
