"""The registry of pairwise measures."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, get_args

from tidytf._kernels.similarity import association
from tidytf._kernels.similarity.distances import Metric, compute_deltas, compute_distances
from tidytf._kernels.similarity.pair_selection import Items, Selection
from tidytf._kernels.similarity.sparse_matmul import Scores


class Measure(NamedTuple):
    """A pairwise measure: its result column and its scoring function."""

    column: str
    score: Callable[[Items, Selection], Scores]
    infers_counts: bool = False
    """Whether values default to the table's counts. Otherwise each distinct pair has value 1."""
    is_distance: bool = False
    """Whether `score` returns negated distances."""


COUNT = Measure("n", association.count_shared_features)
WEIGHTED_COUNT = Measure("n", association.sum_shared_weights)
COSINE = Measure("similarity", association.compute_cosines, infers_counts=True)
PMI = Measure("pmi", association.compute_pmi)
CORRELATIONS = {
    "pearson": Measure("correlation", association.compute_correlations),
    "spearman": Measure("correlation", association.compute_rank_correlations),
}
DISTANCES = {
    metric: Measure("distance", partial(compute_distances, metric=metric), True, is_distance=True)
    for metric in get_args(Metric)
}
DELTAS = {
    "burrows": Measure(
        "delta", partial(compute_deltas, metric="manhattan"), True, is_distance=True
    ),
    "argamon": Measure(
        "delta", partial(compute_deltas, metric="euclidean"), True, is_distance=True
    ),
}
