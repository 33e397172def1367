"""`find_collocations`."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tidytf._arrow import buffers, interning
from tidytf._kernels.grouping import Codes, concat_ranges
from tidytf._kernels.weighting import count_ngrams, score_collocations
from tidytf._nlp.language import Normalizer, StopWords, build_stopword_predicate
from tidytf._nlp.markup import Format
from tidytf._nlp.segmentation import Tokens, find_word_runs
from tidytf._pandas import columns, construction, factorize
from tidytf._utils.memory import check_result_size
from tidytf._utils.typing import Ints, Label, Labels, Strings
from tidytf._utils.validation import check_integer
from tidytf._verbs._common.text_column import read_stripped_texts

_BYTES_PER_NGRAM, _BYTES_PER_WORD = 24, 12
_INNER_PUNCTUATION = "[;，]"  # UAX #29 keeps these between digits, as in "1;2"


def find_collocations(
    frame: pd.DataFrame,
    output: Label,
    input: Label,
    *,
    n: int = 2,
    min_count: int = 5,
    by: Labels | None = None,
    stopwords: StopWords = True,
    format: Format = "text",
    to_lower: bool = True,
    normalize: bool = True,
    strip_accents: bool = False,
    language: str = "en",
    strip_url: bool = True,
) -> pd.DataFrame:
    """Score sequences of words by how much more often they occur than their parts predict.

    No sequence crosses punctuation or a blank line, and "long-term" is one word.

    Parameters
    ----------
    frame : DataFrame
    output : label
        The name of the column of collocations, which `keep=` accepts.
    input : label
        The column of texts.
    n : int
        The number of words, at least 2.
    min_count : int
        Exclude sequences with a lower count.
    by : label or list, optional
        Treat each group as a separate corpus.
    stopwords : bool, str or list
        Exclude sequences that start or end with one of these words; the other scores do not
        change. True selects the list of `language`, and False excludes none.
    {spelling}

    Returns
    -------
    DataFrame
        The `by` columns, `output`, its count `n`, `log_odds` and `z`, by descending `z` within
        each group. These are the lambda and z of quanteda's `textstat_collocations`.

    See Also
    --------
    unnest_tokens : Makes each collocation one token, with `keep=`.
    count_tokens : Counts phrases of several lengths, with `token="phrases"`.

    Examples
    --------
    >>> posts = pd.DataFrame({"text": ["New York is big", "I love New York", "a new bus"]})
    >>> posts.tidytf.find_collocations("phrase", "text", min_count=2).round(2)
         phrase  n  log_odds     z
    0  new york  2      2.91  1.61
    """
    check_integer("n", n, minimum=2)
    check_integer("min_count", min_count, minimum=1)
    normalizer = Normalizer(to_lower, normalize, language, strip_accents, strip_url)
    lowercaser = replace(normalizer, to_lower=True)
    match_stopwords = build_stopword_predicate(stopwords, lowercaser)
    key_columns = [] if by is None else columns.get_columns(frame, by, "by")
    row_groups = factorize.encode_columns(key_columns, len(frame)).codes
    runs, run_rows = _read_word_runs(read_stripped_texts(frame, input, format), normalizer)

    # The first word loses its elided article, so "l'union" and "union" start the same n-gram.
    (word_codes, stripped_codes), vocabulary = interning.merge_strings(
        [runs.strings, normalizer.strip_elisions(runs.strings)]
    )
    ngram_counts = np.maximum(runs.lengths - min(n - 1, len(runs.codes)), 0)
    ngram_count = int(ngram_counts.sum())
    check_result_size(
        ngram_count * (_BYTES_PER_NGRAM + _BYTES_PER_WORD * n),
        f"{ngram_count:,} n-grams of n={n} words",
        "Use a smaller n, or a sample of the rows.",
    )
    starts = concat_ranges(runs.offsets[:-1], ngram_counts)
    groups, words, counts = count_ngrams(
        Codes(row_groups.values[run_rows].repeat(ngram_counts), row_groups.size),
        [
            Codes(
                (word_codes if position else stripped_codes).take(runs.codes[position:][starts]),
                len(vocabulary),
            )
            for position in range(n if ngram_count else 2)
        ],
    )

    frequent = np.flatnonzero(counts >= min_count)
    parts = [buffers.take_strings(vocabulary, column.values[frequent]) for column in words]
    phrases: Strings = pc.binary_join_element_wise(*parts, buffers.to_scalar(" "))
    is_eligible = ~buffers.match_regex(phrases, _INNER_PUNCTUATION)
    for edge in parts[0], parts[-1]:
        is_eligible &= ~match_stopwords(lowercaser.fold_strings(normalizer.strip_elisions(edge)))
    candidates, phrases = frequent[is_eligible], phrases.filter(is_eligible)
    is_candidate = np.zeros(len(counts), bool)
    is_candidate[candidates] = True
    log_odds, z = score_collocations(groups, words, counts, is_candidate)

    key_rows = row_groups.find_first_rows()[groups.values[candidates]]
    order = np.lexsort((pc.rank(phrases).to_numpy(), -z, key_rows))
    return construction.build_frame(
        [
            *(construction.take(column, key_rows[order]) for column in key_columns),
            construction.build_strings(buffers.take_strings(phrases, order), output),
            construction.build_series(counts[candidates[order]].astype(np.int64), "n"),
            construction.build_series(log_odds[order], "log_odds"),
            construction.build_series(z[order], "z"),
        ]
    )


def _read_word_runs(texts: pa.ChunkedArray, normalizer: Normalizer) -> tuple[Tokens, Ints]:
    """Return the runs of words in `texts`, and the row of each run."""
    batches = [find_word_runs(batch, normalizer) for _, batch in buffers.iter_text_batches(texts)]
    run_counts = np.concatenate([np.diff(offsets) for _, offsets in batches])
    runs = Tokens.concatenate([runs for runs, _ in batches])
    return runs, np.arange(len(texts)).repeat(run_counts)
