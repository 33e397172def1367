"""Word tokenization."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pyarrow.compute as pc
import regex

from tidytf._arrow import buffers
from tidytf._nlp.language import (
    SIMPLE_CASE_LETTERS,
    Normalizer,
    StopWords,
    build_stopword_predicate,
)
from tidytf._nlp.matching import Patterns, tokenize_with_phrases
from tidytf._nlp.segmentation import (
    Tokens,
    scanner,
    split_long_texts,
    to_partly_lowered_lines,
    tokenize_in_blocks,
    tokenize_pre_tokens,
    tokenize_where,
)
from tidytf._nlp.tokenizers.registry import register_tokenizer
from tidytf._utils.typing import Bytes, Ints, Mask, Spans, Strings

_SIMPLE_CASE_WORD = f"^[{SIMPLE_CASE_LETTERS}]+$"
_NUMBER = regex.compile(r"[^\pL\p{Nd}]*+\p{Nd}\PL*+")


@register_tokenizer("words", is_word_form=True)
def tokenize_words(
    texts: Strings,
    normalizer: Normalizer,
    *,
    strip_punct: bool = True,
    strip_numeric: bool = False,
    stopwords: StopWords = None,
    keep: Patterns | None = None,
) -> Tokens:
    """Split `texts` at ICU word boundaries, and return the words that R's `tokenize_words` does."""
    if keep is not None:
        tokenize_remainder = partial(
            tokenize_words,
            normalizer=normalizer,
            stopwords=stopwords,
            strip_punct=strip_punct,
            strip_numeric=strip_numeric,
        )
        return tokenize_with_phrases(texts, normalizer, keep, tokenize_remainder)
    parts, bounds = split_long_texts(texts)
    return tokenize_pre_tokens(
        parts,
        partial(_pretokenize_block, normalizer=normalizer, strip_punct=strip_punct),
        partial(
            _tokenize_pre_tokens,
            normalizer=normalizer,
            strip_punct=strip_punct,
            strip_numeric=strip_numeric,
            match_stopwords=build_stopword_predicate(stopwords, normalizer),
        ),
    ).merge_texts(bounds)


def _pretokenize_block(
    texts: Strings, normalizer: Normalizer, strip_punct: bool
) -> tuple[Bytes, Ints, Spans]:
    data, offsets = to_partly_lowered_lines(texts, normalizer)
    return data, offsets, scanner.find_pre_tokens(data, strip_punct=strip_punct)


def _tokenize_pre_tokens(
    pre_tokens: Strings,
    normalizer: Normalizer,
    strip_punct: bool,
    strip_numeric: bool,
    match_stopwords: Callable[[Strings], Mask],
) -> Tokens:
    """Return the normalized and filtered words of each of the distinct `pre_tokens`."""

    def find_words(block: Strings) -> Tokens:
        lines = normalizer.fold_text(str(buffers.to_lines(block)[0].data, "utf-8"))
        data = np.frombuffer(lines.encode(), np.uint8)
        starts, ends = scanner.find_words(data, strip_punct=strip_punct)
        newlines = np.flatnonzero(data == ord("\n"))[: len(block) + 1]
        return Tokens.from_strings(
            buffers.from_spans(data, starts, ends), np.searchsorted(starts, newlines)
        )

    def tokenize_non_ascii(subset: Strings) -> Tokens:
        if normalizer.has_letter_mappings:
            return find_words(subset)
        lower = pc.utf8_lower if normalizer.to_lower else lambda words: words
        return tokenize_where(
            subset, ~buffers.match_regex(subset, _SIMPLE_CASE_WORD), find_words, lower
        )

    tokens = tokenize_in_blocks(
        lambda subset: tokenize_where(subset, buffers.has_non_ascii(subset), tokenize_non_ascii),
        pre_tokens,
    )
    tokens = tokens.replace_strings(normalizer.strip_elisions(tokens.strings))
    if strip_numeric:
        tokens = tokens.drop_strings(_is_number(tokens.strings))
    tokens = tokens.with_vocabulary()
    return tokens.drop_strings(match_stopwords(tokens.strings))


def _is_number(words: Strings) -> Mask:
    """Return whether each word has a digit and no letter.

    RE2 lacks the newest Unicode digits and letters, so `regex` verifies the candidates.
    """
    is_number = buffers.match_regex(words, r"^\PL*$")
    candidates = words.filter(is_number).to_pylist()
    is_number[is_number] = [bool(_NUMBER.fullmatch(word)) for word in candidates]
    return is_number
