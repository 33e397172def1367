"""`count_matches` and `bind_matches`."""

import numpy as np
import pandas as pd

from tidytf._nlp.markup import Format
from tidytf._nlp.matching import Patterns
from tidytf._pandas import columns, construction
from tidytf._utils.memory import check_result_size
from tidytf._utils.typing import Label, Labels
from tidytf._verbs._common.match_sums import build_match_frame, compute_match_sums, match_texts

_BYTES_PER_BOOLEAN = 2  # the value and its mask


def count_matches(
    frame: pd.DataFrame,
    output: Label,
    input: Label,
    patterns: Patterns,
    *,
    by: Labels | None = None,
    time: Label | None = None,
    freq: str | int | None = None,
    format: Format = "text",
    to_lower: bool = True,
    normalize: bool = True,
    strip_accents: bool = False,
    language: str = "en",
    strip_url: bool = False,
) -> pd.DataFrame:
    """Count words, phrases or labeled groups of patterns in texts.

    Matches of one label that overlap count once.

    Parameters
    ----------
    frame : DataFrame
    output : label
        The name of the column of labels.
    input : label
        The column of texts.
    patterns : str, list or dict
        {patterns}
    by : label or list, optional
        Count within these groups, such as speakers.
    time : label, optional
        The column of dates, years or other periods, to count through time.
    {freq}
    {spelling}

    Returns
    -------
    DataFrame
        The `by` columns, maybe `time`, and `output`, with a row for every group and label. `n`
        counts the matches, `total` the group's words, and `rate` is n / total. `texts` counts the
        rows with a match, and `share` is that over the group's rows that have any word.

    See Also
    --------
    bind_matches : Marks the texts that have a match.
    kwic : Shows the same matches in context.
    term_trends : Counts the terms of a token table over time.

    Examples
    --------
    >>> posts = pd.DataFrame({"text": ["A border wall for immigrants", "Fix the roads"]})
    >>> topics = {"border": ["immigra*", "border wall"], "tax": "tax*"}
    >>> posts.tidytf.count_matches("topic", "text", topics)
        topic  n  total  rate  texts  share
    0  border  2      8  0.25      1    0.5
    1     tax  0      8  0.00      0    0.0
    """
    sums = compute_match_sums(
        frame, output, input, patterns, by, time, freq, format=format,
        to_lower=to_lower, normalize=normalize, strip_accents=strip_accents, language=language,
        strip_url=strip_url,
    )  # fmt: skip
    return build_match_frame(*sums)


def bind_matches(
    frame: pd.DataFrame,
    input: Label,
    patterns: Patterns,
    *,
    format: Format = "text",
    to_lower: bool = True,
    normalize: bool = True,
    strip_accents: bool = False,
    language: str = "en",
    strip_url: bool = True,
) -> pd.DataFrame:
    """Add a Boolean column for each label of `patterns`: whether the text has a match.

    Parameters
    ----------
    {input}
    patterns : str, list or dict
        {patterns}
    {spelling}

    Returns
    -------
    DataFrame
        The same rows, with a `boolean` column for each label, missing for a text with no word.
        A label that names an existing column or index level is a `ValueError`.

    See Also
    --------
    count_matches : Counts the same matches by group.
    kwic : Shows them in context.

    Examples
    --------
    >>> answers = pd.DataFrame({"text": ["Buses are late", "Fix the roads", "..."]})
    >>> answers.tidytf.bind_matches("text", {"bus": "bus*", "road": ["road*", "pothole*"]})
                 text    bus   road
    0  Buses are late   True  False
    1   Fix the roads  False   True
    2             ...   <NA>   <NA>
    """
    matches = match_texts(
        frame, input, patterns, format=format, to_lower=to_lower, normalize=normalize,
        strip_accents=strip_accents, language=language, strip_url=strip_url,
    )  # fmt: skip
    labels, existing = matches.labels.to_pylist(), set(columns.get_labels(frame))
    columns.check_no_collision(
        [label for label in labels if label in existing],
        list(existing),
        "Rename that column of the frame, or pass patterns as a dict with another label.",
    )
    check_result_size(
        _BYTES_PER_BOOLEAN * len(labels) * len(frame),
        f"{len(labels):,} Boolean columns of {len(frame):,} rows",
        "Group the patterns under fewer labels with a dict, or use count_matches.",
    )
    has_match = np.zeros((len(labels), len(frame)), bool)
    has_match[matches.label_indices, matches.rows] = True
    is_missing = matches.word_counts == 0
    flags = {
        label: construction.build_series(pd.arrays.BooleanArray(values, is_missing.copy()), label)
        for label, values in zip(labels, has_match, strict=True)
    }
    return construction.assign_columns(frame, flags)
