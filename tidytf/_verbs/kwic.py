"""`kwic`."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from regex import IGNORECASE

from tidytf._arrow import buffers
from tidytf._nlp.concordance import expand_to_words, get_context_spans
from tidytf._nlp.language import Normalizer
from tidytf._nlp.markup import Format
from tidytf._nlp.matching import (
    Matcher,
    Matches,
    PatternDictionary,
    Patterns,
    PatternTrie,
    has_labels,
    read_dictionary,
)
from tidytf._nlp.regex import compile_pattern, find_occurrences, should_ignore_case
from tidytf._nlp.segmentation import TokenBlock, locate_tokens, locate_without_codes
from tidytf._pandas import columns, construction
from tidytf._utils import parallel
from tidytf._utils.memory import check_result_size
from tidytf._utils.typing import Ints, Label, Spans, Strings
from tidytf._utils.validation import check_flags, check_integer
from tidytf._verbs._common.text_column import read_stripped_texts

_KWIC_COLUMNS = ["before", "keyword", "after"]
_OVERHEAD_BYTES_PER_ROW = 150  # indices and offsets of one result row, excluding its text

BatchSearch = tuple[list[TokenBlock], Callable[[TokenBlock], Matches]]
"""The token blocks of a batch of texts, and a function that returns the matches in a block."""
SearchFactory = Callable[[Strings], BatchSearch]


def kwic(
    frame: pd.DataFrame,
    input: Label,
    pattern: Patterns,
    *,
    window: int = 5,
    regex: bool = False,
    format: Format = "text",
    to_lower: bool = True,
    normalize: bool = True,
    strip_accents: bool = False,
    language: str = "en",
    strip_url: bool = False,
) -> pd.DataFrame:
    """Return each occurrence of a word or phrase with its context (keyword in context).

    Parameters
    ----------
    {input}
    pattern : str, list or dict
        {patterns}
    window : int
        The number of words on each side.
    regex : bool
        Treat `pattern` as a regular expression on the raw text. It is case-sensitive if it has an
        uppercase letter. The keyword is the match, extended to word boundaries.
    {spelling}

    Returns
    -------
    DataFrame
        The other columns, `before`, `keyword` and `after`, as raw text; for a list or dict, also
        `pattern`.

    See Also
    --------
    count_matches : Counts the same matches.
    search : Ranks whole texts.

    Examples
    --------
    >>> posts = pd.DataFrame({"id": [1], "text": ["Yes, the Bus Fare will rise in May."]})
    >>> posts.tidytf.kwic("text", "bus fare", window=2)
       id    before   keyword      after
    0   1  Yes, the  Bus Fare  will rise
    """
    check_integer("window", window, minimum=0)
    check_flags(regex=regex)
    normalizer = Normalizer(to_lower, normalize, language, strip_accents, strip_url)
    dictionary = read_dictionary("pattern", pattern, has_exceptions=not regex)
    prepare_search = (_build_regex_search if regex else _build_word_search)(dictionary, normalizer)
    texts = read_stripped_texts(frame, input, format)
    is_labelled = not isinstance(pattern, str)
    other_columns = columns.get_passthrough(frame, input, _KWIC_COLUMNS + ["pattern"] * is_labelled)

    rows, labels, parts, byte_count = [], [], [], 0.0
    for batch_rows, batch_texts in buffers.iter_text_batches(texts):
        blocks, find_matches = prepare_search(batch_texts)
        locate_spans = partial(
            _locate_context_spans,
            find_matches=find_matches,
            window=window,
            merge=has_labels(pattern),
        )
        block_spans = []
        for block, (match_rows, label, spans) in zip(
            blocks, parallel.stream_blocks(locate_spans, blocks), strict=True
        ):
            byte_count += _OVERHEAD_BYTES_PER_ROW * len(match_rows) + sum(
                float((ends - starts).sum()) for starts, ends in spans
            )
            check_result_size(
                byte_count, "The quotes so far", "Use a smaller window, or fewer patterns."
            )
            rows.append(batch_rows.start + match_rows)
            labels.append(label)
            block_spans.append((block, spans))
        parts += parallel.map_blocks(_extract_spans, block_spans)

    new_columns = [
        construction.build_strings(pa.chunked_array([part[i] for part in parts]), _KWIC_COLUMNS[i])
        for i in range(3)
    ]
    if is_labelled:
        new_columns.append(
            construction.take(
                construction.build_strings(dictionary.labels, "pattern"), np.concatenate(labels)
            )
        )
    carried = construction.take_with_memory_check(
        other_columns, np.concatenate(rows), "One row for each quote"
    )
    return construction.build_frame([*carried, *new_columns])


def _build_word_search(dictionary: PatternDictionary, normalizer: Normalizer) -> SearchFactory:
    """Return a factory of searches that match `dictionary` against tokens with a trie."""
    trie = PatternTrie.from_dictionary(dictionary, "pattern", normalizer)

    def prepare_search(texts: Strings) -> BatchSearch:
        located = locate_tokens(texts, normalizer)
        return located.blocks, Matcher(trie, located).find_matches

    return prepare_search


def _build_regex_search(dictionary: PatternDictionary, normalizer: Normalizer) -> SearchFactory:
    """Return a factory of searches that match `dictionary` as regular expressions."""
    if normalizer.strip_accents:
        raise ValueError("strip_accents has no effect with regex=True. Write [eé] in the pattern.")
    compiled = [
        compile_pattern(
            raw_pattern,
            IGNORECASE * (normalizer.to_lower and should_ignore_case(raw_pattern)),
        )
        for raw_pattern in dictionary.raw_patterns.to_pylist()
    ]

    def prepare_search(texts: Strings) -> BatchSearch:
        matches = [find_occurrences(pattern, texts) for pattern in compiled]
        is_unmatched = np.ones(len(texts), bool)
        is_unmatched[np.concatenate([pattern_matches.rows for pattern_matches in matches])] = False

        def find_matches(block: TokenBlock) -> Matches:
            labeled_matches = zip(matches, dictionary.label_indices, strict=True)
            return Matches.concatenate(
                [
                    expand_to_words(pattern_matches, block, label)
                    for pattern_matches, label in labeled_matches
                ]
            )

        return locate_without_codes(
            buffers.clear_if_frequent(texts, is_unmatched), normalizer
        ), find_matches

    return prepare_search


def _locate_context_spans(
    block: TokenBlock, find_matches: Callable[[TokenBlock], Matches], window: int, merge: bool
) -> tuple[Ints, Ints, list[Spans]]:
    """Return the row index, label and before/keyword/after spans of each match, in text order."""
    matches = find_matches(block).merge_overlaps() if merge else find_matches(block)
    matches = matches.take(np.lexsort((matches.label, matches.starts)))
    text_indices, spans = get_context_spans(block, matches, window)
    return block.first_row + text_indices, matches.label, spans


def _extract_spans(block_spans: tuple[TokenBlock, list[Spans]]) -> list[Strings]:
    block, spans = block_spans
    return [pc.utf8_trim_whitespace(buffers.from_spans(block.data, *span)) for span in spans]
