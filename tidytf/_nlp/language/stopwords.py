"""The bundled stop word lists, and the default list of each language."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache

import numpy as np
import pyarrow.compute as pc

from tidytf._arrow import buffers
from tidytf._nlp.language.normalization import Normalizer
from tidytf._nlp.language.word_lists import compile_word_list, normalize_word_list, read_word_list
from tidytf._utils.resources import DATA_DIRECTORY, read_bundled_table
from tidytf._utils.typing import Mask, Strings

StopWords = Iterable[str] | bool | None
"""A word list, or True for the default list of the language."""

_ALIASES = {("snowball", "ga"): "ir"}  # R stores Snowball's Irish list under "ir"


def build_stopword_predicate(
    stopwords: StopWords, normalizer: Normalizer
) -> Callable[[Strings], Mask]:
    """Return a predicate for the words that the `stopwords` option removes.

    A user-supplied list is lowercased if the tokens are. The default list is case-insensitive.
    """
    if stopwords is None or stopwords is False:
        return lambda words: np.zeros(len(words), bool)
    if stopwords is not True:
        return compile_word_list(read_word_list("stopwords", stopwords), normalizer)
    lowercaser = replace(normalizer, to_lower=True)
    entries = normalize_word_list(get_default_stopwords(normalizer.language_code), lowercaser)
    return lambda words: buffers.is_in(
        words if normalizer.to_lower else lowercaser.fold_strings(words), entries
    )


def has_stopwords(code: str) -> bool:
    """Return whether any source has a stop word list for the language `code`."""
    return any(find_stopword_list(code, source) is not None for source in load_stopword_lists())


@cache
def get_default_stopwords(code: str) -> Strings:
    """Return the default stop words for the language `code`.

    This is Snowball's list, or else the first available one, with the bundled corrections applied.
    """
    code = "no" if code == "nb" else code
    lists = (find_stopword_list(code, source) for source in load_stopword_lists())
    if (entries := next((words for words in lists if words is not None), None)) is None:
        raise ValueError(
            f"There is no list of stop words for language={code!r}. Pass a custom list."
        )
    corrections: dict[str, list[str]] = {"+": [], "-": [], "=": []}
    for line in (
        (DATA_DIRECTORY / "stopword_corrections.txt").read_text(encoding="utf-8").splitlines()
    ):
        if line.startswith(f"{code} "):
            _, sign, *words = line.split()
            corrections[sign] += words
    words = [*dict.fromkeys((corrections["="] or entries.to_pylist()) + corrections["+"])]
    return buffers.from_python([word for word in words if word not in corrections["-"]])


def load_tidytext_stopwords() -> Strings:
    """Return the longer English list of `stop_words()`."""
    return buffers.combine_chunks(read_bundled_table("stop_words")["word"]).cast(buffers.STRING)


def find_stopword_list(code: str, source: str) -> Strings | None:
    """Return the list of `source` for the language `code`, or None if there is none."""
    code = "no" if code == "nb" else code
    return load_stopword_lists()[source].get(_ALIASES.get((source, code), code))


@cache
def load_stopword_lists() -> dict[str, dict[str, Strings]]:
    """Return all bundled stop word lists, keyed by source and then by language."""
    table = read_bundled_table("stopwords")
    grouped = table.group_by(["source", "language"], use_threads=False).aggregate(
        [("word", "list")]
    )
    lists: dict[str, dict[str, Strings]] = {
        source: {} for source in pc.unique(table["source"]).to_pylist()
    }
    for source, language, words in zip(
        *grouped.select(["source", "language", "word_list"]), strict=True
    ):
        lists[source.as_py()][language.as_py()] = words.values.cast(buffers.STRING)
    return lists
