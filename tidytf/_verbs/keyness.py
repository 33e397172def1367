"""`keyness`. The formula is in `_kernels/weighting/keyness.py`."""

from functools import partial

import numpy as np
import pandas as pd

from tidytf._kernels.grouping import Codes
from tidytf._kernels.weighting import KeynessResult, argsort_within_groups, compute_keyness, fdr
from tidytf._pandas import columns, construction
from tidytf._utils import parallel
from tidytf._utils.typing import Array, Label, Labels
from tidytf._verbs._common.keyness_sums import encode_corpora, read_comparison


def keyness(
    frame: pd.DataFrame,
    term: Label,
    group: Labels,
    document: Labels,
    n: Label | None = None,
    *,
    by: Labels | None = None,
    length: Label | None = None,
) -> pd.DataFrame:
    """Find the terms that each group uses more, or less, than the other groups.

    The test takes the document as its unit, so a word that one text repeats is weak evidence.

    Parameters
    ----------
    frame : DataFrame
    term : label
        The column of terms.
    group : label or list
        The column or columns that identify the groups to compare, such as a speaker.
    document : label or list
        What identifies a document within its group, such as a speech. The documents must be
        independent, which the chapters of one text or the posts of one author are not.
    {counts}
    {length}

    Returns
    -------
    DataFrame
        A row for each term that a group uses, highest `z` first. After the `by`, `group` and `term`
        columns come:

        - `n`, `documents`: the term's count and document frequency in the group.
        - `rate`, `other_rate`: the term's share of the group's tokens, and of the other groups'.
        - `log_ratio`: 1 if `rate` is twice `other_rate`, 2 if four times, and -1 if half.
        - `z`: the strength of the evidence. It is negative if the group uses the term less.
        - `p`: the two-sided p-value for this term alone.
        - `q`: the false discovery rate. Filter on this: below 0.05 is unlikely to be chance. A term
          that is too rare to test has 1.

    See Also
    --------
    bind_log_odds : Ranks the terms of groups that are one text each.
    kwic : Shows a term's occurrences in context.

    Examples
    --------
    >>> speeches = tidytf.inaugural_addresses().query("year > 1932")
    >>> counts = speeches.tidytf.count_tokens("word", "text", by=["party", "year"])
    >>> key = counts.tidytf.keyness("word", "party", "year")
    >>> key.tidytf.slice_max("z", by="party")[["party", "word", "n", "documents"]]
            party        word   n  documents
    0  Democratic       forth  10          7
    1  Republican  compassion   9          6
    """
    groups, terms, pairs, counts, sizes, is_term_subset = read_comparison(
        frame, term, group, document, n, by, length=length
    )
    corpus = encode_corpora(groups.uniques[: len(columns.to_labels(by))], sizes)
    scored = compute_keyness(
        counts, pairs.first, Codes(pairs.second, terms.codes.size), sizes, corpus, is_term_subset
    )
    order, q = parallel.run_concurrently(
        partial(argsort_within_groups, pairs.first, scored.columns["z"]),
        partial(_compute_q_values, scored, corpus.take(pairs.first)),
    )
    result_columns = {
        name: parallel.gather_values(values, order)
        for name, values in (scored.columns | {"q": q}).items()
    }
    return construction.build_frame(
        [
            *groups.decode(pairs.first),
            construction.take(terms.uniques[-1], pairs.second.take(order)),
            *map(construction.build_series, result_columns.values(), result_columns, strict=True),
        ]
    )


def _compute_q_values(scored: KeynessResult, corpus: Codes) -> Array:
    """Return Benjamini-Hochberg FDR q-values per corpus, with 1 for untested terms."""
    p, test_families = scored.columns["p"][scored.is_tested], corpus.take(scored.is_tested)
    q = np.ones(len(scored.is_tested))
    q[scored.is_tested] = fdr.compute_q_values(
        p, test_families, fdr.compute_steps(p, test_families, scored.test_counts)
    )
    return q
