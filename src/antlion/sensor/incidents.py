"""What the sensor reports."""

from dataclasses import dataclass
from typing import Any

from antlion.features.devices import BY_MAC
from antlion.packets.addresses import ip_text, mac_text
from antlion.sensor.signals import DAMPED, N_COUNTS, SIGNALS, WORDS

_SPANS = "a second", "ten seconds", "a minute", "ten minutes", "an hour"


@dataclass(frozen=True)
class Incident:
    id: str
    time: int
    """Unix nanoseconds, of the packet that raised it."""
    device: str
    kind: str
    reason: str
    peers: list[str]
    packet: Any
    sent: bool
    """Whether the device sent that packet."""


@dataclass(frozen=True)
class IncidentEnd:
    incident: Incident
    time: int
    """When the device last passed a limit."""
    packets: int
    bytes: int


@dataclass(frozen=True)
class NewDevice:
    time: int
    device: str
    packet: Any


Finding = Incident | IncidentEnd | NewDevice


def device_name(high: int, low: int) -> str:
    return mac_text(low) if high == BY_MAC else ip_text(high, low)


def incident_id(time: int, device: str) -> str:
    """The same traffic gives the same id."""
    return f"{time // 1000:x}-{device.replace(':', '')}"


def reason(signal: int, value: float, before: float | None = None) -> str:
    if signal < N_COUNTS:
        text = f"{value:,.0f} {list(WORDS.values())[signal // 5]} in {_SPANS[signal % 5]}"
    else:
        text = f"a burst of {value:,.0f} {DAMPED[SIGNALS[signal]]}"
    if before is None:
        return text
    return f"{text}; at most {before:,.0f} before" if before >= 0.5 else f"{text}; none before"
