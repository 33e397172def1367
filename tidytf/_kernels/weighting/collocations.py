"""Blaheta and Johnson's (2001) association measure for n-grams of codes."""

import numpy as np

from tidytf._kernels.grouping import Codes, count_pairs, factorize_pairs
from tidytf._utils.memory import MemoryBudget, TooLargeError
from tidytf._utils.typing import Floats, Ints, Mask

_SMOOTHING = 0.5  # added to each cell, as in quanteda
_MAX_NGRAM_SIZE = 16  # each of the 2**n margins takes one pass over the n-grams
_CELL_BUDGET = MemoryBudget("contingency table cells", 16, "Use a smaller n or a larger min_count.")


def count_ngrams(groups: Codes, words: list[Codes]) -> tuple[Codes, list[Codes], Ints]:
    """Return the group, the words and the count of each distinct n-gram, in ascending order.

    `words` has one entry for each position of the n-gram.
    """
    prefixes, levels = groups, []
    for column in words[:-1]:
        prefixes, pairs = factorize_pairs(prefixes, column)
        levels.append(pairs)
    (indices, last_words), counts = count_pairs(prefixes, words[-1])
    distinct = [last_words]
    for pairs in reversed(levels):
        distinct.insert(0, pairs.second[indices])
        indices = pairs.first[indices]
    columns = [Codes(values, column.size) for values, column in zip(distinct, words, strict=True)]
    return Codes(indices, groups.size), columns, counts


def score_collocations(
    groups: Codes, words: list[Codes], counts: Ints, is_candidate: Mask
) -> tuple[Floats, Floats]:
    """Return lambda and its Wald z for the candidates among the result of `count_ngrams`.

    Lambda is the highest-order interaction of the 2**n table that classifies the group's n-grams
    by the positions at which they equal the candidate.
    """
    n, candidate_count = len(words), int(np.count_nonzero(is_candidate))
    if candidate_count == 0:
        return np.empty(0), np.empty(0)
    if n > _MAX_NGRAM_SIZE:
        raise TooLargeError(
            f"n={n} needs a table of 2**{n} cells for each of {candidate_count:,} n-grams. "
            f"Use n={_MAX_NGRAM_SIZE} or less, or find repeated passages with remove_repeats."
        )
    _CELL_BUDGET.check_row_count(candidate_count * 2**n)
    cells = _count_margins(groups, words, counts, is_candidate)
    for position in range(n):  # inclusion-exclusion: "any word" becomes "another word"
        halves = cells.reshape(-1, 2, 2**position, candidate_count)
        halves[:, 0] -= halves[:, 1]
    cells += _SMOOTHING
    signs = np.where((n - np.bitwise_count(np.arange(2**n))) % 2, -1.0, 1.0)
    # Unlike a matrix product, einsum gives equal tables equal results, so ties stay ties.
    log_odds = np.einsum("i,ij->j", signs, np.log(cells))
    return log_odds, log_odds / np.sqrt((1 / cells).sum(axis=0))


def _count_margins(groups: Codes, words: list[Codes], counts: Ints, is_candidate: Mask) -> Floats:
    """Return, for each bit set of positions, how many n-grams equal each candidate at those."""
    margins = np.empty((2 ** len(words), np.count_nonzero(is_candidate)))
    margins[-1] = counts[is_candidate]

    def visit_subset(subset: int, rows: Ints, keys: Codes) -> None:
        candidate_keys = keys.take(is_candidate[rows])
        margins[subset] = keys.sum_by_code(counts[rows])[candidate_keys.values]
        if subset.bit_length() == len(words):
            return
        is_relevant = candidate_keys.mark_used()[keys.values]
        rows, keys = rows[is_relevant], keys.take(is_relevant)
        for position in range(subset.bit_length(), len(words)):
            if (superset := subset | 1 << position) < len(margins) - 1:
                visit_subset(superset, rows, factorize_pairs(keys, words[position].take(rows))[0])

    visit_subset(0, np.arange(len(counts)), groups)
    return margins
