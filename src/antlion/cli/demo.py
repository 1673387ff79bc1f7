from pathlib import Path
from typing import Annotated

from typer import Option

from antlion.cli.console import show, working
from antlion.cli.learn import learn
from antlion.cli.ledger import verify
from antlion.cli.report import report
from antlion.cli.watch import watch

_ATTACKS = "login-guessing", "address-sweep", "beacon", "udp-flood"


def demo(
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="Where to write.")] = Path("antlion-demo"),
) -> None:
    """Simulate a home, learn it, and watch a day on which it is attacked. Keep a ledger, and write the report."""
    quiet, today, model, eve = (output / name for name in ("quiet-days.pcap", "today.pcap", "home.antlion", "eve.json"))
    ledger, page = output / "ledger", output / "report.html"
    output.mkdir(parents=True, exist_ok=True)
    show("This home and its attacks are simulated. They exist only in files.", "bold")
    with working():
        from antlion.sensor.simulation import simulate

        simulate(quiet, hours=72)
        simulate(today, _ATTACKS, seed=3)
    show(f"$ antlion learn {quiet} -o {model}")
    learn(model, [quiet])
    show()
    show(f"$ antlion watch {model} {today} --eve {eve} --ledger {ledger}")
    eve.unlink(missing_ok=True)
    watch(model, [today], eve=eve, ledger=ledger)
    show()
    show(f"$ antlion ledger verify {ledger}")
    verify(ledger)
    show()
    show(f"$ antlion report {eve} -o {page}")
    report(eve, page)
