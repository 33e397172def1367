"""k nearest neighbours by dot product, in little over half the multiplications.

The dot product is symmetric. So find the top k within each half of the rows recursively, then score
each pair across the halves once, and keep it if it reaches either row's lower bound.
"""

import numpy as np

from tidytf._kernels.grouping import Codes
from tidytf._kernels.similarity import sparse_matmul
from tidytf._kernels.similarity.pair_selection import Selection, compute_dot_products
from tidytf._kernels.similarity.sparse_matmul import Matrix, Postings, Scores
from tidytf._utils import parallel
from tidytf._utils.typing import Floats, Mask

_MAX_UNSPLIT_ROWS = 3000  # at or below this row count, splitting costs more than it saves
_MAX_TOP_K = 100  # above this k, sorting the candidates costs more than splitting saves


def find_nearest_neighbors(
    matrix: Matrix, selection: Selection, is_common: Mask | None = None
) -> Scores:
    """Return the dot products between the rows of `matrix` that `selection` retains."""
    row_count = matrix.shape[0]
    k = selection.relaxed_top_k
    full_postings = Postings.from_matrix(matrix, is_common)
    if (
        k is None
        or k > _MAX_TOP_K
        or row_count <= _MAX_UNSPLIT_ROWS
        or not full_postings.is_dense(full_postings.count_multiplications(matrix))
    ):
        return compute_dot_products(matrix, full_postings, selection)
    is_common = full_postings.is_common  # shared, so that equal rows get bit-identical scores
    del full_postings
    half = row_count // 2
    first, second = matrix[:half], matrix[half:]
    left, right, values = find_nearest_neighbors(second, selection, is_common)
    top_pairs = Scores.concat(
        [
            find_nearest_neighbors(first, selection, is_common),
            Scores(left + half, right + half, values),
        ]
    )
    lower_bounds = _compute_lower_bounds(top_pairs, row_count, selection)
    postings = Postings.from_matrix(second, is_common)

    def score_cross_pairs(rows: slice) -> Scores:
        thresholds = np.minimum.outer(lower_bounds[rows], lower_bounds[half:])
        left, right, values = sparse_matmul.select_candidates(
            postings.multiply_dense(first[rows]), None, thresholds
        )
        left, right = left.astype(np.int32) + rows.start, right.astype(np.int32) + half
        directions = Scores(left, right, values), Scores(right, left, values)
        return Scores.concat(
            merge_scores([pairs.take(values >= lower_bounds[pairs.left])]) for pairs in directions
        )

    def merge_scores(parts: list[Scores]) -> Scores:
        scores = Scores.concat(parts)
        order = sparse_matmul.argsort_pairs(scores.left, scores.right, (row_count, row_count))
        return selection.filter_pairs(np.arange(row_count, dtype=np.int32), scores.take(order))

    blocks = sparse_matmul.partition_by_cost(np.arange(half + 1) * (row_count - half))
    parts, pending_count = [top_pairs], 0
    for part in parallel.stream_blocks(score_cross_pairs, blocks):
        parts.append(part)
        pending_count += len(part.left)
        if pending_count > k * row_count:  # e.g. many duplicate rows
            parts, pending_count = [merge_scores(parts)], 0
            lower_bounds = _compute_lower_bounds(parts[0], row_count, selection)
    return merge_scores(parts)


def _compute_lower_bounds(top_pairs: Scores, row_count: int, selection: Selection) -> Floats:
    """Return, for each row, the score below which a pair cannot enter its top k."""
    lower_bounds = np.full(
        row_count, -np.inf if selection.relaxed_min_value is None else selection.relaxed_min_value
    )
    pair_counts = Codes(top_pairs.left, row_count).sum_by_code()
    kth_pairs = top_pairs.take((np.cumsum(pair_counts) - 1)[pair_counts == selection.top_k])
    # The lower row index wins a tie, and the rows of the first half are processed in order.
    wins_ties = kth_pairs.right < row_count // 2
    lower_bounds[kth_pairs.left] = kth_pairs.values + np.where(
        wins_ties, sparse_matmul.TIE_TOLERANCE / 4, -sparse_matmul.TIE_TOLERANCE
    )
    return lower_bounds
