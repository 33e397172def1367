"""Phrases: n-grams of words that are contiguous in the raw text."""

from dataclasses import replace

from tidytf._nlp.language import Normalizer, StopWords, build_stopword_predicate
from tidytf._nlp.segmentation import Tokens, find_word_runs
from tidytf._nlp.tokenizers.ngrams import EdgeConstraints, build_ngrams, validate_sizes
from tidytf._nlp.tokenizers.registry import register_tokenizer
from tidytf._utils.typing import Strings


@register_tokenizer(
    "phrases",
    joins_hyphens=True,
    needs_stopwords_option=True,
    has_high_fanout=True,
    strips_urls=True,
)
def tokenize_phrases(
    texts: Strings,
    normalizer: Normalizer,
    *,
    n: int = 4,
    n_min: int = 2,
    stopwords: StopWords = True,
) -> Tokens:
    """Return the n-grams of whitespace-separated words with no stop word first or last."""
    sizes, lowercaser = validate_sizes(n, n_min), replace(normalizer, to_lower=True)
    match_stopwords = build_stopword_predicate(True if stopwords is None else stopwords, lowercaser)
    runs, text_offsets = find_word_runs(texts, normalizer)
    runs = runs.with_vocabulary()
    stripped = normalizer.strip_elisions(runs.strings)
    is_stopword = match_stopwords(
        stripped if normalizer.to_lower else lowercaser.fold_strings(stripped)
    )
    ngrams = build_ngrams(
        runs,
        sizes,
        0,
        " ",
        EdgeConstraints(~is_stopword, stripped),
    )
    return ngrams.merge_texts(text_offsets)
