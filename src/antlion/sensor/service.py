"""A watch that runs for months: it reports in order, shows that it is alive, and can be stopped at any time."""

import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from threading import Event

from antlion.progress import note
from antlion.sensor.couriers import Courier, Record
from antlion.sensor.eve import eve_record, stats_record
from antlion.sensor.eve_log import EveLog
from antlion.sensor.incidents import Finding, Incident
from antlion.sensor.memory import Memory
from antlion.sensor.watching import Watch

_CHORES_EVERY = 1.0
_BEHIND_SECONDS = 2.0
_COMPLAIN_EVERY = 60


@dataclass
class Outputs:
    show: Callable[[Finding], None]
    ledger: Callable[[Sequence[Record]], None] | None = None
    eve: EveLog | None = None
    couriers: Sequence[Courier] = ()

    def report(self, findings: Sequence[Finding]) -> None:
        """The ledger comes first: nothing is told that it does not hold. A full disk stops no other output."""
        records = list(map(eve_record, findings))
        if self.ledger:
            self.ledger(records)
        for courier in self.couriers:
            courier.append(records)
        try:
            if self.eve:
                self.eve.append(records)
        finally:
            for finding in findings:
                self.show(finding)


class Service:
    """Set `reload`, also from a signal handler, to have the log reopened and the allow-list read again."""

    def __init__(self, watch: Watch, outputs: Outputs, memory: Memory, reload: Event, stats_every: float) -> None:
        self.watch, self.memory, self._outputs, self._stats_every = watch, memory, outputs, stats_every
        self._started = self._stats_at = time.monotonic()
        self._complained_at, self._drops_told = -float("inf"), 0
        self._incidents, self._worst_lag, self._reporting = 0, 0.0, False
        self._reloading = reload
        watch.screen.directory.peers = memory.peer_names

    def run(self, every_second: Callable[[], None] | None = None) -> None:
        """Until the capture ends, is stopped or fails. Open incidents are then ended."""
        chores_at = 0.0
        with ExitStack() as last_things:  # In reverse, and each even if the one before failed.
            last_things.callback(self._write_stats)
            for courier in self._outputs.couriers:
                last_things.callback(courier.close)
            last_things.callback(self._finish)
            if ends := self.memory.unreported_ends():
                self._outputs.report(ends)
            for findings in self.watch.rounds():
                if self._reloading.is_set():
                    self._reload()
                if findings:
                    self._report(findings)
                    self._remember()
                if (now := time.monotonic()) >= chores_at:
                    chores_at = now + _CHORES_EVERY
                    self._chores(now)
                    if every_second:
                        every_second()

    def counts(self) -> dict[str, int]:
        capture = self.watch.capture
        drops = capture.interface.drops if capture.interface else None
        return {
            "uptime": round(time.monotonic() - self._started),
            "packets": capture.packets,
            **({} if drops is None else {"drops": drops}),
            "evictions": self.watch.watcher.evicted,
            "lag_ms": round(1000 * max(self._worst_lag, capture.lag)),
            "incidents": self._incidents,
            "open_incidents": len(self.memory.open),
            "allowed": self.watch.screen.allowed,
            **{f"undelivered_{courier.name}": courier.undelivered for courier in self._outputs.couriers},
        }

    def _report(self, findings: list[Finding]) -> None:
        if news := list(filter(None, map(self.memory.news, findings))):
            self._incidents += sum(isinstance(finding, Incident) for finding in news)
            self._reporting = True
            self._outputs.report(news)
            self._reporting = False

    def _finish(self) -> None:
        if self._reporting:
            return  # An output failed. What it lost must not be remembered as told.
        self.memory.stopping(self.watch.capture.time)
        self._report(list(self.watch.watcher.finish()))
        if self.memory.path:
            self.watch.screen.directory.read_answers()
        self._remember()

    def _remember(self) -> None:
        self.memory.save(self.watch.capture.time)

    def _reload(self) -> None:
        self._reloading.clear()
        if self._outputs.eve:
            self._outputs.eve.reopen()
        self._report(self.watch.reread(even_if_unchanged=True))

    def _chores(self, now: float) -> None:
        capture = self.watch.capture
        self._report(self.watch.reread())
        self._worst_lag = max(self._worst_lag, capture.lag)
        drops = 0
        if capture.interface:
            capture.interface.count_drops()
            drops = capture.interface.drops or 0
        is_behind = capture.lag > _BEHIND_SECONDS or drops > self._drops_told
        if is_behind and now - self._complained_at >= _COMPLAIN_EVERY:
            lost = f", and {drops - self._drops_told:,} packets were lost" if drops > self._drops_told else ""
            note(f"The sensor cannot keep up: it is {capture.lag:.1f} s behind{lost}. Capture less, with a filter.")
            self._complained_at, self._drops_told = now, drops
        if now - self._stats_at >= self._stats_every:
            self._stats_at = now
            self._write_stats()
            self._remember()

    def _write_stats(self) -> None:
        syslog = next((courier for courier in self._outputs.couriers if courier.name == "syslog"), None)
        if self.watch.capture.is_live and (log := self._outputs.eve or syslog):
            log.append([stats_record(time.time_ns(), self.counts())])
        self._worst_lag = 0.0
