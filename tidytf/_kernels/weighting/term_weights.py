"""Term weighting formulas, shared by the pandas, Dask and search code."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from tidytf._kernels.grouping import Codes
from tidytf._utils import parallel
from tidytf._utils.typing import Array, Floats, Ints, Mask
from tidytf._utils.validation import check_number

Tf = Literal["proportion", "count", "log", "binary", "augmented"]
Idf = Literal["log", "smooth", "plus_one", "log10", "ratio"]
Norm = Literal["l1", "l2"]

# `n` is the term's count in the document. `length` and `max_counts` return the document's token
# count and maximum term count; they are callables so that only the required one is computed.
TF: dict[Tf, Callable[[Array, Callable[[], Array], Callable[[], Array]], Array]] = {
    "proportion": lambda n, length, max_counts: n / length(),
    "count": lambda n, length, max_counts: n,
    "log": lambda n, length, max_counts: 1 + np.log(n),
    "binary": lambda n, length, max_counts: np.ones(len(n)),
    "augmented": lambda n, length, max_counts: 0.5 + 0.5 * n / max_counts(),
}

# `df` is the term's document frequency, and `documents` the document count.
IDF: dict[Idf, Callable[[Array, Array], Array]] = {
    "log": lambda documents, df: np.log(documents / df),
    "smooth": lambda documents, df: np.log((1 + documents) / (1 + df)) + 1,
    "plus_one": lambda documents, df: np.log(documents / df) + 1,
    "log10": lambda documents, df: np.log10(documents / df),
    "ratio": lambda documents, df: documents / df,
}

NORMS: dict[Norm, Callable[[Codes, Floats], Array]] = {
    "l1": lambda document, weights: document.sum_by_code(np.abs(weights)),
    "l2": lambda document, weights: np.sqrt(document.sum_by_code(weights**2)),
}

_MAX_SAFE_MAGNITUDE = 1e100  # for squaring: float64 ranges from about 1e-308 to 1e308


class CorpusStats(NamedTuple):
    """Corpus-level statistics, with one entry per term."""

    df: Array
    documents: Array
    total_length: Array


@dataclass(frozen=True)
class Counts:
    """The count `n` of each distinct (document, term) pair.

    Each document and each term belongs to one group, and groups are weighted independently.
    """

    document: Codes
    term: Codes
    n: Array
    document_group: Codes
    term_group: Ints
    explicit_lengths: Array | None = None
    """The document lengths, if the counts cover only a subset of each document's tokens."""

    @classmethod
    def from_codes(cls, document: Codes, term: Codes, n: Array) -> Counts:
        """Build counts that are all in one group."""
        group = Codes(np.zeros(document.size, np.int32), 1)
        return cls(document, term, n, group, np.zeros(term.size, np.int32))

    @cached_property
    def lengths(self) -> Floats:
        """The number of tokens in each document."""
        explicit = self.explicit_lengths
        return (self.document.sum_by_code(self.n) if explicit is None else explicit).astype(
            np.float64
        )

    @cached_property
    def max_counts(self) -> Array:
        """The maximum term count in each document."""
        max_counts = np.zeros(self.document.size, self.n.dtype)
        np.maximum.at(max_counts, self.document.values, self.n)
        return max_counts

    @cached_property
    def has_zeros(self) -> bool:
        """Whether any count is 0."""
        return bool(self.n.min(initial=1) == 0)

    def compute_corpus_stats(self) -> CorpusStats:
        """Return the corpus statistics, treating these counts as the entire corpus."""
        df, documents = self.count_term_documents(), self.count_group_documents()
        return CorpusStats(
            df, documents[self.term_group], self.sum_group_lengths()[self.term_group]
        )

    def sum_group_lengths(self) -> Array:
        """Return the total document length of each group."""
        return self.document_group.sum_by_code(self.lengths)

    def count_term_documents(self) -> Array:
        """Return the number of documents in which each term's count is positive."""
        return (self.term.take(self.n > 0) if self.has_zeros else self.term).sum_by_code()

    def count_group_documents(self) -> Array:
        """Return the document count of each group, including documents whose counts are all 0."""
        exists = self.document.mark_used() if self.has_zeros else self.lengths > 0
        return self.document_group.take(exists).sum_by_code()


def compute_idf(corpus: CorpusStats, scheme: Idf) -> Floats:
    """Return the idf of each term, or NaN where `scheme` would divide by zero."""
    with np.errstate(divide="ignore", invalid="ignore"):
        idf = IDF[scheme](corpus.documents, corpus.df)
    return np.where(np.isfinite(idf), idf, np.nan)


def compute_tf_idf(
    counts: Counts, term_idf: Floats, scheme: Tf, norm: Norm | None
) -> dict[str, Floats]:
    """Return the `tf`, `idf` and `tf_idf` columns, with one entry per (document, term) pair."""
    tf, idf, product = (parallel.allocate_array(len(counts.n)) for _ in range(3))

    def compute_block(pairs: slice) -> None:
        n, document = counts.n[pairs], counts.document.values[pairs]
        with np.errstate(divide="ignore", invalid="ignore"):
            tf[pairs] = TF[scheme](
                n, lambda: counts.lengths.take(document), lambda: counts.max_counts.take(document)
            )
            idf[pairs] = term_idf.take(counts.term.values[pairs])
            np.multiply(tf[pairs], idf[pairs], out=product[pairs])
        if counts.has_zeros:
            tf[pairs][n == 0] = product[pairs][n == 0] = 0

    parallel.map_blocks(compute_block, parallel.split_rows(len(tf)))
    if norm is not None:
        product = normalize_weights(counts.document, product, norm)
    return {"tf": tf, "idf": idf, "tf_idf": product}


