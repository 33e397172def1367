"""Reading of text columns and construction of token columns, for the verbs on texts."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tidytf._arrow import buffers, dictionary_encoding
from tidytf._arrow.dictionary_encoding import EncodedStrings
from tidytf._kernels.grouping import find_run_offsets
from tidytf._nlp.markup import FORMATS, Format
from tidytf._nlp.segmentation import Tokens
from tidytf._nlp.tokenizers import Tokenizer
from tidytf._pandas import columns, construction, factorize
from tidytf._utils.typing import Labels
from tidytf._utils.validation import resolve_choice


@dataclass(frozen=True)
class TextRows:
    """A frame and the texts in one of its columns."""

    frame: pd.DataFrame
    column: pd.Series
    texts: pa.ChunkedArray

    def iter_token_batches(
        self, tokenizer: Tokenizer, keep_empty: bool
    ) -> Iterator[tuple[slice, Tokens]]:
        """Yield `(row_slice, tokens)` for consecutive batches of rows."""
        with columns.locate_row_errors(self.column, "input"):
            for rows, tokens in tokenizer.iter_batches(self.texts):
                yield rows, tokens.pad_empty_texts() if keep_empty else tokens


def read_text_rows(
    frame: pd.DataFrame, input: Hashable, collapse: Labels | None = None
) -> TextRows:
    """Return the texts in column `input`, joining consecutive rows with equal `collapse` keys."""
    column = columns.get_column(frame, input, "input")
    if collapse is None:
        return TextRows(frame, column, columns.to_strings(column, "input"))
    if isinstance(collapse, bool):
        raise TypeError(f"collapse={collapse} must name the columns to join rows by, or be None.")
    key_columns = columns.get_columns(frame, collapse, "collapse")
    if input in columns.to_labels(collapse):
        raise ValueError(f"collapse names the input column {input!r}. Pass only key columns.")
    texts = columns.to_strings(column, "input")
    runs = find_run_offsets(factorize.encode_columns(key_columns, len(frame)).codes.values)
    bounds = np.searchsorted(
        np.flatnonzero(buffers.to_mask(buffers.combine_chunks(texts.is_valid()))), runs
    )
    is_all_null = pa.array(bounds[1:] == bounds[:-1])
    lists = pa.LargeListArray.from_arrays(
        bounds, buffers.combine_chunks(texts.drop_null()), mask=is_all_null
    )
    joined = construction.build_strings(pc.binary_join(lists, buffers.to_scalar("\n")), input)
    return read_text_rows(
        construction.build_frame([*(construction.take(c, runs[:-1]) for c in key_columns), joined]),
        input,
    )


def read_stripped_texts(frame: pd.DataFrame, input: Hashable, format: Format) -> pa.ChunkedArray:
    """Return the texts in column `input` with the markup of `format` removed."""
    source, strip_markup = read_text_rows(frame, input), resolve_choice("format", format, FORMATS)
    if format == "text":
        return source.texts
    with columns.locate_row_errors(source.column, "input"):
        return pa.chunked_array([strip_markup(buffers.combine_chunks(source.texts).fill_null(""))])


def resolve_output_names(output: Labels, tokenizer: Tokenizer) -> list[Hashable]:
    """Return the token column names: one, or one per word of an n-gram."""
    if not isinstance(output, list):
        return [output]
    if len(output) == 1:
        return output
    if not tokenizer.spec.joins_words:
        raise ValueError(f"output={output!r} is a list, which only n-grams take. Pass one name.")
    if len(output) != (n := tokenizer.options["n"]):
        raise ValueError(f"output has {len(output)} names and n={n}. Pass one name for each word.")
    if tokenizer.options.get("ngram_delim", " ") != " ":
        raise ValueError("ngram_delim has no effect when output is a list. Omit one of them.")
    if tokenizer.options.get("keep") is not None:  # a `keep` phrase is one token with spaces
        tokenizer.options["ngram_delim"] = "\0"
    return output


def build_token_columns(
    tokens: EncodedStrings, names: list[Hashable], tokenizer: Tokenizer
) -> list[pd.Series]:
    """Return `tokens` as one column or, for several `names`, one column per n-gram word."""
    if len(names) == 1:
        return [construction.build_strings(dictionary_encoding.decode(tokens), names[0])]
    ngrams = pc.split_pattern(
        tokens.strings, tokenizer.options.get("ngram_delim", " "), max_splits=len(names) - 1
    )
    words, offsets = ngrams.flatten(), ngrams.offsets.to_numpy()
    result = []
    for position, name in enumerate(names):
        indices = offsets[:-1] + position
        # Null for n-grams that have no word at this position.
        word = words.take(pa.array(indices, mask=indices >= offsets[1:]))
        result.append(
            construction.build_strings(
                dictionary_encoding.decode(EncodedStrings(tokens.codes, word).sort_dictionary()),
                name,
            )
        )
    return result
