"""What the sensor learned and found, for people to read."""

from datetime import UTC, datetime
from typing import Any

from antlion.cli.console import show, show_table


def show_devices(report: dict[str, Any]) -> None:
    devices = report["devices"]
    show(f"{len(devices):,} device(s) in {report['packets']:,} packets", "bold")
    rows = (
        [
            one["device"],
            one["address"],
            one["packets"],
            round(one["hours"]),
            "gateway, " * one["gateway"] + one["state"],
        ]
        for one in devices
    )
    show_table(["device", "address", "packets", "hours", "state"], rows)
    for one in devices:
        if one["state"] == "looks infected":
            show(f"{one['device']} looks infected already: {one['why']}. Check it, and learn again.", "bold")
        elif one["why"]:
            show(f"{one['device']} had too little traffic ({one['why']}), so it gets cautious, general limits.")


def show_finding(finding: Any) -> None:
    from antlion.sensor.incidents import Incident, IncidentEnd

    when = f"{datetime.fromtimestamp(finding.time // 10**9, UTC):%Y-%m-%d %H:%M:%S}Z"
    if isinstance(finding, Incident):
        peers = f" Peers: {', '.join(finding.peers)}." if finding.peers else ""
        show(f"{when} ALERT {finding.device} {finding.kind}: {finding.reason}.{peers}", "bold")
    elif isinstance(finding, IncidentEnd):
        incident = finding.incident
        totals = f"{(finding.time - incident.time) / 1e9:,.0f} s, {finding.packets:,} packets, {finding.bytes:,} bytes"
        show(f"{when} ended {incident.device} {incident.kind}: {totals}.")
    else:
        show(f"{when} new device {finding.device}. It has cautious, general limits until it is learned.")
