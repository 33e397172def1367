"""`bind_tf_idf`.

    tf     = n / the document's length
    idf    = ln(documents / documents with the term)
    tf_idf = tf * idf

These and the other schemes are in `_kernels/weighting/term_weights.py`.
"""

from typing import Any

import pandas as pd

from tidytf._kernels.weighting import term_weights
from tidytf._utils.typing import Label, Labels
from tidytf._utils.validation import resolve_choice
from tidytf._verbs._common.join_keys import get_reference_idf
from tidytf._verbs._common.term_counts import read_term_table


def bind_tf_idf(
    frame: pd.DataFrame,
    term: Label,
    document: Labels,
    n: Label | None = None,
    *,
    by: Labels | None = None,
    length: Label | None = None,
    tf: term_weights.Tf = "proportion",
    idf: term_weights.Idf = "log",
    norm: term_weights.Norm | None = None,
    reference: pd.DataFrame | Any | None = None,
) -> pd.DataFrame:
    """Add the columns `tf`, `idf` and `tf_idf` to a token table.

    Parameters
    ----------
    {terms}
    {counts}
    {length}
    tf : {"proportion", "count", "log", "binary", "augmented"}
        n / the document's length; n; 1 + ln n; 1; or 0.5 + 0.5 n / the document's largest n.
    idf : {"log", "smooth", "plus_one", "log10", "ratio"}
        For a term in df of N documents: ln(N / df); ln((1 + N) / (1 + df)) + 1; ln(N / df) + 1;
        log10(N / df); or N / df.
    norm : {"l1", "l2"}, optional
        Scale `tf_idf` within each document.
    reference : DataFrame, optional
        An earlier result, whose `idf` is used. A term that it lacks gets NaN.

    Returns
    -------
    DataFrame
        The same rows, with `tf`, `idf` and `tf_idf`.

    See Also
    --------
    bind_log_odds : Can rank a word that every document uses.
    plot_top_terms : Draws the result.

    Examples
    --------
    >>> words = pd.DataFrame({"doc": ["A", "A", "B"], "word": ["tax", "bus", "bus"]})
    >>> words.tidytf.bind_tf_idf("word", "doc")
      doc word   tf       idf    tf_idf
    0   A  tax  0.5  0.693147  0.346574
    1   A  bus  0.5  0.000000  0.000000
    2   B  bus  1.0  0.000000  0.000000
    """
    resolve_choice("tf", tf, term_weights.TF)
    resolve_choice("idf", idf, term_weights.IDF)
    if norm is not None:
        resolve_choice("norm", norm, term_weights.NORMS)
    table = read_term_table(frame, term, document, n, by, length=length)
    if reference is None:
        term_idf = term_weights.compute_idf(table.counts.compute_corpus_stats(), idf)
    else:
        term_idf = get_reference_idf(table.terms.uniques, reference)
    return table.assign_weights(term_weights.compute_tf_idf(table.counts, term_idf, tf, norm))
