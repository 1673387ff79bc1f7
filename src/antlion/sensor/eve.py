"""Findings as Suricata's EVE records."""

from datetime import UTC, datetime, timedelta
from typing import Any

from antlion.packets.addresses import ip_text
from antlion.packets.fields import ARP, ICMP, ICMPV6, OTHER, SCTP, TCP, UDP
from antlion.sensor.community_id import community_id
from antlion.sensor.incidents import Finding, Incident, IncidentEnd, NewDevice

_PROTOCOLS = {TCP: "TCP", UDP: "UDP", ICMP: "ICMP", ICMPV6: "IPv6-ICMP", SCTP: "SCTP"}
_FLOOD, _SCAN = ("Attempted Denial of Service", 2), ("Detection of a Network Scan", 3)
# A kind's place here sets its signature id, so new kinds go last.
_CATEGORIES = {
    "unfamiliar": ("Potentially Bad Traffic", 2),
    "syn-flood": _FLOOD,
    "udp-flood": _FLOOD,
    "ack-flood": _FLOOD,
    "address-sweep": _SCAN,
    "port-scan": _SCAN,
    "login-guessing": ("Attempted User Privilege Gain", 1),
    "arp-spoofing": ("Potentially Bad Traffic", 1),
    "beacon": ("Malware Command and Control Activity Detected", 1),
    "upload": ("Potential Corporate Privacy Violation", 1),
}
_FIRST_SIGNATURE = 1_900_000


def eve_record(finding: Finding) -> dict[str, Any]:
    if isinstance(finding, Incident):
        known = finding.kind if finding.kind in _CATEGORIES else "unfamiliar"
        alert = {
            "action": "allowed",
            "gid": 1,
            "signature_id": _FIRST_SIGNATURE + list(_CATEGORIES).index(known),
            "rev": 1,
            "signature": f"Antlion: {finding.kind}",
            "category": _CATEGORIES[known][0],
            "severity": _CATEGORIES[known][1],
            "metadata": _about(finding),
        }
        return {
            "timestamp": timestamp(finding.time),
            "event_type": "alert",
            **_endpoints(finding.packet),
            "alert": alert,
        }
    if isinstance(finding, IncidentEnd):
        totals = {"packets": finding.packets, "bytes": finding.bytes, "start": timestamp(finding.incident.time)}
        about = _about(finding.incident) | {name: [str(value)] for name, value in totals.items() if value is not None}
        return _notice("incident_end", finding.time, finding.incident.packet, about)
    return _notice("new_device", finding.time, finding.packet, _device(finding))


def stats_record(time: int, counts: dict[str, int]) -> dict[str, Any]:
    """Counts stand under Suricata's names where it has one, and all stand in `metadata.flowints`."""
    stats = {
        "uptime": counts["uptime"],
        "capture": {"kernel_packets": counts["packets"]}
        | ({"kernel_drops": counts["drops"]} if "drops" in counts else {}),
        "decoder": {"pkts": counts["packets"]},
        "flow": {"get_used": counts["evictions"]},
        "detect": {"alert": counts["incidents"], "alerts_suppressed": counts["allowed"]},
    }
    return {"timestamp": timestamp(time), "event_type": "stats", "stats": stats, "metadata": {"flowints": counts}}


def timestamp(nanoseconds: int) -> str:
    moment = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(microseconds=nanoseconds // 1000)
    return moment.strftime("%Y-%m-%dT%H:%M:%S.%f%z")


def _device(finding: Incident | NewDevice) -> dict[str, list[str]]:
    return {"device": [finding.device]} | ({"device_name": [finding.device_name]} if finding.device_name else {})


def _about(incident: Incident) -> dict[str, list[str]]:
    about = {"attack": [incident.kind], "incident": [incident.id], **_device(incident), "reason": [incident.reason]}
    names = [incident.peer_names.get(peer, "") for peer in incident.peers] if incident.peer_names else []
    ports = [] if incident.port is None else [str(incident.port)]
    return about | {key: of for key, of in (("peers", incident.peers), ("peer_names", names), ("port", ports)) if of}


def _notice(event_type: str, time: int, packet: Any, about: dict[str, list[str]]) -> dict[str, Any]:
    """EVE allows no keys of our own, so the details go where Suricata puts a flow's variables."""
    variables = [{"key": name, "value": ", ".join(values)} for name, values in about.items()]
    return {
        "timestamp": timestamp(time),
        "event_type": event_type,
        **_endpoints(packet),
        "metadata": {"flowvars": variables},
    }


def _endpoints(packet: Any) -> dict[str, Any]:
    if packet["network"] == OTHER:
        return {}
    protocol = int(packet["protocol"])
    fields: dict[str, Any] = {
        "proto": "ARP" if packet["network"] == ARP else _PROTOCOLS.get(protocol, f"{protocol:03}")
    }
    for ours, theirs in (("src", "src"), ("dst", "dest")):
        fields[f"{theirs}_ip"] = ip_text(packet[f"{ours}_high"], packet[f"{ours}_low"])
        if packet["transport"] in (TCP, UDP, SCTP):
            fields[f"{theirs}_port"] = int(packet[f"{ours}_port"])
    return fields | ({"community_id": name} if (name := community_id(packet)) else {})
