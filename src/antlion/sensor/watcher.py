"""Watch packets with a model that `learn` made."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from antlion.features.behaviour import N_WINDOWS, PACKETS_OUT
from antlion.packets.addresses import ip_text, networks
from antlion.sensor.incidents import (
    Activity,
    Contact,
    Finding,
    Incident,
    IncidentEnd,
    NewDevice,
    device_id,
    incident_id,
    majority,
    reason,
)
from antlion.sensor.judge import DONE, ENDED, EXCUSED, RAISED, STRANGER, UPHELD, empty_docket, judge, overdue
from antlion.sensor.limits import GENERAL
from antlion.sensor.model import SensorModel
from antlion.sensor.naming import UNFAMILIAR, freshest, sketch
from antlion.sensor.screen import Screen
from antlion.sensor.signals import DAMPED, N_COUNTS, NEW_SERVICES, SIGNALS, Signals

_MOST_ANNOUNCED = 1000


@dataclass
class _Excuse:
    """A device's latest allowed traffic."""

    incident: Incident
    seconds_to_fill: int
    counters: set[int]


class Watcher:
    def __init__(self, model: SensorModel, screen: Screen | None = None) -> None:
        self._model, self._screen = model, screen or Screen()
        self._rows = {tuple(identity): row for row, identity in enumerate(model.identities.tolist())}
        damped = [name for name in DAMPED if (model.limits[:, SIGNALS.index(name)] < GENERAL[-1]).any()]
        self._signals = Signals(model.home_net, model.services, model.gateways, model.clients, damped)
        self._docket = empty_docket(self._signals.roster.slots.size)
        self._open: dict[int, Incident] = {}
        self._excuses: dict[int, _Excuse] = {}
        self._announced: set[tuple[int, int]] = set()

    @property
    def evicted(self) -> int:
        return self._signals.evicted

    def add(self, packets: np.ndarray) -> Iterator[Finding]:
        (events, values), row = self._signals(packets), 0
        while True:
            what, row, slot, signal = judge(self._docket, packets, events, values, row)
            if what == DONE:
                return
            if what == STRANGER:
                yield from self._admit(slot, (int(events["high"][row]), int(events["low"][row])), packets[row].copy())
            elif what == ENDED:
                yield self._end(slot)
            elif what == RAISED:
                yield from self._decide(slot, signal, packets[row].copy())

    def until(self, clock: int) -> Iterator[Finding]:
        """What is due by then, if no packet comes."""
        while clock > self._docket.next_deadline[0] and (slot := overdue(self._docket, clock)):
            yield self._end(slot)

    def end(self, which: Callable[[Incident], bool]) -> Iterator[Finding]:
        for slot in [slot for slot, incident in self._open.items() if which(incident)]:
            self._docket.devices[slot]["open"] = False
            yield self._end(slot)

    def finish(self) -> Iterator[Finding]:
        return self.end(lambda _: True)

    def activity(self, clock: int) -> list[Activity]:
        slots = np.flatnonzero(self._docket.devices["known"])
        devices = self._signals.roster.devices[slots][["high", "low", "address"]].tolist()
        rates = self._signals.behaviour.rates(slots, clock).tolist()
        return [
            Activity(device_id(high, low), ip_text(0, address) if address else None, *rate)
            for (high, low, address), rate in zip(devices, rates, strict=True)
        ]

    def _admit(self, slot: int, identity: tuple[int, int], packet: np.void) -> Iterator[Finding]:
        self._docket.devices[slot] = 0
        self._excuses.pop(slot, None)
        device, row = self._docket.devices[slot], self._rows.get(identity)
        device["high"], device["low"], device["known"] = *identity, True
        device["limits"] = GENERAL if row is None else self._model.limits[row]
        is_news = row is None and identity not in self._announced and len(self._announced) < _MOST_ANNOUNCED
        if is_news and not any(identity[1] == mac for mac, _ in self._model.gateways):
            self._announced.add(identity)
            if found := self._screen.new_device(NewDevice(int(packet["time"]), device_id(*identity), packet)):
                yield found

    def _decide(self, slot: int, signal: int, packet: np.void) -> Iterator[Incident]:
        incident, device, counter = self._incident(slot, signal, packet), self._docket.devices[slot], _counter(signal)
        excuse = self._excuses.get(slot)
        if excuse and incident.time - excuse.incident.time > excuse.incident.hold:
            excuse = None
        # Allowed traffic distorts the shape that kinds are told by. It keeps its kind, and lends it only to its like.
        seconds = int(device["seconds_to_fill"])
        as_slow = excuse and 10 * seconds >= excuse.seconds_to_fill
        goes_on = bool(excuse and as_slow and _aim(excuse.incident) == _aim(incident))
        if excuse and goes_on:
            incident = replace(incident, kind=excuse.incident.kind)
        elif device["own"]:
            ruled_out = excuse.incident.kind if excuse and not (as_slow and counter in excuse.counters) else None
            incident = replace(incident, kind=self._model.namer(sketch(device["evidence"], signal, packet), ruled_out))
        if upheld := self._screen.incident(incident, again=goes_on):
            device["verdict"], self._open[slot] = UPHELD, upheld
            if not excuse or _aim(excuse.incident)[0] in (None, _aim(incident)[0]):
                device["allowed_peer"] = 0
            yield upheld
        else:
            earlier = excuse if excuse and goes_on else _Excuse(incident, seconds, set())
            self._excuses[slot] = _Excuse(incident, min(seconds, earlier.seconds_to_fill), earlier.counters | {counter})
            device["verdict"], peer = EXCUSED, _aim(incident)[0]
            device["allowed_peer"] = networks([peer], "")[0, :2] if peer else 0

    def _incident(self, slot: int, signal: int, packet: np.void) -> Incident:
        device, time = self._docket.devices[slot], int(packet["time"])
        identity = int(device["high"]), int(device["low"])
        name, row = device_id(*identity), self._rows.get(identity)
        values = device["evidence"]
        told = freshest(values, signal)
        before = None if row is None or signal // N_WINDOWS == NEW_SERVICES else self._model.peaks[row, told]
        why = "" if device["own"] else "reached from outside: "
        why += reason(told, values[told], before)
        counter = _counter(signal)
        newest_first = np.roll(device["peers"], -int(device["seen"]) - 1, axis=0)[::-1].tolist()
        behind = [peer for *peer, raised in newest_first if raised >> counter & 1 and (peer[0] or peer[1])]
        # Only as many packets as the count took to pass its limit, so that ordinary peers stay out.
        contacts = [
            Contact(ip_text(high, low), None if port < 0 else port)
            for high, low, port in behind[: max(int(values[signal]) // 2, 1)]
        ]
        hold = int(device["hold"]) * 1000
        return Incident(incident_id(time, name), time, name, UNFAMILIAR, why, packet, contacts, hold)

    def _end(self, slot: int) -> IncidentEnd:
        device = self._docket.devices[slot]
        return IncidentEnd(self._open.pop(slot), int(device["last_time"]), int(device["packets"]), int(device["bytes"]))


def _counter(signal: int) -> int:
    return signal // N_WINDOWS if signal < N_COUNTS else PACKETS_OUT


def _aim(incident: Incident) -> tuple[str | None, int | None, int]:
    return majority(contact.peer for contact in incident.contacts), incident.port, int(incident.packet["protocol"])
