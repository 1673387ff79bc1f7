"""The page for a model."""

from typing import Any

from antlion.experiments.results import TITLES, TextTable, number
from antlion.reports import training
from antlion.reports.page import Page, Section


def detector_page(title: str, report: dict[str, Any]) -> Page:
    metrics, reports = report["metrics"], {report["method"]: [report]}
    headlines = {
        "method": report["method"],
        "features": f"{len(report['features'])} of {len(report['audit']['features'])}",
    }
    results = Section("Test", ["No rows were held out, so there are no metrics."])
    if metrics:
        headlines |= {TITLES[name]: number(metrics[name]) for name in ("macro_f1", "tpr", "fpr")}
        charts = [training.confusion_chart([report]), *training.alarm_charts(reports)]
        results = Section("Test", charts=charts, tables=_metric_tables(metrics))
    if report["as_published"]:
        results.notes.append("AS PUBLISHED: the paper's columns and protocol, leaks included. For reproduction only.")
    samples = [
        f"A stratified sample of {one['rows']:,} of {one['of']:,} rows was used {why}."
        for why, one in report["samples"].items()
    ]
    trade = [(len(step["features"]), step["macro_f1"]) for step in report["details"].get("trade", ())]
    caption = "Features against score: the best subset of each size, in training folds."
    search = Section(
        "Training",
        [f"Chosen: {', '.join(report['features'])}.", f"Split: {report['split']}; seed {report['seed']}.", *samples],
        [
            *training.line_chart("features against score", caption, {"": trade}, "features", "macro-F1", markersize=4),
            *training.convergence_chart(reports),
            *training.learning_charts(reports),
        ],
    )
    return Page(
        title, headlines, [results, search, training.audit_section("Audit", report["audit"], report["dropped"])]
    )


def _metric_tables(metrics: dict[str, Any]) -> list[TextTable]:
    overall = [
        [name, *(number(of[key]) for key in TITLES)]
        for name, of in (("distinct", metrics), ("all", metrics["all_rows"]))
    ]
    keys = "precision", "recall", "f1"
    classes = [
        [name, f"{of['rows']:,}", *(number(of[key]) for key in keys)] for name, of in metrics["per_class"].items()
    ]
    return [
        TextTable("On rows that training never saw.", ["rows", *TITLES.values()], overall),
        TextTable("Each class, on distinct rows.", ["class", "rows", "precision", "recall", "F1"], classes),
    ]


def sensor_page(title: str, report: dict[str, Any]) -> Page:
    devices = report["devices"]
    rows = [
        [
            *(one[key] or "" for key in ("device", "name", "address")),
            "gateway, " * one["gateway"] + one["state"] + (f": {one['why']}" if one["why"] else ""),
            ", ".join(one["features"]),
            f"{one['packets']:,}",
            f"{one['hours']:,.0f}",
        ]
        for one in devices
    ]
    header = ["device", "name", "address", "state", "signals with tight limits", "packets", "hours"]
    headlines = {"devices": f"{len(devices):,}", "packets": f"{report['packets']:,}"}
    return Page(title, headlines, [Section("Devices", tables=[TextTable("What the sensor learned.", header, rows, 5)])])
