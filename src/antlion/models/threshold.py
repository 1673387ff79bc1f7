"""Where to raise the alarm, given the scores of labelled rows."""

from typing import NamedTuple

import numpy as np


class Cut(NamedTuple):
    highest_passed: float
    tpr: float
    fpr: float


class Cuts:
    """A cut just above each normal score. An attack that has not been added yet counts as caught."""

    def __init__(self, normal: np.ndarray, attack_weight: int) -> None:
        self._scores, counts = np.unique(normal, return_counts=True)
        self._tnr = np.cumsum(counts) / len(normal)
        self._first_missed = np.zeros(len(self._scores) + 1)
        self._attack_weight = attack_weight

    def add(self, attack: np.ndarray, weights: np.ndarray) -> None:
        self._first_missed += np.bincount(self._scores.searchsorted(attack), weights, len(self._first_missed))

    def best(self) -> Cut:
        """By G-mean."""
        tpr = 1 - np.cumsum(self._first_missed[:-1]) / self._attack_weight
        best = np.argmax(tpr * self._tnr)
        return Cut(float(self._scores[best]), float(tpr[best]), float(1 - self._tnr[best]))


def threshold_for_rate(normal: np.ndarray, rate: float) -> float:
    """The lowest of these scores that a new normal row passes with a chance of at most `rate`; else the highest."""
    return float(np.sort(normal)[-max(int(rate * (len(normal) + 1)), 1)])


def best_threshold(normal: np.ndarray, attack: np.ndarray, attack_weights: np.ndarray) -> float:
    """The threshold of best G-mean, for scores that are 0 or more and an alarm on scores above it."""
    cuts = Cuts(normal, attack_weights.sum())
    cuts.add(attack, attack_weights)
    passed = cuts.best().highest_passed
    caught = attack[attack > passed]
    if not len(caught):
        return passed
    # Any value between the two scores the same here. The middle, on a log scale, leaves room on both sides.
    middle = np.sqrt(max(passed, caught.min() / 100) * caught.min())
    return float(middle) if passed < middle < caught.min() else passed
