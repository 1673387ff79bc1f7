"""What the sensor reports."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from ipaddress import ip_address
from typing import Any, NamedTuple, TypeVar

from antlion.errors import InputError
from antlion.features.behaviour import N_WINDOWS
from antlion.features.devices import BY_MAC
from antlion.packets.addresses import ip_text, mac_bits, mac_text
from antlion.sensor.signals import DAMPED, N_COUNTS, SIGNALS, WORDS

_SPANS = "a second", "ten seconds", "a minute", "ten minutes", "an hour"


T = TypeVar("T")


class Contact(NamedTuple):
    """The other end of a packet, and the port that its connection was opened to."""

    peer: str
    port: int | None


@dataclass(frozen=True)
class Incident:
    id: str
    time: int
    """Unix nanoseconds, of the packet that raised it."""
    device: str
    kind: str
    reason: str
    packet: Any = field(repr=False)
    contacts: Sequence[Contact] = field(repr=False)
    """Of the last packets that led to it, newest first."""
    hold: int = field(repr=False)
    """The quiet nanoseconds that will end it."""
    device_name: str | None = None
    peer_names: dict[str, str] = field(default_factory=dict)

    @property
    def peers(self) -> list[str]:
        return [peer for peer, _ in Counter(contact.peer for contact in self.contacts).most_common(3)]

    @property
    def port(self) -> int | None:
        """The port that most of its packets were for, if there is one."""
        return majority(contact.port for contact in self.contacts)


@dataclass(frozen=True)
class IncidentEnd:
    incident: Incident
    time: int
    """When the device last passed a limit."""
    packets: int | None
    """None if the sensor was killed meanwhile."""
    bytes: int | None


@dataclass(frozen=True)
class NewDevice:
    time: int
    device: str
    packet: Any = field(repr=False)
    device_name: str | None = None


Finding = Incident | IncidentEnd | NewDevice


class Activity(NamedTuple):
    device: str
    address: str | None
    packets: float
    """A second."""
    bytes: float


def majority(values: Iterable[T]) -> T | None:
    counts = Counter(values)
    return next((value for value, count in counts.most_common(1) if 2 * count > counts.total()), None)


def device_id(high: int, low: int) -> str:
    return mac_text(low) if high == BY_MAC else ip_text(high, low)


def parse_device(text: str, place: str) -> str:
    """The `device_id` for a MAC or an address as a user writes it."""
    if (mac := mac_bits(text.strip())) is not None:
        return mac_text(mac)
    try:
        return str(ip_address(text.strip()))
    except ValueError:
        raise InputError(f"{place}: {text!r} is not a MAC such as 02:00:00:00:01:10.") from None


def incident_id(time: int, device: str) -> str:
    """The same traffic gives the same id."""
    return f"{time // 1000:x}-{device.replace(':', '')}"


def reason(signal: int, value: float, before: float | None = None) -> str:
    if signal < N_COUNTS:
        text = f"{value:,.0f} {list(WORDS.values())[signal // N_WINDOWS]} in {_SPANS[signal % N_WINDOWS]}"
    else:
        text = f"a burst of {value:,.0f} {DAMPED[SIGNALS[signal]]}"
    if before is None:
        return text
    return f"{text}; at most {before:,.0f} before" if before >= 0.5 else f"{text}; none before"
