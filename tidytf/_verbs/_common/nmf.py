"""Topic modelling by non-negative matrix factorisation (NMF) with k-means initialization.

Importing this module imports scikit-learn.
"""

import math
import warnings

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.decomposition import NMF
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from tidytf._kernels.grouping import Codes
from tidytf._kernels.similarity import Matrix, Selection, find_nearest_neighbors, update_factors
from tidytf._utils.typing import Array, Ints

_SAMPLE = 5000  # documents to cluster, since the k-NN search takes quadratic time
_SVD_RANK, _MAX_NEIGHBOURS, _KMEANS_RESTARTS = 100, 30, 10
_MAX_ITERATIONS = 20  # more lower the loss but do not improve agreement with human labels
_INITIAL_SMOOTHING = 0.02  # added to initial weights: multiplicative updates cannot change a 0


def compute_tf_idf(counts: Matrix, corpus: Matrix) -> Matrix:
    """Return sublinear tf of `counts` times smoothed idf of `corpus`, with L2-normalized rows."""
    counts = counts.astype(np.float32)
    counts.data = np.where(counts.data > 1, 1 + np.log(counts.data), counts.data)
    return sparse.csr_array(TfidfTransformer().fit(corpus.astype(np.float32)).transform(counts))


def fit_nmf(weights: Matrix, k: int, seed: int) -> NMF:
    """Fit a `k`-topic KL-divergence NMF to tf-idf `weights`, with the largest topic first.

    The factors are initialized from a clustering of a document sample, for quality and stability.
    """
    non_empty = np.flatnonzero(np.diff(weights.indptr))
    sample = np.sort(np.random.default_rng(0).permutation(non_empty)[: max(_SAMPLE, 10 * k)])
    cluster = _cluster_documents(weights[sample], min(k, len(sample)), seed)
    centroids = normalize((weights[sample].T @ np.eye(k, dtype=np.float32)[cluster]).T)
    topic = Codes((weights @ centroids.T).argmax(axis=1), k)
    topic.values[sample] = cluster
    order = np.lexsort(
        (topic.take(non_empty).find_first_rows(), -topic.take(non_empty).sum_by_code())
    )

    document_topics = np.eye(k, dtype=np.float32)[topic.renumber(order).values] + np.float32(
        _INITIAL_SMOOTHING
    )
    topic_terms = normalize((weights.T @ document_topics).T, "l1")
    document_topics *= (weights.sum(axis=1) / document_topics.sum(axis=1))[:, None]
    _, topic_terms, divergence = update_factors(
        weights, document_topics, topic_terms, _MAX_ITERATIONS
    )
    return _build_estimator(topic_terms, divergence)


def _build_estimator(topic_terms: Array, divergence: float) -> NMF:
    """Return a fitted estimator with the given components and loss."""
    k = len(topic_terms)
    model = NMF(k, init="custom", solver="mu", beta_loss="kullback-leibler", max_iter=1, tol=0)
    # One update on one row sets the private attributes through the public API.
    model.fit(topic_terms[:1], W=np.ones((1, k), topic_terms.dtype), H=topic_terms.copy())
    model.components_, model.reconstruction_err_ = topic_terms, math.sqrt(2 * divergence)
    model.n_iter_ = _MAX_ITERATIONS
    return model.set_params(max_iter=_MAX_ITERATIONS)


def _cluster_documents(weights: Matrix, k: int, seed: int) -> Ints:
    """Return k-means labels of the documents' LSA vectors, smoothed over their k-NN graph."""
    rank = min(max(_SVD_RANK, 2 * k), *weights.shape)
    left, singular_values, _ = randomized_svd(weights, rank, n_iter=4, random_state=seed)
    vectors = normalize(left * singular_values)
    if (neighbour_count := min(_MAX_NEIGHBOURS, len(vectors) // (4 * k))) > 1:
        graph = _build_knn_graph(weights, neighbour_count)
        for _ in range(2):
            vectors = normalize(vectors * 1e-3 + graph @ vectors + graph.T @ vectors)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # fewer than k distinct texts
        cluster: Ints = KMeans(k, n_init=_KMEANS_RESTARTS, random_state=seed).fit_predict(vectors)
    return cluster


def _build_knn_graph(weights: Matrix, neighbour_count: int) -> Matrix:
    """Return a CSR matrix of every document's cosine similarities to its nearest neighbours."""
    selection = Selection(upper=True, diag=False, top_k=neighbour_count, min_value=None)
    rows, neighbours, cosines = find_nearest_neighbors(weights, selection)
    return sparse.csr_array((cosines, (rows, neighbours)), (weights.shape[0],) * 2)
