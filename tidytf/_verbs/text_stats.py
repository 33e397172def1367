"""`bind_text_stats`."""

import numpy as np
import pandas as pd

from tidytf._arrow import buffers
from tidytf._kernels.weighting import compute_lexical_diversity
from tidytf._nlp.language import count_syllables
from tidytf._nlp.markup import Format
from tidytf._nlp.segmentation import Tokens
from tidytf._nlp.tokenizers import Tokenizer
from tidytf._pandas import construction
from tidytf._utils.typing import Array, Ints, Label
from tidytf._utils.validation import check_integer
from tidytf._verbs._common.text_column import read_stripped_texts


def bind_text_stats(
    frame: pd.DataFrame,
    input: Label,
    *,
    window: int = 50,
    format: Format = "text",
    to_lower: bool = True,
    normalize: bool = True,
    strip_accents: bool = False,
    language: str = "en",
    strip_url: bool = True,
) -> pd.DataFrame:
    """Add each text's length, readability and lexical diversity.

    Parameters
    ----------
    {input}
    window : int
        The number of words in MATTR's moving window. A shorter text has missing `mattr` and `mtld`.
    {spelling}

    Returns
    -------
    DataFrame
        The same rows, with `word_count` and `sentence_count`, as `unnest_tokens` and
        `unnest_sentences` count them. `flesch_kincaid` is the US school grade. It is missing if
        `language` is not English, or no word of the text is in the English dictionary. `mattr` is
        the mean share of distinct words in a window. `mtld` is the mean number of words until that
        share falls to 0.72, and is missing if no word repeats.

    See Also
    --------
    unnest_sentences : Lists the sentences.

    Examples
    --------
    >>> books = pd.DataFrame({"text": ["The cat sat on the mat. The dog ran to the shed."]})
    >>> books.tidytf.bind_text_stats("text", window=10).drop(columns="text").round(2)
       word_count  sentence_count  flesch_kincaid  mattr   mtld
    0          12               2           -1.45    0.8  12.72
    """
    check_integer("window", window, minimum=2)
    word_tokenizer = Tokenizer(
        to_lower=to_lower, normalize=normalize, strip_accents=strip_accents, language=language,
        strip_url=strip_url,
    )  # fmt: skip
    sentence_tokenizer = Tokenizer(
        "sentences", to_lower=False, normalize=normalize, language=language, strip_url=strip_url
    )
    word_counts, sentence_counts = np.zeros((2, len(frame)), np.int64)
    grades, mattr, mtld = np.full((3, len(frame)), np.nan)
    for rows, batch in buffers.iter_text_batches(read_stripped_texts(frame, input, format)):
        sentence_counts[rows] = np.diff(sentence_tokenizer(batch).offsets)
        words = word_tokenizer(batch).with_vocabulary()
        word_counts[rows] = np.diff(words.offsets)
        mattr[rows], mtld[rows] = compute_lexical_diversity(words.codes, words.offsets, int(window))
        if word_tokenizer.normalizer.language_code == "en":
            grades[rows] = _compute_flesch_kincaid(words, sentence_counts[rows])
    return construction.assign_columns(
        frame,
        {
            "word_count": word_counts,
            "sentence_count": sentence_counts,
            "flesch_kincaid": grades,
            "mattr": mattr,
            "mtld": mtld,
        },
    )


def _compute_flesch_kincaid(words: Tokens, sentence_counts: Ints) -> Array:
    """Return each text's grade level (Kincaid and others, 1975), NaN without a dictionary word."""
    syllables, is_known = count_syllables(words.strings)
    word_counts = np.diff(words.offsets)
    rows = np.flatnonzero(word_counts)
    starts, word_counts = words.offsets[rows], word_counts[rows]
    syllable_counts = np.add.reduceat(syllables[words.codes], starts, dtype=syllables.dtype)
    grades = np.full(len(sentence_counts), np.nan)
    grades[rows] = np.where(
        np.logical_or.reduceat(is_known[words.codes], starts),
        0.39 * word_counts / sentence_counts[rows] + 11.8 * syllable_counts / word_counts - 15.59,
        np.nan,
    )
    return grades
