"""Detection of English lexicon words used as function words, which have no sentiment."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tidytf._arrow import buffers
from tidytf._arrow.dictionary_encoding import EncodedStrings
from tidytf._nlp.segmentation import SPACE_OR_HYPHEN, LocatedTokens, TokenBlock
from tidytf._utils.typing import Ints, Mask

_CONTEXT_OFFSETS = range(-3, 3)


class _Rule(NamedTuple):
    """An occurrence is a function word if its context matches `function` but not `content`.

    Both are RE2 patterns over whole words. `_` is the word itself, and `#` is punctuation or the
    start or end of the text.
    """

    function: str
    content: str = ""


_BE = r"am|is|are|was|were|be|been|\S+'(?:s|re|m)|(?:is|are|was|were)n'?t"
_ADVERB = r"\S+ly|also|still|just|always|never|even|both|all|much|quite|rather|so|very|of|not"
_SUBJECT = "i|we|you|they|who|(?:do|does|did)(?:n'?t| not)?|(?:will|won't|might|may|you'll)"
_GREETING = "morning|afternoon|evening|night"

_RULES = {
    "like": _Rule(
        "_",
        rf"(?:{_SUBJECT}|to)(?: (?:{_ADVERB}|kind of|sort of))? _|# (?:really|not) _ (?:it|the)"
        r"|(?:would|wouldn't|\S+'d) _ (?:it|him|her)|(?:people|kids|users) _ (?:it|that it)",
    ),
    "well": _Rule(
        r"(?:#|oh|ah|yeah|as|may|might|could|said|say) _"
        r"|_ (?:over|under|above|below|before|after|beyond|into|past|within|aware|ahead)",
        r"# _ (?:\S{2,}ed|done|made|built|said|put|written|thought|worth)"
        r"|(?:works?|worked|working|just|not|do|does|did) as _",
    ),
    "right": _Rule(
        "_",
        rf"(?:{_BE}|just|exactly|absolutely|quite|not|works?|worked|working|done|feels?"
        r"|(?:get|gets|got|do|does|did|doing) (?:it|this|that|things))"
        rf"(?: (?:\S+ly|so|not))? _ (?:#|about|and|but|that|to|when|for|with)"
        r"|_ (?:things?|choices?|decisions?|directions?|ways?|calls?|answers?|track|size|price)",
    ),
    "pretty": _Rule(r"_ [^#]\S*", r"_ (?:and|but|as|to|in|with)|(?:very|so|really) _|a _ \S+ #"),
    "fairly": _Rule(r"_ [^#]\S*", r"(?:treat\S*|\S{2,}ed)(?: \S+)? _|_ (?:and|by|in|with)"),
    "kind": _Rule(
        r"_ of|(?:this|that|any|some|every|what|its|their|of a|the same|the) _",
        rf"(?:{_BE}|how|so|very) _ of (?:you|him|her|them)|_ (?:words?|people|man|woman)",
    ),
    "please": _Rule("_", "(?:to|not|can't|cannot|will|won't) _"),
    "certain": _Rule(r"_ [^#]\S*", rf"(?:{_BE}|feel)(?: (?:{_ADVERB}))? _"),
    "sure": _Rule("(?:make|makes|made|making) _|# _ #"),
    "matter": _Rule("(?:no|a|the|this|that|subject) _|_ of"),
    "good": _Rule(f"# _ (?:{_GREETING})|a _ many|a _ deal (?:of|more|less)"),
    "great": _Rule("a _ many|a _ deal (?:of|more|less|about)"),
    **dict.fromkeys(["ok", "okay"], _Rule("# _")),
}


class FunctionWordDetector:
    """Applies `_RULES` to the blocks of a `LocatedTokens` that has the default normalizer."""

    def __init__(self, located: LocatedTokens) -> None:
        self._terms = located.terms
        rule_indices = pc.index_in(self._terms, buffers.from_python(_RULES))
        self._rule_indices = rule_indices.fill_null(-1).to_numpy()

    def detect_function_words(
        self, block: TokenBlock, separators: EncodedStrings, positions: Ints
    ) -> Mask:
        """Return whether the word at each of `positions` is used as a function word."""
        rule_indices = self._rule_indices[block.codes[positions]]
        candidates = np.flatnonzero(rule_indices >= 0)
        contexts = self._build_contexts(block, separators, positions[candidates])
        is_function_word = np.zeros(len(positions), bool)
        for rule_index, rule in enumerate(_RULES.values()):
            selected = np.flatnonzero(rule_indices[candidates] == rule_index)
            is_function, is_content = (
                buffers.match_regex(buffers.take_strings(contexts, selected), f" (?:{pattern}) ")
                for pattern in rule
            )
            is_function_word[candidates[selected]] = is_function & ~is_content
        return is_function_word

    def _build_contexts(
        self, block: TokenBlock, separators: EncodedStrings, positions: Ints
    ) -> pa.Array:
        """Return strings such as " # it looks _ rain # ", with `#` for words outside the clause."""
        starts_clause = block.mark_first_words()
        starts_clause[:-1] |= ~buffers.match_regex(separators.strings, f"^{SPACE_OR_HYPHEN}$")[
            separators.codes
        ]
        clauses = np.cumsum(starts_clause)
        tokens = []
        for offset in _CONTEXT_OFFSETS:
            neighbors = positions + offset
            terms = buffers.take_strings(self._terms, block.codes.take(neighbors, mode="clip"))
            is_inside = clauses.take(neighbors, mode="clip") == clauses[positions]
            is_inside &= neighbors >= 0
            token = pc.if_else(is_inside, terms, buffers.to_scalar("#"))
            tokens.append(token if offset else buffers.to_scalar("_"))
        empty = buffers.to_scalar("")
        return pc.binary_join_element_wise(empty, *tokens, empty, buffers.to_scalar(" "))
