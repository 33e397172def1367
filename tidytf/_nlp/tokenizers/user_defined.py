"""Tokenization by a user-defined pattern or function."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from itertools import count
from typing import Any

import numpy as np
import pyarrow.compute as pc
import regex

from tidytf._arrow import buffers
from tidytf._nlp.language import Normalizer
from tidytf._nlp.regex import (
    HOLD_GIL,
    Prefilter,
    build_prefilter,
    compile_pattern,
    has_uppercase_reference,
)
from tidytf._nlp.segmentation import (
    Tokens,
    split_long_texts,
    to_partly_lowered_lines,
    tokenize_between_spaces,
    tokenize_per_text,
    tokenize_pre_tokens,
)
from tidytf._nlp.tokenizers.registry import register_tokenizer
from tidytf._utils.typing import Bytes, Ints, Spans, Strings
from tidytf._utils.validation import RowError

_WHITESPACE = r"\s+"


@register_tokenizer("regex", spans_urls=True)
def tokenize_regex(texts: Strings, normalizer: Normalizer, *, pattern: str = _WHITESPACE) -> Tokens:
    """Split `texts` at the matches of `pattern`."""
    if pattern == _WHITESPACE:
        tokens = tokenize_between_spaces(texts, Tokens.from_single_tokens)
    else:
        compiled = compile_pattern(pattern)
        step = compiled.groups + 1
        tokens = tokenize_per_text(lambda text: compiled.split(text, **HOLD_GIL)[::step], texts)
    return tokens.replace_strings(normalizer.lower_strings(tokens.strings))


@register_tokenizer("matches")
def tokenize_matches(texts: Strings, normalizer: Normalizer, *, pattern: str) -> Tokens:
    """Return each full match of `pattern`.

    With `to_lower`, the text is lowercased before matching, unless `pattern` refers to uppercase
    letters.
    """
    compiled, normalizer = compile_pattern(pattern), replace(normalizer, normalize=False)
    if normalizer.to_lower and has_uppercase_reference(pattern):
        tokens = tokenize_matches(texts, replace(normalizer, to_lower=False), pattern=pattern)
        return tokens.replace_strings(normalizer.fold_strings(tokens.strings))
    if normalizer.strip_accents or normalizer.has_dotless_i:  # not supported by the prefilter
        texts = normalizer.fold_strings(texts)
        normalizer = Normalizer(to_lower=False, normalize=False)
    if (prefilter := build_prefilter(compiled)) is None:
        return _find_matches_in_texts(texts, normalizer, compiled)
    is_excluded = ~prefilter.mark_candidates(texts)
    if prefilter.is_single_line:
        return _find_matches_in_pre_tokens(
            buffers.clear_if_frequent(texts, is_excluded), normalizer, prefilter
        )
    return _find_matches_in_texts(buffers.clear_where(texts, is_excluded), normalizer, compiled)


def _find_matches_in_texts(
    texts: Strings, normalizer: Normalizer, pattern: regex.Pattern[str]
) -> Tokens:
    def find_full_matches(text: str) -> list[str]:
        return [match[0] for match in pattern.finditer(text, **HOLD_GIL)]

    find_matches = find_full_matches if pattern.groups else partial(pattern.findall, **HOLD_GIL)
    return tokenize_per_text(find_matches, normalizer.fold_strings(texts))


def _find_matches_in_pre_tokens(
    texts: Strings, normalizer: Normalizer, prefilter: Prefilter
) -> Tokens:
    """Return the matches of a pattern that cannot span a separator.

    Each distinct pre-token is searched once.
    """
    # Each pre-token is one line, and the last match on a line includes the newline.
    find_matches = regex.compile(f"(?:{prefilter.non_capturing_pattern})\n?|\n", regex.V1).findall
    find_pre_tokens = prefilter.choose_pretokenizer(texts)

    def pretokenize_block(block: Strings) -> tuple[Bytes, Ints, Spans]:
        data, offsets = to_partly_lowered_lines(block, normalizer)
        return data, offsets, find_pre_tokens(data)

    def tokenize_block(pre_tokens: Strings) -> Tokens:
        matches = buffers.from_python(
            find_matches(normalizer.fold_text(buffers.to_text(pre_tokens)), **HOLD_GIL)
        )
        ends = np.flatnonzero(buffers.to_mask(pc.ends_with(matches, "\n"))) + 1
        return Tokens.from_strings(pc.ascii_rtrim(matches, "\n"), np.append([0], ends)).drop_empty()

    def tokenize_candidates(pre_tokens: Strings) -> Tokens:
        return Tokens.concatenate([*map(tokenize_block, buffers.split_texts(pre_tokens))])

    if b" " not in prefilter.separators:
        return tokenize_pre_tokens(texts, pretokenize_block, tokenize_candidates)
    parts, bounds = split_long_texts(texts)
    return tokenize_pre_tokens(parts, pretokenize_block, tokenize_candidates).merge_texts(bounds)


def tokenize_with_function(
    function: Callable[..., Iterable[str]], texts: Strings, normalizer: Normalizer, **options: Any
) -> Tokens:
    """Return the tokens of `function(text, **options)` for each non-null, non-empty text."""
    rows = count()

    def call_function(text: str) -> list[str]:
        row = next(rows)
        result = function(text, **options) if text else ()
        if isinstance(result, str | bytes) or not isinstance(result, Iterable):
            raise RowError(row, _format_result_error(result), TypeError)
        tokens = list(result)
        for token_type in set(map(type, tokens)) - {type(None)}:
            if not issubclass(token_type, str):
                raise RowError(row, _format_result_error(tokens), TypeError)
        return tokens

    tokens = tokenize_per_text(call_function, texts)
    return tokens.replace_strings(normalizer.lower_strings(tokens.strings.fill_null("")))


def _format_result_error(result: object) -> str:
    return f"the token function returned {result!r:.60}. It must return a list of strings."
