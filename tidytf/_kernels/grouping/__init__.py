"""Group-by primitives on integer codes: factorization, counting, top-k and ragged arrays."""

from tidytf._kernels.grouping.codes import (
    Codes,
    Pairs,
    count_pairs,
    factorize_pairs,
    has_repeated_pair,
    sort_keys_stably,
)
from tidytf._kernels.grouping.multimap import MultiMap
from tidytf._kernels.grouping.ragged import (
    compute_offsets,
    concat_ranges,
    count_per_row,
    find_row_indices,
    find_run_offsets,
    get_index_dtype,
    get_row_indices,
    is_ascending,
    mark_run_starts,
    repeat_per_row,
)
from tidytf._kernels.grouping.top_k import argsort_descending, estimate_kth_largest, select_top_rows
