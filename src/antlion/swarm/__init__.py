"""Optimisers, one to a file, and the driver that runs them."""

from antlion.errors import choose
from antlion.swarm.alo import alo
from antlion.swarm.random_search import random_search
from antlion.swarm.search import Optimizer
from antlion.swarm.ssa import ssa
from antlion.swarm.ssa_alo import ssa_alo

OPTIMIZERS: dict[str, Optimizer] = {"alo": alo, "random": random_search, "ssa": ssa, "ssa-alo": ssa_alo}


def find_optimizer(optimizer: str | Optimizer) -> Optimizer:
    return optimizer if callable(optimizer) else choose("optimizer", optimizer, OPTIMIZERS)
