"""Confidence intervals and tests for means of clustered, weighted and partly labeled rows."""

from tidytf._kernels.inference.comparison import compare_with_rest
from tidytf._kernels.inference.intervals import estimate_means
from tidytf._kernels.inference.moments import Sample
from tidytf._kernels.inference.prediction_powered import estimate_true_means
