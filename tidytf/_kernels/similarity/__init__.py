"""Sparse matrix products: pairwise similarity of items, and top-k document retrieval."""

from tidytf._kernels.similarity import cooccurrence, measures, retrieval, sparse_matmul
from tidytf._kernels.similarity.distances import Metric
from tidytf._kernels.similarity.factorization import solve_document_topics, update_factors
from tidytf._kernels.similarity.knn import find_nearest_neighbors
from tidytf._kernels.similarity.measures import Measure
from tidytf._kernels.similarity.pair_selection import Items, Selection
from tidytf._kernels.similarity.sparse_matmul import Matrix, Postings, Scores
