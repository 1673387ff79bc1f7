"""Records to syslog and to a webhook, each from a thread of its own, so that no receiver delays detection."""

import json
import os
import socket
import string
import time
from base64 import b64encode
from collections.abc import Callable, Sequence
from contextlib import suppress
from http.client import HTTPException
from queue import Queue
from threading import Event, Thread
from typing import Any
from urllib.parse import SplitResult, quote, unquote, urlsplit
from urllib.request import HTTPRedirectHandler, Request, build_opener

from antlion.errors import InputError
from antlion.progress import note

Record = dict[str, Any]
_MOST_WAITING = 2000
_TIMEOUT = 5
_RETRY_AFTER = 1, 5
_DAEMON = 3 << 3
_SYSLOG_LEVELS = {1: 2, 2: 3, 3: 4}
"""From Suricata's severity to critical, error and warning. Other records are notices."""


class Courier:
    """Delivers in order, trying each record three times. `undelivered` counts those that it gave up."""

    def __init__(self, name: str, send: Callable[[Record], None]) -> None:
        self.name, self._send = name, send
        self._waiting, self._closing = Queue[Record | None](), Event()
        self._refused = self._failed = self._taken = self._delivered = 0
        self._thread = Thread(target=self._work, daemon=True)
        self._thread.start()

    @property
    def undelivered(self) -> int:
        return self._refused + self._failed

    def append(self, records: Sequence[Record]) -> None:
        for record in records:
            if self._waiting.qsize() < _MOST_WAITING:
                self._taken += 1
                self._waiting.put(record)
            else:
                self._refused += 1

    def close(self) -> None:
        """Wait a little for what is left, with no more retries."""
        self._closing.set()
        self._waiting.put(None)
        self._thread.join(_TIMEOUT)
        self._refused, self._failed = self._refused + self._taken - self._delivered, 0

    def _work(self) -> None:
        failing = False
        for record in iter(self._waiting.get, None):
            error = self._deliver(record)
            if error and not failing:
                note(f"The {self.name} takes no records ({error}). Those that are lost are counted.")
            failing = bool(error)
            self._delivered += not error
            self._failed += failing and not self._closing.is_set()

    def _deliver(self, record: Record) -> str:
        """What went wrong, if anything."""
        for pause in (*_RETRY_AFTER, 0):
            try:
                self._send(record)
            except (OSError, HTTPException, ValueError) as error:
                problem = str(error)[:200] or type(error).__name__
                if self._closing.wait(pause):
                    break
            else:
                return ""
        return problem


def syslog(address: str) -> Courier:
    """`address` is a socket's path, or [udp://|tcp://]HOST[:PORT]."""
    local = address.startswith("/")
    place = None if local else _checked(address if "://" in address else f"udp://{address}", "--syslog", "udp", "tcp")

    def send(record: Record) -> None:
        level = _SYSLOG_LEVELS.get(record.get("alert", {}).get("severity"), 5)
        if place is None:
            header = "antlion:"
            where: Any = (socket.AF_UNIX, socket.SOCK_DGRAM, 0, "", address)
        else:
            header = f"1 {time.strftime('%Y-%m-%dT%H:%M:%SZ', time.gmtime())} {socket.gethostname()} antlion - - -"
            kind = socket.SOCK_STREAM if place.scheme == "tcp" else socket.SOCK_DGRAM
            where = socket.getaddrinfo(place.hostname, place.port or 514, type=kind)[0]
        with socket.socket(*where[:2]) as connection:
            connection.settimeout(_TIMEOUT)
            connection.connect(where[4])
            connection.sendall(f"<{_DAEMON + level}>{header} {json.dumps(record)}\n".encode())
            if refusal := connection.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR):
                raise OSError(refusal, os.strerror(refusal))

    return Courier("syslog", send)


class _NoRedirects(HTTPRedirectHandler):
    """urllib would follow one with a GET, and the record would be lost without a word."""

    def redirect_request(self, *_: Any, **__: Any) -> None:
        return None


def webhook(url: str) -> Courier:
    """POST each record as JSON. The URL often holds a secret, so no message repeats it."""
    place, opener = _checked(url, "--webhook", "http", "https"), build_opener(_NoRedirects)
    headers = {"Content-Type": "application/json", "User-Agent": "antlion"}
    if place.username:
        login = f"{unquote(place.username)}:{unquote(place.password or '')}"
        headers["Authorization"] = f"Basic {b64encode(login.encode()).decode()}"
    url = quote(place._replace(netloc=place.netloc.rpartition("@")[2]).geturl(), safe=string.punctuation)

    def send(record: Record) -> None:
        opener.open(Request(url, json.dumps(record).encode(), headers), timeout=_TIMEOUT).close()

    return Courier("webhook", send)


def _checked(url: str, option: str, *schemes: str) -> SplitResult:
    with suppress(ValueError):
        if (place := urlsplit(url)).scheme in schemes and place.hostname and place.port != 0:
            return place
    raise InputError(f"{option} needs an address such as {' or '.join(f'{name}://HOST:PORT' for name in schemes)}.")
