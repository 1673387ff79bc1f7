"""Unlike classifiers, boosted in turn, that vote by their AdaBoost weights."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone

from antlion.errors import InputError, require_count
from antlion.models.anfis import ANFISClassifier
from antlion.models.base import Classifier, query_rows, repeatable, seeded, with_seed
from antlion.models.distance_tree import DistanceTreeClassifier
from antlion.models.svm import MahalanobisSVC
from antlion.progress import advance
from antlion.tables.split import assign_folds, group_equal_rows
from antlion.threads import threads

MOST_WEIGHT = 0.45


class BoostedVoteClassifier(Classifier):
    """The MLEID ensemble: by default a distance tree, ANFIS and a Mahalanobis SVM. `members` are (name, estimator).

    A member's out-of-fold error e gives it the weight log((1 - e) / e) + log(classes - 1), and the rows that
    it got wrong count exp(learning_rate x that weight) times more for the next. Members split their votes
    by their probabilities. Among three or more, none gets over 45%: a sure member can sway two that
    are unsure, but never two that are sure.

    After `fit`, `weights_` and `scores_` hold each member's share of the vote and its out-of-fold accuracy.
    """

    STORED = ("classes_", "n_features_in_", "names_", "members_", "weights_")

    def __init__(
        self,
        members: list[tuple[str, Any]] | None = None,
        folds: int = 3,
        learning_rate: float = 0.25,
        n_jobs: int | None = -1,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.members = members
        self.folds = folds
        self.learning_rate = learning_rate
        self.n_jobs = n_jobs
        self.random_state = random_state

    @repeatable
    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        require_count("folds", self.folds, least=2)
        rows, codes, given = self._weighted_rows(X, y, sample_weight)
        if len(np.unique(codes)) < 2:
            raise InputError("A vote needs two classes, and the rows that have weight hold one class.")
        rng = seeded(self.random_state)
        fold = assign_folds(group_equal_rows(rows), codes, self.folds, rng)
        default = [("tree", DistanceTreeClassifier()), ("anfis", ANFISClassifier()), ("svm", MahalanobisSVC())]
        members = dict(self.members or default)
        if len(members) < len(self.members or default):
            raise InputError("Each member needs a name of its own.")
        self.names_, self.members_, scores, says, weights = list(members), [], [], [], given
        for number, (name, member) in enumerate(members.items()):
            advance(f"Fitting {name}", number / len(members))
            fitted, wrong = self._fit_member(
                with_seed(member, int(rng.integers(2**31))), rows, self.classes_[codes], weights, fold
            )
            # Judged on the rows as given: on the reweighted ones, the first member would outvote all that follow.
            error = (given @ wrong + 0.5) / (given.sum() + 1)
            say = max(np.log((1 - error) / error * (len(self.classes_) - 1)), 1e-3)
            weights = weights * np.exp(self.learning_rate * say * wrong)
            weights *= given.sum() / weights.sum()
            self.members_.append(fitted)
            scores.append(1 - np.average(wrong, weights=given))
            says.append(say)
        self.scores_, self.weights_ = np.array(scores), _capped(np.array(says))
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        return self.vote(self.ballots(X))

    def ballots(self, X: ArrayLike) -> np.ndarray:
        """Each member's probabilities: member, row, class."""
        rows = query_rows(self, X)
        ballots = np.zeros((len(self.members_), len(rows), len(self.classes_)))
        for ballot, member in zip(ballots, self.members_, strict=True):
            ballot[:, self.classes_.searchsorted(member.classes_)] = member.predict_proba(rows)
        return ballots

    def vote(self, ballots: np.ndarray) -> np.ndarray:
        return np.average(ballots, axis=0, weights=self.weights_)

    def _fit_member(
        self, member: Any, rows: np.ndarray, labels: np.ndarray, weights: np.ndarray, fold: np.ndarray
    ) -> tuple[Any, np.ndarray]:
        """The member fitted on every row, and the rows that it gets wrong when it has not seen them."""
        wrong = np.ones(len(rows), bool)

        def fit_without(number: int) -> Any:
            held = fold == number
            if len(np.unique(labels[~held])) < 2:
                return None
            fitted = clone(member).fit(rows[~held], labels[~held], sample_weight=weights[~held])
            if held.any():
                wrong[held] = fitted.predict(rows[held]) != labels[held]
            return fitted

        with threads(self.n_jobs) as mapper:
            whole, *_ = mapper(fit_without, [-1, *np.unique(fold)])
        return whole, wrong


def _capped(says: np.ndarray) -> np.ndarray:
    shares = says / says.sum()
    while len(shares) > 2 and shares.max() > MOST_WEIGHT + 1e-12:
        full = shares >= MOST_WEIGHT
        shares = np.where(full, MOST_WEIGHT, shares * (1 - MOST_WEIGHT * full.sum()) / shares[~full].sum())
    return shares
