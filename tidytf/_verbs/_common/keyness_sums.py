"""Aggregation of a token table into the per-group sums for keyness."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np
import pandas as pd

from tidytf._kernels.grouping import Codes, Pairs
from tidytf._kernels.weighting import GroupSums, TermSums, compute_keyness_sums
from tidytf._pandas import columns, factorize
from tidytf._pandas.factorize import Keys
from tidytf._utils.typing import Labels
from tidytf._verbs._common.rates import check_has_all_terms
from tidytf._verbs._common.term_counts import check_not_in_by, read_term_table

RESULT_COLUMNS = ("n", "documents", "rate", "other_rate", "log_ratio", "z", "p", "q")


class Comparison(NamedTuple):
    """The sums that keyness needs. The keys of groups and terms start with the `by` columns."""

    groups: Keys
    terms: Keys
    pairs: Pairs
    term_sums: TermSums
    sizes: GroupSums
    is_preselected: bool
    """Whether the terms come from a dictionary rather than the full vocabulary."""


def read_comparison(
    frame: pd.DataFrame,
    term: Hashable,
    group: Labels,
    document: Labels,
    n: Hashable | None,
    by: Labels | None,
    *,
    length: Hashable | None = None,
) -> Comparison:
    """Validate the column arguments of `keyness`, and return the sums per group and term."""
    columns.require_columns(frame, group, "group")
    columns.require_columns(frame, document, "document")
    labels = columns.to_labels(by, group)
    columns.check_no_collision(RESULT_COLUMNS, [*labels, term], "Rename that column first.")
    check_not_in_by(by, group, "group")
    check_not_in_by(by, document, "document")
    document_labels = [
        label for label in columns.to_labels(group, document) if label not in columns.to_labels(by)
    ]
    table = read_term_table(
        frame, term, document_labels, n, by, ordered=True, length=length, strict=True
    )
    group_columns = table.documents.uniques[: len(labels)]
    groups = factorize.encode_columns(group_columns, table.documents.codes.size, ordered=True)
    is_preselected = table.counts.explicit_lengths is not None
    if length is None and not is_preselected:
        check_has_all_terms(frame, term)
    return Comparison(
        groups, table.terms, *compute_keyness_sums(table.counts, groups.codes), is_preselected
    )


def encode_corpora(by: list[pd.Series], sizes: GroupSums) -> Codes:
    """Return every group's corpus code.

    Raise if a corpus cannot be tested: it has one non-empty group, or one document per group.
    """
    corpora = factorize.encode_columns(by, len(sizes.tokens))
    group_counts = corpora.codes.take(sizes.tokens > 0).sum_by_code()
    document_counts = corpora.codes.sum_by_code(sizes.documents)
    for corpus in np.flatnonzero(
        (group_counts == 1) | ((document_counts == group_counts) & (group_counts > 0))
    ):
        values = [f"{c.name}={c.tolist()[0]!r}" for c in corpora.decode(np.array([corpus]))]
        condition = f" where {' and '.join(values)}" if values else ""
        if group_counts[corpus] == 1:
            raise ValueError(
                f"keyness needs two or more groups, and only one has any terms{condition}."
            )
        raise ValueError(
            f"Each group is a single document{condition}, so keyness cannot estimate "
            "variance. To rank their terms without a test, use bind_log_odds or tf-idf."
        )
    return corpora.codes