def normalize_weights(document: Codes, weights: Floats, norm: Norm) -> Floats:
    """Scale `weights` to unit norm per document. NaN is excluded from the norm."""
    weights = rescale_weights(document, weights)
    norms = NORMS[norm](document, np.where(np.isnan(weights), 0, weights))
    norms[norms == 0] = 1
    scaled: Floats = weights / parallel.gather_values(norms, document.values)
    return scaled


def rescale_weights(document: Codes, weights: Floats) -> Floats:
    """Scale `weights` so that their squares neither overflow nor underflow.

    The factor is a power of two per document, so the mantissas are unchanged.
    """
    magnitudes = np.abs(weights)
    if not (
        (magnitudes > _MAX_SAFE_MAGNITUDE)
        | ((magnitudes < 1 / _MAX_SAFE_MAGNITUDE) & (magnitudes > 0))
    ).any():
        return weights
    maxima = np.zeros(document.size)
    np.fmax.at(maxima, document.values, magnitudes)
    _, exponents = np.frexp(maxima)
    scaled: Floats = np.ldexp(weights, -exponents[document.values])
    return scaled


def check_bm25(k1: float, b: float) -> None:
    """Raise unless `k1 >= 0` and `0 <= b <= 1`."""
    check_number("k1", k1, minimum=0)
    check_number("b", b, minimum=0, maximum=1)


def compute_bm25(counts: Counts, corpus: CorpusStats, k1: float, b: float) -> Floats:
    """Return the BM25 weight (Lucene's variant) of each (document, term) pair."""
    with np.errstate(divide="ignore", invalid="ignore"):
        idf = np.log(1 + (corpus.documents - corpus.df + 0.5) / (corpus.df + 0.5))
        mean_length = corpus.total_length / corpus.documents

    def compute_block(pairs: slice) -> Floats:
        n, term = counts.n[pairs], counts.term.values[pairs]
        length = counts.lengths.take(counts.document.values[pairs])
        with np.errstate(invalid="ignore"):
            saturation = k1 * (1 - b + b * length / mean_length.take(term))
            score = idf.take(term) * n / (n + saturation)
        return np.asarray(np.where(n > 0, score, 0))

    return parallel.concatenate_arrays(
        parallel.map_blocks(compute_block, parallel.split_rows(len(counts.n)))
    )


def compute_log_odds(
    counts: Counts, is_feature: Mask, uninformative: bool, complete: bool
) -> dict[str, Floats]:
    """Return the log odds columns of Monroe, Colaresi and Quinn, as implemented in tidylo.

    Documents correspond to tidylo's sets, and terms to its features.
    """
    if counts.explicit_lengths is not None:
        is_feature = np.append(is_feature, np.ones(counts.document_group.size, bool))
        columns = compute_log_odds(_add_remainder_term(counts), is_feature, uninformative, complete)
        return {name: values[: len(counts.n)] for name, values in columns.items()}
    sets, features, n = counts.document, counts.term, counts.n.astype(np.float64)
    feature_group = Codes(counts.term_group, counts.document_group.size)
    feature_totals = features.sum_by_code(n)
    alpha = is_feature.astype(np.float64) if uninformative else feature_totals
    y = n + alpha.take(features.values)
    if complete:  # add every feature's prior to every set, including pairs that have no row
        y_w = feature_totals + counts.count_group_documents()[counts.term_group] * alpha
        n_i = counts.lengths + feature_group.sum_by_code(alpha)[counts.document_group.values]
    else:
        y_w, n_i = features.sum_by_code(y), sets.sum_by_code(y)
    group_totals = feature_group.sum_by_code(y_w)[counts.term_group]
    with np.errstate(divide="ignore", invalid="ignore"):
        overall = np.log(y_w / (group_totals - y_w)).take(features.values)
        odds = np.log(y / (n_i.take(sets.values) - y)) - overall
        weighted = odds / np.sqrt(1 / y + (1 / y_w).take(features.values))
    return {"log_odds": odds, "log_odds_weighted": weighted}


def _add_remainder_term(counts: Counts) -> Counts:
    """Return `counts` with one extra term per group that holds all uncounted tokens."""
    document, term, group = counts.document, counts.term, counts.document_group
    document_indices = np.flatnonzero(document.mark_used())
    remainders = np.maximum(counts.lengths - document.sum_by_code(counts.n), 0)[document_indices]
    return Counts(
        Codes(np.append(document.values, document_indices), document.size),
        Codes(
            np.append(term.values, term.size + group.values[document_indices]),
            term.size + group.size,
        ),
        np.append(counts.n, remainders),
        group,
        np.append(counts.term_group, np.arange(group.size)),
    )
