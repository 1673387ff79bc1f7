"""Several captures as one run of decoded batches."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from os import PathLike
from pathlib import Path
from threading import Event

import numpy as np

from antlion.errors import InputError
from antlion.files import visible_files
from antlion.packets.decode import decode, set_clocks
from antlion.packets.fields import PACKET, SECOND
from antlion.packets.frames import STANDARD_INPUT, FrameSource, is_capture
from antlion.packets.interface import Interface
from antlion.packets.links import SKIP_REASONS, UNKNOWN_LINK
from antlion.progress import advance, note

BATCH = 1 << 14
Paths = str | PathLike[str] | Iterable[str | PathLike[str]]
Listener = Callable[[np.ndarray, np.ndarray, np.ndarray], None]
"""Is shown bytes, and the frames and packets in them, before the bytes are gone."""

_LINK_NAMES = {9: "PPP", 104: "Cisco HDLC", 187: "Bluetooth", 189: "USB", 192: "PPI", 195: "802.15.4", 253: "netlink"}


def capture_files(paths: Paths) -> list[Path]:
    """A folder stands for the captures under it."""
    files = []
    for path in map(Path, [paths] if isinstance(paths, str | PathLike) else paths):
        inside = visible_files(path) if path != STANDARD_INPUT and path.is_dir() else None
        found = [path] if inside is None else list(filter(is_capture, inside))
        if not found:
            raise InputError(f"{path} holds no pcap or pcapng file. Name the captures.")
        if others := sorted(set(inside or ()) - set(found)):
            note(f"Passed over {len(others)} file(s) in {path} that are not captures, such as {others[0].name}.")
        files += found
    if not files:
        raise InputError("Name at least one capture.")
    return files


def with_clocks(batches: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    state = np.array([-1, 0, 0])
    for batch in batches:
        set_clocks(batch, state)
        yield batch


def interleaved(runs: list[tuple[int, Iterator[np.ndarray]]]) -> Iterator[np.ndarray]:
    """Merge runs of batches, each given with its first time. A run is not opened before it is due."""
    waiting, held = sorted(runs, key=lambda run: run[0]), dict[Iterator[np.ndarray], np.ndarray]()
    while held or waiting:
        # Each run keeps its own order, even where its times step back.
        times = {run: np.maximum.accumulate(batch["time"]) for run, batch in held.items()}
        horizon = min((reached[-1] for reached in times.values()), default=np.inf)
        due = [waiting.pop(0)[1]] if waiting and waiting[0][0] <= horizon else []
        if not due:
            counts = {run: reached.searchsorted(horizon, side="right") for run, reached in times.items()}
            order = np.argsort(np.concatenate([times[run][:count] for run, count in counts.items()]), kind="stable")
            yield np.concatenate([held[run][:count] for run, count in counts.items()], dtype=PACKET)[order]
            held = {run: held[run][count:] for run, count in counts.items()}
            due = [run for run, batch in held.items() if not len(batch)]
        for run in due:
            held.pop(run, None)
            if (batch := next(run, None)) is not None:
                held[run] = batch


def _first_time(source: FrameSource) -> int | None:
    return next((int(frames["time"][0]) for _, frames in source), None)


def check_not_a_capture(output: Path) -> None:
    """`-o *.pcap`, with the output's name forgotten, must not cost the first capture."""
    if is_capture(output):
        raise InputError(f"{output} is a capture, and would be lost. Give another name for the output.")


class Capture:
    """Iterate over it for batches of `PACKET` records. Each file continues the one before.

    With `merged`, files that overlap in time are interleaved, as one network. It ends early once `stop` is set.
    """

    def __init__(self, origin: Paths | Interface, merged: bool = False, stop: Event | None = None) -> None:
        self._merged, self.stop = merged, stop or Event()
        self.interface = origin if isinstance(origin, Interface) else None
        origins = [origin] if isinstance(origin, Interface) else capture_files(origin)
        self.sources = [FrameSource(one, self.stop) for one in origins]
        self.is_live = not self.sources[-1].is_file
        self.listener: Listener | None = None
        self.packets = 0
        self.skipped: Counter[str] = Counter()
        self._unknown_links: set[str] = set()
        self.clock = self.time = 0
        """The last packet's, and on a silent link what a packet would get now."""
        self.lag = 0.0
        """How many seconds the reader has fallen behind since it last emptied its pipe."""

    def __iter__(self) -> Iterator[np.ndarray]:
        return filter(len, self.with_ticks())

    def with_ticks(self) -> Iterator[np.ndarray]:
        """Also give an empty batch several times a second while a pipe is silent."""
        if self._merged and len(self.sources) > 1 and all(source.is_file for source in self.sources):
            starts = {source: start for source in self.sources if (start := _first_time(source)) is not None}
            batches = interleaved([(start, self._batches(source)) for source, start in starts.items()])
        else:
            batches = (batch for source in self.sources for batch in self._batches(source))
        last_clock, last_time, least_delay = 0, 0, np.inf
        for batch in with_clocks(batches):
            pipe, silence = self.sources[-1].pipe, 0
            if len(batch):
                last_clock, last_time = int(batch["clock"][-1]), int(batch["time"][-1])
            elif pipe and last_time:  # A tick.
                silence = round((time.monotonic() - pipe.heard_at) * SECOND)
            self.clock, self.time = last_clock + silence, last_time + silence * 1000
            if pipe:
                # Measured against the packets' own pace, since a router's clock need not agree with ours.
                delay = time.monotonic() - self.clock / SECOND
                least_delay = delay if pipe.drained or silence else min(least_delay, delay)
                self.lag = delay - least_delay
            yield batch
        self._finish()

    def _batches(self, source: FrameSource) -> Iterator[np.ndarray]:
        batch, count = np.zeros(0, PACKET), 0
        for data, frames in source:
            if not len(frames):
                yield batch[:0]
                continue
            if count + len(frames) > len(batch):
                if count:
                    yield batch[:count]
                batch, count = np.zeros(BATCH if source.is_file else len(frames), PACKET), 0
                if source.is_file:
                    advance("Reading", (self.sources.index(source) + source.share_read) / len(self.sources))
            skips = np.empty(len(frames), np.int8)
            decoded = decode(data, frames, batch[count:], skips)
            if decoded < len(frames):
                self._count_skips(skips, frames["link"])
                frames = frames[skips == 0]
            if self.listener:
                self.listener(data, frames, batch[count : count + decoded])
            count, self.packets = count + decoded, self.packets + decoded
            if not source.is_file:
                yield batch[:count]
                batch, count = batch[:0], 0
        if count:
            yield batch[:count]

    def _count_skips(self, skips: np.ndarray, links: np.ndarray) -> None:
        for code, reason in SKIP_REASONS.items():
            self.skipped += Counter({reason: int(np.count_nonzero(skips == code))})
        for link, count in Counter(links[skips == UNKNOWN_LINK].tolist()).items():
            reason = f"unknown link type {link}" + (f" ({_LINK_NAMES[link]})" if link in _LINK_NAMES else "")
            self._unknown_links.add(reason)
            self.skipped[reason] += count

    def _finish(self) -> None:
        reasons = "; ".join(f"{count:,} {reason}" for reason, count in self.skipped.most_common())
        if self._unknown_links and not self.packets:
            raise InputError(
                f"{self.sources[0].name} has no packet that Antlion can read ({reasons}). "
                "Capture on an Ethernet, Wi-Fi or IP interface."
            )
        if self.skipped:
            note(f"Skipped {self.skipped.total():,} packet(s): {reasons}.")
