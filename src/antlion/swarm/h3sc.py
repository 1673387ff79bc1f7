"""H3SC: every hawk has a group of sine-cosine agents below it, and hunts from the best place that they find."""

import numpy as np

from antlion.swarm.hho import hunt
from antlion.swarm.sca import move_agents
from antlion.swarm.search import Ask, Search, Steps, keep_better

AGENTS_PER_HAWK = 3


def h3sc(search: Search) -> Steps:
    hawks = search.scatter(search.population)
    fitness = yield Ask(hawks)
    each = np.arange(len(hawks))
    while True:
        agents = move_agents(
            hawks.repeat(AGENTS_PER_HAWK, axis=0), search.best, search.progress, search.rng, search.origin
        )
        found = yield Ask(agents, fitness.repeat(AGENTS_PER_HAWK))
        best = each * AGENTS_PER_HAWK + found.reshape(-1, AGENTS_PER_HAWK).argmin(axis=1)
        hawks, fitness = yield from hunt(search, *keep_better(hawks, fitness, agents[best], found[best]))
