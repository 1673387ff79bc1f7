"""All that may leave the gateway about an incident.

A chain never forgets, so no text is copied: each value is a small number, a time, or a word from a list here. Even a
public address stays out, since a device's own address can be one.
"""

import json
import re
from typing import Any

# A trained model names attacks by its owner's labels, which may say anything.
ATTACKS = (
    "unfamiliar",
    "syn-flood",
    "udp-flood",
    "ack-flood",
    "address-sweep",
    "port-scan",
    "login-guessing",
    "arp-spoofing",
    "beacon",
    "upload",
)
_PROTOCOLS = "TCP", "UDP", "ICMP", "IPv6-ICMP", "SCTP", "ARP"
_TIME = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d"
_EVE_TIME = re.compile(rf"({_TIME})\.\d+\+0000", re.ASCII)
_WORD, _NUMBER = r'"[A-Za-z0-9-]{1,32}"', r"(?:null|0|[1-9]\d{0,4})"
_FORM = '{"time":%s,"attack":"%s","severity":%s,"proto":"%s","dest_port":%s}'
# Words are not held to the lists, so that a peer with a later release can name new attacks.
_SUMMARY = re.compile(
    (re.escape(_FORM).replace('"%s"', _WORD) % (f'(?:null|"{_TIME}Z")', _NUMBER, _NUMBER)).encode(),
)


def summarise(record: dict[str, Any]) -> bytes:
    """The summary of an EVE record, as JSON. Only an alert has one."""
    if record.get("event_type") != "alert":
        return b""
    alert, protocol = record.get("alert", {}), record.get("proto")
    attack = alert.get("metadata", {}).get("attack", ("",))[0]
    time = _EVE_TIME.fullmatch(record.get("timestamp", ""))
    values = (
        f'"{time[1]}Z"' if time else "null",
        attack if attack in ATTACKS else "other",
        _number(alert.get("severity")),
        protocol if protocol in _PROTOCOLS else "other",
        _number(record.get("dest_port")),
    )
    return (_FORM % values).encode()


def read_summary(summary: bytes) -> dict[str, Any] | None:
    """The values in a summary that a stranger wrote, unless it has any other form."""
    return json.loads(summary) if _SUMMARY.fullmatch(summary) else None


def _number(value: object) -> int | str:
    return value if type(value) is int and 0 <= value < 1 << 16 else "null"
