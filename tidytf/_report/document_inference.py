"""Choosing the independent unit of a test, for the report and the command."""

from collections.abc import Hashable
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tidytf._arrow import buffers, dictionary_encoding, interning
from tidytf._kernels.grouping import Codes, count_pairs, factorize_pairs
from tidytf._nlp.language import Normalizer
from tidytf._nlp.segmentation import locate_tokens, remove_urls
from tidytf._pandas import columns, factorize
from tidytf._utils.typing import Ints, Mask

_MIN_NESTED_SHARE = 0.9
_MIN_DUPLICATE_WORDS = 5  # shorter texts, such as "No comment", are often equal by chance


class Documents(NamedTuple):
    """The document id of each row, and a statement of how the ids were chosen."""

    ids: Ints
    statement: str
    is_inferred: bool = False


class _Candidate(NamedTuple):
    """A column that is nested in the groups. `codes` is -1 where the value is missing."""

    label: Hashable
    codes: Ints
    value_count: int
    document_count: int


def resolve_documents(
    frame: pd.DataFrame,
    input: Hashable,
    group: list[Hashable],
    by: list[Hashable],
    document: list[Hashable] | None,
) -> Documents:
    """Return the documents that `document` names: rows for an empty list, inferred for None."""
    if document is None:
        return _infer_documents(frame, input, group, by)
    if not document:
        return Documents(np.arange(len(frame)), "Each text is one independent document.")
    codes = factorize.encode_columns(
        columns.get_columns(frame, document, "document"), len(frame)
    ).codes
    name = ", ".join(map(str, document))
    return Documents(codes.values, _describe_column(name, int(np.count_nonzero(codes.mark_used()))))


def _describe_column(label: Hashable, value_count: int) -> str:
    return f"Each of the {value_count:,} values of “{label}” is one independent document."


def _infer_documents(
    frame: pd.DataFrame, input: Hashable, group: list[Hashable], by: list[Hashable]
) -> Documents:
    """Cluster the rows by the coarsest nested column, and the remaining rows by equal text.

    The second step also runs with a nested column, which may be nearly unique, like a timestamp.
    """
    corpora = factorize.encode_columns(columns.get_columns(frame, by, "by"), len(frame))
    groups = factorize.encode_columns(
        columns.get_columns(frame, [*by, *group], "group"), len(frame)
    ).codes
    candidates = []
    for column in columns.get_all_columns(frame):
        # Without groups, every column would be nested.
        if group and column.name not in (input, *group, *by):
            with suppress(TypeError):  # unhashable values identify no document
                candidates.append(_evaluate_nesting(column, corpora, groups))
    best = min(filter(None, candidates), key=lambda c: c.document_count, default=None)

    ids, is_unclustered = np.arange(len(frame)), np.ones(len(frame), bool)
    statement = "Each text is one independent document, since no column subdivides the groups."
    if best is not None:
        present = np.flatnonzero(best.codes >= 0)
        values = Codes(best.codes[present], int(best.codes.max()) + 1)
        ids[present] = present[values.find_first_rows()[values.values]]
        is_unclustered[present] = values.sum_by_code()[values.values] == 1
        statement = _describe_column(best.label, best.value_count)
        if missing_count := len(frame) - len(present):
            statement += f" So is each of the {missing_count:,} row(s) without one."
    texts = columns.to_strings(columns.get_column(frame, input, "input"), "input")
    duplicates, originals = _find_duplicates(texts, groups, is_unclustered)
    ids[duplicates] = originals
    if len(duplicates):
        statement += (
            f" {len(duplicates):,} text(s) repeat another in their group, and are one document "
            "with it."
        )
    return Documents(ids, statement, is_inferred=True)


def _evaluate_nesting(
    column: pd.Series, corpora: factorize.Keys, groups: Codes
) -> _Candidate | None:
    """Return the column as a candidate if nearly all its rows have a value in one group only."""
    encoded = factorize.encode_column(column)
    is_blank = encoded.is_missing()
    if (strings := columns.try_to_strings(encoded.uniques[0])) is not None:
        is_blank = buffers.get_byte_lengths(pc.utf8_trim_whitespace(strings)) == 0
    is_present = ~is_blank[encoded.codes.values]
    codes = factorize.combine_keys(corpora, encoded)[0].codes
    values = codes.take(is_present)
    pairs, _ = count_pairs(values, groups.take(is_present))
    group_counts, row_counts = Codes(pairs.first, codes.size).sum_by_code(), values.sum_by_code()
    value_count, row_count = int(np.count_nonzero(row_counts)), len(values.values)
    if not np.count_nonzero(groups.mark_used()) < value_count < row_count:
        return None
    if row_counts[group_counts == 1].sum() < _MIN_NESTED_SHARE * row_count:
        return None
    return _Candidate(
        column.name,
        np.where(is_present, codes.values, -1),
        int(np.count_nonzero(encoded.codes.mark_used() & ~is_blank)),
        value_count + len(column) - row_count,
    )


def _find_duplicates(texts: pa.ChunkedArray, groups: Codes, mask: Mask) -> tuple[Ints, Ints]:
    """Return the rows in `mask` that repeat a text of their group, and the first row with it.

    Texts are compared without letter case and URLs, which differ between copies of a post.
    """
    rows = np.flatnonzero(mask)
    selected = buffers.fill_nulls(
        buffers.combine_chunks(dictionary_encoding.take_rows(texts, rows)), ""
    )
    normalized = pc.utf8_trim_whitespace(pc.utf8_lower(remove_urls(selected)))
    text_codes, distinct = interning.intern_strings(normalized)
    codes, _ = factorize_pairs(groups.take(rows), Codes(text_codes, len(distinct)))
    first_indices = codes.find_first_rows()[codes.values]
    repeats = np.flatnonzero(first_indices != np.arange(len(rows)))
    word_counts = (
        locate_tokens(buffers.take_strings(normalized, repeats), Normalizer()).to_tokens().lengths
    )
    repeats = repeats[word_counts >= _MIN_DUPLICATE_WORDS]
    return rows[repeats], rows[first_indices[repeats]]
