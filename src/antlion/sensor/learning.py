"""Learn each device from its own traffic, with simulated attacks in place of labels."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from antlion.errors import InputError, require_count
from antlion.features.behaviour import PORTS
from antlion.packets.addresses import ip_text
from antlion.packets.attacks import ATTACKS, attack_traffic
from antlion.packets.capture import Capture, Paths, with_clocks
from antlion.packets.exchanges import Site, in_order
from antlion.packets.fields import SECOND
from antlion.progress import advance, note
from antlion.selection.search import select_features
from antlion.sensor.incidents import device_name, reason
from antlion.sensor.limits import GENERAL, hostility, limits
from antlion.sensor.model import SensorModel
from antlion.sensor.naming import Namer, sketch
from antlion.sensor.signals import EXTRACTORS, N_COUNTS, NEW_SERVICES, SIGNALS, Signals, service_key
from antlion.sensor.survey import MOST_DEVICES, Observed, Survey

FEWEST_PACKETS = 50
SHORTEST_SPAN = 1800 * SECOND
_TRIALS = 3
_TRIAL_EVENTS = 600
_MOST_CHOSEN = 10
_COUNTER_OF = np.arange(N_COUNTS) // 5


def learn(
    captures: Paths, *, home_net: Sequence[str] = (), seed: int = 0, attacks: Sequence[str] = tuple(ATTACKS)
) -> SensorModel:
    """What `antlion learn` does. `attacks` are those that it simulates."""
    require_count("The seed", seed, least=0)
    capture, survey = Capture(captures, merged=True), Survey(home_net)
    for packets in capture:
        survey.add(packets)
    if not survey.devices:
        raise InputError(f"{capture.sources[0].name} shows no local device. Name the local network with --home-net.")
    return learn_from(survey, seed, attacks)


def learn_from(survey: Survey, seed: int = 0, attacks: Sequence[str] = tuple(ATTACKS)) -> SensorModel:
    devices = sorted(survey.devices.values(), key=lambda device: device.identity)
    home_net, rng = survey.home_net, np.random.default_rng(seed)
    if survey.left_out:
        note(f"Only {MOST_DEVICES:,} devices can be learned. {survey.left_out:,} packets of others were left out.")
    services = [service_key(one.identity[1], 0, service) for one in devices for service in one.services]
    known = np.array(sorted(services), np.int64)
    peaks, all_limits, reports = [], [], []
    examples: list[tuple[np.ndarray, str]] = []
    for number, device in enumerate(devices):
        advance("Learning devices", number / len(devices))
        peaks.append(_peaks(device))
        site = survey.site(device)
        trials = [_Trial(name, site, device, home_net, known, rng) for name in attacks for _ in range(_TRIALS)]
        found, report = _model_of(device, peaks[-1], trials, rng)
        examples += filter(None, (trial.example(found) for trial in trials))
        all_limits.append(found)
        reports.append(report)
    return SensorModel(
        signals=list(SIGNALS),
        extractors=list(EXTRACTORS),
        home_net=list(home_net),
        identities=np.array([device.identity for device in devices]),
        peaks=np.array(peaks),
        limits=np.array(all_limits),
        services=known,
        gateways=list(map(list, survey.gateways())),
        clients=survey.clients(),
        namer=Namer(np.array([shape for shape, _ in examples]), [kind for _, kind in examples]),
        report={"seed": seed, "packets": survey.packets, "devices": reports},
    )


def _peaks(device: Observed) -> np.ndarray:
    peaks = device.peaks.max(axis=0)
    # A device that picks ports at random always has new ones. Those used only once or twice show how many.
    rare = sum(count for count in device.services.values() if count <= 2)
    new, ports = (slice(5 * counter, 5 * counter + 5) for counter in (NEW_SERVICES, PORTS))
    peaks[new] = np.minimum(rare, peaks[ports])
    return peaks


def _model_of(
    device: Observed, peaks: np.ndarray, trials: "list[_Trial]", rng: np.random.Generator
) -> tuple[np.ndarray, dict[str, Any]]:
    span, excess = device.last_clock - device.first_clock, hostility(peaks)
    report: dict[str, Any] = {
        "device": device_name(*device.identity),
        "address": ip_text(0, device.address) if device.address else None,
        "gateway": device.router,
        "packets": device.packets,
        "hours": span / SECOND / 3600,
        "state": "learned",
        "why": None,
        "features": [],
    }
    if excess.max() > 1:
        worst = int(excess.argmax())
        return np.minimum(limits(peaks, False), GENERAL), report | {
            "state": "looks infected",
            "why": reason(worst, peaks[worst]),
        }
    if device.packets < FEWEST_PACKETS or span < SHORTEST_SPAN:
        why = f"it needs {FEWEST_PACKETS} packets over {SHORTEST_SPAN // SECOND // 60} minutes"
        return np.maximum(limits(peaks, False), GENERAL), report | {"state": "too little traffic", "why": why}
    chosen = _choose(device, peaks, trials, rng)
    return limits(peaks, chosen), report | {"features": np.array(SIGNALS)[chosen].tolist()}


def _choose(device: Observed, peaks: np.ndarray, trials: "list[_Trial]", rng: np.random.Generator) -> np.ndarray:
    """SSA–ALO picks the tight limits that catch the attacks soonest, and that held on traffic that did not set them."""
    tight_limits, wide_limits = limits(peaks, True), limits(peaks, False)
    tight = np.array([trial.delays(tight_limits) for trial in trials]).reshape(-1, len(SIGNALS))
    wide = np.array([trial.delays(wide_limits).min() for trial in trials])
    spells = np.sort(device.peaks, axis=0)
    unsteady = (spells[-1] > limits(spells[-2], True)) & spells[-2].any()

    def loss(columns: np.ndarray, hopeless: Any) -> float:
        return np.minimum(tight[:, columns].min(axis=1), wide).sum() / max(len(wide), 1) + unsteady[columns].sum()

    selection = select_features(
        loss, tight, "ssa-alo", rng, population=10, evaluations=400, refining=400, max_features=_MOST_CHOSEN, n_jobs=1
    )
    return selection.mask & ~unsteady


class _Trial:
    """One simulated attack, laid over the end of the device's own traffic."""

    def __init__(
        self,
        name: str,
        site: Site,
        device: Observed,
        home_net: Sequence[str],
        services: np.ndarray,
        rng: np.random.Generator,
    ) -> None:
        attack, pace, own = ATTACKS[name], 10 ** rng.uniform(-1, 1), device.recent
        self._kind, start = attack.kind, own["time"][rng.integers(len(own) // 2, len(own))] / 1e9
        seconds = min(attack.seconds / pace, _TRIAL_EVENTS / (attack.rate * pace))
        simulated = attack_traffic(name, site, start, rng, pace, seconds)
        (packets,) = with_clocks([in_order([own[own["time"] <= simulated["time"][-1]], simulated])])
        events, values = Signals(
            home_net, services, [(site.gateway_mac, site.gateway_address)], [site.mac], capacity=1024
        )(packets)
        rows = np.flatnonzero((packets["time"] >= simulated["time"][0]) & (events["low"] == site.mac))
        self._packets, self._values = packets[rows], values[: len(SIGNALS), rows]
        self._raised = np.ones(self._values.shape, bool)
        self._raised[:N_COUNTS] = events["raised"][rows] >> _COUNTER_OF[:, None] & 1

    def delays(self, held_to: np.ndarray) -> np.ndarray:
        """For each signal, how far the attack gets before the limit is passed: from 0 to 1, or 2 if it never is."""
        passed = (self._values > held_to[:, None]) & self._raised
        if not passed.size:
            return np.full(len(held_to), 2.0)
        return np.where(passed.any(axis=1), np.log1p(passed.argmax(axis=1)) / np.log1p(passed.shape[1]), 2)

    def example(self, held_to: np.ndarray) -> tuple[np.ndarray, str] | None:
        """What it looks like at the moment that it is caught."""
        excess = self._values / held_to[:, None] * self._raised
        for row in np.flatnonzero((excess > 1).any(axis=0))[:1]:
            return sketch(self._values[:, row], int(excess[:, row].argmax()), self._packets[row]), self._kind
        return None
