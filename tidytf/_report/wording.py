"""The nouns and sentences that describe a report's input and options to its reader."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tidytf._nlp.tokenizers import Tokenizer
from tidytf._report.analysis import AnalysisSpec

_ROW_NOUNS = {"speaker": "turn", "page": "page", "sender": "message", "title": "article"}
_MAX_LINE_LENGTH, _MIN_MEDIAN_LINE_LENGTH = 120, 40  # characters in hard-wrapped text
_TERM_NOUNS = {"phrases": "phrase", "word_stems": "word stem", "sentences": "sentence"}
_TOKENIZER_SENTENCES = {
    "word_stems": "Words are cut to their stems, so that “fares” and “fare” count as one.",
    "lemmas": "Words are counted in their dictionary form.",
    "ngrams": "A term is a sequence of words.",
    "skip_ngrams": "A term is a sequence of words, with or without gaps.",
    "phrases": "A phrase is a sequence of words with no punctuation in it.",
    "tweets": "Hashtags and mentions are words.",
}
_OPTION_SENTENCES = {
    "strip_url": (False, "Links are not counted as words."),
    "strip_accents": (False, "Words with and without accents count as one."),
    "to_lower": (True, "Words that differ in their capitals are counted apart."),
    "language": ("en", "The language of the texts is “{}”."),
    "format": ("text", "The {} markup is left out."),
    "stopwords": (False, "Stop words are left out: {}."),
    "keep": (None, "These are kept together as one term: {}."),
    "pattern": (None, "The texts are divided by the regular expression {}"),
    "n_min": (None, "The shortest terms have a length of {}."),
    "n": (None, "The longest terms have a length of {}."),
}
"""For each option, the value that needs no mention, and the sentence for any other value."""


def choose_row_noun(frame: pd.DataFrame, texts: pa.ChunkedArray) -> str:
    """Return the singular noun for one row of `frame`."""
    if {"path", "name"} <= set(frame.columns):  # a table from read_texts
        nouns = (noun for name, noun in _ROW_NOUNS.items() if name in frame.columns)
        return next(nouns, "text")
    lengths = pc.binary_length(texts)
    if (pc.max(lengths).as_py() or 0) > _MAX_LINE_LENGTH:
        return "text"
    is_wrapped = (pc.approximate_median(lengths).as_py() or 0) >= _MIN_MEDIAN_LINE_LENGTH
    continues_sentence = pc.match_substring_regex(texts, r"^\p{Ll}")
    return "line" if is_wrapped and pc.mean(continues_sentence).as_py() > 0.5 else "text"


def choose_term_noun(spec: AnalysisSpec, tokenizer: Tokenizer) -> str:
    """Return the singular noun for one counted token."""
    default = "word" if tokenizer.spec.is_word_form else "term"
    return _TERM_NOUNS.get(spec.options.get("token", "words"), default)


def describe_preprocessing(spec: AnalysisSpec) -> Iterator[str]:
    """Yield one sentence for each preprocessing option that is set."""
    options = {name: value for name, value in spec.options.items() if value is not None}
    if (token := options.pop("token", "words")) in _TOKENIZER_SENTENCES:
        yield _TOKENIZER_SENTENCES[token]
    elif token != "words":
        yield f"The texts are divided into terms by the method “{_format_option(token)}”."
    for name, (default, sentence) in _OPTION_SENTENCES.items():
        value = options.pop(name, default)
        if pd.api.types.is_list_like(value) or value != default:
            yield sentence.format("the usual ones" if value is True else _format_option(value))
    if spec.exclude is not None:
        description = _format_option(spec.exclude)
        yield f"Terms that start or end with one of these words are left out: {description}."
    if spec.min_count > 1:
        yield f"A group needs {spec.min_count:,} uses of a term for a bar."
    if options:
        settings = (f"{name} is {_format_option(value)}" for name, value in options.items())
        yield f"Other settings: {'; '.join(settings)}."


def _format_option(option: Any) -> str:
    if callable(option):
        return str(getattr(option, "__name__", "a function"))
    if not pd.api.types.is_list_like(option):
        return str(option)
    return (
        ", ".join(map(str, option))
        if len(option) <= 10 and not hasattr(option, "columns")
        else f"a list of {len(option):,}"
    )
