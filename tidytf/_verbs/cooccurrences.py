"""`count_cooccurrences`."""

from collections.abc import Hashable
from functools import partial

import numpy as np
import pandas as pd

from tidytf._kernels.grouping import Codes, factorize_pairs, has_repeated_pair
from tidytf._kernels.similarity import cooccurrence
from tidytf._pandas import columns, construction, count_inference, factorize
from tidytf._utils.memory import MemoryBudget
from tidytf._utils.typing import Label, Labels
from tidytf._utils.validation import check_integer

_BYTES_PER_PAIR = 56  # two short strings with their codes, a count and a score


def count_cooccurrences(
    frame: pd.DataFrame,
    term: Label,
    document: Labels,
    *,
    window: int = 5,
    by: Labels | None = None,
) -> pd.DataFrame:
    """Count how often each pair of different terms occurs within a window of tokens.

    `n` equals that of quanteda's `fcm(context="window", tri=FALSE)`, without the diagonal. `pmi` is
    ln(n * N / (n1 * n2)), where N is the sum of `n`, and n1 and n2 are its sums for the two terms.

    Parameters
    ----------
    frame : DataFrame
        One row for each token, in the order of the text. The rows of different documents may be
        interleaved. A table of counts is an error.
    term : label
        The column of terms. A missing term occupies a position and is in no pair, so mask a word
        instead of dropping its row to preserve the distances.
    document : label or list
        The column or columns that identify a document. No window spans two documents.
    window : int
        The maximum distance between two tokens, in either direction. Adjacent tokens are 1 apart.
    by : label or list, optional
        Treat each group as a separate corpus.

    Returns
    -------
    DataFrame
        The `by` columns, `item1`, `item2`, `n` and `pmi`, sorted by the keys. Each pair is listed
        in both directions.

    See Also
    --------
    pairwise_count : Counts the documents that contain both terms.

    Examples
    --------
    >>> words = pd.DataFrame({"doc": "A", "word": ["bus", "fare", "bus", "stop"]})
    >>> words.tidytf.count_cooccurrences("word", "doc", window=1)
      item1 item2  n       pmi
    0   bus  fare  2  0.693147
    1   bus  stop  1  0.693147
    2  fare   bus  2  0.693147
    3  stop   bus  1  0.693147
    """
    check_integer("window", window, minimum=1)
    term_column = columns.get_column(frame, term, "term")
    document_columns = columns.require_columns(frame, document, "document")
    group_columns = columns.get_columns(frame, by, "by")
    if term in columns.to_labels(document, by):
        raise ValueError(f"term={term!r} is also in document or by. Name it once.")
    columns.check_no_collision(
        ["item1", "item2", "n", "pmi"], columns.to_labels(by), "Rename it in by first."
    )
    groups = factorize.encode_columns(group_columns, len(frame), ordered=True)
    documents, _ = factorize.combine_keys(
        groups, factorize.encode_columns(document_columns, len(frame))
    )
    terms, term_pairs = factorize.combine_keys(
        groups, factorize.encode_column(term_column, ordered=True)
    )
    _reject_counted_table(
        frame, columns.to_labels(term, document, by), documents.codes, terms.codes
    )

    remedy = f"Use a window below {window}, or drop rare terms with trim_terms first."
    budget = MemoryBudget("pairs of terms", _BYTES_PER_PAIR + 16 * len(group_columns), remedy)
    pairs = cooccurrence.count_window_pairs(
        documents.codes, terms.codes, ~terms.is_missing(), int(window), budget
    )
    pmi = cooccurrence.compute_window_pmi(pairs, Codes(term_pairs.first, groups.codes.size))
    *group_keys, first = terms.decode(pairs.left)
    second = construction.take(terms.uniques[-1], pairs.right)
    first.name, second.name = "item1", "item2"
    scores = construction.build_series(pairs.values, "n"), construction.build_series(pmi, "pmi")
    return construction.build_frame([*group_keys, first, second, *scores])


def _reject_counted_table(
    frame: pd.DataFrame, keys: list[Hashable], document: Codes, term: Codes
) -> None:
    """Raise if a column looks like counts, since an aggregated table has no token order."""
    has_duplicates = partial(has_repeated_pair, document, term)
    label = count_inference.resolve_label(frame, None, keys)
    if label is None:
        evidence = count_inference.CountEvidence.from_frame(frame, keys, document, has_duplicates)
        label = next((name for name in evidence.varying if name in evidence.non_increasing), None)
    elif has_duplicates() or not len(frame):
        # The result of `add_count` is constant within a pair, unlike counts by a finer key.
        pairs, _ = factorize_pairs(document, term)
        values = factorize.encode_column(columns.get_column(frame, label, "n")).codes.values
        if np.array_equal(values[pairs.find_first_rows()[pairs.values]], values):
            return
    if label is not None:
        raise ValueError(
            f"Column {label!r} looks like counts, and a table of counts has no token order. Pass "
            "the result of unnest_tokens, or use pairwise_count. If the rows are tokens in order, "
            f"use .drop(columns={label!r}) first."
        )
