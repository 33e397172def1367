"""Pairwise distances between the rows of a sparse matrix, as defined by R's `dist`.

A batch of rows is compared with the rows of its group on only the batch's nonzero columns. The
remaining columns contribute one constant per group row.
"""

from dataclasses import replace
from itertools import pairwise
from typing import Literal

import numpy as np

from tidytf._kernels.grouping import Codes, compute_offsets, find_run_offsets
from tidytf._kernels.similarity import sparse_matmul
from tidytf._kernels.similarity.pair_selection import (
    MIN_RELATIVE_STD,
    Items,
    Selection,
    get_group_ranges,
    score_in_blocks,
)
from tidytf._kernels.similarity.sparse_matmul import Matrix, Scores
from tidytf._utils.typing import Floats, Ints

Metric = Literal["euclidean", "manhattan", "maximum", "canberra"]

_BATCH_ROW_COUNT = 16  # larger batches have more nonzero columns; smaller ones more overhead
_DISTANCE_COST = 16  # relative to a dot product, so distances use smaller blocks
_SCIPY_METRICS = {"euclidean": "sqeuclidean", "manhattan": "cityblock", "maximum": "chebyshev"}


def compute_distances(
    items: Items, selection: Selection, *, metric: Metric, scales: Floats | None = None
) -> Scores:
    """Return the negated distance of each pair in a group, so that the nearest scores highest."""
    group_starts, group_sizes = get_group_ranges(items)

    def score_block(block: Ints) -> Scores:
        parts = [Scores(block[:0], block[:0], np.zeros(0))]
        for start, end in pairwise(find_run_offsets(group_starts[block]).tolist()):
            item, group = block[start], items.group.values[block[start]]
            group_rows = items.matrix[group_starts[item] : group_starts[item] + group_sizes[item]]
            for batch in np.array_split(
                np.arange(start, end), (end - start) // _BATCH_ROW_COUNT + 1
            ):
                distances = _compute_distance_matrix(
                    items.matrix[block[batch]], group_rows, metric, items.features[group]
                )
                left, right = np.indices(distances.shape, np.int32).reshape(2, -1)
                scale = 1 if scales is None else scales[group]
                parts.append(
                    Scores(batch[left], right + group_starts[item], -scale * distances.ravel())
                )
        return Scores.concat(parts)

    return score_in_blocks(
        score_block,
        compute_offsets(group_sizes * _DISTANCE_COST),
        replace(selection, zeros=True, decimals=None),
    )


def _compute_distance_matrix(
    rows: Matrix, group_rows: Matrix, metric: Metric, feature_count: int
) -> Floats:
    """Return the dense matrix of distances from `rows` to `group_rows`."""
    from scipy.spatial.distance import cdist

    is_batch_column = np.zeros(rows.shape[1], bool)
    is_batch_column[rows.indices] = True
    batch_columns = np.flatnonzero(is_batch_column)
    dense, projected = rows[:, batch_columns].toarray(), group_rows[:, batch_columns]
    blocks = sparse_matmul.partition_by_cost(
        np.arange(group_rows.shape[0] + 1) * len(batch_columns)
    )
    distances: Floats = np.hstack(
        [
            cdist(dense, projected[block].toarray(), _SCIPY_METRICS.get(metric, metric))
            for block in blocks
        ]
    )
    row, column, values = sparse_matmul.get_entries(group_rows)
    is_residual = ~is_batch_column[column]
    residual_rows = Codes(row[is_residual], group_rows.shape[0])
    magnitudes = np.abs(values[is_residual])
    if metric == "euclidean":
        return np.asarray(np.sqrt(distances + residual_rows.sum_by_code(magnitudes**2)))
    if metric == "manhattan":
        return distances + residual_rows.sum_by_code(magnitudes)
    if metric == "maximum":
        maxima = np.zeros(residual_rows.size)
        np.maximum.at(maxima, residual_rows.values, magnitudes)
        return np.maximum(distances, maxima)
    # Canberra: R omits the features that are 0 in both rows, and rescales the sum to compensate.
    intersection = ((projected != 0).astype(np.float64) @ (dense != 0).T.astype(np.float64)).T
    union = np.diff(rows.indptr)[:, None] + np.diff(group_rows.indptr) - intersection
    scaled: Floats = (
        (distances + residual_rows.sum_by_code())
        * feature_count
        / np.where(union > 0, union, np.nan)
    )
    return scaled


def compute_deltas(items: Items, selection: Selection, *, metric: Metric) -> Scores:
    """Return the negated Delta: the distance between z-scores, divided by the feature count."""
    matrix, group, features = items
    row, column, values = sparse_matmul.get_entries(matrix)
    feature, feature_group = Codes(column, matrix.shape[1]), np.zeros(matrix.shape[1], np.int64)
    feature_group[column] = group.values[row]
    sizes = np.append(group.sum_by_code(), [0])[feature_group]
    with np.errstate(divide="ignore", invalid="ignore"):
        means = feature.sum_by_code(values) / sizes
        squares = (
            feature.sum_by_code((values - means[column]) ** 2)
            + (sizes - feature.sum_by_code()) * means**2
        )
        has_variance = squares > sizes * (MIN_RELATIVE_STD * means) ** 2
        matrix.data = np.where(
            has_variance[column], values / np.sqrt(squares / (sizes - 1))[column], 0
        )
        # R omits constant features, and rescales the sum to compensate.
        weights = features / Codes(feature_group[has_variance], group.size).sum_by_code()
        weights[np.isinf(weights)] = np.nan
        scales = (np.sqrt(weights) if metric == "euclidean" else weights) / features
    matrix.eliminate_zeros()
    return compute_distances(items, selection, metric=metric, scales=scales)
