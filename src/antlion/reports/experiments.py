"""The pages for a comparison and for a reproduction."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from antlion.experiments.reproduction import PROTOCOLS, reproduction_tables
from antlion.experiments.results import TITLES, grouped
from antlion.experiments.summary import OVERALL, comparison_tables
from antlion.reports import charts, training
from antlion.reports.page import Chart, Page, Section

Runs = list[dict[str, Any]]
Value = Callable[[dict[str, Any]], float | None]


def comparison_page(results: dict[str, Any]) -> Page:
    metric, settings, cases = results["metric"], results["settings"], grouped(results["runs"], "case")

    def score(run: dict[str, Any]) -> float | None:
        return run["metrics"][metric]

    tables = list(comparison_tables(results, every_pair=False))
    sections = [
        Section(
            case, tables=[one for one in tables if one.case == case], charts=list(_charts(runs, score, TITLES[metric]))
        )
        for case, runs in cases.items()
    ]
    if len(cases) > 1:
        overall = [
            _box_chart(results["runs"], score, TITLES[metric]),
            *_by_training_rows(results, score, TITLES[metric]),
        ]
        sections.insert(0, Section(OVERALL, tables=[one for one in tables if one.case == OVERALL], charts=overall))
    sections[0].notes.append(
        "In SEARCH+CLASSIFIER, all keeps every feature, random is random search, and mi a mutual-information filter. "
        "Splits of one table share rows, so intervals and tests speak of that table, and not of other networks."
    )
    headlines = {
        "contenders": str(len(grouped(results["runs"], "contender"))),
        "splits": f"{settings['seeds']} seed(s)" + (f" of {settings['folds']} folds" if settings["folds"] else ""),
        "budget": f"{settings['evaluations']:,} evaluations",
        "task": "attack or normal" if settings["binary"] else "every class",
    }
    return Page(f"Comparison on {', '.join(results['audits'])}", headlines, sections + _audits(results))


def reproduction_page(results: dict[str, Any]) -> Page:
    figure, sections = (
        results["figure"],
        [Section("Beside the paper", results["notes"], tables=list(reproduction_tables(results)))],
    )
    for protocol, runs in grouped(results["runs"], "protocol").items():
        cases = grouped(runs, "case")
        # Cases differ in their classes, so the curves are those of one.
        drawn = [*_by_case(cases, figure), *_charts(runs, _score, figure, results["own"][0], list(cases)[-1])]
        sections.append(Section(PROTOCOLS[protocol].capitalize(), charts=drawn))
    headlines = {"method": results["method"], "main figure": figure, "runs": f"{len(results['runs']):,}"}
    return Page(f"Reproduction of {results['method']}", headlines, sections + _audits(results))


def _score(run: dict[str, Any]) -> float | None:
    return run["score"]


def _audits(results: dict[str, Any]) -> list[Section]:
    return [training.audit_section(f"Audit of {name}", one, one["dropped"]) for name, one in results["audits"].items()]


def _charts(
    runs: Runs, score: Value, title: str, favourite: str | None = None, case: str | None = None
) -> Iterator[Chart]:
    contenders, scores = grouped(runs, "contender"), _values(runs, score)
    if scores:
        yield _box_chart(runs, score, title)
    sizes = {name: [(len(run["features"]), score(run)) for run in contenders[name]] for name in scores}
    caption = "Features against score: a mark for each run."
    style = {"names": list(contenders), "linestyle": "", "markersize": 4, "alpha": 0.75}
    yield from training.line_chart("features against score", caption, sizes, "features", title, **style)
    yield from training.convergence_chart(contenders)
    yield _box_chart(runs, lambda run: run["seconds"], "seconds")
    of_case = grouped([run for run in runs if case in (None, run["case"])], "contender")
    best = favourite or max(scores, key=lambda name: np.mean(scores[name]), default=next(iter(contenders)))
    for chart in (
        *training.alarm_charts(of_case),
        training.confusion_chart(of_case[best], best),
        *training.learning_charts(of_case),
    ):
        yield chart._replace(caption=f"{chart.caption} Case: {case}.") if case else chart


def _values(runs: Runs, value: Value) -> dict[str, list[float]]:
    found = {
        name: [one for one in map(value, own) if one is not None] for name, own in grouped(runs, "contender").items()
    }
    return {name: values for name, values in found.items() if values}


def _box_chart(runs: Runs, value: Value, title: str) -> Chart:
    values = _values(runs, value)
    caption = f"Box plot of {title}: quartiles, and a dot for each run."
    return Chart(
        f"box plot of {title}", caption, partial(charts.boxes, values=values, x=title), max(1 + 0.3 * len(values), 3)
    )


def _by_training_rows(results: dict[str, Any], score: Value, title: str) -> Iterator[Chart]:
    cases = results["cases"]
    runs = [run | {key: cases[run["case"]][key] for key in ("table", "share")} for run in results["runs"]]
    for table, own in grouped(runs, "table").items():
        shares = {share: _values(part, score) for share, part in grouped(own, "share").items()}
        series = {
            name: [(100 * share, np.mean(values[name])) for share, values in shares.items() if name in values]
            for name in grouped(own, "contender")
        }
        if len(shares) > 1:
            yield from training.line_chart(
                "learning curve", f"Learning curve on {table}.", series, "% of the training rows", title, markersize=4
            )


def _by_case(cases: dict[str, Runs], title: str) -> Iterator[Chart]:
    means = [_values(runs, _score) for runs in cases.values()]
    series = {
        name: [(place, float(np.mean(of[name]))) for place, of in enumerate(means) if name in of] for name in means[0]
    }

    def draw(axes: Any) -> None:
        charts.lines(axes, series, "", title, list(grouped(next(iter(cases.values())), "contender")), markersize=4)
        axes.set_xticks(range(len(cases)), [case.replace(" ", "\n", 1) for case in cases])

    if len(cases) > 1:
        yield Chart("by case", f"Mean {title} in each case.", draw, charts.legend_height(series))
