"""Building the report's panels of bars, with their quotes, from an analysis result."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from tidytf._arrow import buffers, dictionary_encoding
from tidytf._kernels.grouping import Codes, MultiMap
from tidytf._nlp.concordance import TermFinder, create_label_finder, create_term_finder
from tidytf._nlp.matching import read_dictionary
from tidytf._nlp.tokenizers import Tokenizer
from tidytf._pandas import construction, factorize
from tidytf._pandas.factorize import Keys
from tidytf._report.analysis import ROW, AnalysisResult, AnalysisSpec, select_common_labels
from tidytf._report.groups import find_groups, get_group_names
from tidytf._report.headline import Headline
from tidytf._report.phrase_deduplication import Phrase, group_overlapping_phrases
from tidytf._report.snippets import Quote, select_quotes
from tidytf._utils.typing import Ints, Mask, Strings
from tidytf._verbs.slice_max import slice_max

_RANK = "_tidytf_rank"
_EXTRA_PHRASE_CANDIDATES = 150  # one e-mail signature produces about 100 overlapping phrases


@dataclass(frozen=True)
class Bar:
    """One row of the score table, its number of texts, its merged phrases and its quotes."""

    record: dict[Any, Any]
    texts: int
    merged_phrases: list[str]
    quotes: list[Quote]


@dataclass(frozen=True)
class Panel:
    """The bars and sizes of one group. `matched` counts its texts that contain any term."""

    name: str
    texts: int
    matched: int
    tokens: int
    bars: list[Bar]


def build_panels(
    texts: pa.ChunkedArray, has_text: Mask, groups: Keys, spec: AnalysisSpec,
    result: AnalysisResult, headline: Headline, bar_count: int, quote_count: int,
) -> tuple[pd.DataFrame, list[Panel]]:  # fmt: skip
    """Return the table of each group's top terms, and one `Panel` per non-empty group."""
    (counts, scored), tokenizer = result, Tokenizer(**spec.options)
    merges_phrases, sizes = tokenizer.spec.joins_hyphens, groups.codes.take(has_text).sum_by_code()
    table = slice_max(
        _rank_candidates(scored, spec, headline, bar_count),
        _RANK,
        bar_count + _EXTRA_PHRASE_CANDIDATES * merges_phrases,
        by=spec.labels,
        with_ties=False,
    ).drop(columns=_RANK)
    if headline.position is not None and not merges_phrases:  # restore the order of the scores
        table = slice_max(table, spec.score, bar_count, by=spec.labels, with_ties=False)
    group = find_groups(table, groups)
    rows = _find_rows_with_terms(counts, groups, table["term"], group)

    merged_phrases: dict[int, list[str]] = {
        index: [] for index in range(len(table)) if not merges_phrases
    }
    terms, term_counts = table["term"].tolist(), table["n"].tolist()
    for panel, size in enumerate(sizes if merges_phrases else ()):
        bar_indices = np.flatnonzero(group == panel).tolist()
        phrases = [
            Phrase(terms[i], term_counts[i], frozenset(rows[i].tolist())) for i in bar_indices
        ]
        merged_phrases |= {
            bar_indices[i]: merged
            for i, merged in group_overlapping_phrases(phrases, size, bar_count).items()
        }
    selected = np.array(sorted(merged_phrases), int)
    table = construction.take_rows(table, selected).reset_index(drop=True)
    rows = [rows[i] for i in selected]

    def prepare_search(row_indices: Ints) -> tuple[Strings, TermFinder]:
        selected_texts = tokenizer.strip_markup(
            buffers.combine_chunks(dictionary_encoding.take_rows(texts, row_indices))
        )
        if spec.patterns is None:
            return selected_texts, create_term_finder(selected_texts, tokenizer)
        dictionary = read_dictionary("patterns", spec.patterns)
        return selected_texts, create_label_finder(selected_texts, dictionary, tokenizer.normalizer)

    bar_quotes = select_quotes(prepare_search, table["term"].tolist(), rows, quote_count)
    records, phrase_lists = table.to_dict("records"), (merged_phrases[index] for index in selected)
    bars = [*map(Bar, records, map(len, rows), phrase_lists, bar_quotes, strict=True)]
    counted_rows = counts[ROW].to_numpy()
    matched = groups.codes.take(
        np.bincount(counted_rows, minlength=len(has_text)) > 0
    ).sum_by_code()
    if spec.patterns is None:
        tokens = groups.codes.take(counted_rows).sum_by_code(counts["n"].to_numpy())
    else:
        tokens = np.zeros(len(sizes), int)
        tokens[find_groups(scored, groups)] = scored["total"]
    return table, [
        Panel(
            name,
            sizes[i],
            matched[i],
            tokens[i],
            [bars[j] for j in np.flatnonzero(group[selected] == i)],
        )
        for i, name in enumerate(get_group_names(groups))
        if sizes[i]
    ]


def _rank_candidates(
    scored: pd.DataFrame, spec: AnalysisSpec, headline: Headline, bar_count: int
) -> pd.DataFrame:
    """Return the rows that may be drawn, with the column `_RANK`. The headline's row is one."""
    ranks = scored[spec.score].to_numpy(np.float64, copy=True)
    if spec.patterns is None:
        if headline.position is not None:
            ranks[headline.position] = np.inf
        is_candidate = ranks > 0
    else:  # every group has the same labels, since an absent bar would read as 0
        label_count = scored["term"].nunique()  # the rows are ordered by group, then by label
        labels = Codes(np.arange(len(scored)) % label_count, label_count)
        text_counts = labels.sum_by_code(scored["texts"].to_numpy())
        if headline.position is not None:
            text_counts[labels.values[headline.position]] = text_counts.max() + 1
        is_drawn = np.isin(labels.values, select_common_labels(text_counts, bar_count))
        is_candidate = is_drawn & ~np.isnan(ranks)
    return construction.filter_rows(
        construction.assign_columns(scored, {_RANK: ranks}), is_candidate
    )


def _find_rows_with_terms(
    counts: pd.DataFrame, groups: Keys, terms: pd.Series, group: Ints
) -> list[Ints]:
    """Return, for each (term, group) pair, the ascending input rows that contain the term."""
    term_of_bar = factorize.find_matching_rows([terms], [terms])
    term = factorize.find_matching_rows([counts["term"]], [terms])
    row_indices, size = np.flatnonzero(term >= 0), groups.codes.size
    rows = counts[ROW].to_numpy()[row_indices]
    lists = MultiMap.from_pairs(
        term[row_indices] * size + groups.codes.values[rows], rows, size * len(terms)
    )
    return [np.sort(lists.lookup_values(key)[1]) for key in (term_of_bar * size + group)[:, None]]
