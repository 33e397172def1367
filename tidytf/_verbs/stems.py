"""`bind_stems`."""

import re

import pandas as pd
import pyarrow.compute as pc

from tidytf._arrow import buffers, dictionary_encoding
from tidytf._arrow.dictionary_encoding import EncodedStrings
from tidytf._nlp.language import Normalizer, build_stemmer
from tidytf._pandas import columns, construction
from tidytf._utils.typing import Label, Strings

_HYPHENS = "\u2010\u2011-"
_NON_WORD_PATTERN = rf"[\s\pZ@#:{_HYPHENS}]|^www\."
_IDENTIFIER_OR_WORD = re.compile(
    rf"(?<!\S)(?:[@#]|www\.|\S*?(?:://|@))\S*|(?P<word>[^\s{_HYPHENS}]+)"
)


def bind_stems(frame: pd.DataFrame, term: Label, *, language: str = "en") -> pd.DataFrame:
    """Add the column `stem`, with the Snowball stem of each term.

    Stems are in lowercase, as with `token="word_stems"`. Each word of a phrase or of a hyphenated
    compound is stemmed, and the separators are kept. Hashtags, mentions, e-mail addresses and URLs
    are only lowercased.

    Parameters
    ----------
    frame : DataFrame
    term : label
        The column of words or phrases. A missing term has a missing stem.
    language : str
        An ISO 639-1 code, such as "fr", or Snowball's name, such as "french".

    Returns
    -------
    DataFrame
        The same rows, with `stem`.

    See Also
    --------
    unnest_tokens : Splits texts into stems with `token="word_stems"`.

    Examples
    --------
    >>> terms = pd.DataFrame({"term": ["Policies", "voting rights", "c++"]})
    >>> terms.tidytf.bind_stems("term")
                term        stem
    0       Policies      polici
    1  voting rights  vote right
    2            c++         c++
    """
    normalizer = Normalizer(language=language)
    stem_words = build_stemmer(normalizer)

    def stem_single_words(words: Strings) -> Strings:
        return buffers.from_python(stem_words(words.to_pylist()))

    def stem_match(match: re.Match[str]) -> str:
        return stem_words([match[0]])[0] if match["word"] else match[0]

    codes, terms = dictionary_encoding.factorize(
        columns.to_strings(columns.get_column(frame, term, "term"), "term")
    )
    stems = normalizer.fold_strings(buffers.fill_nulls(terms, ""))
    is_word = ~buffers.match_regex(stems, _NON_WORD_PATTERN)
    stems = buffers.transform_where(stems, is_word, stem_single_words)
    stems = buffers.map_where(
        stems, ~is_word, lambda phrase: _IDENTIFIER_OR_WORD.sub(stem_match, phrase)
    )
    stems = pc.if_else(terms.is_valid(), stems, None)
    stem_column = construction.build_strings(
        dictionary_encoding.decode(EncodedStrings(codes, stems)), "stem"
    )
    return construction.assign_columns(frame, {"stem": stem_column})
