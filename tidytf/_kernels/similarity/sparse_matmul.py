"""Blockwise dot products between the rows of two sparse matrices."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from tidytf._kernels.grouping import (
    Codes,
    compute_offsets,
    count_pairs,
    estimate_kth_largest,
    get_index_dtype,
    get_row_indices,
    select_top_rows,
    sort_keys_stably,
)
from tidytf._utils import parallel
from tidytf._utils.memory import MemoryBudget
from tidytf._utils.typing import Array, Floats, Ints, Mask

type Matrix = Any
"""A SciPy CSR array. SciPy is imported on first use, because the import is slow."""

BLOCK_CELLS = 1 << 20  # products per block (8 MB)
TIE_TOLERANCE = 1e-12  # values this close may differ only by summation order
_MIN_CELLS_PER_RESULT = 8  # in narrower rows, a top-k lower bound costs more than it saves
_COMMON_COLUMN_DENSITY = 1 / 8  # denser columns are faster to multiply in dense format
_MAX_MULTIPLICATIONS_PER_CELL = 6  # above this, SciPy's product beats accumulating postings
_POSTING_COST = 2  # memory of one materialized posting, in cells
SPARSE_COST = 4  # approximate cost of one sparse product, in dense cells


class Scores(NamedTuple):
    """Scored pairs of row indices in COO format, sorted by `left`."""

    left: Ints
    right: Ints
    values: Floats

    @classmethod
    def concat(cls, parts: Iterable[Scores]) -> Scores:
        """Concatenate the pairs of `parts`."""
        return cls(*map(parallel.concatenate_arrays, zip(*parts, strict=True)))

    @classmethod
    def concat_within_budget(cls, parts: Iterable[Scores], budget: MemoryBudget) -> Scores:
        """Concatenate `parts`, and raise as soon as the pair count exceeds `budget`."""
        collected, pair_count = [], 0
        for part in parts:
            collected.append(part)
            pair_count += len(part.left)
            budget.check_row_count(pair_count)
        return cls.concat(collected)

    def take(self, pairs: Ints | Mask) -> Scores:
        """Return the subset that `pairs` indexes."""
        return Scores(self.left[pairs], self.right[pairs], self.values[pairs])

    def select_top_k(self, k: int) -> Scores:
        """Return the top `k` pairs of each left row, stably sorted by descending value."""
        if len(self.left) == 0:
            return self
        rows = Codes(self.left - self.left[0], int(self.left[-1] - self.left[0]) + 1)
        return self.take(select_top_rows(rows, self.values, k))


def argsort_pairs(left: Ints, right: Ints, shape: tuple[int, int]) -> Ints:
    """Return the indices that sort `(left, right)` coordinates in row-major order."""
    return sort_keys_stably(left * np.int64(shape[1]) + right, shape[0] * shape[1])[0]


def build_csr(rows: Codes, columns: Codes, values: Array) -> Matrix:
    """Build a CSR array from coordinates and `values`, summing duplicates."""
    pairs, sums = count_pairs(rows, columns, values)
    return build_csr_from_sorted(
        Codes(pairs.first, rows.size), Codes(pairs.second, columns.size), sums
    )


def build_incidence_matrix(rows: Codes, columns: Codes, mask: Mask | None) -> Matrix:
    """Build a binary CSR array from the coordinates that `mask` selects (all if it is None)."""
    if mask is not None:
        rows, columns = rows.take(mask), columns.take(mask)
    pairs, _ = count_pairs(rows, columns)
    ones = np.ones(len(pairs.first), np.int64)
    return build_csr_from_sorted(
        Codes(pairs.first, rows.size), Codes(pairs.second, columns.size), ones
    )


def build_csr_from_sorted(rows: Codes, columns: Codes, values: Array) -> Matrix:
    """Build a CSR array from distinct sorted coordinates. It takes ownership of the arrays."""
    from scipy.sparse import csr_array

    index_dtype = get_index_dtype(max(len(values), columns.size))  # scikit-learn requires int32
    offsets = np.searchsorted(rows.values, np.arange(rows.size + 1, dtype=rows.values.dtype))
    arrays = values, columns.values.astype(index_dtype, copy=False), offsets.astype(index_dtype)
    matrix = csr_array(arrays, shape=(rows.size, columns.size))
    if not values.all():
        matrix.eliminate_zeros()
    return matrix


def to_canonical_csr(matrix: Matrix) -> Matrix:
    """Return `matrix` with sorted indices, and without duplicates or explicit zeros."""
    if not (matrix.has_canonical_format and matrix.data.all()):
        matrix = matrix.copy()
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
    return matrix


def get_entries(matrix: Matrix) -> Scores:
    """Return the stored entries of a CSR array in COO format."""
    return Scores(get_row_indices(matrix.indptr), matrix.indices, matrix.data)


def filter_entries(matrix: Matrix, mask: Mask) -> Matrix:
    """Return a copy of a CSR array with only the stored entries that `mask` selects."""
    offsets = compute_offsets(mask)[matrix.indptr].astype(matrix.indptr.dtype)
    return type(matrix)((matrix.data[mask], matrix.indices[mask], offsets), shape=matrix.shape)


def has_entries(matrix: Matrix, rows: Ints, columns: Ints) -> Mask:
    """Return whether `matrix` stores each (row, column), by binary search of its sorted indices."""
    low, end = matrix.indptr[rows], matrix.indptr[rows + 1]
    size = end - low
    for _ in range(int(size.max(initial=0)).bit_length()):
        half = size >> 1
        is_later = matrix.indices.take(low + half, mode="clip") <= columns
        low += half * is_later
        size -= half
    is_stored: Mask = (low < end) & (matrix.indices.take(low, mode="clip") == columns)
    return is_stored


def partition_by_cost(cost_offsets: Ints) -> list[slice]:
    """Partition rows into slices of about `BLOCK_CELLS` cost.

    The slices are independent of the thread count, so the summation order is deterministic.
    """
    return parallel.split_evenly(cost_offsets, int(cost_offsets[-1]) // BLOCK_CELLS + 1)


def select_candidates(
    dense: Floats, k: int | None, min_value: Floats | float | None = None
) -> Scores:
    """Return the nonzero cells that reach `min_value` and may be in their row's top `k`."""
    width = dense.shape[1]
    lower_bounds = np.asarray(-np.inf if min_value is None else min_value)
    if k is not None and _MIN_CELLS_PER_RESULT * k < width:
        kth = estimate_kth_largest(dense.ravel(), np.arange(len(dense) + 1) * width, k, 0)[:, None]
        lower_bounds = np.where(
            kth > TIE_TOLERANCE, np.maximum(lower_bounds, kth - TIE_TOLERANCE), lower_bounds
        )
    is_candidate = dense >= lower_bounds
    if (lower_bounds <= 0).any():
        is_candidate &= dense != 0
    cells = np.flatnonzero(is_candidate)
    return Scores(cells // width, cells % width, dense.ravel().take(cells))


@dataclass(frozen=True)
class Postings:
    """An inverted index: a matrix stored by column for repeated multiplication by rows."""

    by_column: Matrix
    is_common: Mask

    @classmethod
    def from_matrix(cls, matrix: Matrix, is_common: Mask | None = None) -> Postings:
        """Build the postings of a CSR array."""
        by_column = matrix.T.tocsr()
        if is_common is None:
            is_common = np.diff(by_column.indptr) > _COMMON_COLUMN_DENSITY * matrix.shape[0]
        return cls(by_column, is_common)

    @cached_property
    def sizes(self) -> Ints:
        """The number of stored entries in each column."""
        offsets: Ints = self.by_column.indptr.astype(np.int64)
        return np.diff(offsets)

    @cached_property
    def common_columns(self) -> tuple[Ints, Floats]:
        """The indices of the common columns, and their values as a dense array."""
        indices = np.flatnonzero(self.is_common)
        return indices, self.by_column[indices].toarray()

    @cached_property
    def common_maxima(self) -> Floats:
        """The maximum of each common column."""
        maxima: Floats = self.common_columns[1].max(axis=1, initial=0)
        return maxima

    def count_multiplications(self, rows: Matrix) -> Ints:
        """Return the number of multiplications that the products of each of `rows` require."""
        cumulative: Ints = compute_offsets(self.sizes[rows.indices])[rows.indptr]
        return np.diff(cumulative)

    def is_dense(self, multiplications: Ints) -> bool:
        """Return whether a dense product is cheaper, given the `multiplications` per row."""
        return bool(
            SPARSE_COST * multiplications.sum() > len(multiplications) * self.by_column.shape[1]
        )

    def multiply_sparse(self, rows: Matrix) -> Scores:
        """Return the nonzero dot products of `rows` with the indexed rows."""
        is_common = self.is_common[rows.indices]
        products = filter_entries(rows, ~is_common) @ self.by_column
        if is_common.any():  # summed separately, to be bit-identical to `multiply_dense`
            products += filter_entries(rows, is_common) @ self.by_column
        return get_entries(products.sorted_indices())

    def multiply_dense(self, rows: Matrix) -> Floats:
        """Return all dot products of `rows` with the indexed rows, as a dense array."""
        common, columns = self.common_columns
        rare = filter_entries(rows, ~self.is_common[rows.indices])
        products: Floats = rows[:, common] @ columns
        multiplications = compute_offsets(self.count_multiplications(rare))
        if multiplications[-1] > _MAX_MULTIPLICATIONS_PER_CELL * products.size:
            products += (rare @ self.by_column).toarray()
            return products
        for block in partition_by_cost(multiplications * _POSTING_COST):
            products[block] += self._accumulate_postings(rare[block])
        return products

    def _accumulate_postings(self, rows: Matrix) -> Floats:
        """Multiply by materializing each row's weighted postings and converting them to dense.

        The conversion sums duplicates in a third of the time of SciPy's product, which checks for
        zeros.
        """
        postings = self.by_column[rows.indices]
        values = postings.data * np.repeat(rows.data, np.diff(postings.indptr))
        arrays = values, postings.indices, postings.indptr[rows.indptr]
        sums: Floats = type(rows)(arrays, shape=(rows.shape[0], postings.shape[1])).toarray()
        return sums

    def multiply_rows(self, rows: Matrix, k: int | None, min_value: float | None = None) -> Scores:
        """Return nonzero dot products: a superset of those that `k` and `min_value` select."""
        if self.is_dense(self.count_multiplications(rows)):
            return select_candidates(self.multiply_dense(rows), k, min_value)
        return self.multiply_sparse(rows)

    def compute_cost_offsets(self, rows: Matrix) -> Ints:
        """Return the cumulative upper bound on output cells per row, for `partition_by_cost`."""
        cells = np.minimum(SPARSE_COST * self.count_multiplications(rows), self.by_column.shape[1])
        return compute_offsets(cells + 1)
