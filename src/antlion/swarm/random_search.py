"""Independent random positions: the baseline that every optimiser has to beat."""

from antlion.swarm.search import Ask, Search, Steps


def random_search(search: Search) -> Steps:
    while True:
        yield Ask(search.scatter(search.population), search.best_fitness)
