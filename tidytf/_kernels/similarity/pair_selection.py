"""Blockwise scoring and filtering of item pairs, so that only selected pairs stay in memory."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tidytf._kernels.grouping import Codes, compute_offsets, find_row_indices
from tidytf._kernels.similarity import sparse_matmul
from tidytf._kernels.similarity.sparse_matmul import Matrix, Postings, Scores
from tidytf._utils import parallel
from tidytf._utils.memory import MemoryBudget, is_within_limit
from tidytf._utils.typing import Ints

DECIMALS = 12
"""Rounding makes equal items score exactly 1, and ties independent of the summation order."""

_PAIR_BUDGET = MemoryBudget(
    "pairs",
    64,
    "Keep fewer with top_k= or min_value= (or max_value=), or drop the rare items first.",
)
MIN_RELATIVE_STD = 1e-14  # a standard deviation below this fraction of the mean is rounding error
_SAMPLE_SIZE = 64  # items; estimates the pair count to within about 10%


@dataclass(frozen=True)
class Selection:
    """The criteria for retaining a pair."""

    upper: bool
    diag: bool
    top_k: int | None
    min_value: float | None
    min_count: int = 0
    """The minimum number of shared features. The measures that support it apply it themselves."""
    zeros: bool = False
    decimals: int | None = DECIMALS

    @property
    def relaxed_top_k(self) -> int | None:
        """A `top_k` that is safe to apply before the other criteria."""
        return self.top_k + 1 if self.top_k is not None and self.upper else None

    @property
    def relaxed_min_value(self) -> float | None:
        """A `min_value` that is safe to apply before rounding."""
        return None if self.min_value is None else self.min_value - 10.0**-DECIMALS

    def filter_pairs(self, items: Ints, scores: Scores) -> Scores:
        """Return the pairs of `scores` that meet the criteria. `scores.left` indexes `items`."""
        left, right = items[scores.left], scores.right
        values = scores.values if self.decimals is None else scores.values.round(self.decimals)
        is_selected = np.ones(len(values), bool) if self.zeros else values != 0
        if self.min_value is not None or self.top_k is not None:  # also drops NaN
            is_selected &= values >= (-np.inf if self.min_value is None else self.min_value)
        if not self.diag:
            is_selected &= left != right
        if not self.upper:
            is_selected &= left <= right
        selected = Scores(left, right, values).take(is_selected)
        return selected if self.top_k is None else selected.select_top_k(self.top_k)


class Items(NamedTuple):
    """An item-by-feature matrix in which no two groups share a row or a column.

    The rows are sorted by group.
    """

    matrix: Matrix
    group: Codes
    features: Ints
    """The number of features in each group."""


def score_in_blocks(
    score_block: Callable[[Ints], Scores], cost_offsets: Ints, selection: Selection
) -> Scores:
    """Score blocks of items in parallel, and return the pairs that `selection` retains.

    `cost_offsets` is the cumulative upper bound on the pair count per item.
    """
    items = np.arange(len(cost_offsets) - 1, dtype=np.int32)

    def select_pairs(block: Ints) -> Scores:
        return selection.filter_pairs(block, score_block(block))

    max_pair_count = min(cost_offsets[-1], len(items) * (selection.top_k or len(items)))
    if not is_within_limit(max_pair_count * _PAIR_BUDGET.bytes_per_row):
        # Sample items in proportion to their costs, so that no single item dominates the estimate.
        sample_positions = (np.arange(_SAMPLE_SIZE) + 0.5) / _SAMPLE_SIZE * cost_offsets[-1]
        sample = items[find_row_indices(cost_offsets, sample_positions)]
        pair_counts = np.array([len(select_pairs(item).left) for item in sample[:, None]])
        _PAIR_BUDGET.check_estimate(
            np.mean(pair_counts / np.diff(cost_offsets)[sample]) * cost_offsets[-1]
        )
    blocks = [items[rows] for rows in sparse_matmul.partition_by_cost(cost_offsets)]
    return Scores.concat_within_budget(parallel.stream_blocks(select_pairs, blocks), _PAIR_BUDGET)


def compute_dot_products(matrix: Matrix, postings: Postings, selection: Selection) -> Scores:
    """Return the selected nonzero dot products of the rows of `matrix` with those of `postings`."""

    def score_block(block: Ints) -> Scores:
        return postings.multiply_rows(
            matrix[block], selection.relaxed_top_k, selection.relaxed_min_value
        )

    return score_in_blocks(score_block, postings.compute_cost_offsets(matrix), selection)


def get_group_ranges(items: Items) -> tuple[Ints, Ints]:
    """Return, for each item, the index of its group's first item and the size of its group."""
    bounds = compute_offsets(items.group.sum_by_code())
    return bounds[items.group.values], np.diff(bounds)[items.group.values]
