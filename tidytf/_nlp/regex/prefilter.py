"""An RE2 prefilter that excludes text which a user-supplied regular expression cannot match.

The `regex` package determines every match, but it is slow and single-threaded. A pattern in a
common subset of its syntax is parsed here, and `regex` is queried for the characters that each atom
accepts. Any other pattern has no prefilter, and runs on all of the text.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

from tidytf._arrow import buffers
from tidytf._nlp.segmentation import scanner
from tidytf._utils import parallel
from tidytf._utils.typing import Bytes, Mask, Spans, Strings

_SYNTAX_ELEMENT = regex.compile(
    r"""(?xs)
    (?P<noop>\(\?u\))
    | (?P<edge>\\[bB])
    | (?P<anchor>\(\?w:[$^]\) | \\[AZ])
    | (?P<atom>
        \(\?w:\.\) | (?P<set>\[\^?\]?(?:\\.|(?&set)|[^]])*+\])
        | \\(?:[wWdDsStnr\W] | [pP]\{[^}]*\} | [pP][A-Z] | u[0-9a-fA-F]{4} | x[0-9a-fA-F]{2})
        | [^][\\(){}|*+?]
    )
    | (?P<repeat>[*+?] | \{[0-9]+(?:,[0-9]*)?\})[+?]?
    | (?P<group>\((?:\?: | (?![?*])))
    | [)|]
    """
)
_ASCII_LITERAL = regex.compile(r"(?a)[ -\-/-~]|\\[[:punct:] ]")
_MIN_LITERAL_LENGTH = 3  # a shorter literal excludes too few texts
_SAMPLE_BYTES, _MIN_BYTES_PER_CANDIDATE = 1 << 16, 32
_MAX_RANGES = 16  # a class with more ranges is assumed to match any non-ASCII character
_I_VARIANTS = {*"iIıİ"}
# Code points below this, which covers most alphabets, are tested. Higher ones are assumed to match.
_ALPHABET_SIZE = 0x800
_ALPHABET = "".join(map(chr, range(_ALPHABET_SIZE)))


@dataclass(frozen=True)
class Prefilter:
    """Necessary conditions for a pattern to match, which are cheap to test."""

    relaxed_pattern: str
    """An RE2 pattern that matches a superset of the original's matches, in any letter case."""
    non_capturing_pattern: str
    separators: bytes
    """The ASCII characters that the pattern treats like the end of the text."""
    literal: str
    """The longest run of ASCII characters that every match contains, in lowercase."""

    @property
    def is_single_line(self) -> bool:
        """Whether the newline is a separator, as `choose_pretokenizer` requires."""
        return b"\n" in self.separators

    def mark_candidates(self, texts: Strings) -> Mask:
        """Return a mask that is True for all `texts` with a match, and False for most others."""
        if len(self.literal) < _MIN_LITERAL_LENGTH:
            return buffers.match_regex(texts, self.relaxed_pattern)
        return np.concatenate(parallel.map_blocks(self._mark_literal, buffers.split_texts(texts)))

    def _mark_literal(self, texts: Strings) -> Mask:
        """Mark the `texts` with `literal`, which RE2 finds by memchr, or with a special fold."""
        data, offsets = buffers.to_bytes(texts)
        positions = np.flatnonzero(data >= 0x80)
        non_ascii = buffers.from_bytes(data[positions], np.searchsorted(positions, offsets))
        return buffers.match_regex(
            pc.ascii_lower(texts), buffers.escape_regex(self.literal)
        ) | buffers.match_regex(non_ascii, _build_special_fold_class())

    def choose_pretokenizer(self, texts: Strings) -> Callable[[Bytes], Spans]:
        """Return a function from lines of `texts` to the spans between separators that may match.

        If candidates are dense in a sample, it is faster to return all such spans.
        """
        sample = buffers.to_bytes(texts)[0][:_SAMPLE_BYTES]
        if len(self._find_candidate_spans(sample)[0]) * _MIN_BYTES_PER_CANDIDATE > len(sample):
            return lambda lines: scanner.find_runs(~scanner.is_in_set(lines, self.separators))
        return self._find_candidate_spans

    def _find_candidate_spans(self, data: Bytes) -> Spans:
        """Enclose each candidate in bytes that are invalid in UTF-8, and return their offsets."""
        context = f"[^{buffers.escape_regex(self.separators.decode())}]*"
        marked = pc.replace_substring_regex(
            buffers.from_bytes(data, np.array([0, len(data)])),
            context + self.relaxed_pattern + context,
            b"\xff\\0\xff",
        )
        markers = np.flatnonzero(buffers.to_bytes(marked)[0] == 0xFF)
        starts, ends = (markers - np.arange(len(markers))).reshape(-1, 2).T
        return starts[starts < ends], ends[starts < ends]


