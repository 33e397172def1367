"""Vocabulary selection by term frequency and document frequency."""

from dataclasses import dataclass

import numpy as np

from tidytf._kernels.grouping import Codes, select_top_rows
from tidytf._utils.typing import Array, Ints
from tidytf._utils.validation import check_integer, check_number


@dataclass(frozen=True)
class TermBounds:
    """Inclusive bounds on the terms of each corpus."""

    min_count: float
    min_documents: int
    max_share: float
    max_terms: int | None

    def __post_init__(self) -> None:
        check_number("min_count", self.min_count, minimum=0)
        check_integer("min_documents", self.min_documents, minimum=0)
        check_number("max_share", self.max_share, minimum=0, maximum=1)
        if self.max_terms is not None:
            check_integer("max_terms", self.max_terms, minimum=1)

    def select_terms(
        self, totals: Array, df: Array, document_counts: Array | int, corpus: Codes
    ) -> Ints:
        """Return the ascending indices of the terms within the bounds.

        The arguments have one entry per term. `max_terms` applies after the other bounds, and the
        lower index wins a tie.
        """
        # Divide, because the product 0.29 * 100 is less than 29.
        shares = df / np.maximum(document_counts, 1)
        indices = np.flatnonzero(
            (totals >= self.min_count) & (df >= self.min_documents) & (shares <= self.max_share)
        )
        if self.max_terms is None or len(indices) <= self.max_terms:
            return indices
        top_rows = select_top_rows(corpus.take(indices), totals[indices], int(self.max_terms))
        return np.sort(indices[top_rows])
