"""The evaluation of a parsed query: the words that it scores, and the rows that it allows."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import reduce
from itertools import filterfalse
from typing import NamedTuple

import numpy as np

from tidytf._arrow import buffers
from tidytf._kernels.grouping import MultiMap
from tidytf._nlp.matching.matcher import Matcher
from tidytf._nlp.matching.pattern_parser import WILDCARD, parse_patterns
from tidytf._nlp.matching.query_parser import Clause, Occurrence, Phrase, Word, parse_query
from tidytf._nlp.matching.trie import PatternTrie
from tidytf._nlp.matching.wildcard_expansion import WordFormIndex
from tidytf._nlp.segmentation import LocatedTokens, TokenBlock
from tidytf._utils.typing import Ints, Mask, Strings

_MAY_HAVE_OPERATOR = re.compile(r"""["“„*]|(?<![^\s(])[-+]|\?\w|AND|OR|NOT""")
_WILDCARD_WORD = re.compile(
    r"(?<![\w*])(?=[\w*]*(?:\*|\?+[^\W\d]\w*+(?!=)))\**\w(?:[\w*]|\?+(?=[\w*]))*"
)
_HAS_WILDCARD = re.compile(r"\*|\w\?+\w")
_SINGLE_WORD = re.compile(r"[\w'’]+")


class Condition(NamedTuple):
    """A row meets it by matching one of `patterns`, or by having an index term of `words`."""

    patterns: tuple[str, ...]
    words: str


class Filter(NamedTuple):
    """A row passes with all of `required`, none of `excluded`, and one of any `alternatives`."""

    required: list[Condition | Filter]
    excluded: list[Condition | Filter]
    alternatives: list[Condition | Filter]

    def iterate_conditions(self) -> Iterator[Condition]:
        """Yield the conditions at every depth."""
        for child in self.required + self.excluded + self.alternatives:
            yield from child.iterate_conditions() if isinstance(child, Filter) else [child]


class Query(NamedTuple):
    """A parsed search query."""

    scored_text: str
    """The text whose words are scored without wildcard expansion."""
    patterns: list[str]
    """The patterns whose matching words are scored too, even if they are stop words."""
    row_filter: Filter | None

    @classmethod
    def from_string(cls, raw_query: str) -> Query:
        """Parse a query, and separate its scored words from its filter."""
        if not _MAY_HAVE_OPERATOR.search(raw_query):
            return cls(raw_query, [], None)
        clauses = parse_query(raw_query)
        words: list[str] = []
        patterns: list[str] = []
        for occurrence, operand in _iterate_scored_operands(clauses):
            if isinstance(operand, Phrase):
                words += filterfalse(_HAS_WILDCARD.search, operand.text.split())
                patterns.append(operand.text)
            else:
                words.append(_WILDCARD_WORD.sub(" ", operand.text))
                is_required = occurrence is Occurrence.REQUIRED
                patterns += [operand.text] if is_required else _WILDCARD_WORD.findall(operand.text)
        if not _restricts_rows(clauses):
            return cls(" ".join(words) if patterns else raw_query, patterns, None)
        if not patterns and not re.search(r"\w", "".join(words)):
            raise ValueError(
                f"query={raw_query!r} only says what to leave out. Add a search term, or use "
                "operators=False."
            )
        row_filter = _build_filter(clauses)
        if not _restricts_rows(
            [clause for clause in clauses if clause.occurrence is Occurrence.OPTIONAL]
        ):
            row_filter = row_filter._replace(alternatives=[])  # a hybrid hit needs no shared word
        return cls(" ".join(words), patterns, row_filter)

    @property
    def has_no_operators(self) -> bool:
        """Whether the query has no operator."""
        return not self.patterns and self.row_filter is None


def _iterate_scored_operands(
    clauses: list[Clause], *, is_negated: bool = False
) -> Iterator[tuple[Occurrence, Word | Phrase]]:
    """Yield the words and phrases that are under an even number of exclusions."""
    for occurrence, operand in clauses:
        is_excluded = is_negated != (occurrence is Occurrence.EXCLUDED)
        if isinstance(operand, list):
            yield from _iterate_scored_operands(operand, is_negated=is_excluded)
        elif not is_excluded:
            yield occurrence, operand


def _restricts_rows(clauses: list[Clause]) -> bool:
    """Return whether a row can have a scored word and still fail the clauses."""
    return any(
        occurrence is not Occurrence.OPTIONAL
        or (_restricts_rows(operand) if isinstance(operand, list) else isinstance(operand, Phrase))
        for occurrence, operand in clauses
    )


def _build_filter(clauses: list[Clause]) -> Filter:
    """Convert `clauses` to a tree of filters whose leaves are conditions."""
    children: dict[Occurrence, list[Condition | Filter]] = {member: [] for member in Occurrence}
    optional_words = []
    for occurrence, operand in clauses:
        if isinstance(operand, list):
            children[occurrence].append(_build_filter(operand))
        elif isinstance(operand, Word) and occurrence is Occurrence.OPTIONAL:
            optional_words.append(operand.text)
        else:
            has_stem = isinstance(operand, Word) and _SINGLE_WORD.fullmatch(operand.text)
            children[occurrence].append(Condition((operand.text,), operand.text * bool(has_stem)))
    if text := " ".join(optional_words):  # as one condition, which drops their stop words
        condition = Condition(tuple(_WILDCARD_WORD.findall(text)), _WILDCARD_WORD.sub(" ", text))
        children[Occurrence.OPTIONAL].append(condition)
    required = children[Occurrence.REQUIRED]
    alternatives = [] if required else children[Occurrence.OPTIONAL]
    return Filter(required, children[Occurrence.EXCLUDED], alternatives)


