"""Benjamini-Hochberg false discovery rate (FDR), per family of tests."""

from typing import NamedTuple

import numpy as np

from tidytf._kernels.grouping import Codes, MultiMap
from tidytf._utils.typing import Array, Floats


class QValueSteps(NamedTuple):
    """The q-value as a step function of the p-value. It is small even for many tests."""

    max_p: Floats
    q: Floats

    @classmethod
    def from_p_values(cls, p: Floats, test_count: int) -> QValueSteps:
        """Build the step function for `test_count` tests. Tests absent from `p` have p = 1."""
        p = np.sort(p)
        q = np.minimum.accumulate(np.append(p * test_count / np.arange(1, len(p) + 1), [1])[::-1])[
            ::-1
        ]
        step_ends = np.flatnonzero(q[:-1] < q[1:])
        return cls(p[step_ends], np.append(q[step_ends], [1]))


def compute_steps(p: Floats, family: Codes, test_counts: Array) -> list[QValueSteps]:
    """Return the step function of each family, where family i has `test_counts[i]` tests."""
    return [
        QValueSteps.from_p_values(p[rows], count)
        for rows, count in zip(_split_rows(family), test_counts, strict=True)
    ]


def compute_q_values(p: Floats, family: Codes, family_steps: list[QValueSteps]) -> Floats:
    """Return the q-value of each p-value in `p`, from the step function of its family."""
    q = np.ones(len(p))
    for rows, step_function in zip(_split_rows(family), family_steps, strict=True):
        q[rows] = step_function.q[np.searchsorted(step_function.max_p, p[rows])]
    return q


def _split_rows(family: Codes) -> list[Array]:
    rows, offsets = MultiMap.from_pairs(family.values, np.arange(len(family.values)), family.size)
    return np.split(rows, offsets[1:])[:-1]
