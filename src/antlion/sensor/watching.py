"""From a model and captures to findings."""

from collections.abc import Iterator
from typing import Any

from antlion.errors import InputError
from antlion.packets.capture import Capture, Paths
from antlion.sensor.incidents import Finding
from antlion.sensor.model import SensorModel
from antlion.sensor.signals import EXTRACTORS
from antlion.sensor.watcher import Watcher


def watch(model: Any, captures: Paths | Capture) -> Iterator[Finding]:
    """What `antlion watch` does: each `Incident`, `IncidentEnd` and `NewDevice` as it happens."""
    capture = captures if isinstance(captures, Capture) else Capture(captures, merged=True)
    if isinstance(model, SensorModel):
        if model.extractors != EXTRACTORS:
            raise InputError("This model was learned with other versions of the features. Run `antlion learn` again.")
        return _findings(Watcher(model), capture)
    from antlion.sensor.trained import TrainedWatcher

    return _findings(TrainedWatcher(model), capture)


def _findings(watcher: Any, capture: Capture) -> Iterator[Finding]:
    for packets in capture:
        yield from watcher.add(packets)
    yield from watcher.finish()
