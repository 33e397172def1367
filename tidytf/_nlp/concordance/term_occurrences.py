"""Location of a tokenizer's terms in the raw texts, for snippets."""

from collections.abc import Callable
from functools import partial
from itertools import islice

import numpy as np
import pyarrow.compute as pc
import regex

from tidytf._arrow import buffers, interning
from tidytf._kernels.grouping import concat_ranges
from tidytf._nlp.language import Normalizer
from tidytf._nlp.matching import Matcher, PatternDictionary, PatternTrie, find_keep_matches
from tidytf._nlp.segmentation import HYPHEN, LocatedTokens, TokenBlock, Tokens, locate_tokens
from tidytf._nlp.tokenizers import Tokenizer, tokenize_words
from tidytf._utils.typing import Ints, Strings

_MAX_MATCHES_PER_TEXT = 100  # more than any snippet list needs

TermSpan = tuple[int, int, int]
"""The row of a text, and the start and end byte offsets of a term in it."""
TermFinder = Callable[[str, Ints], list[TermSpan]]
"""A function that returns the spans of a term in the specified rows."""


def create_term_finder(texts: Strings, tokenizer: Tokenizer) -> TermFinder:
    """Return a function that locates the terms of `tokenizer` in `texts`."""
    token_type = tokenizer.spec
    if not (token_type.is_word_form or token_type.joins_words or token_type.joins_hyphens):
        return lambda term, candidate_rows: _find_literal_spans(texts, term, candidate_rows)
    located = locate_tokens(texts, tokenizer.normalizer, join_hyphens=token_type.joins_hyphens)
    unit_index, keep_spans = _UnitIndex(located, tokenizer), _find_keep_spans(texts, tokenizer)

    def find_spans(term: str, candidate_rows: Ints) -> list[TermSpan]:
        if term in keep_spans:
            return _select_label_spans(keep_spans, term, candidate_rows)
        spans = unit_index.find_spans(term, candidate_rows)
        if token_type.joins_hyphens:  # words separated by punctuation are not a phrase
            spans = [span for span in spans if _is_unbroken(texts, span, term)]
        return spans or _find_literal_spans(texts, term, candidate_rows)

    return find_spans


def _is_unbroken(texts: Strings, span: TermSpan, term: str) -> bool:
    """Return whether `span` has no paragraph break and no punctuation that is not in `term`."""
    row, start, end = span
    raw = str(memoryview(texts[row].as_buffer())[start:end], "utf-8")
    extra_punctuation = set(regex.findall(r"[\p{P}\p{S}]", raw)) - set(f"{term}’‘\u2010\u2011")
    return not extra_punctuation and not regex.search(r"\n\s*\n|\W\s(?<!\s\s)|\s[^\w\s]", raw)


def _find_literal_spans(texts: Strings, term: str, candidate_rows: Ints) -> list[TermSpan]:
    """Return case-insensitive matches of `term`: at word boundaries, or else as a substring."""
    term_pattern = r"\s+".join(map(regex.escape, term.split(" "))).replace("'", "['’]")
    word_regex, substring_regex = (
        regex.compile(p, regex.I) for p in (rf"(?<![\w#@]){term_pattern}(?!\w)", term_pattern)
    )
    spans = []
    for row in candidate_rows.tolist():
        text = texts[row].as_py()
        for match in [*islice(word_regex.finditer(text), _MAX_MATCHES_PER_TEXT)] or islice(
            substring_regex.finditer(text), _MAX_MATCHES_PER_TEXT
        ):
            start = len(text[: match.start()].encode())
            spans.append((row, start, start + len(match[0].encode())))
    return spans


def _find_keep_spans(texts: Strings, tokenizer: Tokenizer) -> dict[str, list[TermSpan]]:
    """Return the spans of each term that the tokenizer option `keep` produces."""
    if (keep := tokenizer.options.get("keep")) is None:
        return {}
    terms, codes, rows, starts, ends = find_keep_matches(texts, tokenizer.normalizer, keep)
    text_starts = buffers.to_bytes(texts)[1][rows]
    spans = np.transpose([rows, starts - text_starts, ends - text_starts]).tolist()
    spans_by_term: dict[str, list[TermSpan]] = {}
    for term, (row, start, end) in zip(terms.take(codes).to_pylist(), spans, strict=True):
        spans_by_term.setdefault(term, []).append((row, start, end))
    return spans_by_term


