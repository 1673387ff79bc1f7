"""What `learn` and `watch` share in taking live input: its options, and the signals that end it."""

import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import Event
from typing import Annotated, Any

from typer import Argument, Option

from antlion.errors import InputError
from antlion.files import read_toml

Captures = Annotated[
    list[Path] | None,
    Argument(metavar="[CAPTURE]...", help="Captures, or folders of them; - is standard input.", show_default=False),
]
InterfaceName = Annotated[str | None, Option("--interface", "-i", metavar="IF", help="Capture live on this interface.")]
Filter = Annotated[str | None, Option("--filter", metavar="BPF", help="With --interface: a tcpdump filter.")]


def open_capture(
    captures: Sequence[Path] | None, interface: str | None, wanted: str | None, config: Path | None, stop: Event
) -> Any:
    from antlion.packets.capture import Capture
    from antlion.packets.interface import Interface

    if captures and interface and config and read_toml(config).get("interface") == interface:
        interface = wanted = None  # The command line wins.
    if bool(captures) == bool(interface):
        raise InputError("Give either captures (- is standard input) or --interface.")
    if wanted and not interface:
        raise InputError("--filter works only with --interface. Filter a file with: tcpdump -r FILE -w - FILTER")
    return Capture(Interface(interface, wanted or "") if interface else captures or [], merged=True, stop=stop)


@contextmanager
def on_signals(numbers: Sequence[signal.Signals], act: Callable[[], None], once: bool = False) -> Iterator[None]:
    """With `once`, a second signal has its usual effect. Under nohup, a hang-up ends nothing."""
    before = {number: signal.getsignal(number) for number in numbers}

    def restore() -> None:
        for number, handler in before.items():
            signal.signal(number, handler)

    def handle(*_: Any) -> None:
        act()
        if once:
            restore()

    for number in numbers:
        if not (once and number == signal.SIGHUP and before[number] == signal.SIG_IGN):
            signal.signal(number, handle)
    try:
        yield
    finally:
        restore()
