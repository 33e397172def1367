"""Concordance: the spans of matches and terms in the raw text, for `kwic` and the report."""

from tidytf._nlp.concordance.context_windows import expand_to_words, get_context_spans
from tidytf._nlp.concordance.span_removal import mark_quoted_words, remove_spans
from tidytf._nlp.concordance.term_occurrences import (
    TermFinder,
    TermSpan,
    create_label_finder,
    create_term_finder,
)
