"""Language-specific normalization, case folding, abbreviations, stop words and stemming."""

from tidytf._nlp.language.abbreviations import JoiningRule, build_joining_rules, is_abbreviation
from tidytf._nlp.language.honorifics import PARTICLES, TITLES
from tidytf._nlp.language.iso639 import get_language_code
from tidytf._nlp.language.normalization import (
    ELIDED_ARTICLES,
    SIMPLE_CASE_LETTERS,
    Normalizer,
    strip_articles,
)
from tidytf._nlp.language.stemming import WordReducer, build_lemmatizer, build_stemmer, has_stemmer
from tidytf._nlp.language.stopwords import (
    StopWords,
    build_stopword_predicate,
    find_stopword_list,
    get_default_stopwords,
    has_stopwords,
    load_stopword_lists,
    load_tidytext_stopwords,
)
from tidytf._nlp.language.syllables import count_syllables
from tidytf._nlp.language.urls import URL_PATTERN, find_url_spans
from tidytf._nlp.language.word_lists import (
    compile_word_list,
    get_column_names,
    has_wildcard,
    normalize_word_list,
    read_word_list,
)
