"""Lowercasing, and Unicode normalization that maps equivalent forms to one term."""

import re
import unicodedata
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Literal

import pyarrow as pa
import pyarrow.compute as pc
import regex

from tidytf._arrow import buffers
from tidytf._nlp.language.iso639 import get_language_code
from tidytf._utils import parallel
from tidytf._utils.typing import Strings
from tidytf._utils.validation import check_flags

_HOMOGLYPHS = {
    **dict.fromkeys("\u2018\u2019\u02bc\u05f3", "'"),  # curly, modifier letter, Hebrew geresh
    "\u05f4": '"',
    "\u202f": " ",
}
_DROPPED = (
    "\u00ad\u2060\ufeff"  # a soft hyphen and two joiners
    "\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069"  # bidirectional control characters
    "\u0640\u064b-\u0652\u0670"  # Arabic's tatweel and vowel marks
)
_COMPATIBILITY_CHARACTERS = (
    "\ufb00-\ufb06"  # ligatures
    "\uff10-\uff19\uff21-\uff3a\uff41-\uff5a\uff66-\uffdc"  # full and half width
    "\U0001d400-\U0001d7ff\u2102\u210a-\u210e\u2110-\u2112\u2115\u2119-\u211d\u2124\u2128"  # styled
    "\u212c\u212d\u212f-\u2131\u2133\u2134"
)
_REPLACEABLE = re.compile(f"[{''.join(_HOMOGLYPHS)}{_DROPPED}{_COMPATIBILITY_CHARACTERS}]")
_IS_DROPPED = re.compile(f"[{_DROPPED}]")

SIMPLE_CASE_LETTERS = "a-zA-ZÀ-ÖØ-öø-\u012f\u0131-\u021fΆΈ-ΊΌΎ-ΡΤ-ώ\u0400-\u0481\u048a-\u04ff"
"""Latin, Greek and Cyrillic letters, except İ and Σ, which Arrow lowercases incorrectly."""
NORMALIZATION_INVARIANT = (
    f"\0-\xac\xae-\xff{SIMPLE_CASE_LETTERS}"
    "\u05d0-\u05ea\u0621-\u063f\u0641-\u064a"  # Hebrew and Arabic letters
    "\u2010-\u2017\u201a-\u2027\u2030-\u205e\u20a0-\u20bf\u2116\u2122"  # punctuation and signs
    "\u3000-\u3029\u3041-\u3096\u30a0-\u30ff\u4e00-\u9fff\uac00-\ud7a3\uff01-\uff0f"  # East Asia
    "\u2600-\u27bf\ufe0f\U0001f300-\U0001faff"  # emoji
)
"""Common characters that normalization does not change, in any sequence."""

_LETTER_MAPPINGS = {
    "ro": {"\u015f": "\u0219", "\u0163": "\u021b", "\u015e": "\u0218", "\u0162": "\u021a"},
    "fa": {"\u064a": "\u06cc", "\u0643": "\u06a9"},
}
# ZWNJ is visible only between a letter that joins forward and one that joins backward.
_REDUNDANT_NON_JOINER = (
    r"(?<![\p{jt=D}\p{jt=L}]\p{jt=T}{,8})\u200c+|\u200c+(?![\u200c\p{jt=D}\p{jt=R}])"
)
_ACCENTS = r"(?<=[\p{Latin}\p{Greek}])\p{Mn}+"
_MAX_MARK_RUN = 64  # combining marks per call of unicodedata.normalize
_TEXT_CHUNK = re.compile(r"(?s).{1,2000}[^ \n]*")

ELIDED_ARTICLES = {
    "ca": "d|l|m|n|s|t",
    "fr": "c|d|j|l|m|n|s|t|qu|jusqu|lorsqu|puisqu|quoiqu",
    "it": "c|d|l|m|s|t|v|un|gl|all|agl|coll|dall|dagl|dell|degl|nell|negl|sull|sugl|quell|quest",
}


def normalize_text(text: str) -> str:
    """Return `text` in NFC, with homoglyphs and compatibility characters replaced."""
    return _normalize_unicode(
        "NFC", _REPLACEABLE.sub(lambda match: _normalize_character(match[0]), text)
    )


@cache
def _normalize_character(character: str) -> str:
    if _IS_DROPPED.match(character):
        return ""
    return _HOMOGLYPHS.get(character) or unicodedata.normalize("NFKC", character)


