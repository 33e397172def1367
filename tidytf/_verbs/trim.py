"""`trim_terms`."""

import numpy as np
import pandas as pd

from tidytf._kernels.grouping import Codes
from tidytf._kernels.weighting import TermBounds
from tidytf._pandas import construction
from tidytf._utils import parallel
from tidytf._utils.typing import Label, Labels
from tidytf._verbs._common.term_counts import read_term_table
from tidytf._verbs._common.term_totals import TermTotals, select_vocabulary


def trim_terms(
    frame: pd.DataFrame,
    term: Label,
    document: Labels,
    n: Label | None = None,
    *,
    by: Labels | None = None,
    min_count: float = 1,
    min_documents: int = 1,
    max_share: float = 1.0,
    max_terms: int | None = None,
) -> pd.DataFrame:
    """Drop the rows of rare and of common terms, as quanteda's `dfm_trim` does.

    The bounds are inclusive, and all are measured on the input. A row whose count is 0 is not an
    occurrence of its term, and is kept if the term is.

    Parameters
    ----------
    frame : DataFrame
    term : label
        The column of terms. A row with a missing term is dropped.
    document : label or list
        The column or columns that identify a document.
    {counts}
    min_count : float
        Keep the terms that occur at least this many times.
    min_documents : int
        Keep the terms that occur in at least this many documents.
    max_share : float
        Keep the terms that occur in at most this proportion of the documents in `frame`.
    max_terms : int, optional
        Of the terms within the other bounds, keep this many with the highest counts. A tie goes to
        the term that sorts first.

    Returns
    -------
    DataFrame
        The rows of the kept terms, in their order and with their index.

    See Also
    --------
    remove_stopwords : Drops the terms in a list.
    cast_dtm : Makes a matrix of the result.

    Examples
    --------
    >>> words = pd.DataFrame({"doc": list("AABB"), "word": ["tax", "bus", "bus", "rail"]})
    >>> words.tidytf.trim_terms("word", "doc", min_documents=2)
      doc word
    1   A  bus
    2   B  bus
    """
    bounds = TermBounds(min_count, min_documents, max_share, max_terms)
    table = read_term_table(frame, term, document, n, by, length=False, map_rows=False)
    counts = table.counts
    totals = TermTotals(
        counts.term.sum_by_code(counts.n),
        counts.count_term_documents(),
        counts.count_group_documents()[counts.term_group],
    )
    corpus = Codes(counts.term_group, table.groups.codes.size)
    candidates = np.flatnonzero(counts.term.mark_used())
    vocabulary = select_vocabulary(bounds, table.terms.uniques[-1], corpus, totals, candidates)
    is_selected = Codes(vocabulary, counts.term.size).mark_used()
    return construction.filter_rows(
        frame, parallel.gather_values(is_selected, table.terms.codes.values)
    )
