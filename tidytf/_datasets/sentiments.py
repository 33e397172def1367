"""Sentiment lexicons: three that are bundled, and two read from the publisher's file."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Literal

import pandas as pd

from tidytf._datasets import to_frame
from tidytf._io.common import File, decode_file
from tidytf._io.tables import ColumnRequest, read_columns
from tidytf._pandas import construction
from tidytf._utils.resources import expand_user_path, read_bundled_table
from tidytf._utils.validation import resolve_choice

_LOUGHRAN_SENTIMENTS = [
    "negative",
    "positive",
    "uncertainty",
    "litigious",
    "constraining",
    "superfluous",
]


def get_sentiments(
    lexicon: Literal["bing", "afinn", "vader", "nrc", "loughran"] = "bing",
    *,
    path: str | os.PathLike[str] | None = None,
) -> pd.DataFrame:
    """Return a sentiment lexicon.

    Parameters
    ----------
    lexicon : {"bing", "afinn", "vader", "nrc", "loughran"}
        The first three are bundled with tidytf.
    path : path, optional
        For "nrc" and "loughran", which may not be redistributed: the publisher's file, or a CSV of
        `word` and `sentiment`.

    Returns
    -------
    DataFrame
        `word` and `sentiment`, or `word` and `value` for AFINN and VADER.

    See Also
    --------
    unnest_sentiments : Scores texts with one.

    Examples
    --------
    >>> tidytf.get_sentiments("afinn").head(1)
          word  value
    0  abandon     -2
    """
    external_source = resolve_choice("lexicon", lexicon, _LEXICONS)
    if external_source is None:
        if path is not None:
            raise ValueError(f"lexicon={lexicon!r} is bundled with tidytf. Omit path=.")
        return to_frame(read_bundled_table(lexicon))
    read_lexicon, file_description = external_source
    if path is None:
        raise ValueError(
            f"lexicon={lexicon!r} may not be redistributed. Get {file_description}, check "
            "that its terms cover your use, and pass it as path=."
        )
    path = expand_user_path(path)
    return (
        (_read_tidy_csv if _is_tidy_csv(path) else read_lexicon)(path)[["word", "sentiment"]]
        .astype(construction.STRING_DTYPE)
        .reset_index(drop=True)
    )


def _is_tidy_csv(path: Path) -> bool:
    """Return whether `path` is a CSV of `word` and `sentiment`, as R's `write_csv` exports."""
    if path.suffix.lower() != ".csv":
        return False
    header = decode_file(File(path)).lstrip().partition("\n")[0]
    return {"word", "sentiment"} <= set(re.findall(r"\w+", header.lower()))


def _read_tidy_csv(path: Path) -> pd.DataFrame:
    table = read_columns(ColumnRequest(File(path), ["word", "sentiment"])).dropna(ignore_index=True)
    return construction.build_frame(column.str.lower() for _, column in table.items())


def _read_nrc(path: Path) -> pd.DataFrame:
    """Parse tab-separated (word, emotion, flag) lines, skipping the preamble of older releases."""
    lines = (line.strip().split("\t") for line in decode_file(File(path)).splitlines())
    pairs = [fields[:2] for fields in lines if fields[2:] == ["1"]]
    if not pairs:
        raise ValueError(
            f"{path} has no tab-separated lines of a word, an emotion and 0 or 1. "
            "Pass the lexicon's word-level file."
        )
    return pd.DataFrame(pairs, columns=["word", "sentiment"])


def _read_loughran(path: Path) -> pd.DataFrame:
    """Parse one column per sentiment: the year a word was added, or negative if it was removed."""
    table = read_columns(
        ColumnRequest(
            File(path), ["word", *_LOUGHRAN_SENTIMENTS[:-1]], optional=_LOUGHRAN_SENTIMENTS[-1:]
        )
    )
    years = table.melt("word", var_name="sentiment", value_name="year")
    current_entries = years[pd.to_numeric(years["year"]) > 0].reset_index(drop=True)
    return current_entries.assign(word=current_entries["word"].str.lower())


_LEXICONS: dict[str, tuple[Callable[[Path], pd.DataFrame], str] | None] = {
    "bing": None,
    "afinn": None,
    "vader": None,
    "nrc": (
        _read_nrc,
        "the word-level file of Saif Mohammad's NRC Emotion Lexicon from "
        "https://saifmohammad.com/WebPages/NRC-Emotion-Lexicon.htm",
    ),
    "loughran": (_read_loughran, "the Loughran-McDonald Master Dictionary (CSV) from sraf.nd.edu"),
}
