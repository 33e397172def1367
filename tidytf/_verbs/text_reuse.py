"""`shared_passages` and `bind_copies`."""

import numpy as np
import pandas as pd

from tidytf._kernels.grouping import compute_offsets, count_per_row, repeat_per_row
from tidytf._kernels.text_reuse import attribution, boilerplate, campaigns, shingles
from tidytf._nlp.language import Normalizer
from tidytf._nlp.markup import Format
from tidytf._pandas import columns, construction, factorize
from tidytf._pandas.factorize import Keys
from tidytf._utils import parallel
from tidytf._utils.typing import Ints, Label, Labels
from tidytf._utils.validation import check_integer, check_number
from tidytf._verbs._common.text_column import read_stripped_texts
from tidytf._verbs._common.token_ids import WORD_BUDGET, compute_token_ids


def shared_passages(
    frame: pd.DataFrame,
    input: Label,
    document: Labels,
    *,
    min_words: int = 8,
    format: Format = "text",
    to_lower: bool = True,
    normalize: bool = True,
    strip_accents: bool = False,
    language: str = "en",
    strip_url: bool = False,
) -> pd.DataFrame:
    """Find the passages that a text takes from an earlier document.

    Rows are processed in order, so sort by date first. A passage is at least `min_words`
    consecutive words that also occur in an earlier document, ignoring case and punctuation.

    Parameters
    ----------
    {input}
    {runs}
    {spelling}

    Returns
    -------
    DataFrame
        A row for each passage, with the other columns and these:

        - `source`: the earliest document that has it, or most of it.
        - `start`: the index of its first word in the text, from 0.
        - `words`: its length.
        - `passage`: the raw text of the passage.

    See Also
    --------
    bind_copies : Groups whole texts that are copies.

    Examples
    --------
    >>> bills = pd.DataFrame({"id": [1, 2], "text": ["Fares shall not", "So fares shall NOT."]})
    >>> bills.tidytf.shared_passages("text", "id", min_words=3)
       id  source  start  words          passage
    0   2       1      1      3  fares shall NOT
    """
    check_integer("min_words", min_words, minimum=1)
    texts, documents = read_stripped_texts(frame, input, format), _encode_documents(frame, document)
    source_labels = _build_column_names("source", documents)
    other_columns = columns.get_passthrough(
        frame, input, [*source_labels, "start", "words", "passage"]
    )
    words, codes, offsets = compute_token_ids(
        texts, Normalizer(to_lower, normalize, language, strip_accents, strip_url)
    )
    passages = attribution.find_passages(
        codes, offsets, documents.codes, min(min_words, len(codes) + 1)
    )
    return construction.build_frame(
        [
            *construction.take_with_memory_check(
                other_columns, passages.text, "One row for each passage"
            ),
            *map(pd.Series.rename, documents.decode(passages.source), source_labels, strict=True),
            construction.build_series(passages.start - offsets[passages.text], "start"),
            construction.build_series(passages.word_count.astype(np.int64), "words"),
            construction.build_strings(
                words.get_raw_text(passages.start, passages.start + passages.word_count - 1),
                "passage",
            ),
        ]
    )


