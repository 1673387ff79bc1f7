from pathlib import Path
from typing import Annotated

from typer import Option

from antlion.cli import options
from antlion.cli.console import say, show_json, show_table, working


def simulate(
    output: Annotated[Path, Option("--output", "-o", metavar="OUT", help="The pcap file to write.")],
    attack: Annotated[list[str] | None, Option(metavar="NAME", help="Such as syn-flood or beacon. Repeatable.")] = None,
    over: Annotated[Path | None, Option(metavar="CAPTURE", help="Use this traffic, and not a simulated home.")] = None,
    device: Annotated[str | None, Option(metavar="MAC", help="The attacker.", show_default="each in turn")] = None,
    pace: Annotated[float, Option(metavar="F", help="Multiplies the attacks' rates.")] = 1.0,
    devices: Annotated[int, Option(metavar="N", help="Devices in the simulated home.")] = 4,
    hours: Annotated[float, Option(metavar="H", help="How long the simulated home runs.")] = 24,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Write a capture file with simulated attacks in it. Nothing is sent."""
    with working():
        from antlion.sensor import simulation
        from antlion.sensor.eve import timestamp

        laid = simulation.simulate(
            output, attack or (), over=over, device=device, pace=pace, devices=devices, hours=hours, seed=seed
        )
    if as_json:
        show_json({"attacks": laid})
    elif laid:
        show_table(
            ["attack", "device", "start"],
            ([one["label"], one["address"], timestamp(int(one["start"] * 1e9))] for one in laid),
        )
    say(f"Wrote {output}.")
