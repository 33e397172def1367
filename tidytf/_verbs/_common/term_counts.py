"""Aggregation of a token table, counted or not, to one count per (document, term) pair."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
import pandas as pd

from tidytf._kernels.grouping import Codes, count_pairs, factorize_pairs, has_repeated_pair
from tidytf._kernels.weighting import Counts
from tidytf._pandas import columns, construction, count_inference, factorize
from tidytf._pandas.factorize import Keys
from tidytf._utils import parallel
from tidytf._utils.typing import Floats, Ints, Labels, Mask
from tidytf._verbs._common.lengths import LengthEvidence, LengthReader


@dataclass(frozen=True)
class TermTable:
    """A frame's (document, term) counts, and the mapping from its rows to those pairs."""

    frame: pd.DataFrame
    counts: Counts
    groups: Keys
    documents: Keys
    terms: Keys
    pair_indices: Ints | None
    """The pair index of every row, or None if rows and pairs correspond one to one."""
    is_term_missing: Mask | None
    """The mask of pairs with a missing term, whose count is 0. None if there are none."""

    def assign_weights(self, weights: Mapping[str, Floats]) -> pd.DataFrame:
        """Return the frame with the per-pair `weights` broadcast to its rows as columns."""
        if self.is_term_missing is not None:
            weights = {
                name: np.where(self.is_term_missing, np.nan, w) for name, w in weights.items()
            }
        if self.pair_indices is not None:
            weights = {
                name: parallel.gather_values(w, self.pair_indices) for name, w in weights.items()
            }
        return construction.assign_columns(self.frame, weights)


def read_term_table(
    frame: pd.DataFrame,
    term: Hashable,
    document: Labels,
    n: Hashable | None,
    by: Labels | None,
    arguments: tuple[str, str] = ("term", "document"),
    *,
    ordered: bool = False,
    length: Hashable | None = None,
    strict: bool = False,
    map_rows: bool = True,
) -> TermTable:
    """Validate the column arguments of a `bind_` verb, and return the counts per pair.

    `arguments` contains that verb's parameter names for `term` and `document`. If `ordered`, the
    codes of groups and terms sort as their values do. `strict` is passed to `resolve_length`.
    `map_rows=False` is faster, but omits the `pair_indices` that `assign_weights` requires.
    """
    term_column = columns.get_column(frame, term, arguments[0])
    document_columns = columns.require_columns(frame, document, arguments[1])
    group_columns = columns.get_columns(frame, by, "by")
    key_names = [column.name for column in (term_column, *document_columns, *group_columns)]
    if term in key_names[1:]:
        raise ValueError(f"{arguments[0]}={term!r} is also in {arguments[1]} or by. Name it once.")

    check_not_in_by(by, document, arguments[1])
    groups = factorize.encode_columns(group_columns, len(frame), ordered=ordered)
    documents, document_pairs = factorize.combine_keys(
        groups, factorize.encode_columns(document_columns, len(frame))
    )
    terms, term_pairs = factorize.combine_keys(
        groups, factorize.encode_column(term_column, ordered=ordered)
    )
    document_codes, term_codes, pair_indices = documents.codes, terms.codes, None
    has_duplicates = cache(partial(has_repeated_pair, documents.codes, terms.codes))
    column = count_inference.resolve_column(
        frame, "n", n, key_names, documents.codes, terms.codes, has_duplicates
    )
    values = count_inference.read_counts(column, "n")
    if values is None or has_duplicates():
        if map_rows:
            pair_codes, pairs = factorize_pairs(document_codes, term_codes)
            values, pair_indices = pair_codes.sum_by_code(values), pair_codes.values
        else:
            pairs, values = count_pairs(document_codes, term_codes, values)
        document_codes = Codes(pairs.first, document_codes.size)
        term_codes = Codes(pairs.second, term_codes.size)

    is_term_missing = None
    if (is_missing := terms.is_missing()).any():
        is_term_missing = is_missing[term_codes.values]
        values = np.where(is_term_missing, 0, values)
    document_group = Codes(document_pairs.first, groups.codes.size)
    reader = LengthReader(frame, key_names, documents.codes, terms.codes, column)
    lengths = reader.read_lengths(length, strict=strict)
    counts = Counts(document_codes, term_codes, values, document_group, term_pairs.first, lengths)
    return TermTable(frame, counts, groups, documents, terms, pair_indices, is_term_missing)


def collect_length_evidence(
    frame: pd.DataFrame, term: Hashable, document: Labels, n: Hashable | None, by: Labels | None
) -> LengthEvidence | None:
    """Return the input of `resolve_length` for one partition of complete documents."""
    key_names = columns.to_labels(term, by, document)
    term_column, *document_columns = columns.get_columns(frame, key_names, "document")
    label = count_inference.resolve_label(frame, n, key_names)
    return LengthReader(
        frame,
        key_names,
        factorize.encode_columns(document_columns, len(frame)).codes,
        factorize.encode_column(term_column).codes,
        None if label is None else columns.get_column(frame, label, "n"),
    ).collect_evidence()


def check_not_in_by(by: Labels | None, compared: Labels, argument: str) -> None:
    """Raise if `by` includes all of `compared`, leaving one document or group per corpus."""
    if len(columns.to_labels(by, compared)) == len(columns.to_labels(by)):
        raise ValueError(
            f"{argument}={compared!r} is also in by, so each would be compared only with itself. "
            "Leave out by= or the groupby, or group by a coarser column."
        )
