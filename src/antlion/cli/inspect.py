from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any

from typer import Argument

from antlion.cli import options
from antlion.cli.console import show, show_json, show_table, working
from antlion.cli.findings import show_devices
from antlion.cli.results import show_cautions, show_training
from antlion.files import visible_files


def inspect(
    paths: Annotated[list[Path], Argument(metavar="PATH...", help="A model; or tables, captures or folders of them.")],
    label: options.Label = None,
    normal: options.Normal = None,
    drop: options.Drop = None,
    keep: options.Keep = None,
    text: options.Text = None,
    as_json: options.Json = False,
) -> None:
    """Describe a model, a capture, or a table with what the audit drops and why."""
    with working():
        from antlion.methods.model_file import is_detector, is_model, load

        if len(paths) == 1 and is_model(paths[0]):
            detector = load(paths[0])
            found, shown = detector.report, show_devices
            if is_detector(detector):
                found, shown = {**found, "classes": detector.classes}, show_training
        elif _are_captures(paths):
            from antlion.packets.summary import summarise

            found, shown = summarise(paths), _show_capture
        else:
            from antlion.methods.inspection import describe
            from antlion.tables.audit import ColumnChoices, audit

            choices = ColumnChoices(label, normal or (), drop or (), keep or (), text or ())
            found, shown = describe(audit(paths, choices, for_training=False)), _show_audit
    (show_json if as_json else shown)(found)


def _are_captures(paths: list[Path]) -> bool:
    from antlion.packets.frames import STANDARD_INPUT, is_capture

    files = visible_files(paths[0])
    return (
        paths[0] == STANDARD_INPUT
        or paths[0].suffix in (".pcap", ".pcapng")
        or 2 * sum(map(is_capture, files)) > len(files)
    )


def _show_capture(report: dict[str, Any]) -> None:
    show(f"{report['packets']:,} packets, {report['bytes']:,} bytes on the wire", "bold")
    if report["packets"]:
        start, end = (datetime.fromtimestamp(report[name], UTC) for name in ("start", "end"))
        show(f"From {start:%Y-%m-%d %H:%M:%S} to {end:%Y-%m-%d %H:%M:%S} UTC")
    show_table(
        ["file", "format", ""],
        ([one["path"], one["format"], "cut short" * one["cut_short"]] for one in report["files"]),
    )
    for key, title in (("protocols", "protocol"), ("top_senders", "busiest senders"), ("skipped", "skipped")):
        if report[key]:
            show_table([title, "packets"], report[key].items())


def _show_audit(report: dict[str, Any]) -> None:
    show(f"{report['rows']:,} rows, {len(report['features'])} features; layout: {report['layout']}", "bold")
    show(f"{report['duplicates']:,} rows repeat the features of an earlier row.")
    if report["label"] is None:
        show("No column is known to be the label. Name one with --label.")
    else:
        show(f"{report['conflicts']:,} rows have features that also occur under another label.")
        if not report["normal"]:
            show("No class is known to be normal traffic. Name it with --normal.")
        show_cautions(report)
        classes = report["classes"].items()
        rows = ([name, size, "normal" if name in report["normal"] else ""] for name, size in classes)
        show_table([report["label"], "rows", ""], rows)
    if report["dropped"]:
        show_table(["dropped (--keep overrides)", "why"], report["dropped"].items())
    show()
    show(f"Features: {', '.join(report['features'])}")
