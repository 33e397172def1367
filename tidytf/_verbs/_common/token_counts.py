"""Streaming token counts."""

from typing import NamedTuple

import numpy as np

from tidytf._arrow import interning, sorting
from tidytf._arrow.dictionary_encoding import EncodedStrings
from tidytf._kernels.grouping import (
    Codes,
    concat_ranges,
    count_pairs,
    find_run_offsets,
    get_index_dtype,
    is_ascending,
    repeat_per_row,
)
from tidytf._nlp.tokenizers import Tokenizer
from tidytf._utils import parallel
from tidytf._utils.memory import check_result_size
from tidytf._utils.typing import Array, Ints
from tidytf._verbs._common.text_column import TextRows

_BYTES_PER_PAIR = 32  # two codes and a count, and as much again to sort them


class GroupTermCounts(NamedTuple):
    """The count of every (group, term) pair, sorted by group and then term."""

    group: Ints
    terms: EncodedStrings
    n: Array


def count_terms_by_group(
    source: TextRows, tokenizer: Tokenizer, groups: Codes, keep_empty: bool = False
) -> GroupTermCounts:
    """Count the terms per group in batches, so that only one batch of tokens is in memory."""
    partials: list[GroupTermCounts] = []
    text_groups = groups.values.astype(get_index_dtype(groups.size), copy=False)
    for rows, tokens in source.iter_token_batches(tokenizer, keep_empty):
        codes, vocabulary = tokens.column.sort_dictionary()
        group = Codes(repeat_per_row(text_groups[rows], tokens.offsets), groups.size)
        pairs, n = count_pairs(group, Codes(codes, len(vocabulary)))
        partials.append(GroupTermCounts(pairs.first, EncodedStrings(pairs.second, vocabulary), n))
        # Merging whenever the partial counts double in size keeps both time and memory linear.
        if len(partials) > 1 and sum(len(partial.n) for partial in partials[1:]) > len(
            partials[0].n
        ):
            partials = [_merge_counts(partials, groups.size)]
    return _merge_counts(partials, groups.size)


def _merge_counts(partials: list[GroupTermCounts], group_count: int) -> GroupTermCounts:
    """Sum the partial counts over a merged vocabulary. Several `partials` are cleared in place."""
    if len(partials) == 1:
        return partials[0]
    size = sum(
        _BYTES_PER_PAIR * len(partial.n) + partial.terms.strings.nbytes for partial in partials
    )
    check_result_size(size, "The partial counts", "Use fewer texts at a time, or run on Dask.")
    code_maps, strings = interning.merge_strings([partial.terms.strings for partial in partials])
    ranks, vocabulary = sorting.to_vocabulary(strings)
    codes = parallel.concatenate_arrays(
        [
            ranks[code_map][partial.terms.codes]
            for code_map, partial in zip(code_maps, partials, strict=True)
        ]
    )
    group = parallel.concatenate_arrays([partial.group for partial in partials])
    n = parallel.concatenate_arrays([partial.n for partial in partials])
    runs = np.union1d(find_run_offsets(group), np.cumsum([len(partial.n) for partial in partials]))
    partials.clear()
    if len(np.unique(run_groups := group[runs[:-1]])) == len(
        run_groups
    ):  # every group is a single run
        order = np.argsort(run_groups)
        rows = (
            slice(None) if is_ascending(order) else concat_ranges(runs[order], np.diff(runs)[order])
        )
        return GroupTermCounts(group[rows], EncodedStrings(codes[rows], vocabulary), n[rows])
    pairs, n = count_pairs(Codes(group, group_count), Codes(codes, len(vocabulary)), n)
    return GroupTermCounts(pairs.first, EncodedStrings(pairs.second, vocabulary), n)
