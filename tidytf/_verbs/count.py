"""`count`, `add_count` and `count_tokens`."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from tidytf._arrow.dictionary_encoding import EncodedStrings
from tidytf._kernels.grouping import argsort_descending, count_pairs
from tidytf._nlp.tokenizers import Token, Tokenizer
from tidytf._pandas import columns as frame_columns
from tidytf._pandas import construction, factorize
from tidytf._utils import parallel
from tidytf._utils.typing import Array, Ints, Label, Labels
from tidytf._utils.validation import check_flags
from tidytf._verbs._common.text_column import (
    build_token_columns,
    read_text_rows,
    resolve_output_names,
)
from tidytf._verbs._common.token_counts import count_terms_by_group

_RENAME_REMEDY = "Pass another label for the count column with name=."


def count(
    frame: pd.DataFrame,
    *columns: Labels,
    wt: Label | None = None,
    sort: bool = False,
    name: Label = "n",
) -> pd.DataFrame:
    """Count the rows with each combination of values, in the order of the values.

    Parameters
    ----------
    {count}

    Returns
    -------
    DataFrame
        The keys, and their counts in `name`.

    See Also
    --------
    count_tokens : Counts tokens directly from texts.
    slice_max : Keeps the largest counts.

    Examples
    --------
    >>> pd.DataFrame({"word": ["tax", "bus", "tax"]}).tidytf.count("word", sort=True)
      word  n
    0  tax  2
    1  bus  1
    """
    check_flags(sort=sort)
    labels = frame_columns.to_labels(*columns)
    key_columns = frame_columns.get_columns(frame, labels, "columns")
    frame_columns.check_no_collision([name], labels, _RENAME_REMEDY)
    weights = _read_weights(frame, wt)
    inner_keys = factorize.encode_columns(key_columns[-1:], len(frame), ordered=True)
    if len(key_columns) > 1:
        outer_keys = factorize.encode_columns(key_columns[:-1], len(frame), ordered=True)
        pairs, n = count_pairs(outer_keys.codes, inner_keys.codes, weights)
        n, outer_codes, inner_codes = _sort_by_count(sort, n, *pairs)
        return construction.build_frame(
            [
                *outer_keys.decode(outer_codes),
                *inner_keys.decode(inner_codes),
                construction.build_series(n, name),
            ]
        )
    n = inner_keys.codes.sum_by_code(weights)
    used_codes = (
        np.flatnonzero(n if weights is None else inner_keys.codes.mark_used())
        if key_columns
        else np.arange(1)
    )
    n, used_codes = _sort_by_count(sort, n[used_codes], used_codes)
    return construction.build_frame(
        [*inner_keys.decode(used_codes), construction.build_series(n, name)]
    )


def add_count(
    frame: pd.DataFrame,
    *columns: Labels,
    wt: Label | None = None,
    sort: bool = False,
    name: Label = "n",
) -> pd.DataFrame:
    """Add to each row the number of rows that have its combination of values.

    Parameters
    ----------
    {count}

    Returns
    -------
    DataFrame
        The same rows and index, with the counts in `name`.

    See Also
    --------
    count : One row for each combination.

    Examples
    --------
    >>> pd.DataFrame({"word": ["tax", "bus", "tax"]}).tidytf.add_count("word").query("n > 1")
      word  n
    0  tax  2
    2  tax  2
    """
    check_flags(sort=sort)
    key_columns = frame_columns.get_columns(frame, frame_columns.to_labels(*columns), "columns")
    frame_columns.check_no_collision([name], frame_columns.get_labels(frame), _RENAME_REMEDY)
    codes = factorize.encode_columns(key_columns, len(frame)).codes
    n = parallel.gather_values(codes.sum_by_code(_read_weights(frame, wt)), codes.values)
    counted = construction.assign_columns(frame, {name: n})
    return construction.take_rows(counted, argsort_descending(n)) if sort else counted


def _read_weights(frame: pd.DataFrame, wt: Hashable | None) -> Array | None:
    if wt is None:
        return None
    column = frame_columns.get_column(frame, wt, "wt")
    return frame_columns.upcast_for_sum(frame_columns.to_numbers(column, "wt", missing=0))


def _sort_by_count(sort: bool, n: Array, *codes: Ints) -> list[Array]:
    """Return `[n, *codes]`, in descending order of `n` if `sort` is true."""
    if not sort:
        return [n, *codes]
    order = argsort_descending(n)
    return [parallel.gather_values(values, order) for values in (n, *codes)]


def count_tokens(
    frame: pd.DataFrame,
    output: Labels,
    input: Label,
    token: Token = "words",
    *,
    by: Labels | None = None,
    sort: bool = False,
    name: Label = "n",
    collapse: Labels | None = None,
    keep_empty: bool = False,
    **options: Any,
) -> pd.DataFrame:
    """Count tokens: `unnest_tokens` and then `count`, without the intermediate table.

    Parameters
    ----------
    {texts}
    token : str or callable
        A tokenizer, such as "words", "ngrams", "sentences" or "word_stems" (`unnest_tokens` lists
        them all), or a function from one string to its tokens.
    by : label or list, optional
        Count within these groups, such as documents.
    sort : bool
        Put the largest count first.
    name : label
        The name of the column of counts.
    collapse : label or list, optional
        First join consecutive rows that agree in these columns, and keep only these columns.
    keep_empty : bool
        Keep a row, with a missing token, for a text that has none.
    **options
        `format`, `to_lower`, `normalize`, `strip_accents`, `language` and `strip_url`, as in
        `unnest_tokens`, and tokenizer options, such as `n` or `stopwords`.

    Returns
    -------
    DataFrame
        The `by` columns, `output`, and the counts in `name`.

    See Also
    --------
    unnest_tokens : One row for each token.
    bind_tf_idf : Weighs the counts.

    Examples
    --------
    >>> posts = pd.DataFrame({"id": [1, 2], "text": ["Tax, tax and tax", "Bus"]})
    >>> posts.tidytf.count_tokens("word", "text", by="id")
       id word  n
    0   1  and  1
    1   1  tax  3
    2   2  bus  1
    """
    check_flags(sort=sort, keep_empty=keep_empty)
    tokenizer = Tokenizer(token, **options)
    names, by = resolve_output_names(output, tokenizer), frame_columns.to_labels(by)
    frame_columns.check_no_collision(names, by, "Choose another name for output.")
    frame_columns.check_no_collision([name], [*by, *names], _RENAME_REMEDY)
    source = read_text_rows(frame, input, collapse)
    groups = factorize.encode_columns(
        frame_columns.get_columns(source.frame, by, "by"), len(source.frame), ordered=True
    )

    group, terms, n = count_terms_by_group(source, tokenizer, groups.codes, keep_empty)
    n, group, codes = _sort_by_count(sort, n, group, terms.codes)
    words = build_token_columns(EncodedStrings(codes, terms.strings), names, tokenizer)
    counted = construction.build_frame(
        [*groups.decode(group), *words, construction.build_series(n, name)]
    )
    # A shorter n-gram sorts first as one string, but last when split into columns with nulls.
    if len(words) > 1 and words[-1].hasnans:
        return count(counted, *by, *names, wt=name, sort=sort, name=name)
    return counted
