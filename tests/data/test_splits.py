import numpy as np
import pytest
from numpy.testing import assert_array_equal

from bayeslab.data.generators import Points
from bayeslab.data.splits import MOST_HELD_OUT, split_table

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def table(zeros, ones):
    """Sorted by class, as tables often are. The one feature is the row's number."""
    return Points(np.arange(zeros + ones, dtype=float)[:, None], np.repeat([0.0, 1.0], [zeros, ones]))


@pytest.mark.parametrize(("zeros", "ones"), [(1, 0), (1, 1), (0, 50), (60, 40), (990, 10), (13, 8)])
def test_every_row_lands_in_one_split_with_its_label_and_each_class_is_shared_out(zeros, ones):
    splits, available = split_table(table(zeros, ones), 2000, seed=0)
    assert sorted(np.concatenate([split.X[:, 0] for split in splits])) == list(range(zeros + ones))
    assert available == len(splits[0].y)
    for (X, y), share in zip(splits, (0.6, 0.2, 0.2), strict=True):
        assert_array_equal(y, X[:, 0] >= zeros)
        assert abs(y.sum() - share * ones) < 1
        assert abs((1 - y).sum() - share * zeros) < 1


@pytest.mark.parametrize("most", [2, 10, 101, 599])
def test_a_subsample_is_a_stratified_prefix_and_leaves_the_held_out_rows_alone(most):
    (whole, *held), _ = split_table(table(900, 100), 2000, seed=3)
    (train, *same), available = split_table(table(900, 100), most, seed=3)
    assert (len(train.y), available) == (most, 600)
    assert_array_equal(train.X, whole.X[:most])
    assert 0 < train.y.sum() < 0.1 * most + 2
    assert train.y.sum() > 0.1 * most - 2
    assert_array_equal(same[0].X, held[0].X)
    assert_array_equal(same[1].X, held[1].X)


def test_a_link_gives_the_same_rows_in_every_release_and_another_seed_gives_others():
    first, other = (split_table(table(12, 8), 6, seed)[0][0].X[:, 0].tolist() for seed in (1, 2))
    assert first == [3, 16, 10, 17, 4, 7]
    assert other != first


def test_held_out_rows_are_capped():
    splits, available = split_table(table(20_000, 20_000), 2000, seed=0)
    assert [len(split.y) for split in splits] == [2000, MOST_HELD_OUT, MOST_HELD_OUT]
    assert available == 24_000


def test_soft_labels_are_kept_as_they_are():
    y = np.linspace(0, 1, 50)
    for split in split_table(Points(y[:, None], y), 2000, seed=0)[0]:
        assert_array_equal(split.y, split.X[:, 0])
        assert np.mean(split.y > 0.5) == 0.5


def test_any_number_of_classes_is_stratified():
    y = np.repeat([0.0, 1, 2, 3, 4, 5], sizes := [100, 50, 25, 10, 5, 200])
    splits, _ = split_table(Points(y[:, None], y), 2000, seed=0)
    for (X, labels), share in zip(splits, (0.6, 0.2, 0.2), strict=True):
        assert_array_equal(X[:, 0], labels)
        assert np.bincount(labels.astype(int)) == pytest.approx(share * np.array(sizes))
    assert set(splits[0].y[:6]) == set(y)
