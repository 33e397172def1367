"""`term_trends`."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from tidytf._arrow import buffers, dictionary_encoding
from tidytf._kernels.grouping import (
    Codes,
    MultiMap,
    count_pairs,
    factorize_pairs,
    has_repeated_pair,
)
from tidytf._nlp.language import Normalizer
from tidytf._nlp.matching import PatternDictionary, Patterns, match_term_labels, read_dictionary
from tidytf._pandas import columns, construction, count_inference, factorize
from tidytf._utils import parallel
from tidytf._utils.typing import Array, Label, Labels, Strings
from tidytf._verbs._common.group_periods import encode_group_periods
from tidytf._verbs._common.lengths import LengthReader
from tidytf._verbs._common.rates import RATE_COLUMNS, build_rate_columns, check_has_all_terms

_MISSING_BUCKET, _UNMATCHED_BUCKET = 0, 1  # reserved bucket codes


def term_trends(
    frame: pd.DataFrame,
    term: Label,
    time: Label,
    n: Label | None = None,
    *,
    terms: Patterns,
    freq: str | int | None = None,
    by: Labels | None = None,
    length: Label | None = None,
    strip_accents: bool = False,
    language: str = "en",
) -> pd.DataFrame:
    """Count selected terms over time.

    A term has a row in every period, with 0 where it does not occur.

    Parameters
    ----------
    frame : DataFrame
    term : label
        The column of terms.
    time : label
        The column of dates, numbers or an ordered categorical. Text must be all numbers, or all
        ISO 8601 dates or periods.
    n : label or False, optional
        The column of counts, or False to count each row once. By default it is the column "n" or
        "count". If there is neither, each row counts once, but it is an error if another column
        looks like counts.
    terms : str, list or dict
        The terms to count, in any letter case and with * for any part of a word, or a dict from a
        label to those. "ward" also counts "ward's", and ["bus*", "-business*"] has an exception. A
        pattern that this table could not hold, such as a phrase among single words or a whole word
        among stems, is an error.
    {freq}
    by : label or list, optional
        Count the terms within these groups.
    length : label or False, optional
        The column with each document's number of tokens, for a table that has only some terms, or
        False for the sum of the counts. Documents that share a time and a group each need a row
        for every term. The default is as in `bind_tf_idf`.
    strip_accents : bool
        Drop the marks on Latin and Greek letters, so that "état" and "etat" are one word.
    language : str
        An ISO 639-1 code, such as "fr", or Snowball's name, such as "french".

    Returns
    -------
    DataFrame
        The `by` columns, `time`, `term`, `n`, `total`, and `rate`, which is n / total.

    See Also
    --------
    count_matches : Finds phrases and symbols, in the texts.

    Examples
    --------
    >>> words = pd.DataFrame({"year": [2020, 2020, 2021], "word": ["tax", "bus", "bus"]})
    >>> words.tidytf.term_trends("word", "year", terms=["tax"])
       time term  n  total  rate
    0  2020  tax  1      2   0.5
    1  2021  tax  0      1   0.0
    """
    dictionary = read_dictionary("terms", terms)
    normalizer = Normalizer(language=language, strip_accents=strip_accents)
    term_column = columns.get_column(frame, term, "term")
    time_column = columns.get_column(frame, time, "time")
    group_columns = columns.get_columns(frame, by, "by")
    columns.check_no_collision(
        ["time", "term", *RATE_COLUMNS], columns.to_labels(by), "Rename it first."
    )

    if length is None:
        check_has_all_terms(frame, term)
    label_count = len(dictionary.labels)
    group_periods = encode_group_periods(frame, by, time, freq, label_count)
    codes, strings = dictionary_encoding.factorize(columns.to_strings(term_column, "term"))
    term_codes = Codes(codes, len(strings))
    key_columns = [term_column, time_column, *group_columns]
    count_column = _find_count_column(frame, n, key_columns, group_periods.codes, term_codes)
    weights = count_inference.read_counts(count_column, "n")
    buckets, bucket_labels = _assign_term_buckets(
        term_codes, strings, weights, dictionary, normalizer
    )
    pairs, sums = count_pairs(group_periods.codes, buckets, weights)
    totals = _sum_lengths(frame, key_columns, term_codes, count_column, length, group_periods.codes)
    if totals is None:
        totals = Codes(pairs.first, group_periods.codes.size).sum_by_code(
            sums * (pairs.second != _MISSING_BUCKET)
        )
    pair_indices, label = bucket_labels.lookup_values(pairs.second)
    flat_indices = pairs.first[pair_indices].astype(np.int64) * label_count + label
    counts = Codes(flat_indices, len(totals) * label_count).sum_by_code(sums[pair_indices])
    row, label = np.divmod(np.arange(len(counts)), label_count)
    names = construction.take(construction.build_strings(dictionary.labels, "term"), label)
    return construction.build_frame(
        [*group_periods.decode(row), names, *build_rate_columns(counts, totals[row])]
    )


def _assign_term_buckets(
    terms: Codes,
    strings: Strings,
    weights: Array | None,
    dictionary: PatternDictionary,
    normalizer: Normalizer,
) -> tuple[Codes, MultiMap]:
    """Return each row's bucket code, and a multimap from bucket to dictionary labels.

    Each matched term has a separate bucket. Missing terms share one, as do unmatched terms.
    """
    is_missing, row_counts = buffers.to_mask(strings.is_null()), terms.sum_by_code()
    present = np.flatnonzero((row_counts > 0) & ~is_missing)
    counts = (row_counts if weights is None else terms.sum_by_code(weights))[present]
    labels = match_term_labels(
        buffers.take_strings(strings, present), counts, dictionary, normalizer
    )
    matched_indices = np.flatnonzero(np.diff(labels.offsets))
    buckets = np.where(is_missing, _MISSING_BUCKET, _UNMATCHED_BUCKET).astype(np.int32)
    buckets[present[matched_indices]] = _UNMATCHED_BUCKET + 1 + np.arange(len(matched_indices))
    term_indices, label = labels.lookup_values(matched_indices)
    bucket_count = _UNMATCHED_BUCKET + 1 + len(matched_indices)
    return Codes(parallel.gather_values(buckets, terms.values), bucket_count), MultiMap.from_pairs(
        _UNMATCHED_BUCKET + 1 + term_indices, label, bucket_count
    )


def _sum_lengths(
    frame: pd.DataFrame,
    key_columns: list[pd.Series],
    terms: Codes,
    count_column: pd.Series | None,
    length: Hashable | None,
    group_periods: Codes,
) -> Array | None:
    """Return the token count of each (group, period), or None if it is the sum of its counts."""
    if length is False or (length is None and "total" not in columns.get_labels(frame)):
        return None
    # Each distinct time of a group has one length, and a period is the sum of those.
    group_times = factorize.encode_columns(key_columns[1:], len(frame)).drop_unused().codes
    reader = LengthReader(
        frame, [column.name for column in key_columns], group_times, terms, count_column
    )
    if length is not None and count_column is not None and has_repeated_pair(group_times, terms):
        lengths: Array | None = reader.sum_document_lengths(length)
    else:
        lengths = reader.read_lengths(length, strict=True)
    return (
        None
        if lengths is None
        else group_periods.take(group_times.find_first_rows()).sum_by_code(lengths)
    )


def _find_count_column(
    frame: pd.DataFrame,
    n: Hashable | None,
    key_columns: list[pd.Series],
    group_periods: Codes,
    term: Codes,
) -> pd.Series | None:
    """Return the count column, or None. Terms may repeat in a period of several documents."""
    names = [column.name for column in key_columns]
    label = count_inference.resolve_label(frame, n, names)
    if n is None and label is not None:
        column = columns.get_column(frame, label, "n")
        if count_inference.is_numerator_of_rate(frame, column):
            return column
        group_periods = _find_documents(frame, key_columns, column, term)

    def has_duplicates() -> bool:
        has_term = key_columns[0].notna().to_numpy()  # a row without a term counts for nothing
        return has_repeated_pair(group_periods.take(has_term), term.take(has_term))

    return count_inference.resolve_column(frame, "n", n, names, group_periods, term, has_duplicates)


def _find_documents(
    frame: pd.DataFrame, key_columns: list[pd.Series], count_column: pd.Series, term: Codes
) -> Codes:
    """Return the codes of the documents within which `count_column` could count the terms.

    Those are the times of each group. If a term repeats there, the other columns subdivide them,
    provided that the counts still vary within a document, which a per-text column cannot do.
    """
    times = factorize.encode_columns(key_columns[1:], len(frame)).codes
    if not has_repeated_pair(times, term):
        return times
    # If the column is carried from the texts, rows with one time and value are one text.
    texts, _ = factorize_pairs(times, factorize.encode_column(count_column).codes)
    documents = times
    excluded = [column.name for column in (*key_columns, count_column)]
    for column_keys in count_inference.encode_other_columns(frame, excluded):
        if not _is_token_position(column_keys.drop_unused().codes, texts):
            documents, _ = factorize_pairs(documents, column_keys.codes)
    is_constant = len(count_pairs(documents, texts)[1]) == np.count_nonzero(documents.mark_used())
    return (
        times if is_constant and (columns.to_numbers(count_column, "n") != 1).any() else documents
    )


def _is_token_position(values: Codes, texts: Codes) -> bool:
    """Return whether `values` numbers the rows of each text consecutively from 0."""
    is_in_range = (values.values < texts.sum_by_code()[texts.values]).all()
    return bool(is_in_range) and not has_repeated_pair(texts, values)
