"""Byte spans of the matches of a user-supplied regular expression in raw texts."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import regex

from tidytf._arrow import buffers, interning
from tidytf._kernels.grouping import MultiMap, find_row_indices
from tidytf._nlp.regex.dialect import HOLD_GIL
from tidytf._nlp.regex.prefilter import Prefilter, build_prefilter
from tidytf._nlp.segmentation import code_points
from tidytf._utils import parallel
from tidytf._utils.typing import Ints, Strings


class Occurrences(NamedTuple):
    """Non-empty matches in order: the row of each, and its byte span within that text."""

    rows: Ints
    starts: Ints
    ends: Ints


def find_occurrences(pattern: regex.Pattern[str], texts: Strings) -> Occurrences:
    """Return the matches in `texts` of a `pattern` from `compile_pattern`."""
    if (prefilter := build_prefilter(pattern)) is None:
        return _search_texts(pattern, texts, as_block=False)

    is_excluded = ~prefilter.mark_candidates(texts)
    if not prefilter.is_single_line:
        return _search_texts(pattern, buffers.clear_where(texts, is_excluded), as_block=False)
    texts = buffers.clear_if_frequent(texts, is_excluded)
    candidates, rows, starts = _find_candidate_pre_tokens(texts, prefilter)
    codes, distinct = interning.intern_strings(candidates)
    matches = _search_texts(pattern, distinct, as_block=True)
    matches_by_code = MultiMap.from_pairs(matches.rows, np.arange(len(matches.rows)), len(distinct))
    candidate_indices, match_indices = matches_by_code.lookup_values(codes)
    shifts = starts[candidate_indices]
    return Occurrences(
        rows[candidate_indices],
        matches.starts[match_indices] + shifts,
        matches.ends[match_indices] + shifts,
    )


def _find_candidate_pre_tokens(texts: Strings, prefilter: Prefilter) -> tuple[Strings, Ints, Ints]:
    """Return the pre-tokens that may match, with the text index and byte offset of each."""
    find_pre_tokens = prefilter.choose_pretokenizer(texts)

    def pretokenize_block(block: slice) -> tuple[Strings, Ints, Ints]:
        data, offsets = buffers.to_lines(texts[block])
        starts, ends = find_pre_tokens(data)
        text_indices = find_row_indices(offsets, starts)
        return (
            buffers.from_spans(data, starts, ends),
            block.start + text_indices,
            starts - offsets[text_indices],
        )

    pre_tokens, rows, starts = zip(
        *parallel.map_blocks(pretokenize_block, buffers.split_text_rows(texts)), strict=True
    )
    return pa.concat_arrays(pre_tokens), np.concatenate(rows), np.concatenate(starts)


def _search_texts(pattern: regex.Pattern[str], texts: Strings, *, as_block: bool) -> Occurrences:
    """Run `pattern` on each text or, with `as_block`, once on the joined lines of each block."""
    parts = []
    for block in buffers.split_text_rows(texts):
        data, offsets = buffers.to_lines(texts[block])
        lines, byte_offsets = str(data.data, "utf-8"), code_points.find_byte_offsets(data)
        bounds = np.searchsorted(byte_offsets, offsets[[0, -1]] if as_block else offsets).tolist()
        spans = [
            (start + match.start(), start + match.end())
            for start, end in pairwise(bounds)
            if end - start > 1
            for match in pattern.finditer(lines[start : end - 1], **HOLD_GIL)
            if match[0]
        ]
        starts, ends = byte_offsets[np.array(spans, np.intp).reshape(-1, 2)].T
        rows = find_row_indices(offsets, starts)
        parts.append((block.start + rows, starts - offsets[rows], ends - offsets[rows]))
    return Occurrences(*map(np.concatenate, zip(*parts, strict=True)))
