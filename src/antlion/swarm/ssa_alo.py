"""The SSA–ALO hybrid (algorithm 3 of its paper): ants hunt as in ALO, then the ant lions swim as salps."""

from antlion.swarm.alo import hunt
from antlion.swarm.search import Ask, Search, Steps
from antlion.swarm.ssa import move_chain


def ssa_alo(search: Search) -> Steps:
    antlions = search.scatter(search.population)
    while True:
        fitness = yield Ask(antlions)
        antlions, fitness = yield from hunt(search, antlions, fitness)
        antlions = move_chain(antlions, search.best, search.progress, search.rng)
