"""Watch packets with a model that `train` made."""

import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from antlion.errors import InputError, listed
from antlion.features.damped import Damped
from antlion.features.devices import BY_MAC, PRIVATE
from antlion.features.extractor import Extractor, Rows, find_extractor
from antlion.methods.detector import Detector
from antlion.packets.addresses import ip_text, networks, within
from antlion.packets.fields import NO_MAC, SCTP, SECOND, TCP, UDP
from antlion.sensor.incidents import Activity, Contact, Finding, Incident, IncidentEnd, device_id, incident_id
from antlion.sensor.naming import UNFAMILIAR
from antlion.sensor.screen import Screen

_ROWS_TO_RAISE = 5
_WITHIN, _HOLD = 60 * SECOND, 300 * SECOND
_MOST_DEVICES = 4096
_INEXACT = re.compile(r".*_(covariance|pcc)|HH_jit_.*_(mean|variance)")


def extractor_for(detector: Detector, home_net: Sequence[str]) -> Extractor:
    """The extractor that gives the model's features just as they were in training, or else an error."""
    stamp, features = detector.table.extractor, detector.features
    if stamp is None and not set(features) <= set(Damped.COLUMNS):
        raise InputError(
            f"This model's features, such as {listed(features, 3)}, came from another program. Antlion cannot "
            "compute them in the same way. Use `antlion learn`, or train on a table from `antlion extract`."
        )
    if stamp is None:
        if inexact := list(filter(_INEXACT.fullmatch, features)):
            raise InputError(
                f"This model uses {listed(inexact)}, which cannot be computed as N-BaIoT has them. "
                "Train again with --drop for the covariance, pcc and jitter columns, or use `antlion learn`."
            )
        return Damped(features)
    name, *settings = stamp.split()
    kind = find_extractor(name.partition("/")[0])
    if added := [feature for feature in features if feature not in kind.COLUMNS]:
        raise InputError(
            f"This model uses {listed(added)}, which {kind.NAME} does not compute. Train again without them."
        )
    options: dict = {key: float(value) for key, _, value in (setting.partition("=") for setting in settings)}
    extractor = kind(features, **options, **({"home_net": home_net} if "home_net" in kind.SETTINGS else {}))
    if extractor.stamp != stamp:
        raise InputError(f"This model was trained on {stamp!r}, not {extractor.stamp!r}. Extract and train again.")
    return extractor


@dataclass
class _Suspect:
    clocks: deque[int] = field(default_factory=lambda: deque(maxlen=_ROWS_TO_RAISE))
    incident: Incident | None = None
    excused_until: int = 0
    last_time: int = 0
    rows: int = 0
    bytes: int = 0


class TrainedWatcher:
    """Five rows of a device that are called attacks within a minute raise an incident. Five quiet minutes end it."""

    def __init__(self, detector: Detector, screen: Screen, home_net: Sequence[str] = ()) -> None:
        self._detector, self._screen, self._extractor = detector, screen, extractor_for(detector, home_net)
        self._home = networks(home_net or PRIVATE, "--home-net")
        self._is_attack = ~np.isin(detector.classes, detector.table.normal)
        self._suspects: dict[str, _Suspect] = {}

    @property
    def evicted(self) -> int:
        return self._extractor.evicted

    def add(self, packets: np.ndarray) -> Iterator[Finding]:
        for rows in self._extractor.add(packets):
            yield from self._judge(rows)
        if len(packets):
            yield from self.until(int(packets["clock"][-1]))

    def until(self, clock: int) -> Iterator[Finding]:
        for rows in self._extractor.until(clock):
            yield from self._judge(rows)
        # A row that is still to come may bear a time that long ago.
        quiet_since = clock - _HOLD - self._extractor.longest_row
        yield from self._end([name for name, suspect in self._suspects.items() if suspect.clocks[-1] < quiet_since])

    def end(self, which: Callable[[Incident], bool]) -> Iterator[Finding]:
        return self._end([name for name, one in self._suspects.items() if one.incident and which(one.incident)])

    def finish(self) -> Iterator[Finding]:
        return self.until(1 << 62)

    def activity(self, clock: int) -> list[Activity]:
        """It keeps no counts by device."""
        return []

    def _judge(self, rows: Rows) -> Iterator[Finding]:
        if not len(rows.packets):
            return
        frame = pl.DataFrame(rows.features).cast(pl.Float32)
        codes = np.concatenate([decisions.codes for decisions in self._detector.decide(frame)])
        flagged = np.flatnonzero(self._is_attack[codes])
        fields = "clock", "time", "length", "src_mac", "dst_mac", "src_high", "src_low", "dst_high", "dst_low"
        for row, (clock, time, length, src_mac, dst_mac, *ends) in zip(
            flagged, rows.packets[flagged][list(fields)].tolist(), strict=True
        ):
            sent = within(self._home, *ends[:2]) or not within(self._home, *ends[2:])
            mac, own, peer = (src_mac, ends[:2], ends[2:]) if sent else (dst_mac, ends[2:], ends[:2])
            name = device_id(*own) if dst_mac == NO_MAC else device_id(BY_MAC, mac)
            if name in self._suspects and clock - self._suspects[name].clocks[-1] > _HOLD:
                yield from self._end([name])
            if name not in self._suspects and len(self._suspects) == _MOST_DEVICES:
                yield from self._end([next(iter(self._suspects))])
            suspect = self._suspects.setdefault(name, _Suspect())
            suspect.clocks.append(clock)
            suspect.last_time, suspect.rows, suspect.bytes = time, suspect.rows + 1, suspect.bytes + length
            is_due = len(suspect.clocks) == _ROWS_TO_RAISE and clock - suspect.clocks[0] <= _WITHIN
            if is_due and not suspect.incident and clock >= suspect.excused_until:
                raised = self._incident(name, ip_text(*peer), codes[row], rows.packets[row].copy(), frame[int(row)])
                suspect.incident = self._screen.incident(raised, again=suspect.excused_until > 0)
                suspect.excused_until = clock + SECOND
                if suspect.incident:
                    yield suspect.incident

    def _incident(self, device: str, peer: str, code: int, packet: np.void, row: pl.DataFrame) -> Incident:
        known = [(feature, value) for feature, value in row.row(0, named=True).items() if value is not None]
        values = ", ".join(f"{feature} {value:.6g}" for feature, value in known[:4])
        why = f"the model called {_ROWS_TO_RAISE} rows attacks within a minute" + f"; the last had {values}" * bool(
            known
        )
        kind, time = self._detector.classes[code], int(packet["time"])
        kind = kind if kind in self._detector.table.classes else UNFAMILIAR
        # A row does not say who opened its connection, but a service's port is nearly always the lower.
        contact = Contact(
            peer, int(min(packet["src_port"], packet["dst_port"])) if packet["transport"] in (TCP, UDP, SCTP) else None
        )
        return Incident(incident_id(time, device), time, device, kind, why, packet, [contact], _HOLD * 1000)

    def _end(self, names: list[str]) -> Iterator[IncidentEnd]:
        for suspect in map(self._suspects.pop, names):
            if suspect.incident:
                yield IncidentEnd(suspect.incident, suspect.last_time, suspect.rows, suspect.bytes)
