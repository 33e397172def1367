"""The probabilities of a fitted topic model, as arrays and as tables."""

from typing import Any

import numpy as np
import pandas as pd

from tidytf._kernels.similarity import sparse_matmul
from tidytf._pandas import construction
from tidytf._utils import parallel
from tidytf._utils.memory import MemoryBudget
from tidytf._utils.typing import Array, Floats, Ints
from tidytf._verbs._common.labeled_matrix import Cast, TermsByDocuments, take_labels, to_cast

PROBABILITY_BUDGET = MemoryBudget(
    "shares", 64, "Use fewer topics, or drop the rare terms before casting."
)


def validate_dtm(dtm: Cast) -> Cast:
    """Return `dtm` as a Cast, or raise if its rows are terms."""
    if isinstance(dtm, TermsByDocuments):
        raise TypeError("dtm has terms as its rows. Make it with cast_dtm, and fit on that.")
    return to_cast(dtm, None, None)


def is_lda(model: Any) -> bool:
    """Return whether `model` is a latent Dirichlet allocation, and not an NMF."""
    return hasattr(model, "doc_topic_prior_")


def compute_beta(model: Any) -> Floats:
    """Return the term probabilities of each topic."""
    return _normalize_rows(model.components_)


def compute_gamma(model: Any, dtm: Cast, weights: Array) -> Floats:
    """Return the topic probabilities for the `weights` that `model` gives the documents of `dtm`.

    An empty document has NaN.
    """
    if not is_lda(model):
        # NMF splits each topic's scale arbitrarily between W and H, so move all of it into W.
        weights = weights * model.components_.sum(axis=1)
    return np.where((dtm.matrix.sum(axis=1) > 0)[:, None], _normalize_rows(weights), np.nan)


def _normalize_rows(weights: Any) -> Floats:
    """Scale each row to sum to 1. An all-zero row becomes the uniform distribution."""
    weights = np.asarray(weights, np.float64)
    weights = np.where(weights.any(axis=1, keepdims=True), weights, 1)
    probabilities: Floats = weights / weights.sum(axis=1, keepdims=True)
    return probabilities


def build_probability_table(probabilities: Floats, dtm: Cast, matrix: str) -> pd.DataFrame:
    """Return `probabilities` in long format. `matrix` is "beta" or "gamma"."""
    outer, inner = np.divmod(np.arange(probabilities.size), probabilities.shape[1])
    if matrix == "beta":
        parts = [
            construction.build_series(outer + 1, "topic"),
            *take_labels(dtm.columns, inner, "term"),
        ]
    else:
        parts = [
            *take_labels(dtm.rows, outer, "document"),
            construction.build_series(inner + 1, "topic"),
        ]
    return construction.build_frame(
        [*parts, construction.build_series(probabilities.ravel(), matrix)]
    )


def build_assignment_table(topic_term_weights: Floats, gamma: Floats, dtm: Cast) -> pd.DataFrame:
    """Return a row per nonzero entry of `dtm`, with the topic that maximizes gamma * beta."""
    beta = topic_term_weights.T.copy()
    document, term, count = sparse_matmul.get_entries(sparse_matmul.to_canonical_csr(dtm.matrix))
    # A block allocates one value per (document, term) pair and topic.
    block_size = max(sparse_matmul.BLOCK_CELLS // len(topic_term_weights), 1)
    blocks = [slice(start, start + block_size) for start in range(0, len(count) or 1, block_size)]

    def assign_topics(pairs: slice) -> Ints:
        topics: Ints = (gamma[document[pairs]] * beta[term[pairs]]).argmax(axis=1) + 1
        return topics

    return construction.build_frame(
        [
            *take_labels(dtm.rows, document, "document"),
            *take_labels(dtm.columns, term, "term"),
            construction.build_series(count.copy(), "count"),
            construction.build_series(
                parallel.concatenate_arrays(parallel.map_blocks(assign_topics, blocks)), "topic"
            ),
        ]
    )
