"""A tree says attack or normal; a network whose weights CWSA searches then names the attack."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.tree import DecisionTreeClassifier

from antlion.methods.method import Decisions, Fitted, Method, Paper
from antlion.methods.task import Task, convergence
from antlion.models.forest import Forest, Tree
from antlion.models.network import SwarmNetworkClassifier
from antlion.models.row_statistics import RowStatistics
from antlion.progress import note
from antlion.tables.names import key
from antlion.threads import in_pieces

_SOURCE_PORT = "(src|source)_port"
# CICFlowMeter's versions spell them differently.
FLOW_FEATURES = (
    _SOURCE_PORT,
    "(dst|destination)_port",
    "protocol",
    "flow_duration",
    "flow_byte?s[/_]?s",
    "flow_(pkts|packets)[/_]?s",
    *(f"flow_iat_{statistic}" for statistic in ("mean", "std", "max", "min")),
    "fwd_iat_tot(al)?",
    "fwd_iat_mean",
    *(f"subflow_{way}_{unit}" for way in ("fwd", "bwd") for unit in ("(pkts|packets)", "byte?s")),
)
_FEWEST_FLOW_FEATURES = 8
_TREE_ROWS = 300_000
_NETWORK_ROWS = 30_000
_MOST_LEAVES = 4096


@dataclass(frozen=True)
class BilevelModel:
    tree: Forest
    verdicts: np.ndarray
    """What the tree's outputs stand for: first the commonest attack class, then each normal class."""
    statistics: RowStatistics | None = None
    network: Any = None

    def __post_init__(self) -> None:
        # A model file is tried on one row, which may never reach level 2.
        if self.statistics and self.network:
            self.network.predict(self.statistics.joined(np.zeros((1, self.tree.n_features), np.float32)))

    def decide(self, rows: np.ndarray) -> Decisions:
        shares = self.tree(rows)
        flagged = shares[:, 0] > 0.5
        codes = np.where(flagged, self.verdicts[0], self.verdicts[1 + shares[:, 1:].argmax(axis=1)])
        statistics, network = self.statistics, self.network
        if statistics and network and flagged.any():
            codes[flagged] = network.predict(in_pieces(statistics.joined, rows[flagged], -1, size=4096))
        return Decisions(codes, shares[:, 0].astype(float))


def fit(task: Task, namer: Any = None) -> Fitted:
    """`namer` is a classifier for level 2, in place of the network."""
    rows, columns = task.sample(task.rows, _TREE_ROWS, "to grow the tree"), flow_columns(task)
    is_attack = task.is_attack(rows)
    labels = task.labels(rows)
    # Grown on every class, it finds each attack's own region. A split must earn its keep by the BIC.
    pruning = np.log2(len(rows)) / (2 * len(rows))
    tree = DecisionTreeClassifier(
        criterion="entropy", ccp_alpha=pruning, max_leaf_nodes=_MOST_LEAVES, random_state=task.seed()
    )
    tree.fit(task.matrix(rows, columns), labels)
    if len(columns) > (most := task.options.max_features or len(columns)):
        columns = np.sort(columns[np.argsort(-tree.feature_importances_, kind="stable")[:most]])
        tree.fit(task.matrix(rows, columns), labels)
    attack_sizes = np.bincount(labels[is_attack])
    is_normal = task.is_normal[tree.classes_]
    level_1 = _as_forest(tree, is_normal), np.append(attack_sizes.argmax(), tree.classes_[is_normal])
    if np.count_nonzero(attack_sizes) == 1:
        return Fitted(columns, BilevelModel(*level_1), {})

    attacks, names = task.labelled(task.sample(rows[is_attack], _NETWORK_ROWS, "to fit the network"), columns)
    statistics = RowStatistics.fit(attacks, task.matrix(rows[~is_attack], columns))
    if namer is not None:
        return Fitted(
            columns, BilevelModel(*level_1, statistics, clone(namer).fit(statistics.joined(attacks), names)), {}
        )
    network = SwarmNetworkClassifier(
        optimizer=task.options.optimizer or "cwsa", n_jobs=task.options.n_jobs, random_state=task.seed()
    )
    network.population, network.evaluations = task.budget(population=network.population, iterations=100)
    if task.options.as_published:
        network.descent_steps = 0
    network.fit(statistics.joined(attacks), names)
    details = {"weight_search": convergence(network.history_)}
    return Fitted(columns, BilevelModel(*level_1, statistics, network), details)


def flow_columns(task: Task) -> np.ndarray:
    """The paper's features that the table has or, if those are too few, all of its features."""
    wanted = re.compile("|".join(FLOW_FEATURES))
    columns = np.unique([place for name, place in task.column_places().items() if wanted.fullmatch(key(name))])
    if len(columns) >= _FEWEST_FLOW_FEATURES:
        return columns
    note(f"The table has {len(columns)} of the paper's 16 flow features, so bilevel starts from all features.")
    return np.arange(len(task.preprocessor.names))


def _as_forest(tree: DecisionTreeClassifier, is_normal: np.ndarray) -> Forest:
    nodes = tree.tree_
    by_class, sizes = nodes.value[:, 0], nodes.n_node_samples
    # Laplace's rule, so that a large pure leaf is surer than a leaf of one row.
    attack = (by_class[:, ~is_normal].sum(axis=1) * sizes + 1) / (sizes + 2)
    shares = np.column_stack([attack, by_class[:, is_normal]])
    arrays = Tree(nodes.feature, nodes.threshold, nodes.children_left, nodes.children_right, shares)
    return Forest.of([arrays], tree.n_features_in_, np.zeros(shares.shape[1]))


METHOD = Method(fit, Paper("minmax", spared=_SOURCE_PORT))
