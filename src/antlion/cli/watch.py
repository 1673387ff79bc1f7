import sys
from contextlib import ExitStack, closing
from pathlib import Path
from signal import SIGHUP, SIGINT, SIGTERM
from threading import Event
from typing import Annotated

from typer import Argument, Option

from antlion.cli import live, options
from antlion.cli.config import Config, configured_model
from antlion.cli.console import say, shows_on_terminal, working
from antlion.cli.findings import show_finding
from antlion.cli.live_view import live_view
from antlion.errors import InputError
from antlion.files import check_output, is_stream


def watch(
    model: Annotated[Path, Argument(metavar="MODEL", help="A model from `learn` or `train`.")],
    captures: live.Captures = None,
    interface: live.InterfaceName = None,
    bpf: live.Filter = None,
    eve: Annotated[Path | None, Option(metavar="FILE", help="Append EVE JSON records to this file.")] = None,
    ledger: Annotated[
        Path | None, Option(metavar="DIR", help="Record them first in this ledger, which is made if there is none.")
    ] = None,
    syslog: Annotated[
        str | None, Option(metavar="ADDRESS", help="Also send them to /dev/log, udp://HOST:PORT or tcp://HOST:PORT.")
    ] = None,
    webhook: Annotated[str | None, Option(metavar="URL", help="Also POST them to this URL.")] = None,
    allow: Annotated[Path | None, Option(metavar="FILE", help="An allow-list. Edits take effect at once.")] = None,
    names: Annotated[
        list[str] | None, Option("--name", metavar="MAC=NAME", help="Your name for a device. Repeatable.")
    ] = None,
    state: Annotated[
        Path | None,
        Option(metavar="FILE", help="What a restart must not report again.", show_default="if live, beside --eve"),
    ] = None,
    stats_every: Annotated[str, Option(metavar="TIME", help="How often live input gets a stats record.")] = "60s",
    home_net: options.HomeNet = None,
    config: Config = None,
) -> None:
    """Raise an incident when a device does what it never did."""
    stop, hang_up, every = Event(), Event(), options.duration(stats_every, "--stats-every")
    with ExitStack() as stack:
        stack.enter_context(live.on_signals([SIGINT, SIGTERM], stop.set, once=True))
        stack.enter_context(live.on_signals([SIGHUP], hang_up.set))
        stack.enter_context(working(bar=not interface and all(map(Path.exists, captures or ()))))
        from antlion.methods.model_file import load
        from antlion.packets.capture import check_not_a_capture
        from antlion.packets.frames import STANDARD_INPUT, is_capture
        from antlion.sensor import couriers
        from antlion.sensor.eve_log import EveLog
        from antlion.sensor.memory import Memory
        from antlion.sensor.service import Outputs, Service
        from antlion.sensor.watching import Watch

        if (configured := configured_model(config)) and (
            model == STANDARD_INPUT or model.is_dir() or is_capture(model)
        ):
            model, captures = configured, [model, *(captures or ())]
        capture = live.open_capture(captures, interface, bpf, config, stop)
        run = Watch(load(model), capture, allow, dict(map(_device_and_name, names or ())), home_net or ())
        if eve and capture.is_live and not is_stream(eve):
            state = state or eve.with_name(f".{eve.name}.state")
        inputs = [model, allow, config]
        if ledger:
            from antlion.ledger.folder import own_files

            inputs += own_files(ledger)
        for output, other in ((eve, state), (state, eve)):
            if output:
                check_output(
                    output,
                    filter(None, [*inputs, other]),
                    appending=output is eve,
                )
                check_not_a_capture(output)
        senders = [
            make(address) for make, address in ((couriers.syslog, syslog), (couriers.webhook, webhook)) if address
        ]
        memory = Memory(state)
        log = stack.enter_context(closing(EveLog(eve))) if eve else None
        record = None
        if ledger:
            from antlion.ledger.recording import recording

            record = stack.enter_context(recording(ledger, model)).append
        service = Service(run, Outputs(show_finding, record, log, senders), memory, hang_up, every)
        if capture.is_live:
            say(f"Watching {capture.sources[-1].name}.")
        service.run(stack.enter_context(live_view(service)) if capture.is_live and shows_on_terminal() else None)
    _say_totals(service.counts())
    if stop.is_set() and not capture.is_live:
        sys.exit(128 + SIGINT)


def _device_and_name(text: str) -> tuple[str, str]:
    device, _, name = text.partition("=")
    if not name:
        raise InputError(f"--name takes MAC=NAME, such as 02:00:00:00:01:10=porch, not {text!r}.")
    return device, name


def _say_totals(counts: dict[str, int]) -> None:
    others = {
        "allowed": "allowed",
        "drops": "packet(s) lost by the kernel",
        "undelivered_syslog": "record(s) not delivered to syslog",
        "undelivered_webhook": "record(s) not delivered to the webhook",
    }
    rest = "".join(f"; {counts[name]:,} {words}" for name, words in others.items() if counts.get(name))
    say(f"{counts['incidents']:,} incident(s) in {counts['packets']:,} packets{rest}.")
