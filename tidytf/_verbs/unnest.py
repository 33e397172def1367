"""`unnest_tokens`."""

from typing import Any

import numpy as np
import pandas as pd

from tidytf._arrow import buffers
from tidytf._kernels.grouping import concat_ranges
from tidytf._nlp.markup import Format
from tidytf._nlp.segmentation import Tokens
from tidytf._nlp.tokenizers import Token, Tokenizer
from tidytf._pandas import columns, construction
from tidytf._utils.memory import check_result_size, is_estimate_within_limit, is_within_limit
from tidytf._utils.typing import Label, Labels
from tidytf._utils.validation import check_flags
from tidytf._verbs._common.text_column import (
    TextRows,
    build_token_columns,
    read_text_rows,
    resolve_output_names,
)


def unnest_tokens(
    frame: pd.DataFrame,
    output: Labels,
    input: Label,
    token: Token = "words",
    *,
    format: Format = "text",
    to_lower: bool = True,
    drop: bool = True,
    collapse: Labels | None = None,
    normalize: bool = True,
    strip_accents: bool = False,
    keep_empty: bool = False,
    position: Label | None = None,
    language: str = "en",
    strip_url: bool | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Split a column of texts into one row for each token.

    Parameters
    ----------
    {texts}
    token : str or callable
        "words", "word_stems", "lemmas", "ngrams", "skip_ngrams", "phrases", "characters",
        "character_shingles", "sentences", "lines", "paragraphs", "chunks", "regex", "matches",
        "ptb", "tweets", or a function from one string to its tokens.
    format : {"text", "html", "xml", "latex"}
        Markup is stripped before tokenizing.
    to_lower : bool
        Put the tokens in lower case.
    drop : bool
        Exclude the input column.
    collapse : label or list, optional
        First join consecutive rows that agree in these columns, and keep only these columns.
    normalize : bool
        Normalize equivalent characters, such as curly and straight apostrophes, to one form.
    strip_accents : bool
        Drop the marks on Latin and Greek letters, so that "état" and "etat" are one word.
    keep_empty : bool
        Keep a row, with a missing token, for a text that has none.
    position : label, optional
        Add a column with each token's index in its text, from 0.
    language : str
        An ISO 639-1 code or Snowball's name. It picks the stemmer, the abbreviations, Turkish
        lower-casing, and the dropping of elided articles.
    strip_url : bool, optional
        Exclude URLs. No n-gram or phrase forms across one. By default only "phrases" does.
    **options
        Tokenizer options. Words take `strip_punct`, `strip_numeric`, `keep`, a list of phrases
        that stay one token, and `stopwords`, a list or True for the language's default list.
        Phrases take `n`, `n_min` and `stopwords`; chunks take
        `size`; "matches" needs `pattern`. Each shorthand, such as `unnest_ngrams`, describes those
        of its tokenizer.

    Returns
    -------
    DataFrame
        The other columns, repeated for each of their text's tokens, and `output`.

    See Also
    --------
    count_tokens : Counts the tokens without building this table.
    remove_stopwords : Drops the rows of common words.

    Examples
    --------
    >>> posts = pd.DataFrame({"id": [1, 2], "text": ["Don't wait!", "U.S. fares"]})
    >>> posts.tidytf.unnest_tokens("word", "text")
       id   word
    0   1  don't
    1   1   wait
    2   2    u.s
    3   2  fares
    """
    check_flags(drop=drop, keep_empty=keep_empty)
    tokenizer = Tokenizer(
        token,
        format=format,
        to_lower=to_lower,
        normalize=normalize,
        strip_accents=strip_accents,
        language=language,
        strip_url=strip_url,
        **options,
    )
    names = resolve_output_names(output, tokenizer)
    source = read_text_rows(frame, input, collapse)
    other_columns = columns.get_all_columns(source.frame)
    output_index = (
        [column.name for column in other_columns].index(input)
        if input in names
        else len(other_columns)
    )
    if drop or input in names:
        other_columns = [column for column in other_columns if column.name != input]
    columns.check_no_collision(
        names if position is None else [position, *names],
        [column.name for column in other_columns],
        "Choose another name for output or position, or drop that column.",
    )

    tokens = _tokenize_within_memory_limit(source, tokenizer, keep_empty, other_columns)
    new_columns = build_token_columns(tokens.column, names, tokenizer)
    if position is not None:
        lengths = tokens.lengths
        positions = construction.build_series(
            concat_ranges(np.zeros_like(lengths), lengths), position
        )
        new_columns.append(
            positions.where(new_columns[0].notna()).astype("Int64") if keep_empty else positions
        )
    repeated = construction.repeat_rows(other_columns, tokens.offsets)
    return construction.build_frame(
        [*repeated[:output_index], *new_columns, *repeated[output_index:]]
    )


def _tokenize_within_memory_limit(
    source: TextRows, tokenizer: Tokenizer, keep_empty: bool, other_columns: list[pd.Series]
) -> Tokens:
    """Tokenize `source` in batches, and return the concatenated tokens.

    Raise TooLargeError as soon as the extrapolated size of the table exceeds the memory limit.
    """
    text_bytes = buffers.get_byte_lengths(source.texts) + 1
    widths = [construction.estimate_row_bytes(column) for column in other_columns]
    parts, column_bytes = [], np.zeros(len(other_columns) + 1)
    for rows, tokens in source.iter_token_batches(tokenizer, keep_empty):
        parts.append(tokens)
        lengths = tokens.lengths.astype(np.float64)
        column_bytes += [
            *((lengths * width[rows]).sum() for width in widths),
            tokens.estimate_decoded_bytes(),
        ]
        estimated_bytes = (
            column_bytes.sum() * text_bytes.sum() / max(int(text_bytes[: rows.stop].sum()), 1)
        )
        if not (is_within_limit(column_bytes.sum()) and is_estimate_within_limit(estimated_bytes)):
            check_result_size(
                estimated_bytes,
                "One row for each token",
                _suggest_memory_remedy(other_columns, column_bytes),
            )
    return Tokens.concatenate(parts)


def _suggest_memory_remedy(other_columns: list[pd.Series], column_bytes: Any) -> str:
    largest_index = int(np.argmax(column_bytes))
    if largest_index < len(other_columns) and column_bytes[largest_index] > 2 * column_bytes[-1]:
        return (
            f"Most of it is column {other_columns[largest_index].name!r}, repeated for every "
            "token. Drop it (drop=True does that for the input) and merge it back later, or "
            "make it categorical."
        )
    return "Use count_tokens, which never builds this table, or run on Dask."
