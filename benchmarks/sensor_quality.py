"""The sensor on four real devices: learn three days, and watch the rest with and without simulated attacks."""

import numpy as np
from common import print_header, print_row, table
from scipy.stats import chi2

from antlion.packets.attacks import ATTACKS, attack_traffic
from antlion.packets.capture import Capture, capture_files, with_clocks
from antlion.packets.exchanges import in_order
from antlion.sensor.fitting import fit
from antlion.sensor.incidents import Incident, device_id
from antlion.sensor.survey import Survey
from antlion.sensor.watcher import Watcher

DAY = 86_400 * 10**9
# Seconds allowed at the usual rate.
ALLOWED = dict.fromkeys(ATTACKS, 2) | dict.fromkeys(["login-guessing", "arp-spoofing", "upload"], 60)
ALLOWED |= {"slow-address-sweep": 600, "slow-port-scan": 600, "beacon": 1800}


def halves(paths):
    packets = in_order(Capture(paths))
    return np.split(packets, [packets["time"].searchsorted(packets["time"][0] + 3 * DAY)])


def learned(packets, **settings):
    survey = Survey(())
    survey.add(*with_clocks([packets.copy()]))
    seen = survey.snapshot()
    return fit(seen, **settings), [seen.site(one) for one in seen.devices if not one.router]


def incidents(model, *parts):
    return [found for found in Watcher(model).add(*with_clocks([in_order(parts)])) if isinstance(found, Incident)]


def moved_servers(packets):
    """Every internet address changes each day."""
    moved = packets.copy()
    for end in ("src_low", "dst_low"):
        public = (moved["network"] == 4) & ~np.isin(moved[end] >> 24 & 255, [0, 10, 172, 192, 224, 239, 255])
        moved[end][public] ^= (1 + moved["time"][public] // DAY % 200) << 8
    return moved


def trial(model, site, packets, name, pace, rng):
    """Whether the attack is caught in time, as one incident, and named; floods aim at the device's usual server."""
    start, own = packets["time"][0] / 1e9 + rng.uniform(3600, 2 * 86_400), packets[packets["src_mac"] == site.mac]
    servers, counts = np.unique(own["dst_low"][own["protocol"] == 6], return_counts=True)
    seconds = min(ATTACKS[name].seconds / pace, 20_000 / (ATTACKS[name].rate * pace))
    attack = attack_traffic(
        name, site, start, rng, pace, seconds, servers[counts.argmax()] if "flood" in name else None
    )
    around = packets[packets["time"] < attack["time"][-1] + DAY // 4]
    raised = [one for one in incidents(model, around, attack) if one.time >= attack["time"][0]]
    if not raised or raised[0].device != device_id(-1, site.mac):
        return 0, 0, 0, np.inf
    delay = raised[0].time / 1e9 - start
    return delay <= ALLOWED[name] / pace, len(raised) == 1, raised[0].kind == ATTACKS[name].kind, delay


def main():
    files, rng = capture_files(table("devices")), np.random.default_rng(0)
    networks = {"singly": [halves(path) for path in files], "merged": [halves(files)]}
    print_header(
        "devices", "false incidents", "with servers moved daily", "device-days", "95% interval, in ten device-days"
    )
    cases = []
    for title, parts in networks.items():
        models = [(*learned(quiet), quiet, rest) for quiet, rest in parts]
        false, moved = (
            sum(len(incidents(model, change(rest))) for model, _, _, rest in models)
            for change in (np.copy, moved_servers)
        )
        days = sum(np.ptp(rest["time"]) / DAY * len(sites) for _, sites, _, rest in models)
        low, high = np.nan_to_num(chi2.ppf([0.025, 0.975], [2 * false, 2 * false + 2])) / 2 / days * 10
        print_row(title, false, moved, f"{days:.1f}", f"{low:.1f} to {high:.1f}")
        cases += models

    print_header(
        "attack",
        "in time",
        "one incident",
        "named",
        "slowest, s",
        "a tenth of the rate",
        "ten times",
        "left out of learning",
    )
    for name, attack in ATTACKS.items():
        others = [other for other in ATTACKS if ATTACKS[other].kind != attack.kind]
        blind = [(learned(quiet, attacks=others)[0], sites, quiet, rest) for _, sites, quiet, rest in cases]
        usual, slow, fast, unseen = (
            np.array([trial(model, site, rest, name, pace, rng) for model, sites, _, rest in models for site in sites])
            for models, pace in ((cases, 1), (cases, 0.1), (cases, 10), (blind, 1))
        )
        counts = [
            f"{column.sum():.0f} of {len(column)}" for column in (*usual.T[:3], slow[:, 0], fast[:, 0], unseen[:, 0])
        ]
        print_row(name, *counts[:3], f"{usual[:, 3].max():.2f}", *counts[3:])


if __name__ == "__main__":
    main()
