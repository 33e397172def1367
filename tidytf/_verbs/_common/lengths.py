"""Document lengths for a table that has only a subset of each document's terms.

They come from the column that `length` names, or from `total` if the table's values prove that it
is the length. The evidence for that proof can be collected per partition and then combined.
"""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from tidytf._kernels.grouping import Codes, count_pairs
from tidytf._pandas import columns
from tidytf._pandas.count_inference import RATE_TOLERANCE, read_floats
from tidytf._utils.typing import Array, Floats, Mask
from tidytf._utils.validation import RowError, warn_user

_RATE_SCALES = (1, 100, 1_000, 10_000, 100_000, 1_000_000)
_MAX_DECIMALS = 12
_LENGTH_HINT = (
    "Pass length='total' if it is each document's number of words, or length=False to use the sum "
    "of the counts."
)


class Length(Enum):
    """A value of `length` that only `resolve_length` produces."""

    PROVEN_TOTAL = "total"
    """The column `total`, summed over the rows of one (document, term) pair."""


class LengthEvidence(NamedTuple):
    """Evidence about the column `total` from a partition of complete documents."""

    all_rates_match: bool
    any_rate_matches: bool
    """Whether `rate` equals n / total in a row whose count is positive."""
    has_rates: bool
    rate_scales: frozenset[int]
    """The factors for which every `rate` equals factor * n / total after rounding."""
    varies_with_term: bool
    may_have_subgroups: bool
    """Whether a pair repeats, or another column could subdivide a document."""
    is_below_counts: bool
    equals_count_sums: bool


@dataclass(frozen=True)
class LengthReader:
    """The rows of a token table, with the document, term and count of each."""

    frame: pd.DataFrame
    key_names: Sequence[Hashable]
    document: Codes
    term: Codes
    count_column: pd.Series | None

    def read_lengths(self, length: Hashable, *, strict: bool = False) -> Array | None:
        """Return each document's length, or None if that is the sum of its counts."""
        if length is None:
            length = resolve_length([self.collect_evidence()], strict=strict)
        if length is False or length is np.False_:
            return None
        if length is Length.PROVEN_TOTAL:
            return self._sum_over_subgroups(self._read_column("total"))[0]
        values = self._read_column(length)
        lengths = _compute_maxima(self.document, values)
        expected = lengths[self.document.values]
        if (differs := values != expected).any():
            row = int(differs.argmax())
            with columns.locate_row_errors(
                columns.get_column(self.frame, length, "length"), "length"
            ):
                raise RowError(
                    row,
                    f"the value is {values[row]}, but another row of the same document has "
                    f"{expected[row]}. length must be constant within a document.",
                )
        self._check_covers_counts(lengths, length)
        return lengths

    def sum_document_lengths(self, length: Hashable) -> Array:
        """Return the summed lengths where each "document" is a time that has several documents."""
        values = self._read_column(length)
        lengths, terms_agree = self._sum_over_subgroups(values)
        is_constant = (values == _compute_maxima(self.document, values)[self.document.values]).all()
        if is_constant or not terms_agree:
            raise ValueError(
                f"A term has several rows at one time, and length={length!r} does not determine "
                "the number of tokens at that time. Sum the counts by time and term first, and "
                "pass a column with each time's number of tokens."
            )
        self._check_covers_counts(lengths, length)
        return lengths

    def _check_covers_counts(self, lengths: Array, length: Hashable) -> None:
        """Raise if a term's count exceeds its document's length.

        The sum of the counts may exceed it, because the labels of a dictionary can overlap.
        """
        pairs, counts = count_pairs(self.document, self.term, self._read_counts())
        if (exceeds := counts > lengths[pairs.first]).any():
            index = int(exceeds.argmax())
            raise ValueError(
                f"length={length!r} is {lengths[pairs.first[index]]} for a document in which one "
                f"term has the count {counts[index]}. length must be the number of all its tokens."
            )

    def _sum_over_subgroups(self, values: Array) -> tuple[Array, bool]:
        """Return each document's sum of `values` for one term, and whether all terms agree."""
        pairs, sums = count_pairs(self.document, self.term, values)
        lengths = _compute_maxima(Codes(pairs.first, self.document.size), sums)
        return lengths, bool(np.allclose(sums, lengths[pairs.first], rtol=1e-12, atol=0))

    def collect_evidence(self) -> LengthEvidence | None:
        """Test `total` against the other columns. Return None if it cannot be a length."""
        if self.count_column is None or "total" in (*self.key_names, self.count_column.name):
            return None
        totals = read_floats(self.frame, "total")
        if totals is None or not (np.isfinite(totals) & (totals >= 0)).all():
            return None
        counts = columns.to_numbers(self.count_column, "n")
        # With n="texts" in a table from count_matches, `rate` still refers to the column `n`.
        numerators, rates = read_floats(self.frame, "n"), read_floats(self.frame, "rate")
        expected = (counts if numerators is None else numerators) / np.where(
            totals > 0, totals, np.nan
        )
        rates = np.full(len(totals), np.nan) if rates is None else rates
        has_rate = ~np.isnan(rates) & (totals > 0)
        rates, expected = rates[has_rate], expected[has_rate]
        matches = np.isclose(rates, expected, rtol=RATE_TOLERANCE, atol=0)
        lengths, terms_agree = self._sum_over_subgroups(totals)
        pair_count = len(count_pairs(self.document, self.term)[1])
        recognized_labels = {*self.key_names, self.count_column.name, "total", "rate"}
        return LengthEvidence(
            all_rates_match=bool(matches.all()),
            any_rate_matches=bool((matches & (expected > 0)).any()),
            has_rates=bool(has_rate.any()),
            rate_scales=_find_rate_scales(rates, expected, matches),
            varies_with_term=not terms_agree,
            may_have_subgroups=pair_count < len(totals)
            or not recognized_labels.issuperset(columns.get_labels(self.frame)),
            is_below_counts=bool((totals < counts).any()),
            equals_count_sums=bool((lengths == self.document.sum_by_code(counts)).all()),
        )

    def _read_column(self, label: Hashable) -> Array:
        column = columns.get_column(self.frame, label, "length")
        return columns.upcast_for_sum(columns.to_finite_numbers(column, "length"))

    def _read_counts(self) -> Array | None:
        return None if self.count_column is None else columns.to_numbers(self.count_column, "n")


