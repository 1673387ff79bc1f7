"""What the sensor learned and found, for people to read."""

import json
from datetime import UTC, datetime
from typing import Any

from antlion.cli.console import show, show_table


def show_devices(report: dict[str, Any]) -> None:
    devices = report["devices"]
    show(f"{len(devices):,} device(s) in {report['packets']:,} packets", "bold")
    rows = (
        [
            one["device"],
            one["name"],
            one["address"],
            one["packets"],
            round(one["hours"]),
            "gateway, " * one["gateway"] + one["state"],
        ]
        for one in devices
    )
    show_table(["device", "name", "address", "packets", "hours", "state"], rows)
    for one in devices:
        if one["state"] == "looks infected":
            show(f"{one['device']} looks infected already: {one['why']}. Check it, and learn again.", "bold")
        elif one["why"]:
            show(f"{one['device']} had too little traffic ({one['why']}), so it gets cautious, general limits.")


def moment(nanoseconds: int) -> str:
    return f"{datetime.fromtimestamp(nanoseconds // 10**9, UTC):%Y-%m-%d %H:%M:%S}Z"


def show_finding(finding: Any) -> None:
    from antlion.sensor.incidents import Incident, IncidentEnd

    when = moment(finding.time)
    if isinstance(finding, Incident):
        peers = ", ".join(_named(peer, finding.peer_names.get(peer)) for peer in finding.peers)
        port = "" if finding.port is None else f"; port {finding.port}"
        whom = f" Peers: {peers}{port}." if peers else ""
        show(
            f"{when} ALERT {_named(finding.device, finding.device_name)} {finding.kind}: {finding.reason}.{whom}",
            "bold",
        )
    elif isinstance(finding, IncidentEnd):
        incident = finding.incident
        totals = f"{(finding.time - incident.time) / 1e9:,.0f} s"
        if finding.packets is not None:
            totals += f", {finding.packets:,} packets, {finding.bytes:,} bytes"
        show(f"{when} ended {_named(incident.device, incident.device_name)} {incident.kind}: {totals}.")
    else:
        device = _named(finding.device, finding.device_name)
        show(f"{when} new device {device}. It has cautious, general limits until it is learned.")


def _named(address: str, name: str | None) -> str:
    """In quotes, so that a name cannot pass for the rest of the line."""
    return f"{address} {json.dumps(name, ensure_ascii=False)}" if name else address
