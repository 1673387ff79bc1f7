"""Read traffic for as long as asked, and lose none of it to an interruption."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from threading import Thread

import numpy as np

from antlion.errors import InputError, listed, require_count
from antlion.packets.attacks import ATTACKS
from antlion.packets.capture import Capture, Paths
from antlion.packets.fields import SECOND
from antlion.packets.interface import Interface
from antlion.progress import advance, note
from antlion.sensor.fitting import fit
from antlion.sensor.incidents import device_id, parse_device
from antlion.sensor.model import SensorModel
from antlion.sensor.survey import MOST_DEVICES, Snapshot, Survey

DRAFT_EVERY = 3600.0


def learn(
    captures: Paths | Interface | Capture,
    *,
    seconds: float | None = None,
    update: SensorModel | None = None,
    devices: Sequence[str] = (),
    home_net: Sequence[str] = (),
    seed: int = 0,
    attacks: Sequence[str] = tuple(ATTACKS),
    draft: Callable[[SensorModel], None] | None = None,
) -> SensorModel:
    """What `antlion learn` does, on the first `seconds` of the traffic or all of it.

    The result also holds all that the model `update` knew. With `devices`, only those MACs are learned.
    `attacks` are those that it simulates. On live input, `draft` is given the model so far: every hour, from
    another thread, and if the input fails.
    """
    require_count("The seed", seed, least=0)
    wanted = {parse_device(device, "--device") for device in devices}
    if update:
        update.require_usable(home_net)
    capture = captures if isinstance(captures, Capture) else Capture(captures, merged=True)
    survey = Survey(update.home_net if update else home_net)
    capture.listener = survey.directory.hear

    def so_far() -> Snapshot:
        seen = survey.snapshot()
        return replace(seen, devices=[one for one in seen.devices if not wanted or device_id(*one.identity) in wanted])

    def save_draft(seen: Snapshot) -> None:
        try:
            if draft and seen.devices:
                draft(fit(seen, seed, attacks, update))
        except (InputError, OSError) as error:
            note(f"No draft of the model could be saved: {error}")

    drafted_at, drafting = time.monotonic(), Thread()
    try:
        for packets in _first_seconds(capture, seconds):
            if len(packets):
                survey.add(packets)
            if capture.is_live and time.monotonic() - drafted_at >= DRAFT_EVERY and not drafting.is_alive():
                drafted_at, drafting = time.monotonic(), Thread(target=save_draft, args=[so_far()])
                drafting.start()
    except InputError:
        _finish(drafting)
        if capture.is_live:
            save_draft(so_far())
        raise
    _finish(drafting)
    _note_losses(capture, survey)
    seen, source = so_far(), capture.sources[0].name
    if absent := wanted - {device_id(*one.identity) for one in seen.devices}:
        note(f"There was no traffic of {listed(sorted(absent))}.")
    if not seen.devices:
        remedy = "Check --device." if wanted else "Capture for longer, or name the local network with --home-net."
        raise InputError(f"{source} shows no local device to learn. {remedy}")
    return fit(seen, seed, attacks, update)


def _first_seconds(capture: Capture, seconds: float | None) -> Iterator[np.ndarray]:
    """An interface is timed by this machine, since a gateway's date may jump when it is first set."""
    started = time.monotonic()
    for packets in capture.with_ticks():
        passed = time.monotonic() - started if capture.interface else capture.clock / SECOND
        if seconds is not None and passed >= seconds:
            yield packets if capture.interface else packets[packets["clock"] < seconds * SECOND]
            return
        if seconds and capture.is_live:
            advance("Listening", passed / seconds)
        yield packets


def _finish(thread: Thread) -> None:
    if thread.is_alive():
        thread.join()


def _note_losses(capture: Capture, survey: Survey) -> None:
    if survey.left_out:
        note(f"Only {MOST_DEVICES:,} devices can be learned. {survey.left_out:,} packets of others were left out.")
    if capture.interface and capture.interface.drops:
        note(f"The kernel lost {capture.interface.drops:,} packets, so some limits may be too tight.")