def bind_copies(
    frame: pd.DataFrame,
    input: Label,
    document: Labels,
    *,
    min_words: int = 5,
    min_share: float = 0.8,
    format: Format = "text",
    to_lower: bool = True,
    normalize: bool = True,
    strip_accents: bool = False,
    language: str = "en",
    strip_url: bool = False,
) -> pd.DataFrame:
    """Add the copied proportion of each text and its original document, as for form letters.

    Near-duplicate texts form a campaign. Campaigns do not depend on the order of the rows; `copied`
    and the choice of `original` do, so sort by date first. A footer or disclaimer that occurs in
    otherwise different texts is removed first.

    Parameters
    ----------
    {input}
    {runs}
    min_share : float
        Two texts are near-duplicates if their common passages make up this share of each.
    {spelling}

    Returns
    -------
    DataFrame
        The same rows, with two more columns:

        - `copied`: the share of the text's words that earlier documents had.
        - `original`: the first document of the text's campaign, which may be the row's own.

    See Also
    --------
    shared_passages : The passages themselves.

    Examples
    --------
    >>> comments = pd.DataFrame({"id": [1, 2, 3], "text": ["Fix it", "No", "fix it!"]})
    >>> comments.tidytf.bind_copies("text", "id")
       id     text  copied  original
    0   1   Fix it     0.0         1
    1   2       No     0.0         2
    2   3  fix it!     1.0         1
    """
    check_integer("min_words", min_words, minimum=1)
    check_number("min_share", min_share, minimum=0, maximum=1)
    texts, documents = read_stripped_texts(frame, input, format), _encode_documents(frame, document)
    words, codes, offsets = compute_token_ids(
        texts, Normalizer(to_lower, normalize, language, strip_accents, strip_url)
    )
    lines, rows = words.get_line_offsets(), np.arange(len(frame))
    del words
    is_content = (
        boilerplate.compute_boilerplate_support(codes, offsets, lines, max_shared=min_share) == 0
    )
    lengths = count_per_row(is_content, offsets)

    shingle_size = min(min_words, int(lengths.max(initial=1)) + 1)
    padded, padded_offsets = _pad_short_texts(
        codes[is_content], compute_offsets(lengths), shingle_size
    )
    repeated_shingles = shingles.find_repeated_shingles(padded, padded_offsets, shingle_size)
    document_codes = documents.codes.values
    is_content |= repeat_per_row(lengths == 0, offsets)  # compare an all-boilerplate text in full
    first_equal = shingles.find_first_duplicates(
        codes[is_content], compute_offsets(count_per_row(is_content, offsets))
    )
    duplicate_of = np.where(np.diff(offsets) > 0, first_equal, rows)

    def count_reused_words() -> Ints:
        reused = attribution.find_reused_shingles(repeated_shingles, padded_offsets, document_codes)
        return attribution.count_reused_words(reused, padded_offsets, shingle_size)

    reused_counts, first_rows = parallel.run_concurrently(
        count_reused_words,
        lambda: campaigns.find_campaigns(
            padded, padded_offsets, repeated_shingles, duplicate_of, shingle_size, min_share
        ),
    )
    copied = np.minimum(reused_counts / np.maximum(lengths, 1), 1)
    copied[document_codes[duplicate_of] != document_codes] = 1
    originals = documents.decode(document_codes[first_rows])
    original_columns = zip(_build_column_names("original", documents), originals, strict=True)
    return construction.assign_columns(frame, {"copied": copied} | dict(original_columns))


def _encode_documents(frame: pd.DataFrame, document: Labels) -> Keys:
    """Encode the `document` columns, with codes in order of first appearance."""
    keys = factorize.encode_columns(
        columns.require_columns(frame, document, "document"), len(frame)
    )
    return keys.select_codes(keys.codes.list_by_appearance())


def _build_column_names(name: str, documents: Keys) -> list[str]:
    """Return `[name]`, or `name_<key>` for each key column if `documents` has several."""
    return (
        [name]
        if len(documents.uniques) == 1
        else [f"{name}_{column.name}" for column in documents.uniques]
    )


def _pad_short_texts(codes: Ints, offsets: Ints, shingle_size: int) -> tuple[Ints, Ints]:
    """Return `(codes, offsets)` with non-empty texts padded to `shingle_size` by an unused code."""
    lengths = np.diff(offsets)
    pad_lengths = np.where(lengths > 0, np.maximum(shingle_size - lengths, 0), 0)
    if not pad_lengths.any():
        return codes, offsets
    WORD_BUDGET.check_row_count(len(codes) + int(pad_lengths.sum()))
    return np.insert(codes, offsets[1:].repeat(pad_lengths), codes.max() + 1), compute_offsets(
        lengths + pad_lengths
    )
