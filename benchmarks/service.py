"""`watch` as a service, on one core: what a pipe, a ledger and idling cost, and the delay of an alert."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from common import antlion_command, apart, print_header, print_row, timed
from traffic import DEVICES, SHAPES, generate

from antlion.packets.attacks import attack_traffic
from antlion.packets.craft import PCAP_HEADER, pcap_records
from antlion.packets.home import home_site, home_traffic
from antlion.sensor.simulation import HOME_START

PACKETS, IDLE_SECONDS = 10_000_000, 30


def watching(model, *options, **settings):
    command = [sys.executable, "-m", "antlion", "watch", model, "-", *options]
    return subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0, stderr=subprocess.PIPE, **settings)


def through_a_pipe(model, capture):
    """`cat` shares the core."""
    with watching(model, stdout=subprocess.DEVNULL) as child:
        subprocess.run(["cat", capture], stdout=child.stdin, check=True)
        child.communicate()


def cpu_seconds(child):
    return (
        sum(int((task / "schedstat").read_text().split()[0]) for task in Path(f"/proc/{child.pid}/task").iterdir())
        / 1e9
    )


def trickle(child, packets, rate):
    records, start = [pcap_records(packets[row : row + 1]) for row in range(len(packets))], time.monotonic()
    for number, record in enumerate(records):
        time.sleep(max(start + number / rate - time.monotonic(), 0))
        child.stdin.write(record)


def idle_and_delay(model, eve, rate):
    rng = np.random.default_rng(0)
    quiet = home_traffic(DEVICES, HOME_START, 3600, rng)
    guesses = attack_traffic("login-guessing", home_site(1), HOME_START + 4000, rng)
    with watching(model, "--eve", eve, stdout=subprocess.PIPE) as child:
        child.stdin.write(PCAP_HEADER + pcap_records(quiet[:100]))
        time.sleep(5)
        before = cpu_seconds(child)
        trickle(child, quiet[100 : 100 + rate * IDLE_SECONDS], rate)
        time.sleep(0 if rate else IDLE_SECONDS)
        share = (cpu_seconds(child) - before) / IDLE_SECONDS
        # The clock starts at the burst's first packet, which is no later than the one that raises the alert.
        start = time.monotonic()
        child.stdin.write(pcap_records(guesses[:200]))
        while b"ALERT" not in child.stdout.readline():
            pass
        return share, time.monotonic() - start


def main():
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    with tempfile.TemporaryDirectory() as name:
        home, model, capture, eve = (Path(name) / file for file in ("home.pcap", "model", "watched.pcap", "eve"))
        antlion_command("simulate", "--devices", DEVICES, "--hours", 12, "-o", home)
        antlion_command("learn", home, "-o", model)
        antlion_command("watch", model, home)  # Compile.
        print_header("traffic", "from a file, s", "share of that speed: through a pipe", "with a ledger")
        for shape, flows in SHAPES.items():
            apart(generate, capture, flows, PACKETS)
            ways = [
                lambda: antlion_command("watch", model, capture),
                lambda: through_a_pipe(model, capture),
                lambda: antlion_command("watch", model, capture, "--ledger", Path(name) / "ledger"),
            ]
            plain, *others = np.min([[timed(way)[0] for way in ways] for _ in range(3)], axis=0)
            print_row(shape, f"{plain:.1f}", *(f"{plain / seconds:.0%}" for seconds in others))
        print_header("packets a second", "share of a core", "from packet to alert, s")
        for rate in (0, 10, 200):
            share, delay = idle_and_delay(model, eve, rate)
            print_row(rate, f"{share:.2%}", f"{delay:.2f}")


if __name__ == "__main__":
    main()
