"""Co-occurrence counts within a sliding window of tokens."""

import numpy as np

from tidytf._kernels.grouping import (
    Codes,
    compute_offsets,
    concat_ranges,
    count_pairs,
    find_run_offsets,
    get_index_dtype,
    is_ascending,
    repeat_per_row,
    sort_keys_stably,
)
from tidytf._kernels.similarity import sparse_matmul
from tidytf._kernels.similarity.sparse_matmul import Scores
from tidytf._utils import parallel
from tidytf._utils.memory import MemoryBudget
from tidytf._utils.typing import Floats, Ints, Mask

_BYTES_PER_TOKEN_PAIR = 4  # one term code
_SAMPLE_STRIDE = 16  # one in this many blocks is counted first, to estimate the result's size


def count_window_pairs(
    document: Codes, term: Codes, is_counted: Mask, window: int, budget: MemoryBudget
) -> Scores:
    """Count the ordered pairs of different terms at most `window` rows apart in one document.

    The pairs are sorted. A term that `is_counted` excludes still occupies its positions.
    """
    tokens, documents = term.values, document.values
    if not is_ascending(documents):
        order, documents = sort_keys_stably(documents, document.size)
        tokens = tokens[order]
    tokens = tokens.astype(get_index_dtype(term.size), copy=False)
    # Count each token's successors only, and add the transpose afterwards.
    lengths = _count_successors(find_run_offsets(documents), window)
    budget._replace(
        row_description="pairs of tokens", bytes_per_row=_BYTES_PER_TOKEN_PAIR
    ).check_row_count(2 * lengths.sum(dtype=np.float64))

    # A block has all the occurrences of a range of terms, so no two blocks share a pair.
    positions, centers = sort_keys_stably(tokens, term.size)
    lengths, term_offsets = lengths.take(positions), find_run_offsets(centers)

    def count_block(terms: slice) -> Scores:
        rows = slice(term_offsets[terms.start], term_offsets[terms.stop])
        (left, right), counts = count_pairs(
            Codes(centers[rows].astype(tokens.dtype).repeat(lengths[rows]), term.size),
            Codes(tokens.take(concat_ranges(positions[rows] + 1, lengths[rows])), term.size),
        )
        is_selected = (left != right) & is_counted.take(left) & is_counted.take(right)
        return Scores(left, right, counts).take(is_selected)

    blocks = sparse_matmul.partition_by_cost(compute_offsets(lengths)[term_offsets])
    if len(blocks) > 4 * _SAMPLE_STRIDE:
        sample = blocks[_SAMPLE_STRIDE // 2 :: _SAMPLE_STRIDE]
        sizes = parallel.map_blocks(lambda terms: len(count_block(terms).left), sample)
        budget.check_estimate(2 * sum(sizes) * len(blocks) / len(sample))
    left, right, counts = Scores.concat_within_budget(
        parallel.stream_blocks(count_block, blocks), budget
    )
    forward = sparse_matmul.build_csr_from_sorted(
        Codes(left, term.size), Codes(right, term.size), counts
    )
    symmetric = forward + forward.T
    budget.check_row_count(symmetric.nnz)
    return sparse_matmul.get_entries(symmetric)


def _count_successors(document_offsets: Ints, window: int) -> Ints:
    """Return the number of tokens that follow each token within `window` and its document."""
    token_count = int(document_offsets[-1])
    offsets = document_offsets.astype(get_index_dtype(token_count))
    remaining: Ints = repeat_per_row(offsets[1:] - 1, offsets)
    remaining -= np.arange(token_count, dtype=offsets.dtype)
    return np.minimum(remaining, min(window, token_count))


def compute_window_pmi(pairs: Scores, term_group: Codes) -> Floats:
    """Return the pointwise mutual information of each cell of a symmetric table of counts."""
    left, right, counts = pairs
    margins = Codes(left, len(term_group.values)).sum_by_code(counts).astype(np.float64)
    totals = term_group.sum_by_code(margins)[term_group.values]

    def compute_block(rows: slice) -> Floats:
        first, second = left[rows], right[rows]
        products = margins.take(first) * margins.take(second)
        pmi: Floats = np.log(counts[rows] * totals.take(first) / products)
        return pmi

    return parallel.concatenate_arrays(
        parallel.map_blocks(compute_block, parallel.split_rows(len(counts)))
    )
