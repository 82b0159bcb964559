"""Whether two samples could come from one distribution."""

from collections import Counter

import numpy as np
from scipy import stats


def p_value(first, second):
    """Of a chi-squared test, in which rare outcomes are pooled."""
    counts = Counter(first), Counter(second)
    common = [kind for kind, count in (counts[0] + counts[1]).items() if count >= 20]
    table = [[c[kind] for kind in common] + [c.total() - sum(c[k] for k in common)] for c in counts]
    table = np.array(table)[:, np.sum(table, axis=0) > 0]
    assert table.shape[1] > 2
    return stats.chi2_contingency(table).pvalue


def assert_same_distribution(first, second):
    assert p_value(first, second) > 1e-4
