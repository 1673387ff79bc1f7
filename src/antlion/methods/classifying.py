"""Any classifier as a method's model."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from antlion.methods.method import Decisions


@dataclass(frozen=True)
class ClassModel:
    """The classifier's classes are the table's class codes. The score is what it leaves for attacks."""

    classifier: Any
    is_normal: np.ndarray

    def decide(self, rows: np.ndarray) -> Decisions:
        return self.from_probabilities(self.classifier.predict_proba(rows))

    def from_probabilities(self, probabilities: np.ndarray) -> Decisions:
        codes = self.classifier.classes_
        score = np.clip(probabilities[:, ~self.is_normal[codes]].sum(axis=1), 0, 1)
        return Decisions(codes[probabilities.argmax(axis=1)], score)
