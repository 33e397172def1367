"""Tokenization into stems and lemmas."""

from dataclasses import replace

from tidytf._arrow import buffers
from tidytf._nlp.language import (
    Normalizer,
    StopWords,
    WordReducer,
    build_lemmatizer,
    build_stemmer,
    build_stopword_predicate,
)
from tidytf._nlp.segmentation import Tokens
from tidytf._nlp.tokenizers.registry import register_tokenizer
from tidytf._nlp.tokenizers.words import tokenize_words
from tidytf._utils.typing import Strings


@register_tokenizer("word_stems", is_word_form=True, needs_stopwords_option=True)
def tokenize_word_stems(
    texts: Strings, normalizer: Normalizer, *, stopwords: StopWords = None
) -> Tokens:
    """Return Snowball stems. As in R they are always lowercase, which the stemmers require."""
    normalizer = replace(normalizer, to_lower=True)
    return _tokenize_and_reduce(texts, normalizer, stopwords, build_stemmer(normalizer))


@register_tokenizer("lemmas", is_word_form=True, needs_stopwords_option=True)
def tokenize_lemmas(
    texts: Strings, normalizer: Normalizer, *, stopwords: StopWords = None
) -> Tokens:
    """Return lemmas. simplemma ignores context, so "saw" always has the same lemma."""
    return _tokenize_and_reduce(
        texts, normalizer, stopwords, build_lemmatizer(normalizer), keep_case=True
    )


def _tokenize_and_reduce(
    texts: Strings,
    normalizer: Normalizer,
    stopwords: StopWords,
    reduce: WordReducer,
    *,
    keep_case: bool = False,
) -> Tokens:
    # Stemmers and lemmatizers need the accents, so strip them only afterwards.
    tokens = tokenize_words(texts, replace(normalizer, strip_accents=False, to_lower=not keep_case))
    if stopwords is not None:
        tokens = tokens.drop_strings(
            build_stopword_predicate(stopwords, normalizer)(
                normalizer.lower_strings(tokens.strings)
            )
        )
    reduced = buffers.from_python(reduce(tokens.strings.to_pylist()))
    return tokens.replace_strings(normalizer.lower_strings(reduced)).drop_empty()
