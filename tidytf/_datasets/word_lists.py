"""Stop words, and words that modify sentiment."""

from typing import Literal

import pandas as pd

from tidytf._arrow import buffers
from tidytf._datasets import to_frame
from tidytf._nlp.language import find_stopword_list, get_language_code, load_stopword_lists
from tidytf._pandas import construction
from tidytf._utils.resources import read_bundled_table
from tidytf._utils.validation import format_names, resolve_choice


def stop_words() -> pd.DataFrame:
    """Return the 1,149 English stop words of tidytext, from three lists.

    Returns
    -------
    DataFrame
        `word` and `lexicon`.

    See Also
    --------
    get_stopwords : Other languages.
    remove_stopwords : Uses such a list.

    Examples
    --------
    >>> tidytf.stop_words().tidytf.count("lexicon")
        lexicon    n
    0     SMART  571
    1      onix  404
    2  snowball  174
    """
    return to_frame(read_bundled_table("stop_words"))


def nma_words() -> pd.DataFrame:
    """Return English negators, modals and adverbs.

    Returns
    -------
    DataFrame
        `word` and `modifier`.

    See Also
    --------
    get_sentiments : The words that they modify.

    Examples
    --------
    >>> tidytf.nma_words().head(1)
         word modifier
    0  cannot  negator
    """
    return to_frame(read_bundled_table("nma_words"))


def get_stopwords(
    language: str = "en", source: Literal["snowball", "smart", "nltk", "stopwords-iso"] = "snowball"
) -> pd.DataFrame:
    """Return the stop words of a language, as R has them.

    Parameters
    ----------
    language : str
        An ISO 639-1 code, such as "fr", or Snowball's name, such as "french".
    source : {"snowball", "smart", "nltk", "stopwords-iso"}
        The source of the list. The last has the most languages.

    Returns
    -------
    DataFrame
        `word` and `lexicon`.

    See Also
    --------
    remove_stopwords : Uses such a list.

    Examples
    --------
    >>> tidytf.get_stopwords("de").head(1)
       word   lexicon
    0  aber  snowball
    """
    available = resolve_choice("source", source, load_stopword_lists())
    code = (
        language
        if isinstance(language, str) and language in available
        else get_language_code(language)
    )
    if (words := find_stopword_list(code, source)) is None:
        other_sources = [
            other_source
            for other_source in load_stopword_lists()
            if find_stopword_list(code, other_source) is not None
        ]
        raise ValueError(
            f"source={source!r} has no list for language={language!r}. It has "
            f"{format_names(sorted(available), max_count=60)}."
            + (f" For {language!r}, use source={other_sources[0]!r}." if other_sources else "")
        )
    return construction.build_frame(
        [
            construction.build_strings(words, "word"),
            construction.build_strings(buffers.from_python([source] * len(words)), "lexicon"),
        ]
    )


def parts_of_speech() -> pd.DataFrame:
    """Return Moby's English words with their parts of speech. A word may have several.

    Returns
    -------
    DataFrame
        `word` and `pos`.

    See Also
    --------
    nma_words : Negators, modals and adverbs.

    Examples
    --------
    >>> tidytf.parts_of_speech().query("word == 'bus'")["pos"].tolist()
    ['Noun', 'Verb (usu participle)']
    """
    return to_frame(read_bundled_table("parts_of_speech"))
