"""Prediction-powered inference: the mean of true values that are known for a random sample.

The estimate is the labeled mean, plus a regression on the predictions of the other rows
(Angelopoulos, Duchi and Zrnic's PPI++). Each labeled row is predicted with a slope that is fitted
without it, which removes the bias of estimating the slope. The estimate is written as the mean of
one pseudo-outcome per row, so that the interval is that of any clustered mean.
"""

import numpy as np

from tidytf._kernels.grouping import Codes
from tidytf._kernels.inference.intervals import MeanDistribution, build_estimates
from tidytf._kernels.inference.moments import Sample, aggregate_clusters, compute_moments
from tidytf._utils.typing import Array, Floats

_PSEUDO_ERRORS = 2  # a sample without errors does not prove that the predictions have none
_MIN_VARIANCE_SHARE = 1e-9  # below this, the other labeled predictions are constant


def estimate_true_means(
    sample: Sample, truth: Floats, alpha: float, is_proportion: bool, is_classifier: bool
) -> dict[str, Array]:
    """Return the columns from `estimate` to `labelled` for `truth`, which is NaN if unlabeled.

    `is_classifier` says that the predictions are also Boolean, and adds `precision` and `recall`.
    """
    groups, _, predictions, weights = sample
    rows = np.flatnonzero(~np.isnan(truth))
    labeled = sample._replace(values=truth).take(rows)
    weights = np.ones(len(truth)) if weights is None else weights
    labeled_moments = compute_moments(aggregate_clusters(labeled))

    def average_labeled(values: Floats) -> Floats:
        return np.asarray(
            labeled.groups.sum_by_code(weights[rows] * values) / labeled_moments.weight
        )

    with np.errstate(divide="ignore", invalid="ignore"):
        slopes = _fit_leave_one_out_slopes(
            labeled.groups, predictions[rows], labeled.values, weights[rows], float(is_classifier)
        )
        centered = predictions - average_labeled(predictions[rows])[groups.values]
        residuals = labeled.values - slopes * centered[rows]
        intercepts = average_labeled(residuals)
        unlabeled_share = 1 - labeled_moments.weight / groups.sum_by_code(weights)
        outcomes = intercepts[groups.values] + average_labeled(slopes)[groups.values] * centered
        odds = (unlabeled_share / (1 - unlabeled_share))[labeled.groups.values]
        outcomes[rows] = labeled.values + odds * (residuals - intercepts[labeled.groups.values])

        moments = compute_moments(aggregate_clusters(sample._replace(values=outcomes)))
        if is_proportion:
            moments = moments._replace(
                mean=np.clip(moments.mean, 0, 1), mixed_share=labeled_moments.mixed_share
            )
        distribution = MeanDistribution.from_moments(moments)
        # A pseudo-error has the size 1 for a proportion, and otherwise one standard deviation.
        squared_error = 1 if is_proportion else labeled_moments.e2 / labeled_moments.h2
        row_share = average_labeled(weights[rows]) / labeled_moments.weight
        variance = distribution.variance
        padded = variance + _PSEUDO_ERRORS * unlabeled_share * squared_error * row_share**2
        if is_proportion:  # at worst, each labeled document is one independent trial
            min_size, bernoulli_variance = 1 / labeled_moments.h2, moments.mean * (1 - moments.mean)
            padded = np.minimum(padded, np.maximum(variance, bernoulli_variance / min_size))
            is_constant = bernoulli_variance == 0
            padded[is_constant] = 0
            max_size = np.where(is_constant, min_size, distribution.max_size)
            # The pseudo-errors replace Satterthwaite's allowance for a few large residuals.
            distribution = distribution._replace(
                min_size=min_size,
                max_size=max_size,
                degrees_of_freedom=np.fmax(1 / moments.h2 - 1, 1),
            )
        distribution = distribution._replace(
            variance=np.where(labeled_moments.document_count < 2, np.nan, padded),
            degrees_of_freedom=np.clip(
                labeled_moments.row_count - 1, 1, distribution.degrees_of_freedom
            ),
        )
        columns = build_estimates(distribution, moments, alpha, is_proportion)
        columns["labelled"] = labeled_moments.row_count
        if is_classifier:
            true_positives = average_labeled(predictions[rows] * labeled.values)
            columns["precision"] = true_positives / average_labeled(predictions[rows])
            columns["recall"] = true_positives / average_labeled(labeled.values)
    return columns


def _fit_leave_one_out_slopes(
    groups: Codes, x: Floats, y: Floats, weights: Floats, default: float
) -> Floats:
    """Return, for each row, the least-squares slope of `y` on `x` in the other rows of its group.

    It is `default` where `x` is constant in those rows.
    """

    def sum_group(values: Floats) -> Floats:
        return np.asarray(groups.sum_by_code(values)[groups.values])

    total_weights = sum_group(weights)
    x, y = (values - sum_group(weights * values) / total_weights for values in (x, y))
    leverage = weights * total_weights / (total_weights - weights)
    x_squares = sum_group(weights * x**2)
    variances = x_squares - leverage * x**2
    covariances = sum_group(weights * x * y) - leverage * x * y
    return np.where(variances > _MIN_VARIANCE_SHARE * x_squares, covariances / variances, default)
