"""Type categories of key values. Values of different categories are never equal."""

import datetime
import numbers
from typing import Any

import numpy as np
import pandas as pd

from tidytf._pandas import columns

_TYPE_CATEGORIES: dict[str, type | tuple[type, ...]] = {
    "text": str,
    "numbers": (numbers.Number, np.bool_),
    "times": (datetime.datetime, np.datetime64),
    "dates": datetime.date,
    "durations": (datetime.timedelta, np.timedelta64),
    "tuples": tuple,
    "bytes": bytes,
    "periods": pd.Period,
    "intervals": pd.Interval,
}
_UNKNOWN_CATEGORY = "other objects"


def classify_value(value: object) -> str:
    """Return the name of the type category of `value`."""
    if isinstance(value, datetime.datetime) and value.tzinfo is not None:
        return "times with a zone"
    if isinstance(value, np.timedelta64):  # a subclass of np.integer
        return "durations"
    return next(
        (name for name, types in _TYPE_CATEGORIES.items() if isinstance(value, types)),
        _UNKNOWN_CATEGORY,
    )


def format_key(value: Any) -> str:
    """Format a key for display: a midnight timestamp as a date, and null as "(missing)".

    A whole float has no decimals, since a column of integers with a missing value holds floats.
    """
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return str(int(value))
    if isinstance(value, pd.Timestamp) and value == value.normalize():
        return str(value.date())
    return "(missing)" if pd.isna(value) is True else str(value)


def check_comparable(left: pd.Series, right: pd.Series) -> None:
    """Raise TypeError if `left` and `right` have disjoint type categories."""
    left_types, right_types = _collect_type_categories(left), _collect_type_categories(right)
    if (
        left_types
        and right_types
        and not left_types & right_types
        and _UNKNOWN_CATEGORY not in left_types | right_types
    ):
        raise TypeError(
            f"{left.name!r} holds {' and '.join(sorted(left_types))}, and the join column "
            f"({right.name!r}) holds {' and '.join(sorted(right_types))}, which can "
            "never be equal. Convert one of them with .astype(), pd.to_numeric or pd.to_datetime."
        )


def _collect_type_categories(column: pd.Series) -> set[str]:
    values = columns.decode_dictionary(column).dropna()
    if isinstance(values.dtype, pd.CategoricalDtype):
        values = values.cat.remove_unused_categories().cat.categories.to_series()
    if values.dtype != object or pd.api.types.infer_dtype(values) == "string":
        values = values.head(1)
    return set(map(classify_value, values))
