"""Watch packets with a model that `learn` made."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from antlion.features.behaviour import PACKETS_OUT
from antlion.packets.addresses import ip_text
from antlion.sensor.incidents import Finding, Incident, IncidentEnd, NewDevice, device_name, incident_id, reason
from antlion.sensor.judge import DONE, ENDED, RAISED, STRANGER, empty_docket, judge
from antlion.sensor.limits import GENERAL
from antlion.sensor.model import SensorModel
from antlion.sensor.naming import UNFAMILIAR, freshest, sketch
from antlion.sensor.signals import DAMPED, N_COUNTS, NEW_SERVICES, SIGNALS, Signals

_MOST_ANNOUNCED = 1000


class Watcher:
    def __init__(self, model: SensorModel) -> None:
        self._model = model
        self._rows = {tuple(identity): row for row, identity in enumerate(model.identities.tolist())}
        damped = [name for name in DAMPED if (model.limits[:, SIGNALS.index(name)] < GENERAL[-1]).any()]
        self._signals = Signals(model.home_net, model.services, model.gateways, model.clients, damped)
        self._docket = empty_docket(self._signals.roster.slots.size)
        self._open: dict[int, Incident] = {}
        self._announced: set[tuple[int, int]] = set()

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
                self._open[slot] = self._incident(slot, signal, packets[row].copy(), bool(events["sent"][row]))
                yield self._open[slot]
                row += 1

    def finish(self) -> Iterator[Finding]:
        return map(self._end, list(self._open))

    def _admit(self, slot: int, identity: tuple[int, int], packet: np.void) -> Iterator[NewDevice]:
        self._docket.devices[slot] = 0
        device, row = self._docket.devices[slot], self._rows.get(identity)
        device["high"], device["low"], device["known"] = *identity, True
        device["limits"] = GENERAL if row is None else self._model.limits[row]
        is_gateway = any(identity[1] == mac for mac, _ in self._model.gateways)
        if (
            row is None
            and not is_gateway
            and identity not in self._announced
            and len(self._announced) < _MOST_ANNOUNCED
        ):
            self._announced.add(identity)
            yield NewDevice(int(packet["time"]), device_name(*identity), packet)

    def _incident(self, slot: int, signal: int, packet: np.void, sent: bool) -> Incident:
        device, time = self._docket.devices[slot], int(packet["time"])
        identity = int(device["high"]), int(device["low"])
        name, row = device_name(*identity), self._rows.get(identity)
        values = device["evidence"]
        told = freshest(values, signal)
        before = None if row is None or signal // 5 == NEW_SERVICES else self._model.peaks[row, told]
        why = "" if device["own"] else "reached from outside: "
        why += reason(told, values[told], before)
        counter = signal // 5 if signal < N_COUNTS else PACKETS_OUT
        newest_first = np.roll(device["peers"], -int(device["seen"]), axis=0)[::-1].tolist()
        # Only as many packets as the count took to pass its limit, so that ordinary peers stay out.
        behind = [(high, low) for high, low, raised in newest_first if raised >> counter & 1 and (high or low)]
        peers = Counter(behind[: max(int(values[signal]) // 2, 1)])
        main = [ip_text(*peer) for peer, _ in peers.most_common(3)]
        kind = self._model.namer(sketch(values, signal, packet)) if device["own"] else UNFAMILIAR
        return Incident(incident_id(time, name), time, name, kind, why, main, packet, sent)

    def _end(self, slot: int) -> IncidentEnd:
        device = self._docket.devices[slot]
        return IncidentEnd(self._open.pop(slot), int(device["last_time"]), int(device["packets"]), int(device["bytes"]))
