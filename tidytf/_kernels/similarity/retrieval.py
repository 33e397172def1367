"""Top-k document retrieval and reciprocal rank fusion."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial

import numpy as np

from tidytf._kernels.grouping import (
    Codes,
    compute_offsets,
    concat_ranges,
    count_pairs,
    find_run_offsets,
    sort_keys_stably,
)
from tidytf._kernels.similarity import maxscore, sparse_matmul
from tidytf._kernels.similarity.sparse_matmul import Matrix, Postings, Scores
from tidytf._utils import parallel
from tidytf._utils.memory import MemoryBudget
from tidytf._utils.typing import Array, Floats, Ints, Mask

DocumentFilters = Mapping[int, Callable[[Ints], Mask]]
"""Maps each query that excludes documents to a function that masks the allowed documents."""

_HIT_BUDGET = MemoryBudget("hits", 200, "Use a smaller k, or fewer queries at a time.")
FUSION_DEPTH = 1000
_FUSION_DAMPING = 60  # the standard constant of reciprocal rank fusion


def search_sparse(queries: Matrix, postings: Postings, k: int, filters: DocumentFilters) -> Scores:
    """Return each query's top `k` documents by dot product, among those that share a term."""
    # A query matches at least the documents that contain its most frequent term.
    query, term, _ = sparse_matmul.get_entries(queries)
    min_hit_counts = np.zeros(queries.shape[0], np.int64)
    np.maximum.at(min_hit_counts, query, np.minimum(postings.sizes[term], k))
    min_hit_counts[list(filters)] = 0
    _HIT_BUDGET.check_row_count(min_hit_counts.sum())
    is_pending = np.ones(queries.shape[0], bool)

    def search_pruned(indices: Ints) -> Scores:
        hits, is_resolved = maxscore.retrieve_top_k(queries[indices], postings, k)
        is_pending[indices] = ~is_resolved
        return hits._replace(left=indices[hits.left])

    def search_exhaustive(indices: Ints) -> Scores:
        return _select_allowed_hits(
            partial(postings.multiply_rows, queries[indices]), indices, k, filters
        )

    def iter_block_hits() -> Iterator[Scores]:
        is_eligible, costs = maxscore.find_eligible_queries(queries, postings, k)
        is_eligible[list(filters)] = False
        yield from parallel.stream_blocks(search_pruned, _partition_queries(is_eligible, costs))
        costs = np.diff(postings.compute_cost_offsets(queries))
        yield from parallel.stream_blocks(search_exhaustive, _partition_queries(is_pending, costs))

    if queries.shape[0] == 0:
        return search_exhaustive(np.arange(0))
    hits = Scores.concat_within_budget(iter_block_hits(), _HIT_BUDGET)
    return hits.take(sort_keys_stably(hits.left, len(is_pending))[0])


def _partition_queries(is_selected: Mask, costs: Ints) -> list[Ints]:
    indices = np.flatnonzero(is_selected)
    blocks = sparse_matmul.partition_by_cost(compute_offsets(costs[indices]))
    return [indices[block] for block in blocks if len(indices)]


def search_dense(queries: Floats, documents: Floats, k: int, filters: DocumentFilters) -> Scores:
    """Return each query's top `k` documents by dense dot product, among the positive ones."""

    def search_block(block: slice) -> Scores:
        cosines = np.maximum(queries[block] @ documents.T, 0)
        return _select_allowed_hits(
            partial(sparse_matmul.select_candidates, cosines),
            np.arange(block.start, block.stop),
            k,
            filters,
        )

    costs = np.arange(len(queries) + 1) * len(documents)
    return Scores.concat_within_budget(
        map(search_block, sparse_matmul.partition_by_cost(costs)), _HIT_BUDGET
    )


def _select_allowed_hits(
    score: Callable[[int | None], Scores], queries: Ints, k: int, filters: DocumentFilters
) -> Scores:
    """Return the top `k` allowed hits of `queries`. `score(k)` may omit hits outside the top k."""
    filtered_queries = [query for query in queries.tolist() if query in filters]
    hits = score(None if filtered_queries else k)
    hits = hits._replace(left=queries[hits.left])
    is_allowed = np.ones(len(hits.left), bool)
    for query in filtered_queries:
        query_slice = slice(*np.searchsorted(hits.left, [query, query + 1]))
        is_allowed[query_slice] = filters[query](hits.right[query_slice])
    return (hits.take(is_allowed) if filtered_queries else hits).select_top_k(k)


def compute_ranks(scores: Scores) -> Array:
    """Return the 1-based rank of each hit within its query."""
    lengths = np.diff(find_run_offsets(scores.left))
    return concat_ranges(np.ones_like(lengths), lengths)


def fuse_rankings(rankings: list[Scores], shape: tuple[int, int], k: int) -> Scores:
    """Return each query's top `k` documents by reciprocal rank fusion of `rankings`."""
    reciprocal_ranks = Scores.concat(
        [s._replace(values=1 / (_FUSION_DAMPING + compute_ranks(s))) for s in rankings]
    )
    pairs, sums = count_pairs(
        Codes(reciprocal_ranks.left, shape[0]),
        Codes(reciprocal_ranks.right, shape[1]),
        reciprocal_ranks.values,
    )
    return Scores(*pairs, sums).select_top_k(k)
