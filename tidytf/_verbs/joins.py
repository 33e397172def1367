"""`anti_join` and `semi_join`."""

from itertools import compress, islice
from typing import Any

import pandas as pd

from tidytf._arrow import buffers
from tidytf._nlp.language import Normalizer
from tidytf._pandas import columns, construction, factorize
from tidytf._utils.typing import Mask
from tidytf._utils.validation import warn_user
from tidytf._verbs._common.join_keys import JoinKeys, resolve_join_labels


def anti_join(frame: pd.DataFrame, other: pd.DataFrame | Any, on: JoinKeys = None) -> pd.DataFrame:
    """Keep the rows that have no match in `other`.

    Parameters
    ----------
    {join}

    Returns
    -------
    DataFrame
        Those rows, with their index.

    See Also
    --------
    semi_join : Keeps the other rows.
    remove_stopwords : Ignores case, and looks inside n-grams.

    Examples
    --------
    >>> words = pd.DataFrame({"word": ["the", "bus"]})
    >>> words.tidytf.anti_join(tidytf.stop_words())
      word
    1  bus
    """
    return construction.filter_rows(frame, ~_has_match(frame, other, on))


def semi_join(frame: pd.DataFrame, other: pd.DataFrame | Any, on: JoinKeys = None) -> pd.DataFrame:
    """Keep the rows that have a match in `other`, without duplicating any row.

    Parameters
    ----------
    {join}

    Returns
    -------
    DataFrame
        Those rows, with their index and no new columns.

    See Also
    --------
    anti_join : Keeps the other rows.

    Examples
    --------
    >>> words = pd.DataFrame({"word": ["bus", "delay"]})
    >>> words.tidytf.semi_join(tidytf.get_sentiments("bing"))
        word
    1  delay
    """
    return construction.filter_rows(frame, _has_match(frame, other, on))


def _has_match(frame: pd.DataFrame, other: pd.DataFrame, on: JoinKeys) -> Mask:
    left_labels, right_labels = resolve_join_labels(frame, other, on)
    left = columns.require_columns(frame, left_labels, "on")
    right = [columns.get_column(other, label, "on (in other)") for label in right_labels]
    if len(left) == 1:
        _warn_if_unnormalized(left[0], right[0])
    return factorize.find_matching_rows(left, right) >= 0


def _warn_if_unnormalized(left: pd.Series, right: pd.Series) -> None:
    """Warn if a key in `right` would match `left` only after Unicode normalization.

    For example, word processors write curly apostrophes, and tokens have straight ones.
    """
    if (right_keys := columns.try_to_strings(right)) is None:
        return
    right_keys = buffers.fill_nulls(buffers.combine_chunks(right_keys), "")
    non_ascii = right_keys.filter(buffers.has_non_ascii(right_keys))
    normalized = Normalizer(to_lower=False).fold_strings(non_ascii) if len(non_ascii) else non_ascii
    is_missed = ~buffers.is_in(normalized, right_keys)
    if is_missed.any() and (tokens := columns.try_to_strings(left)) is not None:
        is_missed &= buffers.is_in(normalized, tokens) & ~buffers.is_in(non_ascii, tokens)
        for raw_key, normalized_key in islice(
            compress(zip(non_ascii, normalized, strict=True), is_missed), 1
        ):
            warn_user(
                f"other has {raw_key.as_py()!r}, which does not match the frame's "
                f"{normalized_key.as_py()!r}: tokens have straight apostrophes and one form of "
                "each letter. Retype it, or use remove_stopwords(column, words), which "
                "normalizes both."
            )
