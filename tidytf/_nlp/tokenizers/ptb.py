"""Penn Treebank tokenization, compatible with R's `tokenize_ptb`."""

from dataclasses import replace

import pyarrow.compute as pc
import regex

from tidytf._arrow import buffers
from tidytf._nlp.language import Normalizer
from tidytf._nlp.segmentation import WHITESPACE, Tokens, tokenize_between_spaces
from tidytf._nlp.tokenizers.registry import register_tokenizer
from tidytf._utils.typing import Strings

# Each RE2 rule inserts spaces at token boundaries. Later rules depend on earlier ones.
_RULES = (
    (r'^"', "``"),
    (r'([ (\[{<])"', r"\1 `` "),
    (r"([:,])(\P{Nd})", r" \1 \2"),
    (r"\.\.\.|[,;@#$%&]", r" \0 "),
    (rf"""([^.])\.([\])}}>"']*)[{WHITESPACE}]*$""", r"\1 .\2 "),  # the text's final period
    (r"[?!]", r" \0 "),
    (r"([^'])' ", r"\1 ' "),
    (r"[\][(){}<>]|--", r" \0 "),
    (r'"', " '' "),
    (rf"([^{WHITESPACE}])''", r"\1 '' "),
    (r"([^' ])('[sSmMdD]?)(?: |$)", r"\1 \2 "),
    (r"([^' ])('ll|'LL|'re|'RE|'ve|'VE|n't|N'T)(?: |$)", r"\1 \2 "),
)

# Words that are two or three tokens. These rules need Unicode's \b, which RE2 lacks.
_MAY_BE_FUSED = "(?i)cannot|d'ye|gonna|gotta|lemme|mor'n|wanna|'tis|'twas|whadddya|whatcha"
_FUSED = (
    r"(?i)\b(?|(can)(not)|(d)('ye)|(gon)(na)|(got)(ta)|(lem)(me)|(mor)('n))\b",
    r"(?i)\b(wan)(na)(?= |\Z)",
    r"(?i)(?<![^ ])('t)(is|was)\b",
    r"(?i)\b(?|(whad)(dd)(ya)|(wha)(t)(cha))\b",
)


@register_tokenizer("ptb")
def tokenize_ptb(texts: Strings, normalizer: Normalizer) -> Tokens:
    """Split `texts` into words, clitics such as "n't", and punctuation."""

    def insert_spaces(block: Strings) -> Strings:
        block = replace(normalizer, to_lower=False).fold_strings(block)
        for pattern, replacement in _RULES:
            block = pc.replace_substring_regex(block, pattern, replacement)
        return buffers.map_where(
            block, buffers.match_regex(block, _MAY_BE_FUSED), _split_fused_words
        )

    return tokenize_between_spaces(
        texts,
        lambda pre_tokens: Tokens.from_single_tokens(normalizer.lower_strings(pre_tokens)),
        insert_spaces,
    )


def _split_fused_words(text: str) -> str:
    for pattern in _FUSED:
        text = regex.sub(pattern, lambda match: f" {' '.join(match.groups())} ", text)
    return text
