"""What `learn` makes and `watch` uses."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from antlion.errors import InputError
from antlion.methods import model_file
from antlion.sensor.naming import Namer
from antlion.sensor.signals import EXTRACTORS, SIGNALS


@dataclass(frozen=True)
class SensorModel:
    """`identities`, `peaks` and `limits` have a row for each device."""

    signals: list[str]
    extractors: list[str]
    home_net: list[str]
    identities: np.ndarray = field(repr=False)
    peaks: np.ndarray = field(repr=False)
    limits: np.ndarray = field(repr=False)
    services: np.ndarray = field(repr=False)
    gateways: list[list[int]] = field(repr=False)
    """MAC and address."""
    clients: list[int] = field(repr=False)
    """The MACs of devices that use a gateway, and so are not one."""
    namer: Namer = field(repr=False)
    report: dict[str, Any] = field(repr=False)

    def __post_init__(self) -> None:
        table = len(self.identities), len(SIGNALS)
        fits = self.peaks.shape == self.limits.shape == table and self.identities.shape == (table[0], 2)
        if not (fits and self.signals == list(SIGNALS) and self.services.ndim == 1 and self.services.dtype == np.int64):
            raise ValueError("its devices do not hold together")

    @property
    def names(self) -> dict[str, str]:
        """The host names that DHCP gave in learning."""
        return {one["device"]: one["name"] for one in self.report["devices"] if one["name"]}

    def require_usable(self, home_net: Sequence[str] = ()) -> None:
        if self.extractors != EXTRACTORS:
            raise InputError("This model was learned with other versions of the features. Run `antlion learn` again.")
        if home_net and sorted(home_net) != sorted(self.home_net):
            raise InputError("This model was learned with another --home-net. Leave that out, or learn again with it.")

    def save(self, path: str | PathLike[str]) -> None:
        model_file.save(self, Path(path))
