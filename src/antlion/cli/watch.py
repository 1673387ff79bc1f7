import json
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from antlion.cli import options
from antlion.cli.console import say, working
from antlion.cli.findings import show_finding
from antlion.files import check_output


def watch(
    model: Annotated[Path, Argument(metavar="MODEL", help="A model from `learn` or `train`.")],
    captures: options.Captures,
    eve: Annotated[Path | None, Option(metavar="FILE", help="Append EVE JSON records to this file.")] = None,
) -> None:
    """Raise an incident when a device does what it never did."""
    with working():
        from antlion.methods.model_file import load
        from antlion.packets.capture import Capture, check_not_a_capture
        from antlion.sensor import watching
        from antlion.sensor.eve import eve_record
        from antlion.sensor.incidents import Incident

        capture, incidents = Capture(captures, merged=True), 0
        findings = watching.watch(load(model), capture)
        if eve:
            check_output(eve, [model])
            check_not_a_capture(eve)
        with eve.open("a", encoding="utf-8") if eve else nullcontext() as log:
            for finding in findings:
                if log:
                    print(json.dumps(eve_record(finding)), file=log, flush=True)
                show_finding(finding)
                incidents += isinstance(finding, Incident)
    say(f"{incidents:,} incident(s) in {capture.packets:,} packets.")
