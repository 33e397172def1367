"""`bind_bm25`."""

import pandas as pd

from tidytf._kernels.weighting import term_weights
from tidytf._utils.typing import Label, Labels
from tidytf._verbs._common.term_counts import read_term_table


def bind_bm25(
    frame: pd.DataFrame,
    term: Label,
    document: Labels,
    n: Label | None = None,
    *,
    by: Labels | None = None,
    length: Label | None = None,
    k1: float = 1.2,
    b: float = 0.75,
) -> pd.DataFrame:
    """Add the column `bm25`, Lucene's weight of each term in each document.

    Parameters
    ----------
    {terms}
    {counts}
    {length}
    k1 : float
        Term frequency saturation: higher values give repeats more weight; 0 or more.
    b : float
        The strength of document length normalization; from 0 to 1.

    Returns
    -------
    DataFrame
        The same rows, with `bm25`.

    See Also
    --------
    bind_tf_idf : The classic weight.
    search : Ranks texts by this one.

    Examples
    --------
    >>> words = pd.DataFrame({"doc": ["A", "B"], "word": ["bus", "rail"]})
    >>> words.tidytf.bind_bm25("word", "doc")
      doc  word      bm25
    0   A   bus  0.315067
    1   B  rail  0.315067
    """
    term_weights.check_bm25(k1, b)
    table = read_term_table(frame, term, document, n, by, length=length)
    return table.assign_weights(
        {
            "bm25": term_weights.compute_bm25(
                table.counts, table.counts.compute_corpus_stats(), k1, b
            )
        }
    )
