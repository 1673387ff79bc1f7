"""Live capture, in a network namespace of the test's own, of a few ordinary datagrams between its own addresses."""

import os
import secrets
import shutil
import subprocess
import sys

import pytest
from running import eventually, records, running

import antlion

MAC, IP = "02:00:00:00:07:01", shutil.which("ip")
SEND = """
import socket, time
sender = socket.socket(type=socket.SOCK_DGRAM)
for port in [7000, 7001] * 5:
    sender.sendto(b"hello", ("192.168.77.2", port))
    time.sleep(0.05)
"""


@pytest.fixture
def inside():
    """The prefix that runs a command in a new namespace, which has the two ends of one cable."""
    name = f"antlion-{secrets.token_hex(4)}"
    if (
        not IP
        or not shutil.which("tcpdump")
        or subprocess.run([IP, "netns", "add", name], capture_output=True).returncode
    ):
        pytest.skip("it needs tcpdump, and the right to make a network namespace")
    steps = f"""
        link add lan address {MAC} type veth peer name far address 02:00:00:00:07:02
        link set lan addrgenmode none
        link set far addrgenmode none
        address add 192.168.77.1/24 dev lan
        link set lan up
        link set far up
        neighbour add 192.168.77.2 lladdr 02:00:00:00:07:02 dev lan
    """
    try:
        subprocess.run([IP, "-n", name, "-batch", "-"], input=steps, text=True, check=True)
        yield [IP, "netns", "exec", name]
    finally:
        subprocess.run([IP, "netns", "delete", name], check=True)


def only(program, folder):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    (folder / program).symlink_to(shutil.which(program))
    return os.environ | {"PATH": str(folder)}


def send(inside):
    subprocess.run([*inside, sys.executable, "-c", SEND], check=True)


@pytest.mark.parametrize("program", ["tcpdump", "dumpcap"])
def test_it_watches_an_interface_until_that_vanishes(home, inside, tmp_path, program):
    eve, options = tmp_path / "eve", ("--interface", "lan", "--filter", "udp port 7001", "--stats-every", "1s")
    with running("watch", home, *options, "--eve", eve, prefix=inside, env=only(program, tmp_path)) as child:
        eventually(lambda: len(records(eve, "stats")) > 1)
        send(inside)
        eventually(lambda: records(eve, "stats")[-1]["stats"]["decoder"]["pkts"] == 5)
        subprocess.run([*inside, IP, "link", "delete", "lan"], check=True)
        assert (b"lan has vanished" in child.communicate(timeout=30)[1], child.returncode) == (True, 2)
    assert [(one["dest_port"], MAC in str(one)) for one in records(eve, "new_device")] == [(7001, True)]
    assert records(eve, "stats")[-1]["stats"]["capture"] == {"kernel_packets": 5, "kernel_drops": 0}


def test_it_learns_from_an_interface_for_a_time(inside, tmp_path):
    with running("learn", "--interface", "lan", "--for", "3s", "-o", tmp_path / "m", prefix=inside) as child:
        eventually(lambda: send(inside) or child.poll() is not None)
    assert [one["device"] for one in antlion.load(tmp_path / "m").report["devices"]] == [MAC]


def test_each_obstacle_is_named_with_its_remedy(home, inside, tmp_path):
    powerless = [*inside, "setpriv", "--bounding-set=-net_raw"]
    for options, settings, message in [
        (["lan"], {"env": os.environ | {"PATH": str(tmp_path)}}, b"apt install tcpdump"),
        (["lan"], {"prefix": powerless}, b"setcap cap_net_raw"),
        (["lan", "--filter", "-w port ("], {}, b"Check --filter"),
        (["wan"], {}, b"This machine has 'lo'"),
    ]:
        with running("watch", home, "--interface", *options, **{"prefix": inside} | settings) as child:
            assert (message in child.communicate(timeout=60)[1], child.returncode) == (True, 2)
