"""`unnest_sentiments` and `bind_sentiment`."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tidytf._arrow import buffers
from tidytf._kernels.grouping import Codes
from tidytf._nlp.language import Normalizer, read_word_list
from tidytf._nlp.markup import Format
from tidytf._nlp.matching import Matcher, WordFormIndex
from tidytf._nlp.ner import CaseFeatureExtractor, CaseFeatures
from tidytf._nlp.segmentation import TokenBlock, locate_tokens
from tidytf._nlp.sentiment import FunctionWordDetector, NegationDetector, find_symbols
from tidytf._pandas import columns, construction
from tidytf._utils.typing import Array, Ints, Label, Mask, Strings
from tidytf._utils.validation import check_flags, check_integer
from tidytf._verbs._common.lexicons import Lexicon, LexiconName, read_lexicon
from tidytf._verbs._common.text_column import read_stripped_texts


class _LexiconMatches(NamedTuple):
    """Parallel arrays of lexicon matches: row, byte offset, entry index and negator distance."""

    row: Ints
    start: Ints
    entry: Ints
    since_negator: Ints


class _BlockMatches(NamedTuple):
    """One block's matches, their capitalization features, and each text's number of words."""

    matches: _LexiconMatches
    capitalization: CaseFeatures
    word_counts: Ints


class _WordScores(NamedTuple):
    """The lexicon's entries, each text's number of words, and parallel arrays of scored words."""

    entries: Strings
    word_counts: Ints
    rows: Ints
    entry_indices: Ints
    values: Array
    is_negated: Mask


def unnest_sentiments(
    frame: pd.DataFrame,
    input: Label,
    lexicon: LexiconName | pd.DataFrame | Any = "bing",
    *,
    negation: int = 3,
    ignore: Iterable[str] = (),
    names: bool = False,
    format: Format = "text",
    to_lower: bool = True,
    normalize: bool = True,
    strip_accents: bool = False,
    language: str = "en",
    strip_url: bool = True,
) -> pd.DataFrame:
    """Find the sentiment words of English texts, handling negation and excluding names.

    Parameters
    ----------
    {input}
    lexicon : {"bing", "afinn", "vader"} or DataFrame
        Bing has the values -1 and 1, AFINN -5 to 5 and VADER -4 to 4. A custom table needs
        `word`, which may be a phrase, an emoji or end in `*`, and `value`. The bundled lexicons
        skip function-word uses, such as "Well, ...", "looks like" and "right now".
    negation : int
        A negator such as "not" up to this many words earlier inverts the sign, unless punctuation
        or "but" intervenes, or it is part of an idiom such as "no doubt". 0 disables this.
    ignore : list
        Words to remove from the lexicon.
    names : bool
        Also score the words that look like names, such as "Trump" in mid-sentence.
    {spelling}

    Returns
    -------
    DataFrame
        The other columns, `word` as the lexicon has it, its `value`, and whether that was
        `negated`.

    See Also
    --------
    get_sentiments : The lexicons.
    bind_sentiment : Gives each text one score.
    count : Sums the values, with `wt="value"`.

    Examples
    --------
    >>> posts = pd.DataFrame({"text": ["It isn't good, but fair, said Mr. Trump."]})
    >>> posts.tidytf.unnest_sentiments("text")
       word  value  negated
    0  good     -1     True
    1  fair      1    False
    """
    normalizer = Normalizer(to_lower, normalize, language, strip_accents, strip_url)
    scores = _score_words(frame, input, lexicon, negation, ignore, names, format, normalizer)
    other_columns = columns.get_passthrough(frame, input, ["word", "value", "negated"])
    return construction.build_frame(
        [
            *construction.take_with_memory_check(
                other_columns, scores.rows, "One row for each scored word"
            ),
            construction.take(
                construction.build_strings(scores.entries, "word"), scores.entry_indices
            ),
            construction.build_series(scores.values, "value"),
            construction.build_series(scores.is_negated, "negated"),
        ]
    )


def bind_sentiment(
    frame: pd.DataFrame,
    input: Label,
    lexicon: LexiconName | pd.DataFrame | Any = "bing",
    *,
    negation: int = 3,
    ignore: Iterable[str] = (),
    names: bool = False,
    format: Format = "text",
    to_lower: bool = True,
    normalize: bool = True,
    strip_accents: bool = False,
    language: str = "en",
    strip_url: bool = True,
) -> pd.DataFrame:
    """Add each text's sentiment score: the sum of its sentiment values per word.

    Parameters
    ----------
    {input}
    lexicon : {"bing", "afinn", "vader"} or DataFrame
        The words and their values, as in `unnest_sentiments`.
    negation : int
        The number of words after a negator whose sign is inverted. 0 disables this.
    ignore : list
        Words to remove from the lexicon.
    names : bool
        Also score the words that look like names.
    {spelling}

    Returns
    -------
    DataFrame
        The same rows, with `sentiment`: the sum of the values that `unnest_sentiments` gives,
        divided by the text's number of words. It is 0 if no word is scored, and missing if the
        text has no word.

    See Also
    --------
    unnest_sentiments : Lists the words behind each score.

    Examples
    --------
    >>> posts = pd.DataFrame({"text": ["A good clean bus", "Not good", "The bus", "..."]})
    >>> posts.tidytf.bind_sentiment("text")
                   text  sentiment
    0  A good clean bus        0.5
    1          Not good       -0.5
    2           The bus        0.0
    3               ...        NaN
    """
    normalizer = Normalizer(to_lower, normalize, language, strip_accents, strip_url)
    scores = _score_words(frame, input, lexicon, negation, ignore, names, format, normalizer)
    sums = np.bincount(scores.rows, scores.values, len(frame))
    sentiment = sums / np.where(scores.word_counts > 0, scores.word_counts, np.nan)
    return construction.assign_columns(frame, {"sentiment": sentiment})


def _score_words(
    frame: pd.DataFrame,
    input: Hashable,
    lexicon: LexiconName | pd.DataFrame,
    negation: int,
    ignore: Iterable[str],
    names: bool,
    format: Format,
    normalizer: Normalizer,
) -> _WordScores:
    """Return the scored words of the column `input`, for the arguments of `unnest_sentiments`."""
    check_integer("negation", negation, minimum=0)
    check_flags(names=names)
    if normalizer.language_code != "en" and (isinstance(lexicon, str) or negation or not names):
        raise ValueError(
            f"The lexicons, negators and names are English. For language={normalizer.language!r}, "
            "pass a lexicon of your own, with negation=0 and names=True."
        )
    parsed_lexicon = read_lexicon(
        lexicon, normalizer, tuple(read_word_list("ignore", ignore).to_pylist())
    )
    texts = read_stripped_texts(frame, input, format)

    word_matches: list[_BlockMatches] = []
    symbol_matches = []
    for rows, batch in buffers.iter_text_batches(texts):
        word_matches += _match_lexicon_words(batch, rows.start, parsed_lexicon, negation > 0)
        if parsed_lexicon.symbols:
            row, start, symbol_index = find_symbols(
                batch, parsed_lexicon.symbols, strip_url=normalizer.strip_url
            )
            entry = len(parsed_lexicon.entries) - len(parsed_lexicon.symbols) + symbol_index
            symbol_matches.append(
                _LexiconMatches(rows.start + row, start, entry, np.zeros_like(row))
            )
    matches = _concatenate_matches([block.matches for block in word_matches])
    if not names:
        capitalization = CaseFeatures.concatenate([block.capitalization for block in word_matches])
        is_name = capitalization.classify_names(
            Codes(matches.entry, len(parsed_lexicon.entries)), matches.row
        )
        matches = _LexiconMatches(*(values[~is_name] for values in matches))
    if symbol_matches:
        matches = _concatenate_matches([matches, *symbol_matches])
        order = np.lexsort((matches.start, matches.row))
        matches = _LexiconMatches(*(values[order] for values in matches))

    negated = (matches.since_negator > 0) & (matches.since_negator <= negation)
    values = parsed_lexicon.values[matches.entry]
    word_counts = np.concatenate([block.word_counts for block in word_matches])
    return _WordScores(
        parsed_lexicon.entries,
        word_counts,
        matches.row,
        matches.entry,
        np.where(negated, -values, values),
        negated,
    )


def _match_lexicon_words(
    texts: Strings, first_row: int, lexicon: Lexicon, apply_negation: bool
) -> list[_BlockMatches]:
    """Return the matches of `lexicon` in each block of `texts`."""
    located = locate_tokens(texts, lexicon.normalizer)
    forms = WordFormIndex(located.terms)
    matcher, capitals = Matcher(lexicon.words, located, forms), CaseFeatureExtractor(located)
    # Negators and function words are detected in the default normalization, for any options.
    default_normalizer = Normalizer(strip_url=located.normalizer.strip_url)
    if located.normalizer != default_normalizer:
        terms = default_normalizer.fold_strings(located.raw_words)
        located = replace(located, terms=terms, normalizer=default_normalizer)
        forms = WordFormIndex(terms)
    negation, function_words = NegationDetector(located, forms), FunctionWordDetector(located)

    def match_block(block: TokenBlock) -> _BlockMatches:
        matches = matcher.find_matches(block).drop_overlaps()
        separators = block.get_separators_before(np.arange(len(block.codes)), lexicon.normalizer)
        if lexicon.is_bundled:
            is_function_word = function_words.detect_function_words(
                block, separators, matches.first_word
            )
            matches = matches.take(~is_function_word | (matches.last_word > matches.first_word))
        since_negator, is_neutral = negation.find_negators(block, separators, matches.first_word)
        if apply_negation:  # a negator in the lexicon only inverts later words, and is not scored
            is_retained = ~is_neutral | (matches.last_word > matches.first_word)
            matches, since_negator = matches.take(is_retained), since_negator[is_retained]
        text_indices = block.get_text_indices(matches.first_word)
        rows = first_row + block.first_row + text_indices
        starts = matches.starts - block.text_starts[text_indices]
        capitalization = capitals.extract_features(
            block, separators, matches.first_word, matches.last_word
        )
        lexicon_matches = _LexiconMatches(rows, starts, matches.label, since_negator)
        return _BlockMatches(lexicon_matches, capitalization, np.diff(block.offsets))

    return located.map_blocks(match_block)


def _concatenate_matches(parts: list[_LexiconMatches]) -> _LexiconMatches:
    return _LexiconMatches(*map(np.concatenate, zip(*parts, strict=True)))
