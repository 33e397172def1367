"""tidytext's shorthands: `unnest_tokens` with the token filled in, and R's argument order."""

from typing import Any

import pandas as pd

from tidytf._utils.typing import Label, Labels
from tidytf._verbs.unnest import unnest_tokens


def unnest_ngrams(
    frame: pd.DataFrame,
    output: Labels,
    input: Label,
    n: int = 3,
    n_min: int | None = None,
    ngram_delim: str = " ",
    **options: Any,
) -> pd.DataFrame:
    """Split texts into word n-grams.

    Parameters
    ----------
    {texts}
    n : int
        The maximum number of words in a token.
    n_min : int, optional
        The minimum number. By default the same as `n`.
    ngram_delim : str
        The separator between the words.
    **options
        `stopwords`, a list to remove first or True; and `to_lower`, `drop`, `collapse`,
        `position`, `language` and the other options of `unnest_tokens`.

    {tokens}

    See Also
    --------
    unnest_tokens : The general form.
    unnest_skip_ngrams : N-grams that may skip words.

    Examples
    --------
    >>> post = pd.DataFrame({"text": ["Bus fares rise"]})
    >>> post.tidytf.unnest_ngrams("token", "text", n=2)["token"].tolist()
    ['bus fares', 'fares rise']
    """
    return unnest_tokens(
        frame, output, input, "ngrams", n=n, n_min=n_min, ngram_delim=ngram_delim, **options
    )


def unnest_skip_ngrams(
    frame: pd.DataFrame,
    output: Labels,
    input: Label,
    n_min: int = 1,
    n: int = 3,
    k: int = 1,
    **options: Any,
) -> pd.DataFrame:
    """Split texts into skip-grams: n-grams that may skip words.

    Parameters
    ----------
    {texts}
    n_min : int
        The minimum number of words in a token.
    n : int
        The maximum number of words in a token.
    k : int
        The maximum number of words to skip between one word and the next.
    **options
        `stopwords`, a list to remove first or True; and `to_lower`, `drop`, `collapse`,
        `position`, `language` and the other options of `unnest_tokens`.

    {tokens}

    See Also
    --------
    unnest_tokens : The general form.
    unnest_ngrams : Contiguous n-grams.

    Examples
    --------
    >>> post = pd.DataFrame({"text": ["Bus fares rise"]})
    >>> post.tidytf.unnest_skip_ngrams("token", "text", n_min=2, n=2)["token"].tolist()
    ['bus fares', 'bus rise', 'fares rise']
    """
    return unnest_tokens(frame, output, input, "skip_ngrams", n_min=n_min, n=n, k=k, **options)


def unnest_characters(
    frame: pd.DataFrame,
    output: Label,
    input: Label,
    strip_non_alphanum: bool = True,
    **options: Any,
) -> pd.DataFrame:
    """Split texts into characters, each with its accents.

    Parameters
    ----------
    {texts}
    strip_non_alphanum : bool
        Exclude punctuation and white space.
    {unnest_options}

    {tokens}

    See Also
    --------
    unnest_tokens : The general form.
    unnest_character_shingles : Character n-grams.

    Examples
    --------
    >>> post = pd.DataFrame({"text": ["Café!"]})
    >>> post.tidytf.unnest_characters("token", "text")["token"].tolist()
    ['c', 'a', 'f', 'é']
    """
    return unnest_tokens(
        frame, output, input, "characters", strip_non_alphanum=strip_non_alphanum, **options
    )


def unnest_character_shingles(
    frame: pd.DataFrame,
    output: Label,
    input: Label,
    n: int = 3,
    n_min: int | None = None,
    strip_non_alphanum: bool = True,
    **options: Any,
) -> pd.DataFrame:
    """Split texts into character n-grams (shingles).

    Parameters
    ----------
    {texts}
    n : int
        The maximum number of characters in a token.
    n_min : int, optional
        The minimum number. By default the same as `n`.
    strip_non_alphanum : bool
        Exclude punctuation and white space.
    {unnest_options}

    {tokens}

    See Also
    --------
    unnest_tokens : The general form.
    unnest_characters : Single characters.

    Examples
    --------
    >>> post = pd.DataFrame({"text": ["Fares"]})
    >>> post.tidytf.unnest_character_shingles("token", "text")["token"].tolist()
    ['far', 'are', 'res']
    """
    return unnest_tokens(
        frame,
        output,
        input,
        "character_shingles",
        n=n,
        n_min=n_min,
        strip_non_alphanum=strip_non_alphanum,
        **options,
    )


