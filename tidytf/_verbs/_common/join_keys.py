"""Join key resolution, and idf lookup in a reference frame."""

from collections.abc import Hashable, Mapping

import numpy as np
import pandas as pd

from tidytf._pandas import columns, factorize
from tidytf._utils.typing import Floats, Labels
from tidytf._utils.validation import format_names

JoinKeys = Labels | Mapping[Hashable, Hashable] | None


def resolve_join_labels(
    frame: pd.DataFrame, other: pd.DataFrame, on: JoinKeys
) -> tuple[list[Hashable], list[Hashable]]:
    """Return the join labels in `frame` and in `other`. `on=None` selects the common ones."""
    if isinstance(on, Mapping):
        return list(on), list(on.values())
    if on is not None:
        return columns.to_labels(on), columns.to_labels(on)
    left_labels, right_labels = columns.get_labels(frame), columns.get_labels(other)
    if shared := [name for name in left_labels if name in right_labels]:
        return shared, shared
    raise ValueError(
        f"The frames share no column: frame has {format_names(left_labels)}, and other has "
        f"{format_names(right_labels)}. Pair them as in on={{'word1': 'word'}}."
    )


def get_reference_idf(terms: list[pd.Series], reference: pd.DataFrame) -> Floats:
    """Return the idf of every term in `reference`, a `bind_tf_idf` result, or NaN if absent.

    `terms` contains the `by` columns followed by the term column.
    """
    names = [column.name for column in terms]
    if missing := [name for name in (*names, "idf") if name not in columns.get_labels(reference)]:
        raise KeyError(f"reference has no column {missing[0]!r}. Pass a result of bind_tf_idf.")
    reference_keys = factorize.encode_columns(
        columns.get_columns(reference, names, "reference"), len(reference)
    )
    values = columns.to_numbers(columns.get_column(reference, "idf", "reference"), "reference")
    idf = np.full(reference_keys.codes.size + 1, np.nan)  # index -1 is for absent terms
    idf[reference_keys.codes.values] = values
    if not np.array_equal(idf[reference_keys.codes.values], values, equal_nan=True):
        raise ValueError(
            "reference has several idf values for one term. Pass the by= it was computed with."
        )
    return np.asarray(idf[factorize.find_matching_rows(terms, reference_keys.uniques)])
