"""The guide's table of languages agrees with the code."""

import re
from pathlib import Path

import pytest
from helpers import import_or_skip

from tidytf._nlp.language import Normalizer, has_stemmer, has_stopwords
from tidytf._nlp.language.iso639 import _ISO_639_1, STEMMERS
from tidytf._nlp.language.stemming import _SIMPLEMMA_CODES

PAGE = (Path(__file__).parents[3] / "docs/guide/languages.md").read_text("utf-8")
ROWS = re.findall(r"(?m)^\| (.+) \| `(\w+)` \| (yes|no) \| (yes|no) \| (yes|no) \|$", PAGE)


def has_lemmas(code):
    import_or_skip("simplemma")
    # build_lemmatizer would load the dictionary of every language, which takes too long.
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    return _SIMPLEMMA_CODES.get(code, code) in SUPPORTED_LANGUAGES


@pytest.mark.parametrize(
    ("column_index", "is_supported"),
    [(2, has_stopwords), (3, lambda code: has_stemmer(Normalizer(language=code))), (4, has_lemmas)],
    ids=["stopwords", "stemmer", "lemmas"],
)
def test_documented_languages_match_source(column_index, is_supported):
    documented_codes = [row[1] for row in ROWS if row[column_index] == "yes"]
    assert sorted(documented_codes) == sorted(filter(is_supported, _ISO_639_1))


def test_documented_language_names_match_stemmer_names():
    names = {code: name.split()[0].lower() for name, code, *_ in ROWS if code in STEMMERS}
    assert names == STEMMERS
