"""The registry of tokenizers by name, with the traits that the verbs depend on."""

from collections.abc import Callable
from typing import NamedTuple

from tidytf._nlp.segmentation import Tokens


class TokenizerSpec(NamedTuple):
    """A function `(texts, normalizer, *, options) -> Tokens` and its traits. Texts are non-null."""

    function: Callable[..., Tokens]
    joins_words: bool = False
    """A token is up to `n` words joined by spaces, and can be split into one column per word."""
    is_word_form: bool = False
    """A token is derived from exactly one raw word."""
    joins_hyphens: bool = False
    """A token is a sequence of raw words, in which a hyphenated compound is one word."""
    is_passage: bool = False
    """A token is a span of text, from which stop words cannot be removed."""
    needs_stopwords_option: bool = False
    """Stop words must be removed by its `stopwords` option: the tokens do not preserve them all."""
    has_high_fanout: bool = False
    """Tokens can far outnumber words, so the batch size is estimated from a sample."""
    strips_urls: bool = False
    """The default of `strip_url`."""
    spans_urls: bool = False
    """The user defines the token boundaries, so a removed URL does not add one."""


TOKENIZERS: dict[str, TokenizerSpec] = {}


def register_tokenizer[F: Callable[..., Tokens]](name: str, **traits: bool) -> Callable[[F], F]:
    """Return a decorator that registers a function as `token=name`.

    The keyword-only parameters of the function are its options.
    """

    def register_function(function: F) -> F:
        TOKENIZERS[name] = TokenizerSpec(function, **traits)
        return function

    return register_function