def expand_query_patterns(
    queries: list[Query], located: LocatedTokens, form_index: WordFormIndex
) -> Strings:
    """Return per query the corpus words that its wildcards and phrases match, one per line."""
    raw_patterns = [(i, text) for i, query in enumerate(queries) for text in query.patterns]
    patterns = parse_patterns(
        buffers.from_python([text for _, text in raw_patterns]), located.normalizer
    )
    query_words = [
        (i, word)
        for (i, _), pattern in zip(raw_patterns, patterns, strict=True)
        for word in pattern.words
        if word.strip(WILDCARD)
    ]
    term_indices, word_indices = form_index.match_words(
        [word for _, word in query_words]
    ).lookup_values(np.arange(len(located.terms)))
    expansions: list[dict[str, None]] = [{} for _ in queries]
    for word, i in zip(
        buffers.take_strings(located.raw_words, term_indices).to_pylist(),
        word_indices.tolist(),
        strict=True,
    ):
        expansions[query_words[i][0]][word] = None
    return buffers.from_python(["\n".join(sorted(expansion)) for expansion in expansions])


@dataclass(frozen=True)
class AllowedRows:
    """A query's filter, with the rows that meet each of its conditions."""

    row_filter: Filter
    rows_by_condition: Mapping[Condition, Ints]

    def __call__(self, rows: Ints) -> Mask:
        """Return whether each of `rows` passes the filter."""
        return self._match_rows(self.row_filter, rows)

    def _match_rows(self, node: Condition | Filter, rows: Ints) -> Mask:
        if isinstance(node, Condition):
            return np.isin(rows, self.rows_by_condition[node])
        masks = [self._match_rows(child, rows) for child in node.required]
        masks += [~self._match_rows(child, rows) for child in node.excluded]
        if node.alternatives:
            alternatives = (self._match_rows(child, rows) for child in node.alternatives)
            masks.append(reduce(np.logical_or, alternatives))
        return reduce(np.logical_and, masks)

    def explain_empty_result(self) -> str:
        """Return a message naming the condition that excludes all rows with the query's words."""
        for child in self.row_filter.required:
            if isinstance(child, Condition) and len(self.rows_by_condition[child]) == 0:
                return f'no row has the {"word" if child.words else "phrase"} "{child.patterns[0]}"'
        return f"no row that has its words also meets {_format_filter(self.row_filter)}"


def _format_filter(row_filter: Filter) -> str:
    """Return the filter in query syntax, which shows how the query was parsed."""

    def format_child(child: Condition | Filter) -> str:
        if isinstance(child, Filter):
            return f"({_format_filter(child)})"
        texts = [*child.words.split(), *(f'"{p}"' for p in child.patterns if p != child.words)]
        return " OR ".join(texts)

    parts = [f"+{format_child(child)}" for child in row_filter.required]
    parts += [" OR ".join(map(format_child, row_filter.alternatives))]
    return " ".join([*parts, *(f"-{format_child(child)}" for child in row_filter.excluded)]).strip()


def evaluate_filters(
    queries: list[Query],
    located: LocatedTokens,
    form_index: WordFormIndex,
    find_rows_with_words: Callable[[Strings], list[Ints]],
) -> dict[int, AllowedRows]:
    """Return a row predicate for each query that has a filter, keyed by query index.

    `find_rows_with_words` returns, for each input string, the rows that contain any of its terms.
    """
    filters = {i: item.row_filter for i, item in enumerate(queries) if item.row_filter is not None}
    conditions = list(dict.fromkeys(c for f in filters.values() for c in f.iterate_conditions()))
    raw_patterns = list(
        dict.fromkeys(text for condition in conditions for text in condition.patterns)
    )
    patterns = parse_patterns(buffers.from_python(raw_patterns), located.normalizer)
    matcher = Matcher(PatternTrie.from_patterns(patterns), located, form_index)

    def find_rows(block: TokenBlock) -> tuple[Ints, Ints]:
        matches = matcher.find_matches(block)
        return matches.label, block.first_row + block.get_text_indices(matches.first_word)

    labels, rows = map(np.concatenate, zip(*located.map_blocks(find_rows), strict=True))
    grouped = MultiMap.from_pairs(labels, rows, len(raw_patterns))
    rows_by_pattern = dict(
        zip(raw_patterns, np.split(grouped.values, grouped.offsets[1:-1]), strict=False)
    )
    word_rows = find_rows_with_words(buffers.from_python([item.words for item in conditions]))
    rows_by_condition = {
        condition: np.concatenate(
            [term_rows, *(rows_by_pattern[text] for text in condition.patterns)]
        )
        for condition, term_rows in zip(conditions, word_rows, strict=True)
    }
    return {i: AllowedRows(row_filter, rows_by_condition) for i, row_filter in filters.items()}
