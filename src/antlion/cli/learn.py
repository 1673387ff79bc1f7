import sys
from pathlib import Path
from signal import SIGHUP, SIGINT, SIGTERM
from threading import Event
from typing import Annotated, Any

from typer import Option

from antlion.cli import live, options
from antlion.cli.config import Config
from antlion.cli.console import say, show_json, working
from antlion.cli.findings import show_devices
from antlion.errors import InputError
from antlion.files import check_output


def learn(
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="Where to save the model.")],
    captures: live.Captures = None,
    interface: live.InterfaceName = None,
    bpf: live.Filter = None,
    span: Annotated[str | None, Option("--for", metavar="TIME", help="Stop after such as 12h or 3d.")] = None,
    update: Annotated[bool, Option("--update", help="Add this traffic to what MODEL already calls normal.")] = False,
    device: Annotated[list[str] | None, Option(metavar="MAC", help="Learn only this device. Repeatable.")] = None,
    home_net: options.HomeNet = None,
    seed: options.Seed = 0,
    config: Config = None,
    as_json: options.Json = False,
) -> None:
    """Learn each device's normal traffic from a few quiet days. It needs no labels."""
    stop, seconds = Event(), options.duration(span, "--for") if span else None
    with live.on_signals([SIGINT, SIGTERM, SIGHUP], stop.set, once=True), working():
        from antlion.packets.capture import check_not_a_capture
        from antlion.sensor import learning

        check_output(output)
        check_not_a_capture(output)
        capture = live.open_capture(captures, interface, bpf, config, stop)
        # A draft never takes the place of a whole model.
        replaces = output.exists() and not update
        draft = output.with_name(f"{output.stem}.draft{output.suffix}") if replaces else output

        def save_draft(model: Any) -> None:
            model.save(draft)
            drafts.append(draft)
            say(f"Saved what is learned so far as {draft}.")

        drafts: list[Path] = []
        if capture.is_live:
            say(f"Learning from {capture.sources[-1].name}. Ctrl-C stops it, and keeps what it has.")
        model = learning.learn(
            capture,
            seconds=seconds,
            update=_learned(output) if update else None,
            devices=device or (),
            home_net=home_net or (),
            seed=seed,
            draft=save_draft,
        )
        cut_short = stop.is_set() and bool(seconds or not capture.is_live)
        model.save(saved := draft if cut_short else output)
        if drafts and saved != draft:
            draft.unlink(missing_ok=True)
    (show_json if as_json else show_devices)(model.report)
    say(f"Saved {saved}." + " It was cut short; `learn --update` can add to it." * cut_short)
    if cut_short and not capture.is_live:
        sys.exit(128 + SIGINT)


def _learned(path: Path) -> Any:
    from antlion.methods.model_file import is_detector, load

    if is_detector(model := load(path)):
        raise InputError(f"{path} was made by `antlion train`. --update needs a model from `antlion learn`.")
    return model
