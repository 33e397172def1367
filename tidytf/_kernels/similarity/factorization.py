"""Multiplicative updates for NMF with the Kullback-Leibler loss (Lee and Seung), on all cores.

They equal scikit-learn's up to rounding. Rows of similar length are padded to one width (the sliced
ELLPACK format), so that an update is two batched matrix-vector products on a cache-sized block.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tidytf._kernels.grouping import find_run_offsets
from tidytf._kernels.similarity.sparse_matmul import Matrix
from tidytf._utils import parallel
from tidytf._utils.typing import Array, Ints

_BLOCK_CELLS = 1 << 18  # padded entries times topics
_WIDTH_BITS = 3  # significant bits of a padded width, so that padding adds at most a quarter
_EPSILON = np.finfo(np.float32).eps


class _PaddedRows(NamedTuple):
    """The entries of the matrix rows `rows`, as 2-D arrays. Padding has the value 0."""

    rows: Ints
    columns: Ints
    values: Array


def update_factors(
    weights: Matrix, document_topics: Array, topic_terms: Array, iteration_count: int
) -> tuple[Array, Array, float]:
    """Return both factors after `iteration_count` updates of each, and their divergence."""
    left, right = document_topics.copy(), topic_terms.T.copy()
    by_document, by_term = parallel.run_concurrently(
        lambda: _pad_rows(weights, len(topic_terms)),
        lambda: _pad_rows(weights.T.tocsr(), len(topic_terms)),
    )
    for _ in range(iteration_count):
        _update_rows(by_document, left, right)
        _update_rows(by_term, right, left)
        right[right < np.finfo(np.float64).eps] = 0  # subnormal numbers are slow
    return left, np.ascontiguousarray(right.T), _compute_divergence(by_document, left, right)


def solve_document_topics(weights: Matrix, topic_terms: Array, iteration_count: int) -> Array:
    """Return the left factor after `iteration_count` updates from uniform values."""
    left = np.ones((weights.shape[0], len(topic_terms)), topic_terms.dtype)
    blocks = _pad_rows(weights, len(topic_terms))
    _update_rows(blocks, left, topic_terms.T.copy(), iteration_count)
    return left


def _pad_rows(matrix: Matrix, topic_count: int) -> list[_PaddedRows]:
    """Return blocks of rows. A row's width, and so its rounding, depends only on its length."""
    lengths = np.diff(matrix.indptr)
    steps = 1 << np.maximum(np.frexp(lengths)[1] - _WIDTH_BITS, 0)
    widths = -(-lengths // steps) * steps
    order, blocks = np.argsort(widths, kind="stable"), []
    for start, end in pairwise(find_run_offsets(widths[order])):
        slots = np.arange(widths[order[start]], dtype=lengths.dtype)
        block_count = (end - start) * len(slots) * topic_count // _BLOCK_CELLS + 1
        for rows in np.array_split(order[start:end], min(block_count, end - start)):
            entries = matrix.indptr[rows, None] + slots
            values = matrix.data.take(entries, mode="clip") * (slots < lengths[rows, None])
            blocks.append(_PaddedRows(rows, matrix.indices.take(entries, mode="clip"), values))
    return blocks


def _compute_ratios(block: _PaddedRows, row_factors: Array, column_factors: Array) -> Array:
    """Return each entry of `block` divided by its approximation."""
    ratios: Array = block.values / np.maximum(np.matvec(column_factors, row_factors), _EPSILON)
    return ratios


def _update_rows(
    blocks: list[_PaddedRows], factor: Array, other: Array, iteration_count: int = 1
) -> None:
    """Update `factor` in place, so that `factor @ other.T` approaches the matrix of `blocks`."""
    totals = np.maximum(other.sum(axis=0), _EPSILON)

    def update_block(block: _PaddedRows) -> None:
        row_factors, column_factors = factor[block.rows], other.take(block.columns, axis=0)
        for _ in range(iteration_count):
            ratios = _compute_ratios(block, row_factors, column_factors)
            row_factors *= (ratios[:, None] @ column_factors)[:, 0] / totals
        factor[block.rows] = row_factors

    parallel.map_blocks(update_block, blocks)


def _compute_divergence(blocks: list[_PaddedRows], left: Array, right: Array) -> float:
    """Return the generalized Kullback-Leibler divergence of `left @ right.T` from the matrix."""

    def sum_block(block: _PaddedRows) -> float:
        ratios = _compute_ratios(block, left[block.rows], right.take(block.columns, axis=0))
        terms = block.values * (np.log(np.where(ratios > 0, ratios, 1)) - 1)
        return float(terms.sum(dtype=np.float64))

    total = left.sum(axis=0, dtype=np.float64) @ right.sum(axis=0, dtype=np.float64)
    return max(sum(parallel.map_blocks(sum_block, blocks)) + float(total), 0)
