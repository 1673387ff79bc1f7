from pathlib import Path
from typing import Annotated

from typer import Option

from antlion.cli import options
from antlion.cli.console import say, show_json, working
from antlion.cli.findings import show_devices
from antlion.files import check_output


def learn(
    captures: options.Captures,
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="Where to save the model.")],
    home_net: options.HomeNet = None,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Learn each device's normal traffic from a few quiet days. It needs no labels."""
    with working():
        from antlion.packets.capture import check_not_a_capture
        from antlion.sensor import learning

        check_output(output)
        check_not_a_capture(output)
        model = learning.learn(captures, home_net=home_net or (), seed=seed)
        model.save(output)
    (show_json if as_json else show_devices)(model.report)
    say(f"Saved {output}.")
