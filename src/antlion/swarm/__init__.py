"""Optimisers, one to a file, and the driver that runs them."""

from antlion.errors import choose
from antlion.swarm import alo, random_search, ssa, ssa_alo
from antlion.swarm.search import Optimizer

OPTIMIZERS: dict[str, Optimizer] = {
    "alo": alo.alo,
    "random": random_search.random_search,
    "ssa": ssa.ssa,
    "ssa-alo": ssa_alo.ssa_alo,
}


def find_optimizer(optimizer: str | Optimizer) -> Optimizer:
    return optimizer if callable(optimizer) else choose("optimizer", optimizer, OPTIMIZERS)
