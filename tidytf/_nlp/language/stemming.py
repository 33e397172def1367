"""Stemmers and lemmatizers by language."""

from collections.abc import Callable

from tidytf._nlp.language.iso639 import LEGACY_STEMMERS, STEMMERS
from tidytf._nlp.language.normalization import Normalizer
from tidytf._utils.optional_dependencies import import_optional
from tidytf._utils.validation import resolve_choice

WordReducer = Callable[[list[str]], list[str]]
_SIMPLEMMA_CODES = {"no": "nb", "bs": "hbs", "hr": "hbs", "sr": "hbs"}


def has_stemmer(normalizer: Normalizer) -> bool:
    """Return whether Snowball has a stemmer for the language of `normalizer`."""
    return normalizer.language_code in STEMMERS


def build_stemmer(normalizer: Normalizer) -> WordReducer:
    """Return a function that maps a list of words to their Snowball stems."""
    import Stemmer

    algorithm = normalizer.language.lower()
    if algorithm not in LEGACY_STEMMERS:
        algorithm = resolve_choice("language", normalizer.language_code, STEMMERS)
    stem_words: WordReducer = Stemmer.Stemmer(algorithm, 0).stemWords
    return stem_words


def build_lemmatizer(normalizer: Normalizer) -> WordReducer:
    """Return a function that maps a list of words, in their original case, to their lemmas."""
    lemmatize = import_optional("simplemma", extra="lemmas").lemmatize
    code = _SIMPLEMMA_CODES.get(normalizer.language_code, normalizer.language_code)
    try:
        lemmatize("a", code)
    except ValueError:
        raise ValueError(f"There are no lemmas for language={normalizer.language!r}.") from None

    def lemmatize_word(word: str) -> str:
        if code == "en" and word.endswith("'s"):
            return lemmatize_word(word.removesuffix("'s")) + "'s"
        is_contraction = code == "en" and "'" in word  # simplemma maps "won't" to "will"
        if is_contraction or not word or any(map(str.isdigit, word)):
            return word
        # In a German headline, ARBEIT is the noun and not a form of abarbeiten.
        query = word.capitalize() if code == "de" and word.isupper() else word
        lemma = str(lemmatize(query, code))
        return word if lemma == query else lemma

    return lambda words: [*map(lemmatize_word, words)]
