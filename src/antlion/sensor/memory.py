"""What must outlast a restart: the devices that were announced, the open incidents, and the names of peers."""

import json
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from antlion.errors import InputError
from antlion.files import written_whole
from antlion.packets.fields import PACKET
from antlion.sensor.incidents import Finding, Incident, IncidentEnd, NewDevice

_MOST_DEVICES = 10_000


class _LeftOpen(NamedTuple):
    id: str
    kind: str
    reason: str
    peers: list[str]
    start: int
    hold: int
    alive: int
    """When the sensor last knew it to be open."""
    ended: bool
    """Whether its end was reported."""


class Memory:
    """It goes by the packets' times, so traffic that is played again is also reported again."""

    def __init__(self, path: Path | None) -> None:
        self.path, self._saved = path, ""
        self.open: dict[str, Incident] = {}
        """By device."""
        self.peer_names: dict[str, str] = {}
        self._announced: dict[str, int] = {}
        self._left_open: dict[str, _LeftOpen] = {}
        if path and path.exists():
            try:
                state = json.loads(path.read_bytes())
                self._announced, self.peer_names = dict(state["announced"]), dict(state["peer_names"])
                self._left_open = {device: _LeftOpen(*fields) for device, fields in state["open"].items()}
            except (ValueError, KeyError, TypeError, AttributeError):
                raise InputError(
                    f"{path} is not a state file, or is damaged. Remove it, or give another --state."
                ) from None

    def unreported_ends(self) -> list[IncidentEnd]:
        """Of the incidents that were open when the sensor was killed."""
        blank, ends = np.zeros(1, PACKET)[0], []
        for device, one in self._left_open.items():
            if not one.ended:
                incident = Incident(one.id, one.start, device, one.kind, one.reason, blank, (), one.hold)
                ends.append(IncidentEnd(incident, one.alive, None, None))
                self._left_open[device] = one._replace(ended=True)
        return ends

    def news(self, finding: Finding) -> Finding | None:
        """The finding as it should be reported, if at all. An incident that goes on ends under its first id."""
        if isinstance(finding, NewDevice):
            first = self._announced.setdefault(finding.device, finding.time)
            return finding if finding.time <= first else None
        if isinstance(finding, IncidentEnd):
            return replace(finding, incident=self.open.pop(finding.incident.device))
        self.open[finding.device], before = finding, self._left_open.pop(finding.device, None)
        if not before or not 0 < finding.time - before.alive <= before.hold:
            return finding
        if before.kind != finding.kind and (not before.peers or before.peers != finding.peers):
            return finding
        self.open[finding.device] = replace(finding, id=before.id, time=before.start, kind=before.kind)
        return None

    def stopping(self, time: int) -> None:
        """The open incidents are about to be ended, though their attacks may go on."""
        self._left_open |= self._still_open(time, ended=True)

    def save(self, time: int) -> None:
        if not self.path:
            return
        may_go_on = {device: one for device, one in self._left_open.items() if time - one.alive <= one.hold}
        announced = dict(list(self._announced.items())[-_MOST_DEVICES:])
        state = {
            "announced": announced,
            "open": may_go_on | self._still_open(time, False),
            "peer_names": self.peer_names,
        }
        if (text := json.dumps(state)) != self._saved:
            with written_whole(self.path) as stream:
                stream.write(text.encode())
            self._saved = text

    def _still_open(self, time: int, ended: bool) -> dict[str, _LeftOpen]:
        return {
            device: _LeftOpen(one.id, one.kind, one.reason, one.peers, one.time, one.hold, time, ended)
            for device, one in self.open.items()
        }
