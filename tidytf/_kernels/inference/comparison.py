"""The difference between each group's mean and that of the other groups of its corpus.

The two intervals are combined by the method of variance estimates recovery (MOVER; Newcombe, and
Zou and Donner). The p-value is the error rate at which that interval reaches 0.
"""

import numpy as np

from tidytf._kernels.grouping import Codes, compute_offsets, factorize_pairs
from tidytf._kernels.inference.intervals import MeanDistribution
from tidytf._kernels.inference.moments import (
    Clusters,
    Moments,
    Sample,
    aggregate_clusters,
    compute_moments,
)
from tidytf._utils.typing import Floats

_MAX_EXACT_GROUPS = 30  # per corpus; each takes one pass over the documents
_PRIOR_DEGREES_OF_FREEDOM = 10
_MIN_P_VALUE = 1e-30
_BISECTION_STEPS = 24


def compare_with_rest(
    sample: Sample, corpora: Codes, alpha: float, is_proportion: bool
) -> dict[str, Floats]:
    """Return the columns from `estimate` to `p`, per group. `corpora` has each group's corpus."""
    clusters = aggregate_clusters(sample)
    moments = compute_moments(clusters)
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        rest_moments, correlation = _compute_rest_moments(clusters, moments, corpora)
        group = _moderate_variance(moments, rest_moments, is_proportion)
        rest = _moderate_variance(rest_moments, moments, is_proportion)
    degrees = np.minimum(group.degrees_of_freedom, rest.degrees_of_freedom)
    # A correlation from few documents is unreliable, so a positive one is shrunk.
    correlation = np.minimum(correlation, correlation * degrees / (degrees + 2))
    difference = group.mean - rest.mean

    def combine_margins(first: Floats, second: Floats) -> Floats:
        variance: Floats = first**2 + second**2 - 2 * correlation * first * second
        return np.sqrt(variance.clip(0))

    def compute_bounds(error_rate: float | Floats) -> tuple[Floats, Floats]:
        lower, upper = group.compute_bounds(error_rate, is_proportion)
        rest_lower, rest_upper = rest.compute_bounds(error_rate, is_proportion)
        return (
            difference - combine_margins(group.mean - lower, rest_upper - rest.mean),
            difference + combine_margins(upper - group.mean, rest.mean - rest_lower),
        )

    low, high = np.full(len(difference), np.log(_MIN_P_VALUE)), np.zeros(len(difference))
    for _ in range(_BISECTION_STEPS):
        middle = (low + high) / 2
        lower, upper = compute_bounds(np.exp(middle))
        excludes_zero = (lower > 0) | (upper < 0)
        low, high = np.where(excludes_zero, low, middle), np.where(excludes_zero, middle, high)
    lower, upper = compute_bounds(alpha)
    return {
        "estimate": group.mean,
        "other_estimate": rest.mean,
        "difference": difference,
        "lower": np.maximum(lower, -1) if is_proportion else lower,
        "upper": np.minimum(upper, 1) if is_proportion else upper,
        "p": np.where(np.isnan(lower), np.nan, np.exp(high)),
    }


def _compute_rest_moments(
    clusters: Clusters, moments: Moments, corpora: Codes
) -> tuple[Moments, Floats]:
    """Return the moments of each group's complement, and the correlation of the two means.

    A group outside the `_MAX_EXACT_GROUPS` heaviest has at most a thirtieth of the weight. Its
    complement has an exact mean, and the higher moments of the whole corpus.
    """
    groups = clusters.groups
    weights = np.ones(len(groups.values)) if clusters.weights is None else clusters.weights
    cluster_corpora = corpora.take(groups.values)
    if clusters.documents is None:
        documents, document_corpora = None, cluster_corpora
    else:
        document_codes = Codes(clusters.documents, int(clusters.documents.max(initial=0)) + 1)
        documents, pairs = factorize_pairs(document_codes, cluster_corpora)
        document_corpora = Codes(pairs.second, corpora.size)

    def sum_documents(values: Floats) -> Floats:
        return values if documents is None else documents.sum_by_code(values)

    def compute_corpus_moments(is_included: Floats) -> Moments:
        """Return, for each group, the moments of its corpus's included clusters."""
        document_weights = sum_documents(weights * is_included)
        used = np.flatnonzero(document_weights)
        totals = sum_documents(clusters.totals * is_included)[used]
        merged = Clusters(document_corpora.take(used), None, document_weights[used], totals, None)
        return Moments(*(values[corpora.values] for values in compute_moments(merged)))

    def sum_others(values: Floats) -> Floats:
        return np.asarray(corpora.sum_by_code(values)[corpora.values] - values)

    rest = compute_corpus_moments(np.ones(len(weights)))
    rest.weight[:] = sum_others(moments.weight)
    rest.mean[:] = sum_others(groups.sum_by_code(clusters.totals)) / rest.weight
    order, ranks = np.lexsort((-moments.weight, corpora.values)), np.empty(groups.size, np.int64)
    ranks[order] = (
        np.arange(groups.size) - compute_offsets(corpora.sum_by_code())[corpora.values[order]]
    )
    for rank in range(min(int(ranks.max(initial=-1)) + 1, _MAX_EXACT_GROUPS)):
        exact = compute_corpus_moments((ranks[groups.values] != rank).astype(np.float64))
        for values, exact_values in zip(rest, exact, strict=True):
            values[ranks == rank] = exact_values[ranks == rank]
    rest = rest._replace(row_count=sum_others(moments.row_count))
    if documents is None:
        return rest, np.zeros(groups.size)

    # A document that spans groups has a residual on both sides of the difference.
    other_weights = sum_documents(weights)[documents.values] - weights
    other_totals = sum_documents(clusters.totals)[documents.values] - clusters.totals
    products = (clusters.totals - moments.mean[groups.values] * weights) * (
        other_totals - rest.mean[groups.values] * other_weights
    )
    covariance = groups.sum_by_code(products) / (moments.weight * rest.weight)
    return rest, np.clip(np.nan_to_num(covariance / np.sqrt(moments.e2 * rest.e2)), -1, 1)


def _moderate_variance(moments: Moments, other: Moments, is_proportion: bool) -> MeanDistribution:
    """Return the distribution of `moments`, with its variance raised toward that of `other`.

    This is Smyth's empirical Bayes moderation. A few documents may be alike by chance, and a
    constant side has no variance, but under the null hypothesis both sides have one dispersion.
    """
    distribution, other_distribution = map(MeanDistribution.from_moments, (moments, other))
    distribution.skewness_error[:] = 0  # moderation replaces the allowance for unseen documents
    scale, other_scale = (
        side.h2 * (side.mean * (1 - side.mean) if is_proportion else 1) for side in (moments, other)
    )
    dispersion = np.where(distribution.variance > 0, distribution.variance / scale, 0)
    prior = np.where(other_distribution.variance > 0, other_distribution.variance / other_scale, 0)
    degrees = np.where(dispersion > 0, distribution.degrees_of_freedom, 0)
    prior = np.minimum(prior, 1) if is_proportion else prior
    moderated = prior + (dispersion - prior) * degrees / (degrees + _PRIOR_DEGREES_OF_FREEDOM)
    if not is_proportion:
        return distribution._replace(variance=np.maximum(distribution.variance, moderated * scale))
    max_size = np.minimum(1 / (moments.h2 * moderated), moments.row_count)
    return distribution._replace(max_size=np.where(moderated > 0, max_size, distribution.max_size))
