from math import log2, sqrt

import numpy as np
import pytest

from fofgraph.evaluation import metrics
from fofgraph.graph.links import Links

T_WITH_3_DEGREES = 3.182446  # from a table of Student's t, at 97.5%

# Held out: 5 and 6 for user 0; 5, 6, 7 and 8 for user 1; 9 for user 2; 4 for user 3.
HELD_OUT = Links.from_pairs(np.array([0, 0, 1, 1, 1, 1, 2, 3]), np.array([5, 6, 5, 6, 7, 8, 9, 4]), 10)
LISTS = [np.array(accounts, np.int32) for accounts in ([7, 5, 6], [8, 9, 5], [9], [])]


@pytest.fixture
def measured():
    return metrics.per_user(LISTS, np.arange(4), HELD_OUT, top=3)


def test_recall_is_over_all_held_out_follows_even_when_they_outnumber_the_list(measured):
    assert measured.recall.tolist() == [2 / 2, 2 / 4, 1 / 1, 0]


def test_precision_is_over_the_length_asked_for_even_when_the_list_is_short(measured):
    assert measured.precision.tolist() == [2 / 3, 2 / 3, 1 / 3, 0]


def test_ndcg_is_over_the_best_list_of_that_length(measured):
    first, second, third = 1, 1 / log2(3), 1 / 2
    expected = [(second + third) / (first + second), (first + third) / (first + second + third), 1, 0]
    assert measured.ndcg == pytest.approx(expected)


def test_hit_rate(measured):
    assert measured.hit_rate.tolist() == [1, 1, 1, 0]


def test_lists_belong_to_the_users_named():
    assert metrics.per_user(
        [np.array([4]), np.array([4])], np.array([2, 3]), HELD_OUT, 1
    ).recall.tolist() == [
        0,
        1,
    ]


def test_coverage_counts_each_account_once():
    assert metrics.coverage(LISTS, suggestable=8) == 5 / 8


def test_the_interval_of_a_mean():
    margin = T_WITH_3_DEGREES * sqrt(4 * 0.1**2 / 3) / sqrt(4)
    estimate = metrics.mean_share(np.array([0.4, 0.4, 0.6, 0.6]))
    assert estimate == pytest.approx((0.5, 0.5 - margin, 0.5 + margin))


def test_the_interval_of_a_share_stays_between_0_and_1():
    assert metrics.mean_share(np.array([0.0, 1.0])) == (0.5, 0, 1)


def test_the_interval_of_a_ratio_pairs_the_users():
    baseline = np.array([0.1, 0.2, 0.3, 0.4])
    assert metrics.ratio(2 * baseline, baseline) == pytest.approx((2, 2, 2))
    margin = T_WITH_3_DEGREES * sqrt(2 * 0.1**2 / 3) / sqrt(4) / 0.25
    assert metrics.ratio(np.array([0.3, 0.4, 0.6, 0.7]), baseline) == pytest.approx(
        (2, 2 - margin, 2 + margin)
    )


def test_there_is_no_ratio_to_nothing():
    assert metrics.ratio(np.ones(3), np.zeros(3)) is None


@pytest.mark.parametrize(("earlier", "expected"), [(2, 1.5), (1, 1.5 / 2), (3, 1.5 * 2 / 3)])
def test_what_to_expect_is_the_low_end_less_the_drift_between_two_splits(earlier, expected):
    assert metrics.cautious(metrics.Estimate(2, 1.5, 2.5), metrics.Estimate(earlier, 0, 9)) == expected
