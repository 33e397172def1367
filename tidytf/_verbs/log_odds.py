"""`bind_log_odds`."""

import pandas as pd

from tidytf._kernels.weighting import term_weights
from tidytf._utils.typing import Label, Labels
from tidytf._utils.validation import check_flags
from tidytf._verbs._common.term_counts import read_term_table


def bind_log_odds(
    frame: pd.DataFrame,
    set: Labels,
    feature: Label,
    n: Label | None = None,
    *,
    by: Labels | None = None,
    length: Label | None = None,
    uninformative: bool = False,
    unweighted: bool = False,
    complete: bool = False,
) -> pd.DataFrame:
    """Add `log_odds_weighted`, which ranks how much more a set uses a feature than all sets do.

    Unlike tf-idf, it can rank a word that every set uses. It is not a test: its values have no
    fixed variance, so no threshold makes one significant.

    Parameters
    ----------
    frame : DataFrame
    set : label or list
        The column or columns that identify the sets to compare, such as a party.
    feature : label
        The column of features, such as words.
    {counts}
    {length}
    uninformative : bool
        Use a prior count of 1, not the feature's total count.
    unweighted : bool
        Also add the unweighted `log_odds`.
    complete : bool
        Let the prior also cover the pairs that have no row. That departs from tidylo, and gives
        less weight to the features that few sets have.

    Returns
    -------
    DataFrame
        The same rows, with `log_odds_weighted`.

    See Also
    --------
    bind_tf_idf : Finds the words that few documents use.

    Examples
    --------
    >>> counts = pd.DataFrame(
    ...     {"party": list("AABB"), "word": ["tax", "bus"] * 2, "n": [30, 10, 10, 30]}
    ... )
    >>> counts.tidytf.bind_log_odds("party", "word").round(2)
      party word   n  log_odds_weighted
    0     A  tax  30               2.24
    1     A  bus  10              -2.00
    2     B  tax  10              -2.00
    3     B  bus  30               2.24
    """
    check_flags(uninformative=uninformative, unweighted=unweighted, complete=complete)
    table = read_term_table(frame, feature, set, n, by, ("feature", "set"), length=length)
    is_feature = table.counts.term.mark_used() & ~table.terms.is_missing()
    odds = term_weights.compute_log_odds(table.counts, is_feature, uninformative, complete)
    if not unweighted:
        del odds["log_odds"]
    return table.assign_weights(odds)
