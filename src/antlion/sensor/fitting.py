"""From a survey to a model, with simulated attacks in place of labels."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from antlion.features.behaviour import N_WINDOWS, PORTS
from antlion.packets.addresses import ip_text
from antlion.packets.attacks import ATTACKS
from antlion.packets.fields import SECOND
from antlion.progress import advance, note
from antlion.selection.search import select_features
from antlion.sensor.incidents import device_id, reason
from antlion.sensor.limits import GENERAL, hostility, limits
from antlion.sensor.model import SensorModel
from antlion.sensor.naming import Namer
from antlion.sensor.signals import EXTRACTORS, NEW_SERVICES, SIGNALS, service_key
from antlion.sensor.survey import Observed, Snapshot
from antlion.sensor.trial import Trial

LEARNED, INFECTED, TOO_QUIET = "learned", "looks infected", "too little traffic"
FEWEST_PACKETS = 50
SHORTEST_HOURS = 0.5
_TRIALS = 3
_MOST_CHOSEN = 10


class _Device(NamedTuple):
    peaks: np.ndarray
    limits: np.ndarray
    report: dict[str, Any]


def fit(
    seen: Snapshot, seed: int = 0, attacks: Sequence[str] = tuple(ATTACKS), old: SensorModel | None = None
) -> SensorModel:
    """With an `old` model, all that was normal stays normal, and what was `seen` becomes so too."""
    rng, devices, services = np.random.default_rng(seed), _devices_of(old), old.services.tolist() if old else []
    examples = list(zip(old.namer.sketches, old.namer.kinds, strict=True)) if old else []
    for number, observed in enumerate(seen.devices):
        advance("Learning devices", number / len(seen.devices))
        own = [service_key(observed.identity[1], 0, service) for service in observed.services]
        before = devices.get(observed.identity)
        if before and before.report["state"] == INFECTED:
            before = None  # Nothing that it did then is worth keeping.
        peaks, report = _peaks(observed), _report(observed, before)
        why = _why_infected(peaks)
        if before:
            if why:
                devices[observed.identity] = before
                note(f"{report['device']} was not updated, since it looks infected: {why}. Check it, or allow that.")
                continue
            peaks = np.maximum(peaks, before.peaks)
        services += own
        if before and before.report["state"] == LEARNED:
            chosen = before.report["features"]
            devices[observed.identity] = _Device(
                peaks, limits(peaks, np.isin(SIGNALS, chosen)), report | {"features": chosen}
            )
            continue
        known = np.array(sorted(own), np.int64)
        site = seen.site(observed)
        trials = [Trial(name, site, observed, seen.home_net, known, rng) for name in attacks for _ in range(_TRIALS)]
        devices[observed.identity] = device = _first_fit(observed, peaks, report, why, trials, rng)
        examples += filter(None, (trial.example(device.limits) for trial in trials))
    identities = sorted(devices)
    # A new router takes the place of the one that had its address.
    gateways = {address: mac for mac, address in [*(old.gateways if old else []), *seen.gateways]}
    return SensorModel(
        signals=list(SIGNALS),
        extractors=list(EXTRACTORS),
        home_net=list(seen.home_net),
        identities=np.array(identities),
        peaks=np.array([devices[one].peaks for one in identities]),
        limits=np.array([devices[one].limits for one in identities]),
        services=np.unique(np.array(services, np.int64)),
        gateways=[[mac, address] for address, mac in gateways.items()],
        clients=sorted({*(old.clients if old else []), *seen.clients} - set(gateways.values())),
        namer=Namer(np.array([shape for shape, _ in examples]), [kind for _, kind in examples]),
        report={
            "seed": seed,
            "packets": seen.packets + (old.report["packets"] if old else 0),
            "devices": [devices[one].report for one in identities],
        },
    )


def _devices_of(model: SensorModel | None) -> dict[tuple[int, int], _Device]:
    if model is None:
        return {}
    parts = zip(model.identities.tolist(), model.peaks, model.limits, model.report["devices"], strict=True)
    return {(high, low): _Device(*rest) for (high, low), *rest in parts}


def _peaks(device: Observed) -> np.ndarray:
    peaks = device.peaks.max(axis=0)
    # A device that picks ports at random always has new ones. Those used only once or twice show how many.
    rare = sum(count for count in device.services.values() if count <= 2)
    new, ports = (slice(N_WINDOWS * counter, N_WINDOWS * counter + N_WINDOWS) for counter in (NEW_SERVICES, PORTS))
    peaks[new] = np.minimum(rare, peaks[ports])
    return peaks


def _report(device: Observed, before: _Device | None) -> dict[str, Any]:
    earlier = before.report if before else {}
    return {
        "device": device_id(*device.identity),
        "name": device.name or earlier.get("name"),
        "address": ip_text(0, device.address) if device.address else earlier.get("address"),
        "gateway": device.router or earlier.get("gateway", False),
        "packets": device.packets + earlier.get("packets", 0),
        "hours": (device.last_clock - device.first_clock) / SECOND / 3600 + earlier.get("hours", 0),
        "state": LEARNED,
        "why": None,
        "features": [],
    }


def _why_infected(peaks: np.ndarray) -> str | None:
    worst = int((excess := hostility(peaks)).argmax())
    return reason(worst, peaks[worst]) if excess[worst] > 1 else None


def _first_fit(
    device: Observed,
    peaks: np.ndarray,
    report: dict[str, Any],
    why_infected: str | None,
    trials: list[Trial],
    rng: np.random.Generator,
) -> _Device:
    if why_infected:
        return _Device(
            peaks, np.minimum(limits(peaks, False), GENERAL), report | {"state": INFECTED, "why": why_infected}
        )
    if report["packets"] < FEWEST_PACKETS or report["hours"] < SHORTEST_HOURS:
        why = f"it needs {FEWEST_PACKETS} packets over {60 * SHORTEST_HOURS:.0f} minutes"
        return _Device(peaks, np.maximum(limits(peaks, False), GENERAL), report | {"state": TOO_QUIET, "why": why})
    chosen = _choose(device, peaks, trials, rng)
    return _Device(peaks, limits(peaks, chosen), report | {"features": np.array(SIGNALS)[chosen].tolist()})


def _choose(device: Observed, peaks: np.ndarray, trials: list[Trial], rng: np.random.Generator) -> np.ndarray:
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
