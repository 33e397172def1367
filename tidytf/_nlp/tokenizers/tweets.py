"""Word tokenization that preserves hashtags, mentions, links and emoji."""

import html
import re
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

from tidytf._arrow import buffers
from tidytf._kernels.grouping import compute_offsets
from tidytf._nlp.language import Normalizer, StopWords, build_stopword_predicate
from tidytf._nlp.regex import HOLD_GIL
from tidytf._nlp.segmentation import Tokens, tokenize_between_spaces, tokenize_in_blocks
from tidytf._nlp.tokenizers.registry import register_tokenizer
from tidytf._nlp.tokenizers.words import tokenize_words
from tidytf._utils.typing import Strings

_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6});")  # in data exports
_MAY_BE_SPECIAL = r"(?i)[#@]|://|www\.|[\xa9\xae\x{203c}-\x{3299}\x{fe0f}\x{1f000}-\x{1ffff}]"

# Group repetition is bounded, because each repetition allocates memory.
_LINK_START = r"(?i:https?://|www\.)"
_IN_LINK = r"""[^\s<>"()\[\]\p{Pi}\p{Pf}\p{Emoji_Presentation}\u2026\u3000-\u303f\uff01-\uff20]"""
_LINK = rf"""\b{_LINK_START}(?=\w)(?:{_IN_LINK}++|\({_IN_LINK}*+\)){{1,64}}+"""
_TAG = r"(?<![\w&])#(?=\d*+[\pL_])\w++"
_MENTION = r"(?<!\w)@\w++(?:@[\w-]++(?:\.[\w-]++){1,8}+|(?:\.[\w-]++){2,8}+)?"
_EMOJI = (
    r"(?=\p{Emoji_Presentation}|\p{Emoji}[\ufe0f\u20e3\p{Emoji_Modifier}]"
    r"|[\p{Extended_Pictographic}--[\xa9\xae\u2122]])\X"
)
_INITIAL_CHARACTERS = r"\n@#hHwW*0-9\x80-\U0010ffff"  # lookahead that avoids trying each branch
_SPECIAL = rf"(?V1)(?=[{_INITIAL_CHARACTERS}])(\n|{_MENTION}|{_TAG}|{_LINK}|{_EMOJI})"


@register_tokenizer("tweets")
def tokenize_tweets(
    texts: Strings, normalizer: Normalizer, *, stopwords: StopWords = None
) -> Tokens:
    """Split `texts` into words, hashtags, mentions, links (case preserved) and emoji."""
    match_stopwords = build_stopword_predicate(stopwords, normalizer)
    tokenize = partial(_tokenize_pre_tokens, normalizer=normalizer)
    tokens = tokenize_between_spaces(texts, partial(tokenize_in_blocks, tokenize))
    return tokens.drop_strings(match_stopwords(tokens.strings))


def _tokenize_pre_tokens(pre_tokens: Strings, normalizer: Normalizer) -> Tokens:
    """Split `pre_tokens` into special tokens and the segments between them.

    The segments are tokenized by `tokenize_words`.
    """
    data, offsets = buffers.to_bytes(pre_tokens)
    pre_tokens = buffers.map_where(
        pre_tokens, buffers.has_masked_byte(offsets, data == ord("&")), _decode_entities
    )
    pre_tokens = replace(normalizer, to_lower=False).fold_strings(pre_tokens)
    may_be_special = buffers.match_regex(pre_tokens, _MAY_BE_SPECIAL)
    parts = _split_special_tokens(pre_tokens.filter(may_be_special))
    segments, specials = buffers.from_python(parts[:-1:2]), buffers.from_python(parts[1::2])
    ends = np.flatnonzero(buffers.to_mask(pc.equal(specials, "\n"))) + 1

    # The texts of `combined` are the pre-tokens, then the segments, then the special tokens.
    word_texts = pa.concat_arrays([buffers.clear_where(pre_tokens, may_be_special), segments])
    special_tokens = Tokens.from_single_tokens(
        pc.ascii_rtrim(_normalize_special_tokens(specials, normalizer), "\n")
    ).drop_empty()
    combined = Tokens.concatenate([tokenize_words(word_texts, normalizer), special_tokens])
    lengths = np.ones(len(pre_tokens), np.int64)
    lengths[may_be_special] = 2 * np.diff(ends, prepend=0)
    order = np.repeat(np.arange(len(pre_tokens)), lengths)
    interleaved = np.arange(len(segments))[:, None] + [len(pre_tokens), len(word_texts)]
    order[may_be_special[order]] = interleaved.ravel()
    return combined.take_texts(order).merge_texts(compute_offsets(lengths))


def _split_special_tokens(pre_tokens: Strings) -> list[str]:
    """Return alternating text segments and special tokens.

    A newline token terminates each pre-token.
    """
    return regex.split(_SPECIAL, buffers.to_text(pre_tokens), **HOLD_GIL)


def _decode_entities(pre_token: str) -> str:
    return _ENTITY.sub(lambda match: html.unescape(match[0]), pre_token).replace("\n", " ")


def _normalize_special_tokens(specials: Strings, normalizer: Normalizer) -> Strings:
    """Fold hashtags and mentions. Links keep their case, but lose trailing punctuation."""
    specials = buffers.transform_where(
        specials, buffers.match_regex(specials, "^[#@]"), normalizer.fold_strings
    )
    strip_punctuation = partial(pc.utf8_rtrim, characters=".,;:!?'")
    return buffers.transform_where(
        specials, buffers.match_regex(specials, "^[hHwW]"), strip_punctuation
    )
