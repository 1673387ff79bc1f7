"""Results, for people to read."""

from typing import Any

from antlion.cli.console import show, show_table

_METRICS = {
    "rows": "rows",
    "accuracy": "accuracy",
    "macro_f1": "macro-F1",
    "mcc": "MCC",
    "tpr": "attacks caught (TPR)",
    "fpr": "false alarms (FPR)",
    "g_mean": "G-mean",
    "auc": "AUC",
}
_BY_LEVEL = {
    **{key: _METRICS[key] for key in ("accuracy", "macro_f1", "mcc")},
    "specificity": "specificity",
    **{key: key.upper() for key in ("npv", "fdr", "fnr")},
}
_MOST_CLASSES_IN_A_MATRIX = 12


def show_training(report: dict[str, Any]) -> None:
    if report["as_published"]:
        show("AS PUBLISHED: the paper's columns and protocol, leaks included. For reproduction only.", "bold")
    audit = report["audit"]
    show(f"{report['method']} on {audit['rows']:,} rows; label {audit['label']}; normal: {', '.join(audit['normal'])}")
    show(
        f"Chose {len(report['features'])} of {len(audit['features'])} features: {', '.join(report['features'])}", "bold"
    )
    if report["dropped"]:
        show(f"The audit dropped {len(report['dropped'])} column(s); `antlion inspect` says why.")
    show_cautions(audit)
    if trade := report["details"].get("trade"):
        _show_trade(trade, report["features"])
    if members := report["details"].get("members"):
        rows = ([name, member["score"], member["weight"]] for name, member in members.items())
        show_table(["member", "out-of-fold accuracy", "weight"], rows)
    if report["metrics"] is None:
        show("No rows were held out, so there are no metrics.")
    else:
        show_metrics(report["metrics"], "held-out", report["as_published"])


def _show_trade(trade: list[dict[str, Any]], chosen: list[str]) -> None:
    rows, before = [], list[str]()
    for step in trade:
        features = step["features"]
        changes = [f"+{name}" for name in features if name not in before]
        changes += [f"-{name}" for name in before if name not in features]
        rows.append(
            [len(features), step["macro_f1"], step["smooth"], "chosen" * (features == chosen), " ".join(changes)]
        )
        before = features
    show_table(["features", "macro-F1 in training folds", "smoothed", "", "change"], rows)


def show_cautions(audit: dict[str, Any]) -> None:
    if small := audit["small_classes"]:
        sizes = ", ".join(f"{name} ({size})" for name, size in list(small.items())[:10])
        show(f"Too few distinct rows to measure well: {sizes}{', ...' if len(small) > 10 else ''}")
    for question, best in (audit["best_single_feature"] or {}).items():
        if question == "classes" or len(audit["classes"]) > 2:
            task = "the classes apart" if question == "classes" else "attack from normal"
            show(f"{best['feature']} alone tells {task} with macro-F1 {best['macro_f1']:.3f}.")


def show_metrics(metrics: dict[str, Any], title: str = "", repeats_count: bool = False) -> None:
    columns = {} if repeats_count else {"distinct rows": metrics}
    columns["all rows"] = metrics["all_rows"]
    if "rows_also_in_training" in metrics:
        show(f"{metrics['rows_also_in_training']:,} test rows also occur in training.")
        if metrics["rows_also_in_training"] and metrics["unseen_rows"]:
            columns["distinct, not in training"] = metrics["unseen_rows"]
    rows = [[name, *(column[key] for column in columns.values())] for key, name in _METRICS.items()]
    show_table([title, *columns], rows)

    if metrics["level_2"]:
        first, second = metrics["level_1"], metrics["level_2"]
        levels = [[name, first[key], second.get(key, second.get(f"macro_{key}"))] for key, name in _BY_LEVEL.items()]
        show_table(["", "1: attack or normal", "2: which attack, if caught"], levels)

    if "members" in metrics:
        members = ([name, *member.values()] for name, member in metrics["members"].items())
        show_table(["member", "accuracy", "macro-F1", "agrees with the vote"], members)
        show(f"All members agree on {metrics['unanimous']:.1%} of the rows.")

    per_class, confusion = metrics["per_class"], metrics["confusion"]
    keys = "rows", "precision", "recall", "f1"
    show_table(["class", *keys], ([name, *(rates[key] for key in keys)] for name, rates in per_class.items()))
    if len(per_class) <= _MOST_CLASSES_IN_A_MATRIX:
        names = confusion["classes"]
        short = sum(map(len, names)) <= 40
        heads = names if short else [str(number) for number in range(1, len(names) + 1)]
        sides = names if short else [f"{number} {name}" for number, name in zip(heads, names, strict=True)]
        cells = ([side, *row] for side, row in zip(sides, confusion["rows"], strict=True))
        show_table(["true \\ predicted", *heads], cells)
    if len(metrics["alarm_rate"]) > len(per_class):
        show_table(["true class", "alarm rate"], metrics["alarm_rate"].items())
