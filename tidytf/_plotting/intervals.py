"""The `lower` and `upper` columns of a table, and the axis limits that they need."""

import numpy as np
import pandas as pd

from tidytf._pandas import columns
from tidytf._utils.typing import Floats, Mask

_MAX_WIDTH_RATIO = 4  # an interval's width over the median width
_MAX_EXTENSION = 0.4  # of the axis, on each side, as a fraction of the typical values' range
_TOLERANCE = 1e-9


def read_numbers(frame: pd.DataFrame, label: str) -> Floats:
    """Return the column `label` as float64."""
    return columns.to_numbers(columns.get_column(frame, label, label), label).astype(np.float64)


def find_bounded_column(frame: pd.DataFrame) -> str | None:
    """Return the column that `lower` and `upper` belong to, or None."""
    labels = {*frame.columns}
    if not {"lower", "upper"} <= labels:
        return None
    if labels & {"difference", "other_estimate"}:
        return "difference"
    return next((label for label in ("estimate", "share") if label in labels), None)


def read_bounds(frame: pd.DataFrame, value: object) -> Floats | None:
    """Return each row's lower and upper bound, or None if they do not belong to `value`.

    The shape is (rows, 2). Both are NaN unless they enclose the row's value.
    """
    label = find_bounded_column(frame)
    if label is None or label != value:
        return None
    lower, values, upper = (read_numbers(frame, name) for name in ("lower", label, "upper"))
    is_enclosed = (lower - _TOLERANCE <= values) & (values <= upper + _TOLERANCE)
    return np.where(is_enclosed[:, None], np.column_stack([lower, upper]), np.nan)


def mark_typical_intervals(bounds: Floats) -> Mask:
    """Return whether each row of `bounds` is finite and not far wider than the median."""
    widths = bounds[:, 1] - bounds[:, 0]
    is_finite = np.isfinite(widths)
    positive_widths = widths[is_finite & (widths > 0)]
    if len(positive_widths) == 0:
        return is_finite
    is_typical: Mask = widths <= _MAX_WIDTH_RATIO * np.quantile(
        positive_widths, 0.5, method="lower"
    )
    return is_typical


def compute_limits(required: Floats, optional: Floats) -> tuple[float, float]:
    """Return a range with 0 and all of `required`, extended a limited way towards `optional`."""
    required = np.append(required[np.isfinite(required)], 0)
    minimum, maximum = required.min(), required.max()
    extension = (maximum - minimum) * _MAX_EXTENSION or 1
    clipped = np.clip(optional[~np.isnan(optional)], minimum - extension, maximum + extension)
    return float(clipped.min(initial=minimum)), float(clipped.max(initial=maximum))
