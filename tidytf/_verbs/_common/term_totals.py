"""Per-term totals, and the selection of a vocabulary from them."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tidytf._kernels.grouping import Codes
from tidytf._kernels.weighting import TermBounds
from tidytf._pandas import construction, factorize
from tidytf._utils.typing import Array, Ints


class TermTotals(NamedTuple):
    """For each term: its count, its document frequency, and the document count of its corpus."""

    n: Array
    df: Array
    documents: Array


def select_vocabulary(
    bounds: TermBounds, terms: pd.Series, corpus: Codes, totals: TermTotals, candidates: Ints
) -> Ints:
    """Return the `candidates`, which index `terms`, that are non-missing and within `bounds`.

    A tie at `max_terms` is resolved by the terms' values, since the order of categories can depend
    on the row order and on the partitioning.
    """
    candidates = candidates[terms.notna().to_numpy()[candidates]]
    if bounds.max_terms is not None:
        values = construction.take(terms, candidates)
        if isinstance(values.dtype, pd.CategoricalDtype):
            values = values.astype(values.dtype.categories.dtype)
        ranks = factorize.encode_column(values, ordered=True).codes.values
        candidates = candidates[np.argsort(ranks, kind="stable")]
    n, df, documents = (column[candidates] for column in totals)
    return candidates[bounds.select_terms(n, df, documents, corpus.take(candidates))]
