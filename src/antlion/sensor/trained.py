"""Watch packets with a model that `train` made."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from antlion.errors import InputError, listed
from antlion.features.damped import Damped
from antlion.features.devices import BY_MAC, PRIVATE
from antlion.features.extractor import Extractor, Rows, find_extractor
from antlion.methods.detector import Detector
from antlion.packets.addresses import ip_text, networks, within
from antlion.packets.fields import NO_MAC, SECOND
from antlion.sensor.incidents import Finding, Incident, IncidentEnd, device_name, incident_id
from antlion.sensor.naming import UNFAMILIAR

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
    last_time: int = 0
    rows: int = 0
    bytes: int = 0


class TrainedWatcher:
    """Five rows of a device that are called attacks within a minute raise an incident. Five quiet minutes end it."""

    def __init__(self, detector: Detector, home_net: Sequence[str] = ()) -> None:
        self._detector, self._extractor = detector, extractor_for(detector, home_net)
        self._home = networks(home_net or PRIVATE, "--home-net")
        self._is_attack = ~np.isin(detector.classes, detector.table.normal)
        self._suspects: dict[str, _Suspect] = {}

    def add(self, packets: np.ndarray) -> Iterator[Finding]:
        for rows in self._extractor.add(packets):
            yield from self._judge(rows)

    def finish(self) -> Iterator[Finding]:
        for rows in self._extractor.finish():
            yield from self._judge(rows)
        yield from self._end(list(self._suspects))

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
            name = device_name(*own) if dst_mac == NO_MAC else device_name(BY_MAC, mac)
            if name in self._suspects and clock - self._suspects[name].clocks[-1] > _HOLD:
                yield from self._end([name])
            if name not in self._suspects and len(self._suspects) == _MOST_DEVICES:
                yield from self._end([next(iter(self._suspects))])
            suspect = self._suspects.setdefault(name, _Suspect())
            suspect.clocks.append(clock)
            suspect.last_time, suspect.rows, suspect.bytes = time, suspect.rows + 1, suspect.bytes + length
            if not suspect.incident and len(suspect.clocks) == _ROWS_TO_RAISE and clock - suspect.clocks[0] <= _WITHIN:
                kind = self._detector.classes[codes[row]]
                values = ", ".join(
                    f"{feature} {value:,.4g}"
                    for feature, value in list(frame.row(int(row), named=True).items())[:4]
                    if value is not None
                )
                why = f"the model called {_ROWS_TO_RAISE} rows attacks within a minute; the last had {values}"
                kind = UNFAMILIAR if kind not in self._detector.table.classes else kind
                packet = rows.packets[row].copy()
                suspect.incident = Incident(
                    incident_id(time, name), time, name, kind, why, [ip_text(*peer)], packet, sent
                )
                yield suspect.incident
        now = rows.packets["clock"].max()
        yield from self._end([name for name, suspect in self._suspects.items() if now - suspect.clocks[-1] > 2 * _HOLD])

    def _end(self, names: list[str]) -> Iterator[IncidentEnd]:
        for suspect in map(self._suspects.pop, names):
            if suspect.incident:
                yield IncidentEnd(suspect.incident, suspect.last_time, suspect.rows, suspect.bytes)
