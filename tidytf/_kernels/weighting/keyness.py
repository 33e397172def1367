"""Keyness: a test of a term's frequency in a group, with the document as the sampling unit.

For a term with count a in the group and T overall, where the group has proportion π of all tokens,
and document d has L_d tokens of which n_d are the term:

    f = a / T        r = T / Σ L_d        m = T² / Σ (n_d - r L_d)²
    z = sign(f - π) · sqrt(2 m · (f ln(f / π) + (1 - f) ln((1 - f) / (1 - π))))

m is the effective sample size of the T occurrences (the Rao-Scott correction). z is the signed root
of the log-likelihood ratio, and p twice the binomial tail of f · m in m trials with probability π.

That tail underestimates p if a few documents account for the whole difference, so p has a lower
bound. With s = min(π, 1 - π), and the sum over the documents on the side with proportion s:

    j = (a - π T)² / ((1 - s)² Σ (n_d - r L_d)²)        p ≥ s^j

About j documents account for the difference; s^j is the probability that all are on that side.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tidytf._kernels.grouping import (
    Codes,
    Pairs,
    argsort_descending,
    factorize_pairs,
    find_run_offsets,
)
from tidytf._kernels.weighting.term_weights import Counts
from tidytf._utils import parallel
from tidytf._utils.typing import Array, Floats, Ints, Mask

_RELATIVE_TOLERANCE = 1e-13  # proportions this close differ only by rounding error
# A term is tested in a group only if its minimum attainable p-value is below this threshold. The
# first applies to the full vocabulary, the second to terms that the user preselected.
_TESTABLE_P, _TESTABLE_P_PRESELECTED = 0.001, 0.05


class TermSums(NamedTuple):
    """Sums of n_d, 1, n_d² and n_d L_d over the documents that contain a term."""

    n: Array
    documents: Array
    squares: Floats
    length_products: Floats


class GroupSums(NamedTuple):
    """Sums of L_d, L_d² and 1 over the non-empty documents of a group."""

    tokens: Floats
    squares: Floats
    documents: Floats


class KeynessResult(NamedTuple):
    """The result columns from `n` to `p`, and the inputs of the FDR correction."""

    columns: dict[str, Array]
    is_tested: Mask
    test_counts: Array
    """The test count per corpus, including the (group, term) pairs that have no row."""


def compute_keyness_sums(
    counts: Counts, document_group: Codes
) -> tuple[Pairs, TermSums, GroupSums]:
    """Return the (group, term) pairs that occur, the sums per pair, and the sums per group."""
    document, term, n, lengths = counts.document, counts.term, counts.n, counts.lengths
    if counts.has_zeros:
        document, term, n = document.take(n > 0), term.take(n > 0), n[n > 0]
    group = Codes(
        parallel.gather_values(document_group.values, document.values), document_group.size
    )
    pair_codes, pairs = factorize_pairs(group, term)
    term_sums = parallel.run_concurrently(
        lambda: pair_codes.sum_by_code(n),
        pair_codes.sum_by_code,
        lambda: pair_codes.sum_by_code(np.square(n, dtype=np.float64)),
        lambda: pair_codes.sum_by_code(n * lengths.take(document.values)),
    )
    sizes = GroupSums(*map(document_group.sum_by_code, (lengths, lengths**2, np.sign(lengths))))
    return pairs, TermSums(*term_sums), sizes


def compute_keyness(
    term_sums: TermSums,
    group: Ints,
    term: Codes,
    sizes: GroupSums,
    corpus: Codes,
    is_preselected: bool,
) -> KeynessResult:
    """Compute the keyness statistics of each (group, term) row.

    The rows must include every group in which their terms occur. `sizes` and `corpus` have one
    entry per group. `is_preselected` is whether the user selected the terms.
    """
    term_corpus = np.zeros(term.size, np.intp)
    term_corpus[term.values] = corpus.values[group]
    corpus_tokens, corpus_squares = (np.append(corpus.sum_by_code(v), [0]) for v in sizes[:2])
    totals = term.sum_by_code(term_sums.n).astype(np.float64)
    with np.errstate(divide="ignore", invalid="ignore"):
        proportions = sizes.tokens / corpus_tokens[corpus.values]
        r = totals / corpus_tokens[term_corpus]
        term_rss = _sum_squared_residuals(
            r,
            term.sum_by_code(term_sums.squares),
            term.sum_by_code(term_sums.length_products),
            corpus_squares[term_corpus],
        )
        effective_sizes = np.where(totals > 0, totals**2 / term_rss, 0)
        testable_p = _TESTABLE_P_PRESELECTED if is_preselected else _TESTABLE_P
        min_sizes = np.log(testable_p / 2) / np.log(np.minimum(proportions, 1 - proportions))

    def score_block(rows: slice) -> tuple[Array, ...]:
        g, t, a = group[rows], term.values[rows], term_sums.n[rows]
        total = totals[t]
        m = effective_sizes[t]
        proportion = proportions[g]
        tokens = sizes.tokens[g]
        f = a / total
        group_rss = _sum_squared_residuals(
            r[t], term_sums.squares[rows], term_sums.length_products[rows], sizes.squares[g]
        )
        with np.errstate(divide="ignore", invalid="ignore"):
            z, p = _compute_z(f, proportion, m), _compute_binomial_p(f, proportion, m)
            p = np.fmax(
                p, _compute_min_p(a - proportion * total, proportion, group_rss, term_rss[t])
            )
        is_neutral = (np.abs(f - proportion) <= _RELATIVE_TOLERANCE * proportion) | np.isinf(m)
        z[is_neutral], p[is_neutral] = 0, 1
        rate = a / tokens
        other_count = total - a
        other_tokens = corpus_tokens[corpus.values[g]] - tokens
        ratio = rate * other_tokens / np.where(other_count > 0, other_count, 0.5)
        return rate, other_count / other_tokens, np.log2(ratio), z, p, m > min_sizes[g]

    block_results = zip(
        *parallel.map_blocks(score_block, parallel.split_rows(len(term_sums.n))), strict=True
    )
    *values, is_test = map(parallel.concatenate_arrays, block_results)
    named_columns = zip(("rate", "other_rate", "log_ratio", "z", "p"), values, strict=True)
    test_counts = _count_tests(
        effective_sizes, term_corpus, min_sizes[proportions > 0], corpus.take(proportions > 0)
    )
    return KeynessResult(
        {"n": term_sums.n, "documents": term_sums.documents, **dict(named_columns)},
        is_test,
        test_counts,
    )


def _sum_squared_residuals(
    r: Floats, squares: Floats, length_products: Floats, length_squares: Floats
) -> Floats:
    """Return Σ (n_d - r L_d)² from the sums of its expanded terms."""
    return np.maximum(squares - 2 * r * length_products + r**2 * length_squares, 0)


def _compute_z(f: Floats, proportion: Floats, m: Floats) -> Floats:
    complement_term = np.where(f < 1, (1 - f) * np.log((1 - f) / (1 - proportion)), 0)
    deviance = 2 * m * (f * np.log(f / proportion) + complement_term)
    z: Floats = np.copysign(np.sqrt(np.maximum(deviance, 0)), f - proportion)
    return z


def _compute_binomial_p(f: Floats, proportion: Floats, m: Floats) -> Floats:
    from scipy.special import betainc

    is_overrepresented = f > proportion
    k = m * np.where(is_overrepresented, f, 1 - f)  # successes on the overrepresented side
    p: Floats = np.minimum(
        2 * betainc(k, m - k + 1, np.where(is_overrepresented, proportion, 1 - proportion)), 1
    )
    return p


def _compute_min_p(
    excess: Floats, proportion: Floats, group_rss: Floats, total_rss: Floats
) -> Floats:
    """Return the lower bound s^j on p. `*_rss` are residual sums of squares."""
    s = np.minimum(proportion, 1 - proportion)
    minority_rss = np.where(proportion <= 0.5, group_rss, total_rss - group_rss)
    effective_documents: Floats = (excess / (1 - s)) ** 2 / np.maximum(minority_rss, 0)
    return s**effective_documents


def _count_tests(
    effective_sizes: Floats, term_corpus: Ints, min_sizes: Floats, corpus: Codes
) -> Array:
    """Count, per corpus, the (group, term) pairs with an effective size above the group minimum."""
    # Complex numbers sort by real part first, so one binary search covers all corpora.
    terms = np.sort(term_corpus + 1j * np.minimum(effective_sizes, np.finfo(np.float64).max))
    untestable_ends = np.searchsorted(terms, corpus.values + 1j * min_sizes, "right")
    return corpus.sum_by_code(np.searchsorted(terms, corpus.values + 1) - untestable_ends)


def argsort_within_groups(group: Ints, z: Floats) -> Ints:
    """Return the indices that sort each group by descending `z`. `group` must be sorted."""
    order, offsets = np.empty(len(z), np.int64), find_run_offsets(group)

    def sort_groups(groups: slice) -> None:
        for start, end in pairwise(offsets[groups.start : groups.stop + 1].tolist()):
            order[start:end] = argsort_descending(z[start:end]) + start

    if len(z):
        parallel.map_blocks(sort_groups, parallel.split_by_weight(offsets, parallel.BLOCK_ROWS))
    return order
