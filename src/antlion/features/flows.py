"""CICFlowMeter's columns, a row for each flow, named and ordered as in Engelen's fork."""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from typing import Any

import numpy as np
import polars as pl

from antlion.errors import InputError
from antlion.features.columns import address
from antlion.features.extractor import Extractor, Rows
from antlion.features.flow_meter import FLOW, empty_meter, expire, meter_packets
from antlion.packets.fields import ICMP, ICMPV6, SECOND, TCP, UDP

_DONE = 1 << 11
_WAYS = {"Fwd": "forward", "Bwd": "backward"}
_FLAG_BITS = {"FIN": 0, "SYN": 1, "RST": 2, "PSH": 3, "ACK": 4, "URG": 5, "CWR": 7, "ECE": 6}

Field = Callable[[str], np.ndarray]
"""A field of the finished flows, by its dotted path."""
Column = Callable[[Field], np.ndarray]


def _ratio(top: np.ndarray, bottom: np.ndarray, otherwise: float = 0) -> np.ndarray:
    return np.divide(top, bottom, out=np.full(len(top), otherwise, float), where=bottom > 0)


def _duration(of: Field) -> np.ndarray:
    return of("last") - of("first.clock")


def _both(of: Field, path: str) -> np.ndarray:
    return of(f"forward.{path}") + of(f"backward.{path}")


def _statistics(title: str, path: str, order: str) -> dict[str, Column]:
    columns: dict[str, Column] = {
        "Total": lambda of: of(f"{path}.total"),
        "Mean": lambda of: _ratio(of(f"{path}.total"), of(f"{path}.count")),
        "Std": lambda of: np.sqrt(_ratio(of(f"{path}.squares"), of(f"{path}.count") - 1)),
        "Max": lambda of: of(f"{path}.most"),
        "Min": lambda of: of(f"{path}.least"),
    }
    return {f"{title} {name}": columns[name] for name in order.split()}


def _each_way(*columns: tuple[str, Callable[[Field, Field], np.ndarray]]) -> dict[str, Column]:
    """Each column, given the flow's fields and then one direction's, for Fwd and then for Bwd."""

    def bound(column: Callable[[Field, Field], np.ndarray], way: str) -> Column:
        return lambda of: column(of, lambda path: of(f"{way}.{path}"))

    return {title.format(short): bound(column, way) for short, way in _WAYS.items() for title, column in columns}


def _plain(title: str, path: str) -> dict[str, Column]:
    return _each_way((title, lambda _, way: way(path)))


def _size_variance(of: Field) -> np.ndarray:
    counts = of("forward.sizes.count"), of("backward.sizes.count")
    gap = _ratio(of("forward.sizes.total"), counts[0]) - _ratio(of("backward.sizes.total"), counts[1])
    total = counts[0] + counts[1]
    return _ratio(_both(of, "sizes.squares") + gap**2 * counts[0] * counts[1] / total, total - 1)


def _least_size(of: Field) -> np.ndarray:
    return np.minimum(*(np.where(of(f"{way}.sizes.count"), of(f"{way}.sizes.least"), np.inf) for way in _WAYS.values()))


def _mean_size(of: Field) -> np.ndarray:
    return _both(of, "sizes.total") / _both(of, "sizes.count")


def _flag_count(bit: int) -> Column:
    return lambda of: of("flags")[:, bit]


def _icmp(field: str) -> Column:
    return lambda of: np.where(np.isin(of("first.transport"), (ICMP, ICMPV6)), of(f"first.{field}").astype(int), -1)


