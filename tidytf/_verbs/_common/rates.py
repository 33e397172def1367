"""Rate columns: counts divided by totals."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from tidytf._pandas import construction
from tidytf._utils.typing import Array

RATE_COLUMNS = ("n", "total", "rate")
_MATCH_ONLY_SCHEMAS = {
    "kwic": {"before", "keyword", "after"},
    "unnest_sentiments": {"word", "value", "negated"},
}


def build_rate_columns(counts: Array, totals: Array) -> list[pd.Series]:
    """Return the columns `n`, `total` and `rate`. `rate` is NaN where `total` is 0."""
    rates = counts / np.where(totals > 0, totals, np.nan)
    return list(map(construction.build_series, (counts, totals, rates), RATE_COLUMNS, strict=True))


def check_has_all_terms(frame: pd.DataFrame, term: Hashable) -> None:
    """Raise if the table has the schema of a verb that returns only the matched words."""
    for verb, schema in _MATCH_ONLY_SCHEMAS.items():
        if term in {*schema, "pattern"} and schema <= {*frame.columns}:
            raise ValueError(
                f"A table from {verb} has only some of the words, so rates in it would be far too "
                "high. Count the same patterns in the texts with count_matches and pass that, or "
                "name a column of document lengths with length=."
            )
