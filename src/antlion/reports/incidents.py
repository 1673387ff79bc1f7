"""The page for an EVE file: a timeline for each device, and each incident with its reason."""

import gzip
import json
import zlib
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from antlion.errors import InputError
from antlion.experiments.results import TextTable, grouped
from antlion.reports.page import Page, Section

_MOST_SHOWN = 2000


@dataclass
class _Event:
    device: str
    start: float
    end: float
    id: str = ""
    kind: str = ""
    reason: str = ""
    peers: str = ""
    severity: int = 0
    """0 for a new device."""
    extent: str = "no end was recorded"


class _Log:
    def __init__(self, path: Path) -> None:
        self.events, self.names, self.stats = list[_Event](), dict[str, str](), dict[str, Any]()
        self.first, self.last, self.damaged = float("inf"), -float("inf"), 0
        self._by_id: dict[str, _Event] = {}
        understood = lines = 0
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as stream:
            for line in filter(bytes.strip, stream):
                lines += 1
                try:
                    self._add(json.loads(line))
                    understood += 1
                except (ValueError, KeyError, TypeError, AttributeError, IndexError, OverflowError, RecursionError):
                    self.damaged += 1
        if lines and not understood:
            raise InputError(f"{path} is not a model, the folder of a comparison, or an EVE file. Give one of those.")

    def _add(self, record: dict[str, Any]) -> None:
        time, kind = datetime.fromisoformat(record["timestamp"]).timestamp(), record["event_type"]
        _when(time)  # It must be one that can be shown.
        if kind == "stats":
            self.stats = dict(record.get("metadata", {}).get("flowints", {}))
            return
        self.first, self.last = min(self.first, time), max(self.last, time)
        if kind == "alert":
            self._add_alert(record, time)
        elif kind in ("incident_end", "new_device"):
            about = {one["key"]: str(one["value"]) for one in record["metadata"]["flowvars"]}
            self._note_name(about["device"], about.get("device_name"))
            if kind == "new_device":
                self.events.append(_Event(about["device"], time, time))
            elif event := self._by_id.get(about["incident"]):
                totals = [f"{int(about[name]):,} {name}" for name in ("packets", "bytes") if name in about]
                event.end = max(time, event.start)
                event.extent = ", ".join([f"{event.end - event.start:,.0f} s", *totals])

    def _add_alert(self, record: dict[str, Any], time: float) -> None:
        """Suricata's own alerts show too, under their source address."""
        alert = record["alert"]
        about = alert.get("metadata", {})

        def told(key: str, otherwise: Any = "") -> str:
            return str(about.get(key, [otherwise])[0])

        peers = about.get("peers", [] if "incident" in about else [record.get("dest_ip", "")])
        names = [*about.get("peer_names", []), *[""] * len(peers)]
        whom = ", ".join(f'{peer} "{name}"' if name else str(peer) for peer, name in zip(peers, names, strict=False))
        event = _Event(
            told("device", record.get("src_ip", "unknown")),
            time,
            time,
            told("incident"),
            told("attack", alert.get("signature", "alert")),
            told("reason", alert.get("category", "")),
            whom + (f"; port {told('port')}" if "port" in about else ""),
            min(max(int(alert.get("severity", 3)), 1), 3),
        )
        self._note_name(event.device, told("device_name"))
        if event.id not in self._by_id:  # The same capture may have been watched twice.
            self.events.append(event)
            self._by_id.update({event.id: event} if event.id else {})

    def _note_name(self, device: str, name: str | None) -> None:
        if name:
            self.names[device] = f'{device} "{name}"'


def incidents_page(path: Path) -> Page:
    try:
        log = _Log(path)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path} is a damaged gzip file ({error}). Fetch or pack it again.") from None
    newest_first = sorted(log.events, key=lambda event: -event.start)
    incidents = [event for event in newest_first if event.severity]
    shown = incidents[:_MOST_SHOWN] + [event for event in newest_first if not event.severity][:_MOST_SHOWN]
    span = max(log.last - log.first, 1)
    marks = [
        vars(event)
        | {
            "number": number * bool(event.severity),
            "device": log.names.get(event.device, event.device),
            "when": _when(event.start),
            "left": round(100 * (event.start - log.first) / span, 3),
            "width": round(100 * (event.end - event.start) / span, 3),
        }
        for number, event in enumerate(shown, 1)
    ]
    headlines = {
        "incidents": len(incidents),
        "devices involved": len({event.device for event in incidents}),
        "new devices": len(log.events) - len(incidents),
    }
    extras = {
        "incidents": [mark for mark in marks if mark["number"]],
        "lanes": dict(sorted(grouped(marks, "device").items())),
        "axis": [_when(log.first + share * span) for share in (0, 0.5, 1)] if marks else [],
    }
    headline_texts = {name: f"{count:,}" for name, count in headlines.items()}
    return Page(
        f"Incidents in {path.name}", headline_texts, _about(log, incidents, len(shown)), "incidents.html", extras
    )


def _about(log: _Log, incidents: list[_Event], shown: int) -> list[Section]:
    section = Section("The log")
    if shown < len(log.events):
        section.notes.append(f"Only the latest {_MOST_SHOWN:,} incidents and new devices are shown.")
    if log.damaged:
        section.notes.append(f"{log.damaged:,} line(s) could not be read, and are left out.")
    if kinds := Counter(event.kind for event in incidents).most_common(30):
        section.tables.append(TextTable("Incidents by kind.", ["kind", "incidents"], [[k, f"{n:,}"] for k, n in kinds]))
    if log.stats:
        rows = [[name, str(count)] for name, count in log.stats.items()]
        section.tables.append(TextTable("The sensor's last stats record.", ["count", "value"], rows))
    return [section] if section.notes or section.tables else []


def _when(time: float) -> str:
    return f"{datetime.fromtimestamp(time, UTC):%Y-%m-%d %H:%M:%S} UTC"
