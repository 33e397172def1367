"""The display names and codes of a report's groups."""

import numpy as np
import pandas as pd

from tidytf._pandas import columns, factorize
from tidytf._pandas.factorize import Keys
from tidytf._pandas.type_compatibility import format_key
from tidytf._report.paths import make_path_shortener
from tidytf._utils.typing import Ints


def get_group_names(groups: Keys) -> list[str]:
    """Return the display name of each group."""
    labels = map(_format_labels, groups.uniques)
    return [*map(", ".join, zip(*labels, strict=True))] or ["All"]


def _format_labels(values: pd.Series) -> list[str]:
    shorten = make_path_shortener(values)
    return [
        f"{values.name}: {'yes' if value else 'no'}"
        if isinstance(value, bool | np.bool_)
        else format_key(shorten(value))
        for value in values
    ]


def find_groups(table: pd.DataFrame, groups: Keys) -> Ints:
    """Return the group code of each row of `table`."""
    if not groups.uniques:
        return np.zeros(len(table), int)
    labels = [column.name for column in groups.uniques]
    return factorize.find_matching_rows(columns.get_columns(table, labels, "group"), groups.uniques)