def create_label_finder(
    texts: Strings, dictionary: PatternDictionary, normalizer: Normalizer
) -> TermFinder:
    """Return a function that locates the labels of `dictionary` as `count_matches` counts them."""
    return partial(_select_label_spans, _find_label_spans(texts, dictionary, normalizer))


def _select_label_spans(
    spans_by_label: dict[str, list[TermSpan]], label: str, candidate_rows: Ints
) -> list[TermSpan]:
    row_set = {*candidate_rows.tolist()}
    return [span for span in spans_by_label[label] if span[0] in row_set]


def _find_label_spans(
    texts: Strings, dictionary: PatternDictionary, normalizer: Normalizer
) -> dict[str, list[TermSpan]]:
    """Return the spans of the matches of each label, with overlapping matches merged."""
    located, labels = locate_tokens(texts, normalizer), dictionary.labels.to_pylist()
    matcher = Matcher(PatternTrie.from_dictionary(dictionary, "patterns", normalizer), located)
    spans_by_label: dict[str, list[TermSpan]] = {label: [] for label in labels}
    for block in located.blocks:
        matches = matcher.find_matches(block).merge_overlaps()
        text_indices = block.get_text_indices(matches.first_word)
        shift = block.text_starts[text_indices]
        columns = (
            matches.label,
            block.first_row + text_indices,
            matches.starts - shift,
            matches.ends - shift,
        )
        for label, row, start, end in np.transpose(columns).tolist():
            spans_by_label[labels[label]].append((row, start, end))
    return spans_by_label


class _UnitIndex:
    """The texts as sequences of units, the components of terms, with their byte offsets."""

    def __init__(self, located: LocatedTokens, tokenizer: Tokenizer) -> None:
        self._tokenizer, tokens = tokenizer, located.to_tokens()
        word_units = self._tokenize_units(located.raw_words)
        codes, distinct = interning.intern_strings(word_units.strings)
        self._code_by_unit = {unit: code for code, unit in enumerate(distinct.to_pylist())}
        has_unit, unit = word_units.lengths > 0, np.zeros(len(located.raw_words), codes.dtype)
        unit[has_unit] = codes[word_units.codes[word_units.offsets[:-1][has_unit]]]
        retained = np.flatnonzero(has_unit[tokens.codes])  # removed stop words have no unit

        def get_text_offsets(get_block_offsets: Callable[[TokenBlock], Ints]) -> Ints:
            parts = (
                get_block_offsets(block) - block.text_starts[:-1].repeat(np.diff(block.offsets))
                for block in located.blocks
            )
            return np.concatenate(list(parts))[retained]

        self._codes = unit[tokens.codes[retained]]
        self._offsets = np.searchsorted(retained, tokens.offsets)
        self._starts = get_text_offsets(lambda block: block.starts)
        self._ends = get_text_offsets(lambda block: block.ends)

    def _tokenize_units(self, raw_words: Strings) -> Tokens:
        """Return the unit, if any, that the tokenizer produces for each of `raw_words`."""
        tokenizer = self._tokenizer
        if tokenizer.spec.is_word_form:
            return tokenizer.tokenize_texts(raw_words)
        if tokenizer.spec.joins_words:
            return tokenize_words(
                raw_words, tokenizer.normalizer, stopwords=tokenizer.options["stopwords"]
            )
        folded = pc.replace_substring_regex(
            tokenizer.normalizer.fold_strings(raw_words), HYPHEN, "-"
        )
        return Tokens.from_single_tokens(tokenizer.normalizer.strip_elisions(folded))

    def find_spans(self, term: str, candidate_rows: Ints) -> list[TermSpan]:
        """Return the spans in `candidate_rows` whose consecutive units form `term`."""
        units = (
            [term]
            if self._tokenizer.spec.is_word_form
            else term.split(self._tokenizer.options.get("ngram_delim") or " ")
        )
        stripped_units = self._tokenizer.normalizer.strip_elisions(
            buffers.from_python(units)
        ).to_pylist()
        lengths = np.maximum(np.diff(self._offsets)[candidate_rows] - len(units) + 1, 0)
        positions = concat_ranges(self._offsets[candidate_rows], lengths)
        rows = candidate_rows.repeat(lengths)
        for step, unit in enumerate(stripped_units):
            is_match = self._codes[positions + step] == self._code_by_unit.get(unit, -1)
            positions, rows = positions[is_match], rows[is_match]
        starts, ends = self._starts[positions], self._ends[positions + len(units) - 1]
        return list(zip(rows.tolist(), starts.tolist(), ends.tolist(), strict=True))
