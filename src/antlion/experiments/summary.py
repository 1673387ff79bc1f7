"""From a comparison's runs to its means, tests and tables."""

from collections.abc import Hashable, Iterator, Mapping
from typing import Any

import numpy as np

from antlion.experiments.results import TITLES, TextTable, grouped, number, p_value, run_row
from antlion.experiments.runs import Result
from antlion.experiments.statistics import LEVEL, mean_and_margin, rank_tests, stability

OVERALL = "all cases"


def summarise(runs: list[Result], metric: str, blocks: Mapping[str, Hashable]) -> dict[str, Any]:
    """Each case is tested over its splits, and then all of them over `blocks`: cases that share one are averaged."""
    summary, tests, means = [], [], dict[Hashable, list[np.ndarray]]()
    for case, of_case in grouped(runs, "case").items():
        contenders = grouped(of_case, "contender")
        summary += [{"case": case, "contender": name, **_summary(own)} for name, own in contenders.items()]
        scores = np.array([[run["metrics"][metric] for run in own] for own in contenders.values()], float).T
        if len(scores := scores[~np.isnan(scores).any(axis=1)]):
            tests.append({"case": case, **rank_tests(scores, list(contenders))})
            means.setdefault(blocks[case], []).append(scores.mean(axis=0))
    if len(means) > 1:
        overall = np.array([np.mean(block, axis=0) for block in means.values()])
        tests.append({"case": OVERALL, **rank_tests(overall, list(grouped(runs, "contender")))})
    return {"summary": summary, "tests": tests}


def _summary(runs: list[Result]) -> dict[str, Any]:
    rows, summary = list(map(run_row, runs)), dict[str, Any](runs=len(runs))
    for name in (*TITLES, "n_features", "evaluations"):
        summary[name], summary[f"{name}_margin"] = mean_and_margin([row[name] for row in rows])
    # Medians, since a process's first run also loads its libraries.
    summary |= {name: float(np.median([row[name] for row in rows])) for name in ("seconds", "predict_seconds")}
    return summary | {"stability": stability([run["features"] for run in runs], runs[0]["table_features"])}


def comparison_tables(results: dict[str, Any], every_pair: bool = True) -> Iterator[TextTable]:
    """Without `every_pair`, only the tests against the contender with the best mean rank."""
    metric, tests = results["metric"], {test["case"]: test for test in results["tests"]}
    for case, rows in grouped(results["summary"], "case").items():
        others = [name for name in ("tpr", "fpr") if name != metric]
        caption = (
            f"{case}: means of {rows[0]['runs']} run(s) on distinct test rows, with a 95% interval; median seconds."
        )
        header = ["", TITLES[metric], *map(TITLES.__getitem__, others), "features", "stability", "seconds"]
        cells = [
            [
                row["contender"],
                number(row[metric], 4, row[f"{metric}_margin"]),
                *(number(row[name]) for name in others),
                *(number(row[name], digits) for name, digits in (("n_features", 1), ("stability", 2), ("seconds", 2))),
            ]
            for row in rows
        ]
        yield TextTable(caption, header, cells, 1, case)
        if case in tests:
            yield _test_table(tests[case], metric, every_pair)
    if OVERALL in tests:
        yield _test_table(tests[OVERALL], metric, every_pair)


def _test_table(test: dict[str, Any], metric: str, every_pair: bool) -> TextTable:
    ranks, blocks = test["mean_ranks"], "cases" if test["case"] == OVERALL else "splits"
    caption = f"{test['case']}: Wilcoxon tests of {TITLES[metric]} over {test['blocks']} {blocks}. "
    caption += f"Friedman's p: {p_value(test['friedman']['p'])}."
    if test["blocks"] < test["blocks_needed"]:
        caption += f" With under {test['blocks_needed']} {blocks}, no pair can reach {LEVEL} after Holm's correction."
    rows = []
    for pair in test["pairs"]:
        first, second = sorted([pair["first"], pair["second"]], key=ranks.__getitem__)
        difference = pair["difference"] if first == pair["first"] else -pair["difference"]
        if every_pair or first == min(ranks, key=ranks.__getitem__):
            names = (f"{name} ({ranks[name]:.1f})" for name in (first, second))
            rows.append([*names, f"{difference + 0:+.4f}", p_value(pair["p"]), p_value(pair["p_holm"])])
    return TextTable(caption, ["better (mean rank)", "worse", "difference", "p", "Holm's p"], rows, 2, test["case"])
