"""Cluster-level sums, from which the sampling distribution of a weighted mean is estimated.

In one group, document d has the share h_d of the weight, and the residual
e_d = Σ w (y - mean) / Σ w, where the first sum is over its rows.
"""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from tidytf._kernels.grouping import Codes, factorize_pairs
from tidytf._utils import parallel
from tidytf._utils.typing import Array, Floats, Ints, Mask


class Sample(NamedTuple):
    """Rows with finite values and positive weights.

    `documents=None` makes each row a document, and `weights=None` makes all weights equal.
    """

    groups: Codes
    documents: Codes | None
    values: Floats
    weights: Floats | None

    def take(self, rows: Mask | Ints) -> Sample:
        """Return the selected rows."""
        documents = None if self.documents is None else self.documents.take(rows)
        weights = None if self.weights is None else self.weights[rows]
        return Sample(self.groups.take(rows), documents, self.values[rows], weights)


class Clusters(NamedTuple):
    """The weight and the weighted sum of values of each (group, document) pair."""

    groups: Codes
    documents: Ints | None
    weights: Floats | None
    totals: Floats
    row_counts: Ints | None
    """The number of rows per group. None if it equals the number of clusters."""


class Moments(NamedTuple):
    """Per group: the weighted mean, the sizes, and the power sums of h_d and e_d."""

    mean: Floats
    weight: Floats
    row_count: Array
    document_count: Array
    h2: Floats
    h3: Floats
    e2: Floats
    e3: Floats
    e4: Floats
    mixed_share: Floats
    """The share of the weight in documents whose mean is strictly between 0 and 1."""


def aggregate_clusters(sample: Sample) -> Clusters:
    """Sum the rows of each document within each group."""
    groups, documents, values, weights = sample
    totals = values if weights is None else values * weights
    if documents is None:
        return Clusters(groups, None, weights, totals, None)
    # Documents are usually nested in the groups, and then their codes need no sorting.
    cluster_groups = np.zeros(documents.size, groups.values.dtype)
    cluster_groups[documents.values] = groups.values
    clusters = documents
    cluster_documents: Ints = np.arange(documents.size)
    if (parallel.gather_values(cluster_groups, documents.values) != groups.values).any():
        clusters, (cluster_documents, cluster_groups) = factorize_pairs(documents, groups)
    row_counts, cluster_weights, cluster_totals = _sum_terms(
        clusters, lambda rows: [None, None if weights is None else weights[rows], totals[rows]]
    )
    used = np.flatnonzero(row_counts)
    used_groups = Codes(cluster_groups[used], groups.size)
    return Clusters(
        used_groups,
        cluster_documents[used],
        cluster_weights[used],
        cluster_totals[used],
        used_groups.sum_by_code(row_counts[used].astype(np.int64)),
    )


def compute_moments(clusters: Clusters) -> Moments:
    """Return the moments of each group, in two passes. A group without rows has NaN."""
    groups, _, weights, totals, row_counts = clusters

    def get_size_terms(rows: slice) -> list[Floats | None]:
        if weights is None:
            return [totals[rows], None]
        squares = weights[rows] ** 2
        is_mixed = (totals[rows] > 0) & (totals[rows] < weights[rows])
        size_terms = weights[rows], squares, squares * weights[rows], weights[rows] * is_mixed
        return [totals[rows], None, *size_terms]

    def get_residual_terms(rows: slice) -> list[Floats | None]:
        expected = mean.take(groups.values[rows])
        residuals = totals[rows] - (expected if weights is None else expected * weights[rows])
        squares = residuals**2
        return [squares, squares * residuals, squares**2]

    total, count, *weight_sums = _sum_terms(groups, get_size_terms)
    weight, w2, w3, mixed_weight = weight_sums or [count, count, count, 0 * count]
    with np.errstate(divide="ignore", invalid="ignore"):
        mean = total / weight
        r2, r3, r4 = _sum_terms(groups, get_residual_terms)
        count = count.astype(np.int64)
        return Moments(
            mean, weight, count if row_counts is None else row_counts, count,
            w2 / weight**2, w3 / weight**3, r2 / weight**2, r3 / weight**3, r4 / weight**4,
            mixed_weight / weight,
        )  # fmt: skip


def _sum_terms(codes: Codes, get_terms: Callable[[slice], Sequence[Floats | None]]) -> Floats:
    """Return the sum by code of each array that `get_terms` returns per block. None counts rows."""

    def sum_block(rows: slice) -> Floats:
        block_codes = codes.values[rows].astype(np.intp, copy=False)
        sums = [np.bincount(block_codes, term, codes.size) for term in get_terms(rows)]
        return np.array(sums, np.float64)

    blocks = parallel.split_rows(len(codes.values), codes.size)
    return reduce(np.add, parallel.stream_blocks(sum_block, blocks))
