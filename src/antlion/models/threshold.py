"""Where to raise the alarm, given the scores of labelled rows."""

from typing import NamedTuple

import numpy as np


class Cut(NamedTuple):
    threshold: float
    tpr: float
    fpr: float


def best_cut(normal: np.ndarray, attack: np.ndarray) -> Cut:
    """The threshold of best G-mean, for scores that are 0 or more and an alarm on scores above it."""
    normal, attack = np.sort(normal), np.sort(attack)
    caught = len(attack) - np.searchsorted(attack, normal, side="right")
    passed = np.searchsorted(normal, normal, side="right")
    best = np.argmax(caught * passed)
    highest_passed = normal[best]
    lowest_caught = attack[-caught[best]] if caught[best] else highest_passed
    # Any value between the two scores the same here. The middle, on a log scale, leaves room on both sides.
    middle = np.sqrt(max(highest_passed, lowest_caught / 100) * lowest_caught)
    threshold = middle if highest_passed < middle < lowest_caught else highest_passed
    return Cut(float(threshold), caught[best] / len(attack), 1 - passed[best] / len(normal))
