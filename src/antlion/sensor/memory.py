"""What a restart must not report again: the devices that were announced, and the incidents that were open."""

import json
from dataclasses import replace
from pathlib import Path

from antlion.errors import InputError
from antlion.files import written_whole
from antlion.sensor.incidents import Finding, Incident, IncidentEnd, NewDevice

_MOST_DEVICES = 10_000


class Memory:
    """It goes by the packets' times, so traffic that is played again is also reported again."""

    def __init__(self, path: Path | None) -> None:
        self._path, self._saved = path, ""
        self.open: dict[str, Incident] = {}
        """By device."""
        self._announced: dict[str, int] = {}
        self._left_open: dict[str, tuple[str, str, int, int, int]] = {}
        """By device: an incident's id, kind, start and hold, and when the sensor last knew it to be open."""
        if path and path.exists():
            try:
                state = json.loads(path.read_bytes())
                self._announced = {device: int(time) for device, time in state["announced"].items()}
                self._left_open = {
                    device: (str(name), kind, int(start), int(hold), int(alive))
                    for device, (name, kind, start, hold, alive) in state["open"].items()
                }
            except (ValueError, KeyError, TypeError, AttributeError):
                raise InputError(
                    f"{path} is not a state file, or is damaged. Remove it, or give another --state."
                ) from None

    def news(self, finding: Finding) -> Finding | None:
        """The finding as it should be reported, if at all. An incident that goes on ends under its first id."""
        if isinstance(finding, NewDevice):
            first = self._announced.setdefault(finding.device, finding.time)
            return finding if finding.time <= first else None
        if isinstance(finding, IncidentEnd):
            return replace(finding, incident=self.open.pop(finding.incident.device))
        name, kind, start, hold, alive = self._left_open.pop(finding.device, ("", None, 0, 0, 0))
        goes_on = kind == finding.kind and 0 < finding.time - alive <= hold
        self.open[finding.device] = replace(finding, id=name, time=start) if goes_on else finding
        return None if goes_on else finding

    def save(self, time: int) -> None:
        if not self._path:
            return
        still_open = {device: (one.id, one.kind, one.time, one.hold, time) for device, one in self.open.items()}
        may_go_on = {device: one for device, one in self._left_open.items() if time - one[4] <= one[3]}
        text = json.dumps(
            {"announced": dict(list(self._announced.items())[-_MOST_DEVICES:]), "open": may_go_on | still_open}
        )
        if text != self._saved:
            with written_whole(self._path) as stream:
                stream.write(text.encode())
            self._saved = text
