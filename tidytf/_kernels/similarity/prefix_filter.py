"""Exact all-pairs cosine search with prefix filtering, which skips the costly common features.

Features are sorted by descending frequency. A row's *prefix* is its longest leading part whose norm
is below a fraction of the threshold; the remainder is its *suffix*. Of two rows, the prefix that
ends later contributes at most its norm to the cosine, and all other common features are in both
suffixes. So cosine <= suffix . suffix + the larger prefix norm, and only pairs whose suffixes
overlap and whose bound reaches the threshold need an exact cosine.
"""

import numpy as np

from tidytf._kernels.grouping import compute_offsets
from tidytf._kernels.similarity import sparse_matmul
from tidytf._kernels.similarity.sparse_matmul import Matrix, Postings, Scores
from tidytf._utils.typing import Ints

_PREFIX_NORM_RATIO = 0.75  # longer prefixes skip more features, but leave more pairs to verify
_PAIR_COST = 16  # cost per entry of verifying one pair, in multiplications of a full product
_TOLERANCE = 1e-7  # for rounding error in cumulative sums


class CosinePruner:
    """Scores the pairs of unit-norm rows whose cosine may reach a threshold."""

    MIN_THRESHOLD = 0.2
    """Below this threshold the prefixes are too short to save work."""

    def __init__(self, matrix: Matrix, threshold: float) -> None:
        self._matrix, self._threshold = matrix, threshold
        self._postings = Postings.from_matrix(matrix)
        frequency_order = np.argsort(-self._postings.sizes, kind="stable")
        ordered = self._postings.by_column[frequency_order].T.tocsr()
        lengths = np.diff(ordered.indptr)
        # Each row's squares sum to 1, so subtracting 1 at each row start resets the cumulative sum.
        squares = ordered.data**2
        row_starts = ordered.indptr[:-1][lengths > 0]
        increments = squares.copy()
        increments[row_starts[1:]] -= 1
        in_prefix = np.cumsum(increments) < (_PREFIX_NORM_RATIO * threshold) ** 2
        self._prefix_norms = np.zeros(len(lengths))
        self._prefix_norms[lengths > 0] = np.sqrt(np.add.reduceat(squares * in_prefix, row_starts))
        self._suffixes = sparse_matmul.filter_entries(ordered, ~in_prefix)
        self._suffix_postings = Postings.from_matrix(self._suffixes)

    def compute_cost_offsets(self) -> Ints:
        """Return the cumulative row costs, for partitioning the rows into blocks."""
        return self._suffix_postings.compute_cost_offsets(self._suffixes)

    def score_items(self, items: Ints) -> Scores:
        """Return the cosines of `items` with the rows that may reach the threshold."""
        overlaps = sparse_matmul.get_entries(
            self._suffixes[items] @ self._suffix_postings.by_column
        )
        prefix_bounds = np.maximum(
            self._prefix_norms[items][overlaps.left], self._prefix_norms[overlaps.right]
        )
        left, right, _ = overlaps.take(
            overlaps.values + prefix_bounds >= self._threshold - _TOLERANCE
        )
        rows, lengths = self._matrix[items], np.diff(self._matrix.indptr)
        costs = lengths[items][left] + lengths[right]
        if _PAIR_COST * costs.sum() > self._postings.count_multiplications(rows).sum():
            return self._score_unpruned(rows)
        order = sparse_matmul.argsort_pairs(left, right, (len(items), len(lengths)))
        left, right = left[order], right[order]
        blocks = sparse_matmul.partition_by_cost(compute_offsets(costs[order]))
        cosines = [rows[left[p]].multiply(self._matrix[right[p]]).sum(axis=1) for p in blocks]
        return Scores(left, right, np.concatenate(cosines))

    def _score_unpruned(self, rows: Matrix) -> Scores:
        """Compute the full product, for when too many candidates remain to verify individually."""
        block_scores = []
        for block in sparse_matmul.partition_by_cost(self._postings.compute_cost_offsets(rows)):
            left, right, values = self._postings.multiply_rows(rows[block], None, self._threshold)
            block_scores.append(
                Scores(left + block.start, right, values).take(values >= self._threshold)
            )
        return Scores.concat(block_scores)
