"""What the network calls its devices (DHCP) and their peers (DNS). These names are hostile text.

DNS answers are only kept as bytes. The few that hold an incident's peers are parsed when it is raised.
"""

from collections import deque
from collections.abc import Mapping
from ipaddress import ip_address
from itertools import islice

import numpy as np

from antlion.packets.addresses import mac_text
from antlion.packets.fields import UDP

_DNS, _DHCP = 53, 67
_HOST_NAME_OPTION = 12
_MOST_A_SECOND, _MOST_ANSWERS, _MOST_HOSTS, _MOST_PEERS, _MOST_PARSED = 200, 20_000, 4096, 2000, 20
_LONGEST_MESSAGE, _LONGEST_HOST_NAME, _LONGEST_DOMAIN = 1500, 63, 253


class Directory:
    """`given` are the user's names for devices, which win. `learned` hold until DHCP says otherwise."""

    def __init__(self, given: Mapping[str, str] = {}, learned: Mapping[str, str] = {}) -> None:
        self.given, self._learned = given, learned
        self._answers = deque[tuple[int, int, bytes]](maxlen=_MOST_ANSWERS)
        self._hosts: dict[str, list[tuple[int, str]]] = {}
        self._second, self._in_second = 0, 0
        self.peers: dict[str, str] = {}
        """Names that were found before, for when their answers are gone."""

    def hear(self, data: np.ndarray, frames: np.ndarray, packets: np.ndarray) -> None:
        rows = np.flatnonzero((packets["src_port"] == _DNS) | (packets["dst_port"] == _DHCP))
        if not len(rows := rows[packets["transport"][rows] == UDP]):
            return
        rows = rows[self._within_rate(packets["time"][rows] // 10**9)]
        starts = frames["start"][rows] + packets["payload_at"][rows]
        ends = np.minimum(frames["start"][rows] + frames["captured"][rows], starts + _LONGEST_MESSAGE)
        fields = starts, ends, *(packets[name][rows] for name in ("time", "src_mac", "src_port"))
        octets = data.data
        for start, end, time, mac, port in zip(*(field.tolist() for field in fields), strict=True):
            if port == _DNS:
                self._answers.append((time, mac, bytes(octets[start:end])))
            else:
                self._hear_request(time, mac, bytes(octets[start:end]))

    def device_name(self, device: str, time: int = 1 << 63) -> str | None:
        """As of `time`, so that a name does not depend on how far the reader has got."""
        announced = [name for since, name in self._hosts.get(device, ()) if since <= time]
        return self.given.get(device) or (announced[-1] if announced else self._learned.get(device))

    def peer_name(self, address: str, time: int, device: str) -> str | None:
        """The name whose lookup last gave this address. A device's own word for its peers does not count."""
        packed = ip_address(address).packed
        record = len(packed).to_bytes(2) + packed
        holding = (one for one in reversed(self._answers) if record in one[2] and one[0] <= time)
        others = (message for _, mac, message in holding if mac < 0 or mac_text(mac) != device)
        names = (_asked_names(message).get(packed) for message in islice(others, _MOST_PARSED))
        if name := next(filter(None, names), None):
            self._keep(address, name)
        return name or self.peers.get(address)

    def read_answers(self) -> None:
        """Move the latest answers into `peers`, before a restart loses them."""
        for message in {message[2:]: message for _, _, message in list(self._answers)[-_MOST_PEERS:]}.values():
            for packed, name in _asked_names(message).items():
                self._keep(str(ip_address(packed)), name)

    def _keep(self, address: str, name: str) -> None:
        self.peers.pop(address, None)
        self.peers[address] = name
        if len(self.peers) > _MOST_PEERS:
            del self.peers[next(iter(self.peers))]

    def _within_rate(self, seconds: np.ndarray) -> np.ndarray:
        """Keep the first messages of each second, so that a flood of them costs little."""
        changes = np.diff(seconds, prepend=self._second) != 0
        places = np.arange(len(seconds))
        ranks = places - np.maximum.accumulate(np.where(changes, places, -self._in_second))
        self._second, self._in_second = int(seconds[-1]), int(ranks[-1]) + 1
        return ranks < _MOST_A_SECOND

    def _hear_request(self, time: int, mac: int, message: bytes) -> None:
        if mac < 0 or not (name := _host_name(message, mac)):
            return
        history = self._hosts.pop(mac_text(mac), [])
        self._hosts[mac_text(mac)] = history if history and history[-1][1] == name else [*history[-7:], (time, name)]
        if len(self._hosts) > _MOST_HOSTS:
            del self._hosts[next(iter(self._hosts))]


def _host_name(message: bytes, mac: int) -> str:
    from dpkt.dhcp import DHCP

    try:
        request = DHCP(message)
    except Exception:  # dpkt fails in many ways on damaged messages.
        return ""
    # A relay speaks for others, and no device may rename another.
    name = dict(request.opts).get(_HOST_NAME_OPTION, b"") if request.chaddr == mac.to_bytes(6) else b""
    return name.rstrip(b"\0")[:_LONGEST_HOST_NAME].decode(errors="replace")


def _asked_names(message: bytes) -> dict[bytes, str]:
    """For each address in the answer, the name in the question."""
    from dpkt.dns import DNS, DNS_A, DNS_AAAA

    try:
        reply = DNS(message)
    except Exception:
        return {}
    addresses = (one.rdata for one in reply.an if (one.type, len(one.rdata)) in ((DNS_A, 4), (DNS_AAAA, 16)))
    return dict.fromkeys(addresses, reply.qd[0].name.lower()[:_LONGEST_DOMAIN]) if reply.qd else {}
