"""Measures of a topic model's quality."""

import numpy as np

from tidytf._kernels.similarity import Matrix
from tidytf._utils.typing import Floats, Ints

_TOP_TERM_COUNT = 10


def find_top_terms(probabilities: Floats, count: int) -> Ints:
    """Return the indices of a topic's `count` most probable terms, in descending order."""
    indices = np.argsort(-probabilities, kind="stable")[:count]
    # Drop terms below 1% of the top weight: a small topic has few significant terms.
    return indices.compress(probabilities[indices] > probabilities[indices[0]] / 100)


def compute_coherence(beta: Floats, counts: Matrix) -> float:
    """Return the mean over topics of the normalized PMI of pairs of top terms, in documents.

    A topic with one top term has no pair and is skipped. The result is NaN if all are.
    """
    presence = (counts > 0).astype(np.float64).tocsc()
    document_count, scores = np.count_nonzero(np.diff(counts.indptr)), []
    for probabilities in beta:
        top_terms = presence[:, find_top_terms(probabilities, _TOP_TERM_COUNT)]
        shares = (top_terms.T @ top_terms).toarray() / document_count
        first, second = np.triu_indices(len(shares), 1)
        joint, independent = shares[first, second], shares[first, first] * shares[second, second]
        with np.errstate(divide="ignore", invalid="ignore"):
            # A pair that never co-occurs gets -1. One that is in every document gets 1.
            npmi = np.where(joint == 1, 1, np.log(independent) / np.log(joint) - 1)
        if len(npmi):
            scores.append(npmi.mean())
    return float(np.mean(scores)) if scores else np.nan


def compute_exclusivity(beta: Floats) -> float:
    """Return the mean over topics of a top term's beta divided by its sum over all topics."""
    totals, scores = beta.sum(axis=0), []
    for probabilities in beta:
        indices = find_top_terms(probabilities, _TOP_TERM_COUNT)
        scores.append((probabilities[indices] / totals[indices]).mean())
    return float(np.mean(scores))


def compute_agreement(first_gamma: Floats, second_gamma: Floats) -> float:
    """Return the adjusted Rand index of the documents' dominant topics, or 0 if it is negative.

    Documents that either model cannot score are skipped. A model that assigns all the others to
    one topic has found no structure, so the result is then 0.
    """
    from sklearn.metrics import adjusted_rand_score

    is_scored = ~np.isnan(first_gamma[:, 0] + second_gamma[:, 0])
    first, second = (gamma[is_scored].argmax(axis=1) for gamma in (first_gamma, second_gamma))
    return max(float(adjusted_rand_score(first, second)), 0) if len(np.unique(first)) > 1 else 0.0
