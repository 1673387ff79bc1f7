"""Optimisers, one to a file, and the driver that runs them."""

from antlion.errors import choose
from antlion.swarm import (
    aco,
    alo,
    aoa,
    bat,
    climb,
    cwsa,
    gwo,
    h3sc,
    hho,
    iaco,
    jaya,
    random_search,
    sca,
    sca_ssa,
    sea_lion,
    ssa,
    ssa_alo,
    woa,
)
from antlion.swarm.search import Optimizer

OPTIMIZERS: dict[str, Optimizer] = {
    "alo": alo.alo,
    "aoa": aoa.aoa,
    "bat": bat.bat,
    "cwsa": cwsa.cwsa,
    "gwo": gwo.gwo,
    "h3sc": h3sc.h3sc,
    "hho": hho.hho,
    "jaya": jaya.jaya,
    "random": random_search.random_search,
    "sca": sca.sca,
    "sca-ssa": sca_ssa.sca_ssa,
    "sea-lion": sea_lion.sea_lion,
    "ssa": ssa.ssa,
    "ssa-alo": ssa_alo.ssa_alo,
    "woa": woa.woa,
}
SUBSET_SEARCHES: dict[str, Optimizer] = {"aco": aco.aco, "climb": climb.climb, "iaco": iaco.iaco}
"""These only choose features."""


def find_optimizer(optimizer: str | Optimizer) -> Optimizer:
    return optimizer if callable(optimizer) else choose("optimizer", optimizer, OPTIMIZERS | SUBSET_SEARCHES)
