"""The allow-list: a TOML file of `[[allow]]` rules, each for traffic that should raise no incident."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from ipaddress import IPv4Network, IPv6Network, ip_address, ip_network
from pathlib import Path
from typing import Any

from antlion.errors import InputError, listed
from antlion.files import read_toml
from antlion.progress import note
from antlion.sensor.incidents import Contact, parse_device

NEW_DEVICE = "new-device"
_KEYS = "device", "peer", "port", "kind"
_DOMAIN = re.compile(r"(\*\.)?([\w-]+\.)*[a-z][\w-]*", re.ASCII)
NameOf = Callable[[str], str | None]


@dataclass(frozen=True)
class _Rule:
    """Each field lists what it accepts. An empty one accepts anything."""

    device: list[str]
    peer: list[IPv4Network | IPv6Network | str]
    port: list[int]
    kind: list[str]

    def covers(self, device: str, kind: str, contacts: Sequence[Contact], name_of: NameOf) -> bool:
        if device not in (self.device or [device]) or kind not in (self.kind or [kind]):
            return False
        if not self.peer and not self.port:
            return True
        # Most of the packets must fit, so that a sweep is not excused by touching one allowed peer.
        fitting = (self._fits(contact, name_of) for contact in contacts)
        return 2 * sum(fitting) > len(contacts)

    def _fits(self, contact: Contact, name_of: NameOf) -> bool:
        if self.port and contact.port not in self.port:
            return False
        return not self.peer or any(_is_peer(contact.peer, peer, name_of) for peer in self.peer)


def _is_peer(address: str, peer: IPv4Network | IPv6Network | str, name_of: NameOf) -> bool:
    if not isinstance(peer, str):
        return ip_address(address) in peer
    name = name_of(address) or ""
    return name.endswith(peer[1:]) if peer.startswith("*") else name == peer


class AllowList:
    """Rules may use the `names` that the user gave to devices. `kinds` are those that the model can report."""

    def __init__(self, path: Path | None = None, names: Mapping[str, str] = {}, kinds: Sequence[str] = ()) -> None:
        self._path, self._kinds = path, dict.fromkeys([*kinds, NEW_DEVICE])
        self._names, self._stamp = names, self._file_stamp()
        self._rules = self._read(path) if path else []

    def covers(self, device: str, kind: str, contacts: Sequence[Contact], name_of: NameOf) -> bool:
        return any(rule.covers(device, kind, contacts, name_of) for rule in self._rules)

    def covers_new_device(self, device: str) -> bool:
        return self.covers(device, NEW_DEVICE, (), lambda _: None)

    def reread(self, even_if_unchanged: bool = False) -> bool:
        """Whether it took up new rules. A mistake in the file must not stop the sensor, so the old ones stay."""
        if not self._path or (self._stamp == (stamp := self._file_stamp()) and not even_if_unchanged):
            return False
        self._stamp = stamp
        try:
            self._rules = self._read(self._path)
        except (InputError, OSError) as error:
            note(f"Keeping the old allow-list. {error}")
            return False
        note(f"Read {len(self._rules):,} rule(s) from {self._path}.")
        return True

    def _file_stamp(self) -> tuple[int, int] | None:
        try:
            status = self._path.stat() if self._path else None
        except OSError:
            return None
        return (status.st_mtime_ns, status.st_size) if status else None

    def _read(self, path: Path) -> list[_Rule]:
        content = read_toml(path)
        rules = content.pop("allow", [])
        if content or not isinstance(rules, list) or not all(isinstance(rule, dict) for rule in rules):
            raise InputError(f"{path} must hold only rules, each of which starts with the line [[allow]].")
        return [self._rule(rule, f"{path}, rule {number}") for number, rule in enumerate(rules, 1)]

    def _rule(self, rule: dict[str, Any], place: str) -> _Rule:
        if unknown := rule.keys() - _KEYS:
            raise InputError(f"{place} has the unknown key {listed(sorted(unknown))}. Use {listed(_KEYS)}.")
        if not rule or [] in rule.values():
            raise InputError(f"{place} is empty, and would allow too much. Give it {listed(_KEYS)}, or remove it.")
        given = (rule.get(key, []) for key in _KEYS)
        devices, peers, ports, kinds = (value if isinstance(value, list) else [value] for value in given)
        if wrong := [port for port in ports if type(port) is not int or not 0 <= port < 1 << 16]:
            raise InputError(f"{place}: a port is a number from 0 to 65535, without quotes, not {wrong[0]!r}.")
        if wrong := [kind for kind in map(str, kinds) if kind not in self._kinds]:
            raise InputError(f"{place}: there is no kind {listed(wrong)}. Choose from {listed(self._kinds, 50)}.")
        return _Rule(
            [device for text in map(str, devices) for device in self._devices(text, place)],
            [_peer(str(peer), place) for peer in peers],
            ports,
            list(map(str, kinds)),
        )

    def _devices(self, text: str, place: str) -> list[str]:
        """Never by a DHCP name, which any device could claim."""
        named = [device for device, name in self._names.items() if name == text]
        return named or [parse_device(text, place)]


def _peer(text: str, place: str) -> IPv4Network | IPv6Network | str:
    if _DOMAIN.fullmatch(domain := text.lower().removesuffix(".")):
        return domain
    try:
        return ip_network(text, strict=False)
    except ValueError:
        raise InputError(f"{place}: {text!r} is not an address, a block, or a name such as *.example.com.") from None
