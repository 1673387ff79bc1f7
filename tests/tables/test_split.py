import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from antlion import InputError
from antlion.tables.audit import ColumnChoices, audit
from antlion.tables.partition import Splitter, group_column
from antlion.tables.split import assign_folds, group_equal_rows, hold_out, stratified_sample


@given(st.integers(0, 10_000), st.floats(0.05, 0.95), st.booleans())
def test_equal_rows_stay_on_one_side(seed, share, ordered):
    rng = np.random.default_rng(seed)
    rows, labels = rng.integers(-2, 3, (150, 3)) * rng.choice([-1.0, 1.0], (150, 3)), rng.integers(0, 3, 150)
    groups = group_equal_rows(rows)
    for sides in (hold_out(groups, labels, share, None if ordered else rng), assign_folds(groups, labels, 4, rng)):
        assert len({(tuple(row), side) for row, side in zip(rows, sides, strict=True)}) == len(set(map(tuple, rows)))


def test_each_class_gives_its_share_but_never_its_only_row(rng):
    labels = np.repeat([0, 1, 2, 3], [100, 10, 2, 1])
    assert np.bincount(labels, hold_out(np.arange(113), labels, 0.2, rng)).tolist() == [20, 2, 1, 0]


def test_an_ordered_split_takes_the_last_rows_and_repeats_follow_the_first():
    groups = group_equal_rows(np.array([[1], [2], [3], [4], [1]]))
    assert hold_out(groups, np.zeros(5, int), 0.25, None).tolist() == [False, False, False, True, False]


def test_a_sample_keeps_rare_classes(rng):
    labels = np.repeat([0, 1, 2], [100_000, 20_000, 7])
    sizes = np.bincount(labels[stratified_sample(labels, 1000, rng)])
    assert 997 <= sizes.sum() <= 1000
    assert sizes[2] == 7
    assert sizes[0] > 3 * sizes[1]


def held_devices(flows, how, rng):
    table = flows.with_columns(device=pl.Series(np.array(list("abcde"))[np.arange(flows.height) % 5]))
    dataset = audit(table, ColumnChoices(group=group_column(how)))
    assert dataset.dropped["device"] == "defines the split"
    is_test = Splitter(dataset, how, dataset.equal_to, rng).test_rows(0.2, 0.2)
    return set(table["device"].filter(is_test)), set(table["device"].filter(~is_test))


def test_groups_are_held_out_whole(flows, rng):
    held, kept = held_devices(flows, "group:device", rng)
    assert (len(held), len(kept)) == (1, 4)
    assert held_devices(flows, "group:device=c", rng) == ({"c"}, set("abde"))


@pytest.mark.parametrize(
    ("how", "message"), [("random", "no split"), ("group:", "no split"), ("group:device=z", "No row has 'z'")]
)
def test_a_bad_split_is_named(flows, rng, how, message):
    with pytest.raises(InputError, match=message):
        held_devices(flows, how, rng)
