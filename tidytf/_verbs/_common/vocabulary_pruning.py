"""Vocabulary pruning for topic models."""

from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa

from tidytf._arrow import buffers
from tidytf._kernels.similarity import Matrix
from tidytf._nlp.language import get_default_stopwords, load_stopword_lists
from tidytf._pandas import columns
from tidytf._utils.typing import Array, Ints, Mask, Strings

_WORD_PATTERN = r"^[#@]?(?:\pL\pM*['.-]?\pL|\p{Lo})"
_URL_PATTERN = r"\pL\pL\.\pL\pL|://|__"
_MIN_MAIN_STOPWORD_FRACTION = 0.03  # of the nonzero entries, to accept a list as the main language
_MIN_LANGUAGE_FRACTION = 0.1  # of the documents
# The count and fraction of a document's terms that must be stop words to assign it a language.
_MIN_STOPWORD_COUNT, _MIN_STOPWORD_FRACTION = 2, 0.1


def select_topic_terms(
    counts: Matrix, terms: pd.Index, k: int, min_documents: int, max_share: float
) -> tuple[Matrix, Ints, tuple[str, ...]]:
    """Return the pruned counts, their term indices, and the languages of removed stop words."""
    is_word, content = np.ones(len(terms), bool), counts
    languages: tuple[str, ...] = ()
    if (text := columns.try_to_strings(terms.to_flat_index().to_series())) is not None:
        strings = buffers.fill_nulls(buffers.combine_chunks(text), "")
        is_word = buffers.match_regex(strings, _WORD_PATTERN) & ~buffers.match_regex(
            strings, _URL_PATTERN
        )
        if max_share < 1:
            content, languages = _remove_stopwords(counts, strings, is_word)
    document_count = int(np.count_nonzero(np.diff(counts.indptr)))
    is_selected = _filter_by_frequency(
        content, is_word, document_count, k, min_documents, max_share
    )
    if is_selected is None:
        is_used = _count_documents(counts) > 0
        is_selected = is_used & is_word if (is_used & is_word).sum() >= k else is_used
        content, languages = counts, ()
    indices = np.flatnonzero(is_selected)
    return content[:, indices], indices, languages


def _count_documents(counts: Matrix) -> Array:
    return np.bincount(counts.indices, minlength=counts.shape[1])


def _filter_by_frequency(
    counts: Matrix,
    is_word: Mask,
    document_count: int,
    k: int,
    min_documents: int,
    max_fraction: float,
) -> Mask | None:
    """Return the mask of words within the document frequency bounds.

    The bounds are relaxed until the mask has enough terms for `k` topics and covers over half the
    documents. Return None if it never does.
    """
    frequencies = _count_documents(counts)
    for upper_bound in max_fraction * document_count, document_count - 1:
        for lower_bound in range(max(min(min_documents, document_count // k), 1), 0, -1):
            mask: Mask = is_word & (frequencies >= lower_bound) & (frequencies <= upper_bound)
            has_enough_terms = mask.sum() >= (2 * k if lower_bound > 1 else k)
            if has_enough_terms and 2 * np.count_nonzero(counts @ mask) > document_count:
                return mask
    return None


@cache
def _load_stopword_lists() -> dict[str, Strings]:
    """Return stop words by language code. English includes SMART, with "just" and "really"."""
    codes = dict.fromkeys(
        ["en", *load_stopword_lists()["nltk"], *load_stopword_lists()["stopwords-iso"]]
    )
    lists = {code: get_default_stopwords(code) for code in codes}
    return lists | {"en": pa.concat_arrays([lists["en"], load_stopword_lists()["smart"]["en"]])}


def _remove_stopwords(
    counts: Matrix, terms: Strings, is_word: Mask
) -> tuple[Matrix, tuple[str, ...]]:
    """Return the counts without stop words, and their languages, the main language first.

    The main language's list applies to all documents. Another list applies only to the documents
    in its language, so English documents keep "war" and "die" beside German ones.
    """
    lists = _load_stopword_lists()
    candidates = np.flatnonzero(is_word & buffers.is_in(terms, pa.concat_arrays([*lists.values()])))
    candidate_terms = buffers.take_strings(terms, candidates)
    is_stopword = np.array([buffers.is_in(candidate_terms, words) for words in lists.values()])
    presence = (counts[:, candidates] > 0).astype(np.int32)
    term_counts = np.diff(counts.indptr)
    min_hits = np.maximum(_MIN_STOPWORD_COUNT, _MIN_STOPWORD_FRACTION * term_counts)
    min_documents = _MIN_LANGUAGE_FRACTION * np.count_nonzero(term_counts)

    content, languages = counts.copy(), []

    def remove_language(language: int, is_selected: Mask) -> None:
        is_removed = np.isin(counts.indices, candidates[is_stopword[language]])
        content.data[is_removed & is_selected.repeat(term_counts)] = 0
        languages.append(list(lists)[language])
        # A stop word is evidence for one language only, so related languages are not added too.
        is_stopword[:, is_stopword[language].copy()] = False

    language_hits = is_stopword @ _count_documents(presence)
    main = int(language_hits.argmax())
    main_hits = presence @ is_stopword[main]
    if language_hits[main] >= _MIN_MAIN_STOPWORD_FRACTION * counts.nnz:
        remove_language(main, term_counts > 0)
    while True:
        hits = presence @ is_stopword.T
        is_in_language = hits >= min_hits[:, None]
        language = int((hits * is_in_language).sum(axis=0).argmax())
        if np.count_nonzero(is_in_language[:, language]) < min_documents:
            break
        remove_language(language, is_in_language[:, language] | (hits[:, language] > main_hits))
    content.eliminate_zeros()
    return content, tuple(languages)
