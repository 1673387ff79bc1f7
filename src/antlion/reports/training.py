"""Charts and tables of trainings: of one for a model, and of many for an experiment."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from antlion.experiments.results import TextTable, search_of
from antlion.reports import charts
from antlion.reports.page import Chart, Section

Reports = Mapping[str, Sequence[dict[str, Any]]]
"""For each contender, the reports of its trainings."""


def line_chart(name: str, caption: str, series: Mapping[str, Any], x: str, y: str, **style: Any) -> list[Chart]:
    """None, if there is nothing to draw."""
    series = {label: points for label, points in series.items() if points is not None and len(points)}
    draw = partial(charts.lines, series=series, x=x, y=y, **style)
    return [Chart(name, caption, draw, charts.legend_height(series))] if series else []


def convergence_chart(reports: Reports) -> list[Chart]:
    def mean_course(own: Sequence[dict[str, Any]]) -> np.ndarray | None:
        if not (searches := [search for search in map(search_of, own) if search and search["convergence"]]):
            return None
        falls = [np.array(search["convergence"]) for search in searches]
        spent = np.unique(
            np.linspace(max(fall[0, 0] for fall in falls), max(s["evaluations"] for s in searches), 200).round()
        )
        best = [fall[fall[:, 0].searchsorted(spent, side="right") - 1, 1] for fall in falls]
        # The first few random subsets would flatten the rest.
        return np.column_stack([spent, np.mean(best, axis=0)])[spent >= min(10, spent[-1] // 2)]

    caption = (
        "Convergence: the best fitness so far, on training rows. Lower is better; each method has its own fitness."
    )
    series = {name: mean_course(own) for name, own in reports.items()}
    return line_chart(
        "convergence", caption, series, "evaluations", "best fitness", names=list(reports), drawstyle="steps-post"
    )


def alarm_charts(reports: Reports) -> Iterator[Chart]:
    which = "attack against normal, on distinct test rows" + " of the first split" * any(
        len(own) > 1 for own in reports.values()
    )
    for key, name, x, y in (
        ("roc", "ROC", "FPR", "TPR"),
        ("precision_recall", "Precision-recall", "recall", "precision"),
    ):
        series = {label: (own[0]["metrics"].get("curves") or {}).get(key) for label, own in reports.items()}
        yield from line_chart(name, f"{name}: {which}.", series, x, y, names=list(reports))


def confusion_chart(reports: Sequence[dict[str, Any]], whose: str = "") -> Chart:
    counts = Counter[tuple[str, str]]()
    for matrix in (report["metrics"]["confusion"] for report in reports):
        for true, row in zip(matrix["classes"], matrix["rows"], strict=True):
            counts.update({(true, said): count for said, count in zip(matrix["classes"], row, strict=True)})
    classes = list(dict.fromkeys(true for true, _ in counts))
    cells = [[counts[true, said] for said in classes] for true in classes]
    caption = f"Confusion matrix{whose and f' of {whose}'}: test rows" + f", summed over {len(reports)} runs" * (
        len(reports) > 1
    )
    draw = partial(charts.confusion, classes=classes, counts=cells)
    return Chart("confusion", f"{caption}. The shade is the share of the true class.", draw, 3.8)


def learning_charts(reports: Reports) -> Iterator[Chart]:
    """Of each contender's first training, where its method keeps them."""
    details = {name: own[0]["details"] for name, own in reports.items()}
    series = {name: one.get("by_rows") for name, one in details.items()}
    caption = "Learning curve: the chosen features in one training fold, with a quick booster."
    yield from line_chart("learning curve", caption, series, "rows fitted", "macro-F1", markersize=4)
    for name, one in [(name, one) for name, one in details.items() if "curves" in one][:1]:
        epochs = {key.replace("_", " "): list(enumerate(values, 1)) for key, values in one["curves"]["tuning"].items()}
        for word in ("loss", "accuracy"):
            series = {key: points for key, points in epochs.items() if word in key}
            caption = f"Learning curve of {name}: {word} by epoch, of the best candidate in tuning."
            yield from line_chart(
                f"{word} by epoch", caption, series, "epoch", next(iter(series), "") if len(series) == 1 else word
            )


def audit_section(title: str, audit: dict[str, Any], dropped: Mapping[str, str]) -> Section:
    notes = [
        f"{audit['rows']:,} rows and {len(audit['features']):,} features; the label is {audit['label']}. "
        f"{audit['duplicates']:,} rows are repeats, and {audit['conflicts']:,} also occur under another label."
    ]
    if best := (audit["best_single_feature"] or {}).get("classes"):
        notes.append(f"{best['feature']} alone tells the classes apart with macro-F1 {best['macro_f1']:.3f}.")
    classes = [
        [
            name,
            "normal" * (name in audit["normal"]) or "attack",
            "too few to measure well" * (name in audit["small_classes"]),
            f"{rows:,}",
        ]
        for name, rows in audit["classes"].items()
    ]
    tables = [TextTable("Classes.", ["class", "", "", "rows"], classes, 3)]
    if dropped:
        tables.append(
            TextTable("Columns that the audit dropped.", ["column", "why"], list(map(list, dropped.items())), 2)
        )
    return Section(title, notes, tables=tables)