def _normalize_unicode(form: Literal["NFC", "NFD"], text: str) -> str:
    if len(text) <= _MAX_MARK_RUN:
        return unicodedata.normalize(form, text)

    def normalize_chunk(chunk: str) -> str:
        if unicodedata.is_normalized(form, chunk):
            return chunk
        # Normalization is quadratic in the length of a run of combining marks, so split long runs.
        runs = regex.split(rf"\pM{{{_MAX_MARK_RUN}}}\K", chunk)
        return "".join(unicodedata.normalize(form, run) for run in runs)

    # One combining mark disables Python's fast path for the entire string, so pass short chunks.
    return "".join(map(normalize_chunk, _TEXT_CHUNK.findall(text)))


def strip_articles(words: Strings, articles: str) -> Strings:
    """Strip leading elided articles from `words`. `articles` is a regex alternation."""
    pattern = f"(?i)^(?:(?:{articles})['\u2019])+(\\pL)"
    return pc.replace_substring_regex(words, pattern, r"\1", max_replacements=1)


@dataclass(frozen=True)
class Normalizer:
    """The normalization options that all tokenizers share, and the methods that apply them."""

    to_lower: bool = True
    normalize: bool = True
    language: str = "en"
    strip_accents: bool = False
    strip_url: bool = False

    def __post_init__(self) -> None:
        check_flags(
            to_lower=self.to_lower,
            normalize=self.normalize,
            strip_accents=self.strip_accents,
            strip_url=self.strip_url,
        )
        get_language_code(self.language)

    @cached_property
    def language_code(self) -> str:
        """The ISO 639-1 code of `language`."""
        return get_language_code(self.language)

    @property
    def has_dotless_i(self) -> bool:
        """Whether "I" is lowercased to a dotless i."""
        return self.to_lower and self.language_code in ("tr", "az")

    @property
    def has_letter_mappings(self) -> bool:
        """Whether folding can change a common letter other than by default lowercasing."""
        return self.strip_accents or self.has_dotless_i or self.language_code in _LETTER_MAPPINGS

    def fold_text(self, text: str) -> str:
        """Return `text` normalized, lowercased and without accents, as the options specify."""
        if self.normalize:
            text = self._apply_letter_mappings(normalize_text(text))
        text = self._lower_text(text)
        if self.strip_accents:
            return _normalize_unicode(
                "NFC", regex.sub(_ACCENTS, "", _normalize_unicode("NFD", text))
            )
        return (
            _normalize_unicode("NFC", text) if self.normalize else text
        )  # lowercasing can enable composition

    def fold_strings(self, strings: Strings) -> Strings:
        """Apply `fold_text` to each element of `strings`, in parallel blocks."""
        return pa.concat_arrays(parallel.map_blocks(self._fold_block, buffers.split_texts(strings)))

    def _fold_block(self, strings: Strings) -> Strings:
        needs_full_fold = buffers.has_non_ascii(strings)
        if self.has_dotless_i:
            needs_full_fold |= buffers.match_regex(strings, "I")
        strings = buffers.transform_where(strings, needs_full_fold, self._fold_non_ascii)
        return pc.ascii_lower(strings) if self.to_lower else strings

    def _fold_non_ascii(self, strings: Strings) -> Strings:
        """Fold `strings` with Arrow if lowercasing is sufficient, and otherwise in Python."""
        if self.has_letter_mappings:
            return buffers.from_python(map(self.fold_text, strings.to_pylist()))
        strings = pc.replace_substring(strings, "\u2019", "'") if self.normalize else strings
        needs_python = buffers.match_regex(strings, f"[^{NORMALIZATION_INVARIANT}\u2019]")
        strings = buffers.map_where(strings, needs_python, self.fold_text)
        return (
            buffers.transform_where(strings, ~needs_python, pc.utf8_lower)
            if self.to_lower
            else strings
        )

    def lower_strings(self, strings: Strings) -> Strings:
        """Apply `fold_strings` with `normalize=False`, for tokenizers that do not normalize."""
        return replace(self, normalize=False).fold_strings(strings)

    def strip_elisions(self, words: Strings) -> Strings:
        """Strip the elided articles of Catalan, French or Italian from `words`."""
        return (
            strip_articles(words, ELIDED_ARTICLES[self.language_code])
            if self.language_code in ELIDED_ARTICLES
            else words
        )

    def _apply_letter_mappings(self, text: str) -> str:
        for variant, canonical in _LETTER_MAPPINGS.get(self.language_code, {}).items():
            text = text.replace(variant, canonical)
        return regex.sub(_REDUNDANT_NON_JOINER, "", text) if self.language_code == "fa" else text

    def _lower_text(self, text: str) -> str:
        if self.has_dotless_i:
            text = re.sub("\u0130|I\u0307", "i", text).replace("I", "\u0131")
        # Arrow's utf8_lower is incorrect for the dotted capital I and the final sigma.
        return text.lower() if self.to_lower else text
