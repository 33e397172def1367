"""Exact top-k retrieval with MaxScore-style dynamic pruning.

Documents are first scored on a query's rare terms. The common terms add at most the sum of their
maximum weights, so a document further than that below the k-th score is pruned. All weights must be
non-negative.
"""

import numpy as np

from tidytf._kernels.grouping import (
    Codes,
    MultiMap,
    compute_offsets,
    estimate_kth_largest,
    find_row_indices,
    repeat_per_row,
)
from tidytf._kernels.similarity import sparse_matmul
from tidytf._kernels.similarity.sparse_matmul import Matrix, Postings, Scores
from tidytf._utils.typing import Floats, Ints, Mask

_MAX_COMMON_TERMS = 8  # per query: with more, the upper bound prunes few documents


def find_eligible_queries(queries: Matrix, postings: Postings, k: int) -> tuple[Mask, Ints]:
    """Return a mask of the queries that are eligible for pruning, and their costs in cells."""
    is_common = postings.is_common[queries.indices]
    common_counts = np.diff(compute_offsets(is_common)[queries.indptr])
    multiplications = postings.count_multiplications(
        sparse_matmul.filter_entries(queries, ~is_common)
    )
    return (common_counts <= _MAX_COMMON_TERMS) & (
        multiplications >= k
    ), sparse_matmul.SPARSE_COST * multiplications


def retrieve_top_k(queries: Matrix, postings: Postings, k: int) -> tuple[Scores, Mask]:
    """Return the top `k` hits of the queries that pruning resolves, and a mask of those queries."""
    columns, weights = postings.common_columns
    common = queries[:, columns]
    rare = (
        sparse_matmul.filter_entries(queries, ~postings.is_common[queries.indices])
        @ postings.by_column
    )

    def score_candidates(lower_bounds: Floats) -> Scores:
        cells = np.flatnonzero(rare.data >= repeat_per_row(lower_bounds, rare.indptr))
        query, document = find_row_indices(rare.indptr, cells), rare.indices[cells]
        pair, term = MultiMap(np.arange(common.nnz), common.indptr).lookup_values(query)
        contributions = common.data[term] * weights[common.indices[term], document[pair]]
        return Scores(
            query, document, Codes(pair, len(cells)).sum_by_code(contributions) + rare.data[cells]
        )

    initial_hits = score_candidates(estimate_kth_largest(rare.data, rare.indptr, k, 0))
    offsets = np.searchsorted(initial_hits.left, np.arange(rare.shape[0] + 1))
    thresholds = (
        estimate_kth_largest(initial_hits.values, offsets, k, 0) - sparse_matmul.TIE_TOLERANCE
    )
    max_remaining = common @ postings.common_maxima
    is_resolved = (thresholds > max_remaining) | (max_remaining == 0)
    hits = score_candidates(np.where(is_resolved, thresholds - max_remaining, np.inf))
    hits = hits.take(hits.values >= thresholds[hits.left])
    order = sparse_matmul.argsort_pairs(hits.left, hits.right, rare.shape)
    return hits.take(order).select_top_k(k), is_resolved
