"""User-supplied regular expressions: compilation, prefiltering and match spans."""

from tidytf._nlp.regex.dialect import (
    HOLD_GIL,
    compile_pattern,
    has_uppercase_reference,
    should_ignore_case,
)
from tidytf._nlp.regex.match_spans import Occurrences, find_occurrences
from tidytf._nlp.regex.prefilter import Prefilter, build_prefilter
