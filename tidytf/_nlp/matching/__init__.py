"""Parsing and matching of wildcard and phrase patterns, such as `immigra*`."""

from tidytf._nlp.matching.lookup_tables import build_lookup_tables
from tidytf._nlp.matching.matcher import Matcher, Matches
from tidytf._nlp.matching.multiword import find_keep_matches, tokenize_with_phrases
from tidytf._nlp.matching.pattern_parser import (
    PatternDictionary,
    Patterns,
    has_labels,
    parse_patterns,
    read_dictionary,
)
from tidytf._nlp.matching.search_operators import (
    AllowedRows,
    Query,
    evaluate_filters,
    expand_query_patterns,
)
from tidytf._nlp.matching.term_matcher import match_term_labels
from tidytf._nlp.matching.trie import PatternTrie
from tidytf._nlp.matching.wildcard_expansion import WordFormIndex
