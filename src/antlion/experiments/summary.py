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
        if (known := ~np.isnan(scores).any(axis=1)).any():
            splits = _splits(next(iter(contenders.values())))
            tests.append({"case": case, **rank_tests(scores[known], list(contenders), splits[known])})
            means.setdefault(blocks[case], []).append(scores[known].mean(axis=0))
    if len(means) > 1:
        overall = np.array([np.mean(block, axis=0) for block in means.values()])
        tests.append({"case": OVERALL, **rank_tests(overall, list(grouped(runs, "contender")))})
    return {"summary": summary, "tests": tests}


def _splits(runs: list[Result]) -> np.ndarray:
    """A number for each run's test rows. An ordered split, or a named group, is the same for every seed."""
    is_fixed = runs[0]["split"] == "ordered" or "=" in runs[0]["split"]
    return np.array([run["fold"] or 0 for run in runs]) if is_fixed else np.arange(len(runs))


def _summary(runs: list[Result]) -> dict[str, Any]:
    rows, summary = list(map(run_row, runs)), dict[str, Any](runs=len(runs))
    splits = _splits(runs).tolist()
    for name in (*TITLES, "n_features", "evaluations"):
        values = [row[name] for row in rows]
        summary[name] = mean_and_margin(values)[0]
        by_split = dict(zip(splits, values, strict=True))
        is_repeated = len(set(zip(splits, values, strict=True))) == len(by_split)
        summary[f"{name}_margin"] = mean_and_margin(list(by_split.values()) if is_repeated else values)[1]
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
    ranks, blocks = test["mean_ranks"], "cases" if test["case"] == OVERALL else "runs"
    caption = f"{test['case']}: Wilcoxon tests of {TITLES[metric]} over {test['blocks']} {blocks}. "
    caption += f"Friedman's p: {p_value(test['friedman']['p'])}."
    if test["splits"] < test["blocks"]:
        caption += (
            f" The seeds share {test['splits']} fixed split(s), so they vary only the search; --folds varies the rows."
        )
    if test["blocks"] < test["blocks_needed"]:
        caption += f" With under {test['blocks_needed']} {blocks}, no pair can reach {LEVEL} after Holm's correction."
    rows = []
    for pair in test["pairs"]:
        first, second = sorted([pair["first"], pair["second"]], key=ranks.__getitem__)
        difference = pair["difference"] if first == pair["first"] else -pair["difference"]
        if every_pair or first == min(ranks, key=ranks.__getitem__):
            names = (f"{name} ({ranks[name]:.1f})" for name in (first, second))
            rows.append([*names, f"{difference + 0:+.4f}", p_value(pair["p"]), p_value(pair["p_holm"])])
    return TextTable(caption, ["first (mean rank)", "second", "first leads by", "p", "Holm's p"], rows, 2, test["case"])
