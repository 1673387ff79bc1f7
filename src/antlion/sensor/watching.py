"""From a model and captures to findings."""

from collections.abc import Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from antlion.packets.attacks import ATTACKS
from antlion.packets.capture import Capture, Paths
from antlion.packets.fields import PACKET, SECOND
from antlion.packets.interface import Interface
from antlion.sensor.allow import AllowList
from antlion.sensor.directory import Directory
from antlion.sensor.incidents import Finding, parse_device
from antlion.sensor.model import SensorModel
from antlion.sensor.naming import UNFAMILIAR
from antlion.sensor.screen import Screen
from antlion.sensor.watcher import Watcher

_IN_FLIGHT = SECOND
"""Timers run this late, since an earlier packet may still be on its way."""


class Watch:
    """One run of a model over a capture."""

    def __init__(
        self,
        model: Any,
        capture: Capture,
        allow: str | PathLike[str] | None = None,
        names: Mapping[str, str] = {},
        home_net: Sequence[str] = (),
    ) -> None:
        names = {parse_device(device, "--name"): name for device, name in names.items()}
        learned = isinstance(model, SensorModel)
        kinds = [attack.kind for attack in ATTACKS.values()] if learned else model.classes
        self.capture = capture
        self.screen = Screen(
            Directory(names, model.names if learned else {}),
            AllowList(Path(allow) if allow else None, names, [*kinds, UNFAMILIAR]),
        )
        capture.listener = self.screen.directory.hear
        self.watcher: Any
        if learned:
            model.require_usable(home_net)
            self.watcher = Watcher(model, self.screen)
        else:
            from antlion.sensor.trained import TrainedWatcher

            self.watcher = TrainedWatcher(model, self.screen, home_net)

    def rounds(self) -> Iterator[list[Finding]]:
        """The findings of each batch, and of each tick of a silent link."""
        if self.capture.is_live:
            list(self.watcher.add(np.zeros(0, PACKET)))  # Load the compiled loops before packets wait for them.
        for packets in self.capture.with_ticks():
            yield list(
                self.watcher.add(packets) if len(packets) else self.watcher.until(self.capture.clock - _IN_FLIGHT)
            )

    def reread(self, even_if_unchanged: bool = False) -> list[Finding]:
        """Take up changes to the allow-list, and end the incidents that it now covers."""
        return list(self.watcher.end(self.screen.allows)) if self.screen.allow.reread(even_if_unchanged) else []

    def __iter__(self) -> Iterator[Finding]:
        for findings in self.rounds():
            yield from findings
        yield from self.watcher.finish()


def watch(
    model: Any,
    captures: Paths | Interface,
    *,
    allow: str | PathLike[str] | None = None,
    names: Mapping[str, str] = {},
    home_net: Sequence[str] = (),
) -> Iterator[Finding]:
    """What `antlion watch` finds: each `Incident`, `IncidentEnd` and `NewDevice` as it happens.

    `allow` is an allow-list's file, and `names` maps MACs to your names for them.
    """
    return iter(Watch(model, Capture(captures, merged=True), allow, names, home_net))
