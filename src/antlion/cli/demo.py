from pathlib import Path
from typing import Annotated

from typer import Option

from antlion.cli.console import say, show, working
from antlion.cli.results import show_training


def demo(
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="Where to write.")] = Path("antlion-demo"),
) -> None:
    """Train a detector on a small simulated table."""
    table, model = output / "simulated-flows.csv", output / "simulated.antlion"
    output.mkdir(parents=True, exist_ok=True)
    with working():
        from antlion.methods.training import train
        from antlion.tables.simulated import simulated_flows
        from antlion.tables.writer import write_table

        write_table(iter([simulated_flows()]), table)
        detector = train(table)
        detector.save(model)
    show("This table is simulated: its scores say nothing about real traffic.", "bold")
    show_training(detector.report)
    say(f"Next, try: antlion predict {model} {table} -o {output / 'predictions.csv'}")
