"""A small table of simulated flows, for the demo and the tests. It describes no real network."""

import numpy as np
import polars as pl

# For each class: its share of the rows, and typical packets, bytes a packet, seconds and peers a minute.
_CLASSES = {
    "benign": (0.55, 12, 300, 4.0, 2),
    "flood": (0.2, 900, 64, 2.0, 2),
    "scan": (0.15, 2, 60, 0.05, 200),
    "upload": (0.1, 700, 1300, 40.0, 2),
}


def simulated_flows(rows: int = 3000, seed: int = 0) -> pl.DataFrame:
    """Flows in four classes, with a few telling columns, some noise, and the leaks that real tables have."""
    rng = np.random.default_rng(seed)
    shares, *typical = np.array(list(_CLASSES.values())).T
    classes = np.sort(rng.choice(len(shares), rows, p=shares))
    packets, size, duration, peers = (values[classes] * rng.lognormal(0, 0.4, rows) for values in typical)
    return pl.DataFrame(
        {
            "id": np.arange(rows),
            "timestamp": 1.8e9 + np.cumsum(rng.exponential(2, rows)),
            "src_ip": [f"192.0.2.{10 + label}" for label in classes],
            "src_port": rng.integers(32768, 61000, rows),
            "dst_port": rng.choice([53, 80, 123, 443, 8883], rows),
            "protocol": rng.choice(["tcp", "udp"], rows, p=[0.7, 0.3]),
            "packets": np.ceil(packets).astype(int),
            "bytes": np.ceil(packets * size).astype(int),
            "duration": duration.round(4),
            "peers_per_minute": peers.round(2),
            "ttl": rng.choice([64, 128, 255], rows),
            "window": rng.integers(1, 64, rows) * 1024,
            "jitter": rng.exponential(0.01, rows).round(5),
            "label": np.array(list(_CLASSES))[classes],
        }
    )
