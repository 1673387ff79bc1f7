"""Simulated records, and ledgers made of them. It imports only the ledger, so that child processes start quickly."""

import sqlite3
import time
from contextlib import closing

from antlion.ledger.entries import Entry
from antlion.ledger.folder import LOG, signing_key
from antlion.ledger.merkle import Frontier
from antlion.ledger.writer import create, writing


def alert(number, attack="port-scan"):
    about = {
        "attack": [attack],
        "incident": [f"64a1{number:09x}-020000000110"],
        "device": ["02:00:00:00:01:10"],
        "device_name": ["Nursery camera"],
        "reason": [f"{number + 50} ports in ten seconds; at most 3 before"],
        "peers": ["192.168.1.77", "2001:db8::77"],
        "peer_names": ["nas.home.example"],
    }
    return {
        "timestamp": f"2027-01-18T12:{number // 60 % 60:02}:{number % 60:02}.123456+0000",
        "event_type": "alert",
        "proto": "TCP",
        "src_ip": "192.168.1.16",
        "src_port": 40123,
        "dest_ip": "192.168.1.77",
        "dest_port": 23,
        "community_id": "1:LQU9qZlK+B5F3KDmev6m5PMibrg=",
        "alert": {"signature_id": 1900005, "signature": f"Antlion: {attack}", "severity": 3, "metadata": about},
    }


def new_device(mac="02:00:00:00:01:99"):
    variables = {"flowvars": [{"key": "device", "value": mac}]}
    return {"timestamp": "2027-01-18T12:00:00.000000+0000", "event_type": "new_device", "metadata": variables}


def append(folder, *batches):
    create(folder)
    with writing(folder) as writer:
        for batch in batches:
            writer.append(batch)
    return folder


def sql(folder, statement, *values):
    with closing(sqlite3.connect(folder / LOG)) as db, db:
        return db.execute(statement, values).fetchall()


def script(folder, statements):
    with closing(sqlite3.connect(folder / LOG)) as db:
        db.executescript(statements)


def rehash(folder):
    """What a careful intruder does after an edit. Returns the root at each size."""
    tree = Frontier()
    roots = [tree.root()]
    rows = sql(folder, "SELECT summary, body FROM entries ORDER BY position")
    with closing(sqlite3.connect(folder / LOG)) as db, db:
        db.execute("DELETE FROM nodes")
        db.execute("DELETE FROM entries")
        for position, (summary, body) in enumerate(rows):
            db.execute("INSERT INTO entries VALUES (?, ?, ?)", (position, summary, body))
            db.execute(
                "INSERT INTO nodes VALUES (?, ?)", (position, tree.add(Entry(summary.encode(), body.encode()).hash))
            )
            roots.append(tree.root())
    return roots


def sign_again(folder, key=None):
    """What an intruder with the key does: afterwards the folder agrees with itself."""
    roots, key = rehash(folder), key or signing_key(folder)
    sql(folder, "DELETE FROM checkpoints")
    sql(
        folder,
        "INSERT INTO checkpoints VALUES (?, ?)",
        len(roots) - 1,
        key.checkpoint(len(roots) - 1, roots[-1]).decode(),
    )


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.05)