@lru_cache(64)
def build_prefilter(pattern: regex.Pattern[str]) -> Prefilter | None:
    """Return the prefilter of a `pattern` from `compile_pattern`, or None if unsupported."""
    elements = list(_SYNTAX_ELEMENT.finditer(pattern.pattern))
    if "".join(element[0] for element in elements) != pattern.pattern:
        return None
    relaxed_parts, significant = [], set[str]()
    for element in elements:
        if element["atom"]:
            accepted = _get_accepted_strings(element["atom"], pattern.flags)
            relaxed_parts.append(_relax_atom(element["atom"], pattern.flags))
            significant.update(*(s if len(s) == 1 else s + s.upper() for s in accepted))
        elif element["edge"] or element["anchor"]:
            relaxed_parts.append("(?:)")
            significant.update(regex.findall(r"\w", _ALPHABET) if element["edge"] else _ALPHABET)
        elif element["repeat"]:  # to RE2, {04} is a literal
            relaxed_parts.append(regex.sub(r"\b0+\B", "", element["repeat"]))
        elif not element["noop"]:
            relaxed_parts.append(element[0])
    relaxed_pattern = f"(?:{''.join(relaxed_parts)}|{_build_special_fold_class()})"
    try:
        buffers.match_regex(buffers.from_python([""]), relaxed_pattern)
    except pa.ArrowInvalid:  # RE2 rejects some patterns, such as over 1,000 repetitions
        return None
    return Prefilter(
        relaxed_pattern,
        "".join("(?:" if element["group"] else element[0] for element in elements),
        bytes(byte for byte in range(0x80) if chr(byte) not in significant),
        _find_required_literal(elements),
    )


def _find_required_literal(elements: list[regex.Match[str]]) -> str:
    """Return the longest run of literals that is outside any group, alternation or repetition."""
    runs, depth = [""], 0
    for element in elements:
        depth += bool(element["group"]) - (element[0] == ")")
        if element[0] == "|" and depth == 0:
            return ""
        if element["repeat"]:
            runs[-1] = runs[-1][:-1]
        if depth == 0 and element["atom"] and _ASCII_LITERAL.fullmatch(element[0]):
            runs[-1] += element[0][-1].lower()
        elif not element["noop"]:
            runs.append("")
    return max(runs, key=len)


@lru_cache(256)
def _get_accepted_strings(atom: str, flags: int) -> list[str]:
    """Return the characters of `_ALPHABET` and the multi-character folds that `atom` matches."""
    accepted = [
        *filter(
            regex.compile(atom, flags).fullmatch, [*_ALPHABET, *_get_multichar_folds().values()]
        )
    ]
    # Inside a word, though not in isolation, `regex` treats all variants of "i" as equal.
    has_i_variant = flags & regex.IGNORECASE and not _I_VARIANTS.isdisjoint(accepted)
    return [*accepted, *_I_VARIANTS] if has_i_variant else accepted


@cache
def _get_multichar_folds() -> dict[str, str]:
    """Return the case folds longer than one character, such as ß to ss. The last is U+FB17."""
    return {c: c.casefold() for c in map(chr, range(0xFB18)) if len(c.casefold()) > 1}


@cache
def _build_special_fold_class() -> str:
    """Return an RE2 class of the characters that fold to several characters, or to ASCII."""
    return f"[{buffers.escape_regex(''.join([*_get_multichar_folds(), *'ıſ\u212a']))}]"


@lru_cache(256)
def _relax_atom(atom: str, flags: int) -> str:
    """Return an RE2 pattern for all that `atom` accepts, also before lowercasing.

    RE2's case-insensitive flag and classes of many ranges take milliseconds to compile, on every
    call, so this avoids both.
    """
    accepted = _get_accepted_strings(atom, flags)
    folded = {*"".join(accepted).casefold()}
    folds = (character.casefold()[0] for character in _ALPHABET)
    is_member = np.pad([fold in folded or ord(fold) >= _ALPHABET_SIZE for fold in folds], 1)
    spans = (np.array(scanner.find_runs(is_member)).T - 1).tolist()
    wildcard_start = _ALPHABET_SIZE if len(spans) <= _MAX_RANGES else 0x80
    members = "".join(
        rf"\x{{{start:x}}}-\x{{{end - 1:x}}}" for start, end in [*spans, (wildcard_start, 0x110000)]
    )
    return f"(?:[{members}]{'+' * any(len(string) > 1 for string in accepted)})"