def resolve_length(
    partitions: Iterable[LengthEvidence | None], *, strict: bool = False
) -> Length | Literal[False]:
    """Combine the evidence of all partitions into a value for `length`, or raise if ambiguous.

    A plausible `total` with no `rate` to prove it is an error if `strict`, and else a warning.
    """
    collected = list(partitions)
    evidence = [item for item in collected if item is not None]
    if len(evidence) < len(collected):
        return False
    varies_with_term = any(item.varies_with_term for item in evidence)
    if not varies_with_term and all(item.equals_count_sums for item in evidence):
        return False  # both definitions of the length agree
    if not any(item.has_rates for item in evidence):
        if not varies_with_term and not any(item.is_below_counts for item in evidence):
            message = (
                "It is unclear whether column 'total' is each document's length, because no column "
                "'rate' equals n / total."
            )
            if strict:
                raise ValueError(f"{message} {_LENGTH_HINT}")
            warn_user(f"{message} The sum of the counts is used. {_LENGTH_HINT}")
        return False
    if varies_with_term and not any(item.may_have_subgroups for item in evidence):
        return False  # `total` is a property of the term
    if all(item.all_rates_match for item in evidence):
        if varies_with_term:
            raise ValueError(
                "Column 'rate' equals n / total, but 'total' differs between the terms of one "
                "document, as in a filtered table from count_matches. Pass the unfiltered table, "
                "a column of document lengths as length=, or length=False to use the sum of the "
                "counts."
            )
        return Length.PROVEN_TOTAL
    if any(item.any_rate_matches for item in evidence) or frozenset.intersection(
        *(item.rate_scales for item in evidence)
    ):
        raise ValueError(
            "It is unclear whether column 'total' is each document's length, because 'rate' equals "
            f"n / total only in some rows, or only after rounding or scaling. {_LENGTH_HINT}"
        )
    return False


def _compute_maxima(document: Codes, values: Array) -> Array:
    maxima = np.zeros(document.size, values.dtype)
    np.maximum.at(maxima, document.values, values)
    return maxima


def _find_rate_scales(rates: Floats, expected: Floats, matches: Mask) -> frozenset[int]:
    """Return the factors for which each rate is a rounding of factor * expected."""
    if matches.all():
        return frozenset(_RATE_SCALES if not expected.any() else [1])
    rounding_error = np.zeros(len(rates))
    for decimals in range(_MAX_DECIMALS, -1, -1):
        rounding_error[rates.round(decimals) == rates] = 0.5 * 10.0**-decimals
    return frozenset(
        scale
        for scale in _RATE_SCALES
        if np.isclose(rates, scale * expected, RATE_TOLERANCE, rounding_error).all()
    )
