import numpy as np


class Draws:
    """Stands in for a random generator, and hands out the given numbers in order."""

    def __init__(self, *values):
        self._values = [float(number) for value in values for number in np.ravel(value)]

    def random(self, size, dtype=float):
        count = int(np.prod(size))
        taken, self._values = self._values[:count], self._values[count:]
        return np.reshape(taken, size)

    standard_normal = random

    def integers(self, high, size, dtype=int):
        return self.random(size).astype(dtype)
