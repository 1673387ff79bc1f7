import math
from collections import defaultdict

import numpy as np
import polars as pl
import pytest
from traffic import arp, chatter, joined, write

import antlion
from antlion.features.damped import Damped


class Stream:
    """By sums of values and of squares, as the original does."""

    def __init__(self):
        self.weight = self.total = self.squares = self.residual = self.products = 0.0
        self.time = None

    def fade(self, time, rate):
        factor = 2 ** (-rate * (time - (self.time or time)))
        for name in ("weight", "total", "squares", "residual", "products"):
            setattr(self, name, getattr(self, name) * factor)
        self.time = time
        return self

    def add(self, value):
        self.weight, self.total, self.squares = self.weight + 1, self.total + value, self.squares + value**2
        self.residual = value - self.moments()[1]
        return self.moments()

    def moments(self):
        mean = self.total / self.weight
        return self.weight, mean, abs(self.squares / self.weight - mean**2)


def plainly(packets):
    streams = defaultdict(Stream)
    for p in packets:
        time, size, row = 1 + (p["time"] - packets[0]["time"]) / 1e9, float(p["length"]), {}
        hosts = p["src_low"], p["dst_low"]
        sockets = (
            (p["src_mac"], p["dst_mac"])
            if p["arp_operation"]
            else ((hosts[0], p["src_port"]), (hosts[1], p["dst_port"]))
        )
        for rate in (5, 3, 1, 0.1, 0.01):
            gap = time - (streams["HH_jit", rate, hosts].time or time)
            for group, key, value in (
                ("MI_dir", (p["src_mac"], hosts[0]), size),
                ("H", hosts[0], size),
                ("HH_jit", hosts, gap),
            ):
                moments = streams[group, rate, key].fade(time, rate).add(value)
                row |= {
                    f"{group}_L{rate}_{name}": x
                    for name, x in zip(("weight", "mean", "variance"), moments, strict=True)
                }
            for group, ends in (("HH", hosts), ("HpHp", sockets)):
                own, other, both = (
                    streams[group, rate, key].fade(time, rate) for key in (ends, ends[::-1], frozenset(ends))
                )
                weight, mean, variance = own.add(size)
                both.products += own.residual * other.residual
                _, other_mean, other_variance = other.moments() if other.weight else (0, 0, 0)
                covariance = both.products / ((weight + other.weight) / 2)
                values = {"weight": weight, "mean": mean, "std": variance**0.5, "covariance": covariance}
                values |= {"magnitude": math.hypot(mean, other_mean), "radius": math.hypot(variance, other_variance)}
                # The sums give noise near a variance of zero, and near the underflow of a weight.
                values["pcc"] = (
                    covariance / (variance * other_variance) ** 0.5 if min(variance, other_variance) > 0.01 else None
                )
                if other.weight < 1e-290 and rate >= 3:
                    values |= dict.fromkeys(["magnitude", "radius", "covariance", "pcc"])
                row |= {f"{group}_L{rate}_{name}": value for name, value in values.items()}
        yield row


def test_all_115_against_a_plain_implementation(tmp_path, rng):
    packets = [arp(0, "192.168.1.2", "192.168.1.3"), *chatter(rng)]
    ours = antlion.extract(write(tmp_path / "c", packets), "damped")[list(Damped.COLUMNS)].to_numpy()
    plain = pl.DataFrame(list(plainly(joined(packets))), infer_schema_length=None)[list(Damped.COLUMNS)].to_numpy()
    assert np.isnan(plain).mean() < 0.1
    np.testing.assert_allclose(ours, np.where(np.isnan(plain), ours, plain), rtol=1e-4, atol=1e-4)


def test_kitsunes_reference_output(data):
    theirs = pl.read_parquet(data / "captures/reference/kitsune/blink-cam-01.first3000.parquet")
    ours = antlion.extract(data / "captures/devices/blink-cam-01.pcap", "damped").head(3000)
    np.testing.assert_allclose(ours[theirs.columns].to_numpy(), theirs.to_numpy(), rtol=1e-5, atol=1e-4)


def test_the_columns_are_n_baiots(data):
    header = (data / "n-baiot/Ecobee_Thermostat/benign_traffic.csv").read_text().partition("\n")[0]
    assert tuple(header.split(",")) == Damped.COLUMNS


@pytest.mark.parametrize("column", ["H_L3_mean", "HH_jit_L1_variance", "HpHp_L0.1_pcc"])
def test_one_column_alone_is_the_same(tmp_path, rng, column):
    path = write(tmp_path / "c", chatter(rng))
    assert antlion.extract(path, "damped", columns=[column])[column].equals(antlion.extract(path, "damped")[column])
