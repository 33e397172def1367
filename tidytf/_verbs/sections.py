"""`unnest_sections`."""

from collections.abc import Hashable, Iterator

import numpy as np
import pandas as pd
import regex

from tidytf._arrow import buffers
from tidytf._kernels.grouping import compute_offsets, get_row_indices
from tidytf._nlp.markup import Format
from tidytf._nlp.regex import compile_pattern
from tidytf._nlp.transcripts import remove_stage_directions, split_turns, warn_if_unattributed
from tidytf._pandas import columns, construction
from tidytf._utils.progress import track_progress
from tidytf._utils.typing import Label
from tidytf._utils.validation import check_flags, format_names
from tidytf._verbs._common.text_column import read_stripped_texts

Section = tuple[str | None, ...]
"""A heading, a value for each named group, and the text."""


def unnest_sections(
    frame: pd.DataFrame,
    output: Label,
    input: Label,
    pattern: str | None = None,
    *,
    heading: Label = "heading",
    format: Format = "text",
    drop_boilerplate: bool | None = None,
) -> pd.DataFrame:
    r"""Split transcripts by speaker, or books by chapter.

    Parameters
    ----------
    frame : DataFrame
    output : label
        The name of the new column.
    input : label
        The column of texts.
    pattern : str, optional
        A regular expression for a heading, such as "^Chapter [0-9]+", in which ^ and $ match at
        every line. If it has a group, that is the heading, and each named group becomes a column.
        By default a speaker's label, such as "ANN ROE, HOST:", "Mr. WARD." or "Ann Roe (00:05):".
    heading : label
        The name of the column of headings.
    format : {"text", "html", "xml", "latex"}
        Markup is stripped first.
    drop_boilerplate : bool, optional
        By default, speakers' turns exclude stage directions such as "(APPLAUSE)", and a chat's
        placeholders and system messages. False keeps them. True also removes stage directions
        from the sections of a `pattern`.

    Returns
    -------
    DataFrame
        The other columns, `heading`, any named groups, and `output`. Within a text, a speaker has
        one heading, so "ROE" becomes "ANN ROE". Text before the first match has none.

    See Also
    --------
    unnest_regex : Splits and discards the delimiters.

    Examples
    --------
    >>> debate = pd.DataFrame({"text": ["CHAIR: Order.\nMs. Ward: Fares must fall."]})
    >>> debate.tidytf.unnest_sections("said", "text", heading="speaker")
        speaker              said
    0     CHAIR            Order.
    1  Ms. Ward  Fares must fall.
    """
    if drop_boilerplate is not None:
        check_flags(drop_boilerplate=drop_boilerplate)
    drop_non_speech = pattern is None if drop_boilerplate is None else bool(drop_boilerplate)
    compiled = None if pattern is None else compile_pattern(pattern, regex.MULTILINE)
    groups = [name for name in compiled.groupindex if name != heading] if compiled else []
    texts, names = read_stripped_texts(frame, input, format), [heading, *groups, output]
    other_columns = columns.get_passthrough(frame, input, names)
    sections_by_text = [
        list(
            _split_by_pattern(text, compiled, heading, drop_non_speech)
            if compiled
            else _split_by_speaker(text, drop_non_speech)
        )
        for text in (value.as_py() or "" for value in track_progress(texts, len(texts)))
    ]
    sections = [section for text_sections in sections_by_text for section in text_sections]
    if pattern is None:
        remedy = "Pass a pattern that matches the headings, such as pattern='^([A-Z ]+)$'."
        warn_if_unattributed(
            ((speaker, utterance or "") for speaker, utterance in sections), remedy
        )
    rows = get_row_indices(compute_offsets(np.array([*map(len, sections_by_text)], np.int64)))
    new_columns = [
        construction.build_strings(buffers.from_python([section[i] for section in sections]), name)
        for i, name in enumerate(names)
    ]
    return construction.build_frame(
        [
            *construction.take_with_memory_check(other_columns, rows, "One row for each section"),
            *new_columns,
        ]
    )


def _split_by_speaker(text: str, drop_non_speech: bool) -> Iterator[Section]:
    turns = split_turns(text, drop_non_speech=drop_non_speech)
    return ((turn.speaker, turn.text) for turn in turns)


def _split_by_pattern(
    text: str, compiled: regex.Pattern[str], heading: Hashable, drop_non_speech: bool
) -> Iterator[Section]:
    """Yield `(heading, *named_group_values, body)` for each section of `text`.

    The heading is the first non-empty value among the group named `heading`, the unnamed groups,
    the other groups and the full match. Text before the first match has None.
    """
    named_groups = dict(compiled.groupindex)
    heading_groups = [named_groups.pop(name) for name in list(named_groups) if name == heading]
    unnamed_groups = [
        group for group in range(1, compiled.groups + 1) if group not in named_groups.values()
    ]
    heading_values: list[str | None] = [None] * (1 + len(named_groups))
    start = 0
    for match in (*compiled.finditer(text), None):
        body = text[start : match.start() if match else None].strip()
        body = remove_stage_directions(body) if drop_non_speech else body
        if any(heading_values) or body:
            yield *heading_values, body
        if match:
            if len(captured := [match[group] for group in unnamed_groups if match[group]]) > 1:
                raise ValueError(
                    f"pattern has several groups, which capture {format_names(captured)}, "
                    "and only one "
                    "can be the heading. Make each a column with (?P<name>...), or use (?:...)."
                )
            titles = [*map(match.group, heading_groups), *captured, *match.groups()]
            title = next(filter(None, titles), match[0])
            heading_values = [
                (value or "").strip() or None for value in (title, *map(match.group, named_groups))
            ]
            start = match.end()