_COLUMNS: dict[str, Column] = {
    "Dst Port": lambda of: of("first.dst_port"),
    "Protocol": lambda of: of("first.protocol"),
    "Flow Duration": _duration,
    "Total Fwd Packet": lambda of: of("forward.sizes.count").astype(int),
    "Total Bwd packets": lambda of: of("backward.sizes.count").astype(int),
    **_plain("Total Length of {} Packet", "sizes.total"),
    **_statistics("Fwd Packet Length", "forward.sizes", "Max Min Mean Std"),
    **_statistics("Bwd Packet Length", "backward.sizes", "Max Min Mean Std"),
    "Flow Bytes/s": lambda of: _ratio(_both(of, "sizes.total") * SECOND, _duration(of), otherwise=-1),
    "Flow Packets/s": lambda of: _ratio(_both(of, "sizes.count") * SECOND, _duration(of), otherwise=-1),
    **_statistics("Flow IAT", "gaps", "Mean Std Max Min"),
    **_statistics("Fwd IAT", "forward.gaps", "Total Mean Std Max Min"),
    **_statistics("Bwd IAT", "backward.gaps", "Total Mean Std Max Min"),
    **_plain("{} PSH Flags", "psh"),
    **_plain("{} URG Flags", "urg"),
    **_plain("{} RST Flags", "rst"),
    **_plain("{} Header Length", "headers"),
    **_each_way(("{} Packets/s", lambda of, way: _ratio(way("sizes.count") * SECOND, _duration(of)))),
    "Packet Length Min": _least_size,
    "Packet Length Max": lambda of: np.maximum(of("forward.sizes.most"), of("backward.sizes.most")),
    "Packet Length Mean": _mean_size,
    "Packet Length Std": lambda of: np.sqrt(_size_variance(of)),
    "Packet Length Variance": _size_variance,
    **{f"{name} Flag Count": _flag_count(bit) for name, bit in _FLAG_BITS.items()},
    "Down/Up Ratio": lambda of: _ratio(of("backward.sizes.count"), of("forward.sizes.count")),
    "Average Packet Size": _mean_size,
    **_each_way(("{} Segment Size Avg", lambda _, way: _ratio(way("sizes.total"), way("sizes.count")))),
    **_each_way(
        ("{} Bytes/Bulk Avg", lambda _, way: _ratio(way("bulk_bytes"), way("bulks"))),
        ("{} Packet/Bulk Avg", lambda _, way: _ratio(way("bulk_packets"), way("bulks"))),
        ("{} Bulk Rate Avg", lambda _, way: _ratio(way("bulk_bytes") * float(SECOND), way("bulk_time"))),
    ),
    **_each_way(
        ("Subflow {} Packets", lambda of, way: _ratio(way("sizes.count"), of("subflows"))),
        ("Subflow {} Bytes", lambda of, way: _ratio(way("sizes.total"), of("subflows"))),
    ),
    "FWD Init Win Bytes": lambda of: of("forward.window"),
    "Bwd Init Win Bytes": lambda of: of("backward.window"),
    **_plain("{} Act Data Pkts", "with_data"),
    **_plain("{} Seg Size Min", "least_header"),
    **_statistics("Active", "active", "Mean Std Max Min"),
    **_statistics("Idle", "idle", "Mean Std Max Min"),
    "ICMP Code": _icmp("icmp_code"),
    "ICMP Type": _icmp("icmp_type"),
    **_plain("{} TCP Retrans. Count", "repeats"),
    "Total TCP Retrans. Count": lambda of: _both(of, "repeats"),
    "Total Connection Flow Time": lambda of: (of("last") - of("connected")) * np.isin(of("first.protocol"), (TCP, UDP)),
}


class Flows(Extractor):
    """A flow ends `flow_timeout` seconds after it began. A gap over `activity_timeout` seconds is idle time."""

    NAME, VERSION, COLUMNS = "flows", 1, tuple(_COLUMNS)
    SETTINGS = "flow_timeout", "activity_timeout"

    def __init__(
        self,
        columns: Sequence[str] | None = None,
        flow_timeout: float = 120,
        activity_timeout: float = 5,
        capacity: int = 1 << 17,
    ) -> None:
        super().__init__(columns)
        if not (0 < flow_timeout <= 86_400 and 0 <= activity_timeout <= 86_400):
            raise InputError("--flow-timeout must be above 0, and --activity-timeout at least 0; both at most a day.")
        self._timeouts = f"flow_timeout={flow_timeout:.12g} activity_timeout={activity_timeout:.12g}"
        self._meter = empty_meter(capacity, round(flow_timeout * SECOND), round(activity_timeout * SECOND))
        self.longest_row = self._meter.flow_timeout
        self._done, self._blank = np.empty(_DONE, FLOW), np.zeros(1, FLOW)

    @property
    def stamp(self) -> str:
        return f"{super().stamp} {self._timeouts}"

    @property
    def evicted(self) -> int:
        return int(self._meter.counts[1])

    def add(self, packets: np.ndarray) -> Iterator[Rows]:
        while len(packets):
            taken, count = meter_packets(self._meter, packets, self._done, self._blank)
            packets = packets[taken:]
            if count:
                yield self._rows(count)

    def until(self, clock: int) -> Iterator[Rows]:
        while (count := expire(self._meter, clock, self._done, 0)) == _DONE:
            yield self._rows(count)
        yield self._rows(count)

    def context(self, rows: Rows) -> dict[str, Any]:
        packets = rows.packets
        ends = {"Src IP": address(packets, "src"), "Src Port": packets["src_port"], "Dst IP": address(packets, "dst")}
        parts = [
            ends["Src IP"],
            ends["Dst IP"],
            *(pl.Series(packets[name]) for name in ("src_port", "dst_port", "protocol")),
        ]
        started = pl.Series(packets["time"] // 1000).cast(pl.Datetime("us")).dt.to_string("%Y-%m-%d %H:%M:%S%.6f")
        return {"Flow ID": pl.select(pl.concat_str(parts, separator="-")).to_series(), **ends, "Timestamp": started}

    def _rows(self, count: int) -> Rows:
        done, fields = self._done[:count], dict[str, np.ndarray]()

        def of(path: str) -> np.ndarray:
            if path not in fields:
                field = reduce(lambda part, name: part[name], path.split("."), done)
                fields[path] = field.astype(float if field.dtype.kind == "f" else np.int64)
            return fields[path]

        return Rows(done["first"].copy(), {name: _COLUMNS[name](of) for name in self.columns})
