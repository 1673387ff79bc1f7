from pathlib import Path
from typing import Annotated

from typer import Option

from antlion.cli import options
from antlion.cli.console import say, show_json, working
from antlion.features import FEATURE_SETS
from antlion.files import check_output


def extract(
    captures: options.Captures,
    features: Annotated[str, Option(metavar="SET", help=f"One of: {', '.join(FEATURE_SETS)}.")],
    output: options.TableOutput,
    column: Annotated[list[str] | None, Option(metavar="COL", help="Work out only this column. Repeatable.")] = None,
    label: Annotated[str | None, Option(metavar="NAME", help="Label every row that --labels does not.")] = None,
    labels: Annotated[Path | None, Option(metavar="FILE", help="A table of address, start, end and label.")] = None,
    flow_timeout: Annotated[
        float | None, Option(metavar="SECONDS", help="A flow ends this long after it began.", show_default="120")
    ] = None,
    activity_timeout: Annotated[
        float | None, Option(metavar="SECONDS", help="A longer gap in a flow is idle time.", show_default="5")
    ] = None,
    home_net: options.HomeNet = None,
    as_json: options.Json = False,
) -> None:
    """Turn packet captures into a table of features."""
    with working():
        from antlion.features.extraction import Extraction
        from antlion.packets.capture import check_not_a_capture
        from antlion.tables.writer import write_table

        settings = {"flow_timeout": flow_timeout, "activity_timeout": activity_timeout, "home_net": home_net or None}
        table = Extraction(captures, features, columns=column or None, label=label, labels=labels, **settings)
        check_output(output, [*(source.path for source in table.capture.sources), *filter(None, [labels])])
        check_not_a_capture(output)
        rows = write_table(iter(table), output)
    capture, extractor = table.capture, table.extractor
    if as_json:
        counts = {"rows": rows, "packets": capture.packets, "skipped": capture.skipped, "evicted": extractor.evicted}
        show_json({"extractor": extractor.stamp, **counts, "cut_short": any(one.cut_short for one in capture.sources)})
    say(f"Wrote {rows:,} rows from {capture.packets:,} packets to {output}.")
