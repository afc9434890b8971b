from itertools import product

import numpy as np
import pytest

from models.fields.counts import COUNTS, sum_over_sets


def test_the_sums_are_those_of_listing_every_set():
    contracts, count_weights = [[0.5], [2.0, -1.0, 0.3, -4.0]], np.array([[-1.0, 0.5, 2.0], [0.3, -2.0, 1.5]])
    found = sum_over_sets(np.concatenate(contracts), np.array([0, 1]), count_weights)
    options = []
    for number, scores in enumerate(contracts):
        sets = np.array(list(product((0, 1), repeat=len(scores))))
        sizes = sets.sum(axis=1)
        odds = np.exp(sets @ scores + np.append(count_weights[number], [0, 0])[sizes])
        options += list(odds @ sets / odds.sum())
        assert found.log_total[number] == pytest.approx(np.log(odds.sum()))
        assert found.counts[number] == pytest.approx([odds[sizes == size].sum() / odds.sum() for size in range(COUNTS)])
    assert found.options == pytest.approx(options)