def unnest_sentences(
    frame: pd.DataFrame,
    output: Label,
    input: Label,
    strip_punct: bool = False,
    **options: Any,
) -> pd.DataFrame:
    """Split texts into sentences. An abbreviation does not end a sentence.

    Parameters
    ----------
    {texts}
    strip_punct : bool
        Exclude punctuation.
    **options
        `abbreviations`, a list to use in place of the language's; and `to_lower`, `drop`,
        `collapse`, `position`, `language` and the other options of `unnest_tokens`.

    {tokens}

    See Also
    --------
    unnest_tokens : The general form.
    unnest_paragraphs : Larger parts.

    Examples
    --------
    >>> post = pd.DataFrame({"text": ["Ask Dr. Ward. She knows."]})
    >>> post.tidytf.unnest_sentences("token", "text")["token"].tolist()
    ['ask dr. ward.', 'she knows.']
    """
    return unnest_tokens(frame, output, input, "sentences", strip_punct=strip_punct, **options)


def unnest_lines(frame: pd.DataFrame, output: Label, input: Label, **options: Any) -> pd.DataFrame:
    r"""Split texts into their lines that are not empty.

    Parameters
    ----------
    {texts}
    {unnest_options}

    {tokens}

    See Also
    --------
    unnest_tokens : The general form.
    unnest_paragraphs : Splits only at blank lines.

    Examples
    --------
    >>> post = pd.DataFrame({"text": ["Fares\n\nrise"]})
    >>> post.tidytf.unnest_lines("token", "text")["token"].tolist()
    ['fares', 'rise']
    """
    return unnest_tokens(frame, output, input, "lines", **options)


def unnest_paragraphs(
    frame: pd.DataFrame,
    output: Label,
    input: Label,
    paragraph_break: str = "\n\n",
    **options: Any,
) -> pd.DataFrame:
    r"""Split texts into paragraphs, each on one line.

    Parameters
    ----------
    {texts}
    paragraph_break : str
        The separator between paragraphs.
    {unnest_options}

    {tokens}

    See Also
    --------
    unnest_tokens : The general form.
    unnest_lines : Splits at every line break.

    Examples
    --------
    >>> post = pd.DataFrame({"text": ["Fares\nrise.\n\nIn May."]})
    >>> post.tidytf.unnest_paragraphs("token", "text")["token"].tolist()
    ['fares rise.', 'in may.']
    """
    return unnest_tokens(
        frame, output, input, "paragraphs", paragraph_break=paragraph_break, **options
    )


def unnest_regex(
    frame: pd.DataFrame, output: Label, input: Label, pattern: str = r"\s+", **options: Any
) -> pd.DataFrame:
    """Split texts at each match of a pattern.

    Parameters
    ----------
    {texts}
    pattern : str
        A regular expression for the separator between tokens.
    {unnest_options}

    {tokens}

    See Also
    --------
    unnest_tokens : The general form.
    kwic : Shows the matches of a pattern in context.

    Examples
    --------
    >>> post = pd.DataFrame({"text": ["bus; tram;rail"]})
    >>> post.tidytf.unnest_regex("token", "text", "; ?")["token"].tolist()
    ['bus', 'tram', 'rail']
    """
    return unnest_tokens(frame, output, input, "regex", pattern=pattern, **options)


def unnest_ptb(frame: pd.DataFrame, output: Label, input: Label, **options: Any) -> pd.DataFrame:
    """Split texts into Penn Treebank tokens, which include clitics and punctuation.

    Parameters
    ----------
    {texts}
    {unnest_options}

    {tokens}

    See Also
    --------
    unnest_tokens : The general form.
    unnest_tweets : Keeps tags and links whole.

    Examples
    --------
    >>> post = pd.DataFrame({"text": ["Don't wait!"]})
    >>> post.tidytf.unnest_ptb("token", "text")["token"].tolist()
    ['do', "n't", 'wait', '!']
    """
    return unnest_tokens(frame, output, input, "ptb", **options)


def unnest_tweets(frame: pd.DataFrame, output: Label, input: Label, **options: Any) -> pd.DataFrame:
    """Split texts into words, #tags, @names, links and emoji.

    Parameters
    ----------
    {texts}
    **options
        `stopwords`, a list to remove first or True; and `to_lower`, `drop`, `collapse`,
        `position`, `language` and the other options of `unnest_tokens`.

    {tokens}

    See Also
    --------
    unnest_tokens : The general form.
    unnest_ptb : Keeps punctuation.

    Examples
    --------
    >>> post = pd.DataFrame({"text": ["Ask @Ward about #BusFares!"]})
    >>> post.tidytf.unnest_tweets("token", "text")["token"].tolist()
    ['ask', '@ward', 'about', '#busfares']
    """
    return unnest_tokens(frame, output, input, "tweets", **options)
