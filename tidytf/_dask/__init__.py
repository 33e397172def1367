"""Dask back end: each verb runs its pandas implementation per partition, with shuffles between.

Importing this package imports Dask.
"""

from collections.abc import Callable
from typing import Any

import pandas as pd

from tidytf import _verbs
from tidytf._dask import keyness, row_filters, tokens, trim, weights
from tidytf._dask.task_graph import DaskFrame
from tidytf._pandas.bound_call import BoundCall
from tidytf._pandas.validation import check_frame, is_dask

IMPLEMENTATIONS: dict[Callable[..., Any], Callable[[DaskFrame, BoundCall], DaskFrame]] = {
    _verbs.bm25.bind_bm25: weights.bind_bm25,
    _verbs.count.count: tokens.count,
    _verbs.count.count_tokens: tokens.count_tokens,
    _verbs.joins.anti_join: row_filters.apply_filtering_join,
    _verbs.joins.semi_join: row_filters.apply_filtering_join,
    _verbs.keyness.keyness: keyness.keyness,
    _verbs.kwic.kwic: row_filters.apply_rowwise,
    _verbs.count_matches.bind_matches: row_filters.apply_aligned,
    _verbs.count_matches.count_matches: tokens.count_matches,
    _verbs.sections.unnest_sections: row_filters.apply_rowwise,
    _verbs.slice_max.slice_max: row_filters.slice_max,
    _verbs.stems.bind_stems: row_filters.apply_aligned,
    _verbs.stopwords.remove_stopwords: row_filters.apply_aligned,
    _verbs.text_stats.bind_text_stats: row_filters.apply_aligned,
    _verbs.tf_idf.bind_tf_idf: weights.bind_tf_idf,
    _verbs.trim.trim_terms: trim.trim_terms,
    _verbs.unnest.unnest_tokens: tokens.unnest_tokens,
    _verbs.unnest_wrappers.unnest_character_shingles: tokens.unnest_tokens,
    _verbs.unnest_wrappers.unnest_characters: tokens.unnest_tokens,
    _verbs.unnest_wrappers.unnest_lines: tokens.unnest_tokens,
    _verbs.unnest_wrappers.unnest_ngrams: tokens.unnest_tokens,
    _verbs.unnest_wrappers.unnest_paragraphs: tokens.unnest_tokens,
    _verbs.unnest_wrappers.unnest_ptb: tokens.unnest_tokens,
    _verbs.unnest_wrappers.unnest_regex: tokens.unnest_tokens,
    _verbs.unnest_wrappers.unnest_sentences: tokens.unnest_tokens,
    _verbs.unnest_wrappers.unnest_skip_ngrams: tokens.unnest_tokens,
    _verbs.unnest_wrappers.unnest_tweets: tokens.unnest_tokens,
}


def run_verb(frame: DaskFrame, call: BoundCall) -> DaskFrame:
    """Validate the arguments of `call`, and return its lazy result on `frame`."""
    tables = call.get_frame_arguments()
    for name, argument in call.kwargs.items():
        if name in tables and not (is_dask(argument) and argument.ndim == 2):
            check_frame(name, argument, call.verb.__name__)
        elif name not in tables and is_dask(argument):
            raise TypeError(f"{name} cannot be on Dask. Call .compute() on it first.")
    return IMPLEMENTATIONS[call.verb](frame, call.map_arguments(_copy_mutable_argument))


def _copy_mutable_argument(argument: Any) -> Any:
    """Copy `argument` if it is mutable, since the caller may modify it before the tasks run."""
    if type(argument) is dict:
        return {key: _copy_mutable_argument(value) for key, value in argument.items()}
    is_mutable = isinstance(argument, list | set | pd.DataFrame | pd.Series)
    return argument.copy() if is_mutable else argument
