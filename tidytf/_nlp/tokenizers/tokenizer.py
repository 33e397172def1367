"""`Tokenizer`, which binds a tokenizer to its options.

Importing a module registers its tokenizers.
"""

import codecs
import inspect
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache, partial
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tidytf._arrow import buffers
from tidytf._nlp.language import Normalizer
from tidytf._nlp.markup import FORMATS, Format
from tidytf._nlp.segmentation import Tokens, remove_urls, tokenize_between_urls
from tidytf._nlp.tokenizers import (
    characters,
    ngrams,
    passages,
    phrases,
    ptb,
    sentences,
    stems,
    tweets,
    user_defined,
)
from tidytf._nlp.tokenizers.registry import TOKENIZERS, TokenizerSpec
from tidytf._utils import parallel
from tidytf._utils.typing import Strings
from tidytf._utils.validation import (
    RowError,
    check_flags,
    format_names,
    resolve_choice,
    suggest_name,
)

TokenName = Literal[
    "words", "word_stems", "lemmas", "ngrams", "skip_ngrams", "phrases", "characters",
    "character_shingles", "sentences", "lines", "paragraphs", "chunks", "regex", "matches", "ptb",
    "tweets",
]  # fmt: skip
Token = TokenName | Callable[..., Iterable[str]]


BATCH_TOKENS = 10_000_000  # approximately the word count of a batch of prose
_MIN_BYTES_FOR_SAMPLING = 4_000_000
_SAMPLE_TEXT_COUNT, _SAMPLE_TEXT_LENGTH = 16, 1000


class Tokenizer:
    """A tokenizer function bound to validated options."""

    def __init__(
        self,
        token: Token = "words",
        *,
        format: Format = "text",
        to_lower: bool = True,
        normalize: bool = True,
        strip_accents: bool = False,
        language: str = "en",
        strip_url: bool | None = None,
        **options: Any,
    ) -> None:
        self.options = _copy_option(options)  # reused for every batch and query
        self.strip_markup = resolve_choice("format", format, FORMATS)
        if callable(token):
            self.spec = TokenizerSpec(
                partial(user_defined.tokenize_with_function, token), spans_urls=True
            )
        else:
            self.spec = resolve_choice("token", token, TOKENIZERS)
            self.options = _resolve_options(token, self.spec.function, self.options)
        strip_url = self.spec.strips_urls if strip_url is None else strip_url
        self.normalizer = Normalizer(to_lower, normalize, language, strip_accents, strip_url)

    def __call__(self, texts: Strings) -> Tokens:
        """Strip markup from one batch of `texts`, and return its tokens."""
        return self.tokenize_texts(self.strip_markup(texts))

    def tokenize_texts(self, texts: Strings) -> Tokens:
        """Tokenize `texts` without stripping markup, regardless of `format`."""
        if not self.normalizer.strip_url:
            return self._tokenize(texts)
        if self.spec.is_passage or self.spec.spans_urls:
            return self._tokenize(remove_urls(texts))
        return tokenize_between_urls(texts, self._tokenize)

    def _tokenize(self, texts: Strings) -> Tokens:
        normalizer = replace(self.normalizer, strip_url=False)  # the URLs are already removed
        tokens = self.spec.function(_strip_bom(texts), normalizer, **self.options)
        strings = _strip_bom(tokens.strings)
        return tokens if strings is tokens.strings else tokens.replace_strings(strings).drop_empty()

    def iter_batches(self, texts: pa.ChunkedArray) -> Iterator[tuple[slice, Tokens]]:
        """Yield `(rows, tokens)` for successive batches of `texts`, to bound the working set."""
        batch_bytes = parallel.BATCH_BYTES
        if (
            self.spec.has_high_fanout
            and buffers.get_byte_lengths(texts).sum() > _MIN_BYTES_FOR_SAMPLING
        ):
            batch_bytes = (
                int(
                    BATCH_TOKENS
                    / max(self._estimate_tokens_per_byte(texts), BATCH_TOKENS / batch_bytes)
                )
                + 1
            )
        for rows, batch in buffers.iter_text_batches(texts, batch_bytes):
            try:
                yield rows, self(batch)
            except RowError as error:
                error.row += rows.start
                raise

    def _estimate_tokens_per_byte(self, texts: pa.ChunkedArray) -> float:
        rows = np.unique(np.linspace(0, len(texts) - 1, _SAMPLE_TEXT_COUNT).astype(int))
        prefixes = [
            pc.utf8_slice_codeunits(texts[row : row + 1], 0, _SAMPLE_TEXT_LENGTH) for row in rows
        ]
        sample = buffers.from_python([prefix[0].as_py() or "" for prefix in prefixes])
        return float(len(self.tokenize_texts(sample).codes) / sample.nbytes)


def get_option_names() -> set[str]:
    """Return the union of the option names of all registered tokenizers."""
    return {name for spec in TOKENIZERS.values() for name in _get_option_parameters(spec.function)}


@cache
def _get_option_parameters(function: Callable[..., Tokens]) -> dict[str, inspect.Parameter]:
    parameters = inspect.signature(function).parameters
    return {
        name: parameter
        for name, parameter in parameters.items()
        if parameter.kind is parameter.KEYWORD_ONLY
    }


def _copy_option(option: Any) -> Any:
    """Return a copy of a mutable `option`, so that later changes by the caller have no effect."""
    if isinstance(option, dict):
        return {key: _copy_option(value) for key, value in option.items()}
    if isinstance(option, Iterator):
        return list(option)
    return option.copy() if isinstance(option, list | set) or hasattr(option, "dropna") else option


def _strip_bom(strings: Strings) -> Strings:
    """Strip the byte order mark from the start of each string, as R does."""
    data, offsets = buffers.to_bytes(strings)
    may_have_bom = len(data) and (data.take(offsets, mode="clip") == codecs.BOM_UTF8[0]).any()
    has_bom = may_have_bom and pc.any(pc.starts_with(strings, "\ufeff")).as_py()
    return pc.utf8_ltrim(strings, "\ufeff") if has_bom else strings


def _resolve_options(
    token: str, function: Callable[..., Tokens], options: dict[str, Any]
) -> dict[str, Any]:
    """Return `options` merged with the defaults of `function`.

    Raise TypeError for an unknown or missing option.
    """
    parameters = _get_option_parameters(function)
    defaults = {name: parameter.default for name, parameter in parameters.items()}
    for name, value in options.items():
        if name not in defaults:
            options_hint = (
                f"Its options are {format_names(defaults)}." if defaults else "It takes none."
            )
            common_options = (
                "format",
                "to_lower",
                "normalize",
                "strip_accents",
                "language",
                "strip_url",
            )
            raise TypeError(
                f"token={token!r} has no option {name!r}."
                f"{suggest_name(name, [*defaults, *common_options])} {options_hint}"
            )
        if parameters[name].annotation is bool:
            check_flags(**{name: value})
    for name, default in defaults.items():
        if default is inspect.Parameter.empty and name not in options:
            raise TypeError(f"token={token!r} needs the option {name}=.")
    return defaults | options
