"""Confidence intervals for a mean, from cluster-robust moments. docs/formulas.md has the formulas.

A proportion gets Korn and Graubard's interval: Clopper and Pearson's, on an effective sample size.
Any other mean gets Student's interval, widened by Johnson's correction for skewness.
"""

from typing import NamedTuple

import numpy as np

from tidytf._kernels.inference.moments import Moments, Sample, aggregate_clusters, compute_moments
from tidytf._utils.typing import Array, Floats

# Both constants were chosen by simulation, to reach 92% coverage in the worst case.
_SIZE_GAIN_PER_EVENT = 5
_SKEWNESS_STANDARD_ERRORS = 2.5
_ROUNDING_ERROR = 1e-12  # relative to the mean


class MeanDistribution(NamedTuple):
    """The estimated sampling distribution of each group's mean.

    `min_size` and `max_size` bound the effective sample size of a proportion. `variance` is NaN
    where there are fewer than two documents.
    """

    mean: Floats
    variance: Floats
    degrees_of_freedom: Floats
    skewness: Floats
    skewness_error: Floats
    min_size: Floats
    max_size: Floats

    @classmethod
    def from_moments(cls, moments: Moments) -> MeanDistribution:
        """Estimate the distribution by linearization, with corrections for few documents."""
        mean, _, row_count, document_count, h2, h3, e2, e3, e4, mixed_share = moments
        with np.errstate(divide="ignore", invalid="ignore"):
            # Unbiased if each document's rows are perfectly correlated, and otherwise conservative.
            variance = e2 * h2 / np.maximum(h2 - 2 * h3 + h2**2, np.finfo(np.float64).eps * h2)
            variance[e2 <= (_ROUNDING_ERROR * mean) ** 2] = 0
            variance[document_count < 2] = np.nan
            # Satterthwaite's approximation, which is small if a few residuals dominate.
            degrees = 2 * e2**2 / np.maximum(e4 - e2**2 / document_count, 0)
            degrees = np.fmax(np.fmin(degrees, 1 / h2 - 1), 1)
            skewness = np.where(variance > 0, e3 / e2**1.5, 0)
            # A rare outcome may be concentrated in documents that the sample lacks. So the size
            # exceeds Kish's number of documents only if the outcome is frequent or widespread.
            event_count = np.maximum(mean * (1 - mean), 0) / h2
            gain = (1 + _SIZE_GAIN_PER_EVENT * event_count) / (1 - mixed_share) ** 2
            max_size = np.minimum(gain / h2, row_count)
            return cls(mean, variance, degrees, skewness, np.sqrt(6) * h3 / h2, 1 / h2, max_size)

    def compute_bounds(self, alpha: float | Floats, is_proportion: bool) -> tuple[Floats, Floats]:
        """Return the bounds of the two-sided interval with error rate `alpha`, or NaN."""
        from scipy.special import ndtri, stdtrit

        z, t = -ndtri(alpha / 2), -stdtrit(self.degrees_of_freedom, alpha / 2)
        johnson_factor = (2 * z**2 + 1) / 6
        allowance = _SKEWNESS_STANDARD_ERRORS * self.skewness_error
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            if is_proportion:  # the beta distribution already has the observed skewness
                allowance = allowance * np.abs(1 - 2 * self.mean)
                return self._compute_beta_bounds(alpha, (z / (t + allowance * johnson_factor)) ** 2)
            error = np.sqrt(np.where(self.variance > 0, self.variance, np.nan))
            below, above = (
                error * (t + np.maximum(allowance + sign * self.skewness, 0) * johnson_factor)
                for sign in (-1, 1)
            )
        return self.mean - below, self.mean + above

    def _compute_beta_bounds(self, alpha: float | Floats, factor: Floats) -> tuple[Floats, Floats]:
        """Return Korn and Graubard's bounds. `factor` shrinks the effective sample size."""
        from scipy.special import betaincinv

        mean = np.clip(self.mean, 0, 1)
        size = np.where(self.variance > 0, mean * (1 - mean) / self.variance, np.inf)
        size = np.minimum(np.maximum(size * factor, np.minimum(size, self.min_size)), self.max_size)
        size[np.isnan(self.variance)] = np.nan
        lower, complement = (
            np.where(
                share * size == 0, 0, betaincinv(share * size, (1 - share) * size + 1, alpha / 2)
            )
            for share in (mean, 1 - mean)
        )
        return lower, 1 - complement


def estimate_means(sample: Sample, alpha: float, is_proportion: bool) -> dict[str, Array]:
    """Return the columns from `estimate` to `documents`, with one row per group."""
    moments = compute_moments(aggregate_clusters(sample))
    distribution = MeanDistribution.from_moments(moments)
    return build_estimates(distribution, moments, alpha, is_proportion)


def build_estimates(
    distribution: MeanDistribution, moments: Moments, alpha: float, is_proportion: bool
) -> dict[str, Array]:
    """Return the mean and bounds of `distribution`, and the sizes of `moments`, by column name."""
    lower, upper = distribution.compute_bounds(alpha, is_proportion)
    return {
        "estimate": distribution.mean,
        "lower": lower,
        "upper": upper,
        "n": moments.row_count,
        "documents": moments.document_count,
    }
