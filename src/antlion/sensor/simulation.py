"""Write a capture with simulated attacks in it. Nothing is sent."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from antlion.errors import InputError, listed, require_count
from antlion.features.devices import BY_MAC
from antlion.files import check_output
from antlion.packets.attacks import ATTACKS, attack_traffic
from antlion.packets.capture import Capture
from antlion.packets.exchanges import Site, in_order
from antlion.packets.home import home_site, home_traffic
from antlion.packets.overlay import write_capture
from antlion.sensor.incidents import device_id
from antlion.sensor.survey import Survey

HOME_START = 1_800_000_000
_MOST_DEVICE_HOURS = 10_000


def simulate(
    output: str | PathLike[str],
    attacks: Sequence[str] = (),
    *,
    over: str | PathLike[str] | None = None,
    device: str | None = None,
    pace: float = 1.0,
    devices: int = 4,
    hours: float = 24,
    seed: int = 0,
) -> list[dict[str, Any]]:
    """Lay `attacks`, evenly spaced, over a capture or else a simulated home. Returns who did what, and when."""
    require_count("The seed", seed, least=0)
    check_output(Path(output), [Path(over)] if over else [])
    rng = np.random.default_rng(seed)
    if over:
        home, (sites, start, seconds) = [], _sites_in(over)
    elif 1 <= devices <= 200 and 0 < devices * hours <= _MOST_DEVICE_HOURS:
        sites, start, seconds = list(map(home_site, range(devices))), HOME_START + seed * 86_400 % 10**8, hours * 3600
        home = [home_traffic(devices, start, seconds, rng)]
    else:
        raise InputError(f"A simulated home has 1 to 200 devices, and at most {_MOST_DEVICE_HOURS:,} device-hours.")
    named = {device_id(BY_MAC, site.mac): site for site in sites}
    if device and device.lower() not in named:
        raise InputError(f"There is no device {device!r}. Choose from {listed(named)}.")
    laid, truth = [], []
    for number, name in enumerate(attacks):
        attacker = device.lower() if device else list(named)[number % len(named)]
        laid.append(
            attack_traffic(name, named[attacker], start + seconds * (number + 1) / (len(attacks) + 1), rng, pace)
        )
        first, last = laid[-1]["time"][[0, -1]] // 1000 / 1e6
        truth.append({"address": attacker, "start": float(first), "end": float(last), "label": ATTACKS[name].kind})
    write_capture(Path(output), in_order(home + laid), [Path(over)] if over else [])
    return truth


def _sites_in(capture: str | PathLike[str]) -> tuple[list[Site], float, float]:
    """Its devices, busiest first; its start; and its length in seconds."""
    if not Path(capture).is_file():
        raise InputError(f"{capture} is not a file. Attacks are laid over one capture file.")
    survey, times = Survey(()), []
    for packets in Capture(capture):
        survey.add(packets)
        times += packets["time"][[0, -1]].tolist()
    seen = survey.snapshot()
    devices = sorted((one for one in seen.devices if not one.router), key=lambda one: -one.packets)
    if not devices:
        raise InputError(f"{capture} shows no local device to lay an attack on.")
    return list(map(seen.site, devices)), times[0] / 1e9, max(times[-1] - times[0], 0) / 1e9
