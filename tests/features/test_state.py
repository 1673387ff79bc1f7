"""State is capped, and what is given up depends on the packets alone."""

import numpy as np
import polars as pl
import pytest
from traffic import chatter, ip, joined, packet, write

import antlion
from antlion.features.extractor import find_extractor
from antlion.features.slots import claim, empty_slots, look_up

STATEFUL = ["damped", "behaviour", "flows"]


def extracted(path, name, capacity):
    table = antlion.Extraction(path, name)
    table.extractor = find_extractor(name)(capacity=capacity)
    return pl.concat(table), table.extractor.evicted


def flood(rng, start, count):
    packets = packet(start, "203.0.113.1", "192.168.1.9", 1, 80, 2).repeat(count)
    packets["src_low"] = ip("64.0.0.0") + rng.permutation(count)
    packets["time"] += np.arange(count) * 1000
    return packets


def test_slots_agree_with_a_dictionary(rng):
    slots, holders = empty_slots(16), {}
    for clock, number in enumerate(rng.zipf(1.3, 5000) % 300):
        key = (0, int(number), 0, 0, 0)
        slot, fresh = claim(slots, key, clock * 10**7)
        assert fresh == (key not in holders.values())
        assert fresh or holders[slot] == key
        holders[slot] = key
    assert {look_up(slots, key): key for key in holders.values()} == holders
    assert len(holders) == 16


@pytest.mark.parametrize("name", STATEFUL)
def test_an_established_stream_outlives_a_flood_whatever_the_hash_key(tmp_path, rng, name):
    talk = [packet(time, "192.168.1.2", "203.0.113.9", 5000, 53, payload=time) for time in (0, 2, 4, 9)]
    quiet, _ = extracted(write(tmp_path / "quiet", talk), name, 64)
    path = write(tmp_path / "flooded", [*talk[:3], flood(rng, 5, 20_000), talk[3]])
    (flooded, evicted), (again, _) = extracted(path, name, 64), extracted(path, name, 64)
    assert evicted > 19_000
    assert flooded.equals(again)
    assert flooded.filter(pl.col("Src IP" if name == "flows" else "src_ip") == "192.168.1.2").equals(quiet)


@pytest.mark.parametrize("name", STATEFUL)
def test_time_that_stands_still_runs_back_or_jumps(tmp_path, rng, name):
    packets = joined(chatter(rng))
    packets["time"] += np.cumsum(rng.choice([0, -0.5, -1e6, 1e6], len(packets), p=[0.8, 0.1, 0.05, 0.05]) * 1e9).astype(
        int
    )
    packets["time"][100:150] = packets["time"][100]
    values = antlion.extract(write(tmp_path / "c", [packets]), name).select(pl.selectors.numeric())
    assert np.isfinite(values.to_numpy()).all()
    assert values.select(pl.exclude("^.*(covariance|pcc|ICMP|/s).*$")).to_numpy().min() >= 0


def test_features_go_on_fading_after_the_clock_is_set_back(tmp_path):
    packets = [packet(time, "192.168.1.2", "203.0.113.9", 1, 1) for time in (1e7, 0, 1)]
    assert antlion.extract(write(tmp_path / "c", packets), "damped")["H_L1_weight"].to_list() == [1, 2, 2]


def test_two_sources_whose_clocks_disagree_add_no_time(tmp_path):
    packets = [packet(n / 2 - 1.5 * (n % 2), f"192.168.1.{2 + n % 2}", "203.0.113.9", 1, 1) for n in range(42)]
    assert antlion.extract(write(tmp_path / "c", packets), "flows")["Flow Duration"].to_list() == [20e6, 20e6]
