"""Pairwise co-occurrence counts, cosines and correlations, without a dense item-by-item matrix."""

from dataclasses import replace

import numpy as np

from tidytf._kernels.grouping import (
    Codes,
    compute_offsets,
    concat_ranges,
    mark_run_starts,
    repeat_per_row,
)
from tidytf._kernels.similarity import sparse_matmul
from tidytf._kernels.similarity.knn import find_nearest_neighbors
from tidytf._kernels.similarity.pair_selection import (
    MIN_RELATIVE_STD,
    Items,
    Selection,
    compute_dot_products,
    get_group_ranges,
    score_in_blocks,
)
from tidytf._kernels.similarity.prefix_filter import CosinePruner
from tidytf._kernels.similarity.sparse_matmul import Postings, Scores
from tidytf._kernels.weighting import normalize_weights, rescale_weights
from tidytf._utils.typing import Floats, Ints


def count_shared_features(items: Items, selection: Selection) -> Scores:
    """Return the number of common features of each pair of items that has any."""
    scores = find_nearest_neighbors(items.matrix, replace(selection, decimals=0))
    return scores._replace(values=scores.values.astype(np.int64))


def compute_cosines(items: Items, selection: Selection) -> Scores:
    """Return the nonzero cosine similarities between the rows of `items.matrix`."""
    matrix = items.matrix
    rows = Codes(sparse_matmul.get_entries(matrix).left, matrix.shape[0])
    matrix.data = normalize_weights(rows, matrix.data, "l2")
    if (
        selection.relaxed_min_value is None
        or selection.relaxed_min_value < CosinePruner.MIN_THRESHOLD
    ):
        return find_nearest_neighbors(matrix, selection)
    pruner = CosinePruner(matrix, selection.relaxed_min_value)
    return score_in_blocks(pruner.score_items, pruner.compute_cost_offsets(), selection)


def compute_correlations(items: Items, selection: Selection) -> Scores:
    """Return Pearson's r between the rows of each group. A constant row yields NaN."""
    matrix, group, features = items
    entries = sparse_matmul.get_entries(matrix)
    entries = entries._replace(
        values=rescale_weights(Codes(entries.left, matrix.shape[0]), entries.values)
    )
    rows, feature_counts = Codes(entries.left, matrix.shape[0]), features[group.values]
    means = rows.sum_by_code(entries.values) / feature_counts
    zero_counts = feature_counts - np.diff(matrix.indptr)
    squares = rows.sum_by_code((entries.values - means[entries.left]) ** 2) + zero_counts * means**2
    centered_norms = np.where(
        squares > feature_counts * (MIN_RELATIVE_STD * means) ** 2, np.sqrt(squares), np.nan
    )
    # Without negative values, only items that co-occur can correlate positively.
    skip_disjoint = (selection.min_value or 0) > 0 and entries.values.min(initial=0) >= 0
    # Center rows to avoid catastrophic cancellation when the mean far exceeds the standard
    # deviation. That is possible only in a row without zeros.
    shifts = np.where(zero_counts == 0, means, 0)
    matrix.data, means = entries.values - shifts[entries.left], means - shifts
    postings = Postings.from_matrix(matrix)
    group_starts, group_sizes = get_group_ranges(items)

    if min_count := selection.min_count:
        indicator = matrix.copy()
        indicator.data[:] = 1
        indicator_postings = Postings.from_matrix(indicator)

    def score_block(block: Ints) -> Scores:
        left, right, dots = nonzero = postings.multiply_rows(matrix[block], None)
        if min_count:
            shared = indicator_postings.multiply_rows(indicator[block], None, min_count)
            left, right, _ = shared = shared.take(shared.values >= min_count)
            dots = _lookup_values(nonzero, shared, matrix.shape[0])
        elif not skip_disjoint:
            starts = compute_offsets(group_sizes[block])
            left = np.repeat(np.arange(len(block)), group_sizes[block])
            right = concat_ranges(group_starts[block], group_sizes[block])
            dots = np.zeros(starts[-1])
            shifts = starts[:-1] - group_starts[block]  # maps a row index to a pair index
            dots[shifts[nonzero.left] + nonzero.right] = nonzero.values
        covariances = dots - (feature_counts * means)[block][left] * means[right]
        return Scores(
            left, right, covariances / (centered_norms[block][left] * centered_norms[right])
        )

    is_sparse = skip_disjoint or min_count > 0
    costs = postings.compute_cost_offsets(matrix) if is_sparse else compute_offsets(group_sizes)
    return score_in_blocks(score_block, costs, replace(selection, zeros=True))


def _lookup_values(scores: Scores, pairs: Scores, width: int) -> Floats:
    """Return the value of each of `pairs` in the row-major `scores`, or 0 if it is absent."""
    keys, queries = (part.left * np.int64(width) + part.right for part in (scores, pairs))
    indices = np.searchsorted(keys, queries)
    is_present = np.append(keys, -1)[indices] == queries
    values: Floats = np.where(is_present, np.append(scores.values, 0)[indices], 0)
    return values


def sum_shared_weights(items: Items, selection: Selection) -> Scores:
    """Sum the first item's values over the features that are positive in the second item."""
    indicator = sparse_matmul.filter_entries(items.matrix, items.matrix.data > 0)
    indicator.data = np.ones(len(indicator.data))
    return compute_dot_products(
        items.matrix, Postings.from_matrix(indicator), replace(selection, decimals=None)
    )


def compute_pmi(items: Items, selection: Selection) -> Scores:
    """Return the pointwise mutual information of co-occurring items, as defined in widyr."""
    matrix, group, _ = items
    postings, (row, column, _) = Postings.from_matrix(matrix), sparse_matmul.get_entries(matrix)
    feature_counts = np.diff(matrix.indptr).astype(np.float64)
    proportions = feature_counts / np.maximum(group.sum_by_code(feature_counts), 1)[group.values]
    # Each occurrence of a feature pairs with all its occurrences, including itself.
    pair_totals = group.take(row).sum_by_code(postings.sizes[column])[group.values]

    def score_block(block: Ints) -> Scores:
        shared = postings.multiply_rows(matrix[block], None, selection.min_count)
        if selection.min_count > 1:
            shared = shared.take(shared.values >= selection.min_count)
        left, right, cooccurrences = shared
        expected = (pair_totals * proportions)[block][left] * proportions[right]
        return Scores(left, right, np.log(cooccurrences / expected))

    return score_in_blocks(
        score_block, postings.compute_cost_offsets(matrix), replace(selection, zeros=True)
    )


def compute_rank_correlations(items: Items, selection: Selection) -> Scores:
    """Return Spearman's rho: Pearson's r of each row's ranks, shifted so that zeros remain 0."""
    matrix = items.matrix
    row, _, values = sparse_matmul.get_entries(matrix)
    order = np.lexsort((values, row))
    tie_offsets = np.append(
        np.flatnonzero(mark_run_starts(row) | mark_run_starts(values[order])), len(row)
    )
    ranks = np.empty(len(row))
    ranks[order] = (
        repeat_per_row((tie_offsets[:-1] + tie_offsets[1:] + 1) / 2, tie_offsets)
        - matrix.indptr[row]
    )
    zero_counts = (items.features[items.group.values] - np.diff(matrix.indptr))[row]
    negative_counts = Codes(row, matrix.shape[0]).take(values < 0).sum_by_code()[row]
    matrix.data = ranks + zero_counts * (values > 0) - (negative_counts + (zero_counts + 1) / 2)
    return compute_correlations(items, selection)
