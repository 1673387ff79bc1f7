"""On a terminal: the devices, their rates and their open incidents, below the lines that scroll."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import cycle
from typing import Any

from rich.console import Group
from rich.live import Live

from antlion.cli.console import results, table_of
from antlion.cli.findings import moment


@contextmanager
def live_view(service: Any) -> Iterator[Callable[[], None]]:
    """Call what it gives every second."""
    turns = cycle([True, False, False])  # Drawing costs more than an idle sensor does.
    with Live(console=results, auto_refresh=False, transient=True) as screen:
        shown: set[str] = set()

        def refresh() -> None:
            nonlocal shown
            if next(turns) or shown != service.memory.open.keys():
                shown = set(service.memory.open)
                screen.update(_picture(service), refresh=True)

        yield refresh


def _picture(service: Any) -> Group:
    watch, incidents, counts = service.watch, service.memory.open, service.counts()
    rates = {one.device: one for one in watch.watcher.activity(watch.capture.clock)}
    devices = [*incidents, *sorted(rates.keys() - incidents.keys(), key=lambda one: (-round(rates[one].packets), one))]

    def row(device: str) -> list[object]:
        rate, incident = rates.get(device), incidents.get(device)
        figures = [rate.address, round(rate.packets), round(rate.bytes / 125)] if rate else [None] * 3
        state = f"{incident.kind} since {moment(incident.time)[-9:]}" if incident else ""
        return [(watch.screen.directory.device_name(device) or device)[:24], *figures, state]

    header = "device", "address", "packets/s", "kbit/s", "open incident"
    totals = f"{len(devices):,} device(s), {counts['packets']:,} packets, {counts.get('drops', 0):,} lost"
    return Group("", table_of(header, map(row, devices[: max(results.height // 2 - 4, 3)])), totals)
