"""Inference of a token table's count column when the caller does not specify it."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pandas as pd

from tidytf._kernels.grouping import Codes, factorize_pairs, has_repeated_pair, sort_keys_stably
from tidytf._pandas import columns
from tidytf._pandas.factorize import Keys, encode_column
from tidytf._utils.typing import Array, Floats, Mask

RATE_TOLERANCE = 1e-5  # relative; covers float32, and six significant digits in a CSV file
_DEFAULT_LABELS = ("n", "count")
# A counterexample in these rows saves a full pass. They never decide a result otherwise.
_PREFIX = slice(10_000)


def resolve_label(
    frame: pd.DataFrame, requested: Hashable, keys: Sequence[Hashable]
) -> Hashable | None:
    """Return the label of the count column, or None if there is none.

    `requested` is a label, False for no column, or None to use "n" or "count" if not in `keys`.
    """
    if requested is None:
        candidates = [name for name in columns.get_labels(frame) if name not in keys]
        return next((name for name in _DEFAULT_LABELS if name in candidates), None)
    return None if requested is False or requested is np.False_ else requested


def resolve_column(
    frame: pd.DataFrame,
    argument: str,
    requested: Hashable,
    keys: Sequence[Hashable],
    document: Codes,
    term: Codes,
    has_duplicates: Callable[[], bool],
) -> pd.Series | None:
    """Return the count column, or None if every row counts once. Raise if that is ambiguous.

    `requested` is the value of the parameter named `argument`. `has_duplicates` returns whether two
    rows have the same document and term.
    """
    label = resolve_label(frame, requested, keys)
    if requested is None and label is None:
        check_not_aggregated(
            [CountEvidence.from_frame(frame, keys, document, has_duplicates)], argument
        )
    elif requested is None and has_duplicates():
        raise ValueError(
            f"A pair of {' and '.join(map(repr, keys))} repeats, so it is unclear whether column "
            f"{label!r} holds counts. Pass {argument}={label!r} to sum it, or {argument}=False "
            "to count rows."
        )
    if label is None:
        return None
    column = columns.get_column(frame, label, argument)
    if requested is None:
        check_not_group_sizes(frame, column, argument, keys, document, term)
    return column


def check_not_group_sizes(
    frame: pd.DataFrame,
    column: pd.Series,
    argument: str,
    keys: Sequence[Hashable],
    document: Codes,
    term: Codes,
) -> None:
    """Raise if `column` could be the number of rows in a group, as `add_count` returns it."""
    counts = columns.to_numbers(column, argument)
    # A row filter after add_count leaves fewer rows than the count, but never more.
    if not (
        any(_is_group_size_bound(counts, group) for group in (term, document))
        or _is_term_group_size_bound(frame, [*keys, column.name], counts, term)
        or _is_group_size(frame, column.name, counts, term)
    ) or is_numerator_of_rate(frame, column):
        return
    raise ValueError(
        f"Column {column.name!r} is constant within groups of rows, as a result of add_count is, "
        f"so it is unclear whether it holds counts. Pass {argument}={column.name!r} to use it, or "
        f"{argument}=False to count each row once."
    )


def _is_group_size_bound(counts: Array, group: Codes) -> bool:
    """Return whether there are several groups, all with a constant count >= their row count."""
    if not _is_constant_upper_bound(
        counts[_PREFIX], group.take(_PREFIX)
    ) or not _is_constant_upper_bound(counts, group):
        return False
    row_counts = group.sum_by_code()
    return bool(row_counts.max(initial=0) > 1 and np.count_nonzero(row_counts) > 1)


def _is_constant_upper_bound(counts: Array, group: Codes) -> bool:
    group_counts = np.zeros(group.size, counts.dtype)
    group_counts[group.values] = counts
    is_constant = (group_counts[group.values] == counts).all()
    return bool(is_constant and (group_counts >= group.sum_by_code()).all())


def _is_term_group_size_bound(
    frame: pd.DataFrame, excluded: Sequence[Hashable], counts: Array, term: Codes
) -> bool:
    """Apply `_is_group_size_bound` to the pairs of every non-excluded column and the term."""
    for prefix in encode_other_columns(frame.iloc[_PREFIX], excluded):
        if _is_constant_upper_bound(
            counts[_PREFIX], factorize_pairs(prefix.codes, term.take(_PREFIX))[0]
        ):
            name = prefix.uniques[0].name
            skipped_labels = [label for label in columns.get_labels(frame) if label != name]
            for other in encode_other_columns(frame, skipped_labels):
                if has_repeated_pair(other.codes, term) and _is_group_size_bound(
                    counts, factorize_pairs(other.codes, term)[0]
                ):
                    return True
    return False


def _is_group_size(frame: pd.DataFrame, label: Hashable, counts: Array, term: Codes) -> bool:
    """Return whether `counts` are the group sizes of another column, alone or with the term."""
    max_count = counts.max(initial=0)
    if not max_count > 1 or np.count_nonzero(counts == max_count) % max_count:
        return False  # the rows with the largest count must form complete groups
    return any(
        (group.sum_by_code()[group.values] == counts).all()
        for other in encode_other_columns(frame, [label])
        for group in (other.codes, factorize_pairs(other.codes, term)[0])
    )


def encode_other_columns(frame: pd.DataFrame, excluded: Sequence[Hashable]) -> Iterator[Keys]:
    """Yield the codes of each column that could be a key: not of floats, and hashable."""
    for column in columns.get_all_columns(frame):
        if column.name not in excluded and column.dtype.kind != "f":
            with suppress(TypeError):
                yield encode_column(column)


def is_numerator_of_rate(frame: pd.DataFrame, column: pd.Series) -> bool:
    """Return whether `rate` equals column / `total` in every row, proving it contains counts."""
    totals, rates = read_floats(frame, "total"), read_floats(frame, "rate")
    if totals is None or rates is None or np.isnan(rates).all():
        return False
    counts = columns.to_numbers(column, "n")
    return bool((np.isclose(rates * totals, counts, RATE_TOLERANCE, 0) | np.isnan(rates)).all())


def read_floats(frame: pd.DataFrame, label: str) -> Floats | None:
    """Return the column as floats, or None if it is absent or not numeric."""
    if label not in columns.get_labels(frame):
        return None
    try:
        return columns.to_numbers(columns.get_column(frame, label, label), label).astype(np.float64)
    except TypeError:
        return None


def read_counts(column: pd.Series | None, argument: str, *, signed: bool = False) -> Array | None:
    """Return the finite values of `column` in a dtype whose sum cannot overflow, or None."""
    if column is None:
        return None
    return columns.upcast_for_sum(columns.to_finite_numbers(column, argument, signed=signed))


def find_nonzero_rows(frame: pd.DataFrame, keys: Sequence[Hashable]) -> Mask | None:
    """Return the mask `n != 0`, or None if there is no numeric `n` or it has no zeros.

    Zeros occur in a table from `count_matches`.
    """
    if (
        resolve_label(frame, None, keys) != "n"
        or (n := columns.get_column(frame, "n", "n")).dtype.kind not in "iuf"
    ):
        return None
    is_nonzero: Mask = columns.to_numbers(n, "n") != 0
    return None if is_nonzero.all() else is_nonzero


def get_integer_labels(frame: pd.DataFrame, keys: Sequence[Hashable]) -> list[Hashable]:
    """Return the labels of the non-key integer columns, which are candidate count columns."""
    return [column.name for column in _get_integer_columns(frame, keys)]


def _get_integer_columns(frame: pd.DataFrame, keys: Sequence[Hashable]) -> list[pd.Series]:
    return [
        c for c in columns.get_all_columns(frame) if c.dtype.kind in "iu" and c.name not in keys
    ]


class CountEvidence(NamedTuple):
    """Evidence, from a partition of complete documents, that a table is already aggregated."""

    has_duplicates: bool
    varying: list[Hashable]
    """The integer columns that vary within a document."""
    non_increasing: list[Hashable]
    """The integer columns that, unlike a position, do not strictly increase within a document."""

    @classmethod
    def from_frame(
        cls,
        frame: pd.DataFrame,
        keys: Sequence[Hashable],
        document: Codes,
        has_duplicates: Callable[[], bool],
    ) -> CountEvidence:
        """Collect the evidence by comparing consecutive rows of every document."""
        candidates = _get_integer_columns(frame, keys)
        evidence = cls(bool(candidates) and has_duplicates(), [], [])
        if evidence.has_duplicates or not candidates:
            return evidence
        order, documents = sort_keys_stably(document.values, document.size)
        is_same_document = documents[1:] == documents[:-1]
        for column in candidates:
            values = columns.to_numbers(column, "n")[order]
            previous, current = values[:-1][is_same_document], values[1:][is_same_document]
            if ((current < previous) | (current > previous)).any():  # unlike !=, False for NaN
                evidence.varying.append(column.name)
            if (current <= previous).any():
                evidence.non_increasing.append(column.name)
        return evidence


def check_not_aggregated(partitions: Iterable[CountEvidence], argument: str) -> None:
    """Raise if the combined evidence of `partitions` indicates an undeclared count column."""
    has_duplicates, varying, non_increasing = zip(*partitions, strict=True)
    if any(has_duplicates):
        return
    for label in (label for labels in varying for label in labels):
        if any(label in labels for labels in non_increasing):
            raise ValueError(
                f"No term repeats in a document, so column {label!r} looks like counts. Pass "
                f"{argument}={label!r} to use it, or {argument}=False to count each row once."
            )
