"""The parser of search queries: AND, OR, NOT, +word, -word, "phrases" and parentheses."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

MAX_DEPTH = 32
_TOKEN = re.compile(
    r"""(?P<prefix>(?<![^\s(])[-+](?=[*#@$]?[^\W\d]|["“„(]))?
    (?: ["“„](?P<phrase>[^"“”„]*\w[^"“”„]*)["”“] | (?P<text>[()]|[^\s()"“”„]+) )""",
    re.VERBOSE,
)
_OPERATORS = ("AND", "OR", "NOT")


class Occurrence(Enum):
    """Whether a row must, may or must not match a clause."""

    REQUIRED = auto()
    OPTIONAL = auto()
    EXCLUDED = auto()


@dataclass(frozen=True)
class Word:
    """Text without white space, which may have wildcards."""

    text: str


@dataclass(frozen=True)
class Phrase:
    """Text in quotes."""

    text: str


class Clause(NamedTuple):
    """A word, a phrase or a group of clauses, with its occurrence in the enclosing group."""

    occurrence: Occurrence
    operand: Word | Phrase | list[Clause]


type _Operand = Word | Phrase | list[Clause]


class _Item(NamedTuple):
    """An operand, with the conjunction and the modifier that precede it."""

    conjunction: str | None
    modifier: Occurrence | None
    operand: _Operand


def parse_query(query: str) -> list[Clause]:
    """Parse `query`. Unbalanced parentheses are skipped, and a dangling operator is a word."""
    tokens = list(_tokenize_query(query))
    open_indices: list[int] = []
    unbalanced = set()
    for index, token in enumerate(tokens):
        if token == "(":
            open_indices.append(index)
        elif token == ")" and open_indices:
            open_indices.pop()
        elif token == ")":
            unbalanced.add(index)
    unbalanced.update(open_indices)

    stack: list[list[str | _Operand]] = [[]]
    for token in (token for index, token in enumerate(tokens) if index not in unbalanced):
        if token == "(":
            stack.append([])
        elif token != ")":
            stack[-1].append(token)
        elif group := _build_group(stack.pop()):
            stack[-1].append(group)
        if len(stack) > MAX_DEPTH + 1:
            raise ValueError(
                f"query={query!r:.60} nests parentheses more than {MAX_DEPTH} levels deep. Remove "
                "some, or use operators=False."
            )
    return _build_group(stack[0])


def _tokenize_query(query: str) -> Iterator[str | Word | Phrase]:
    """Yield the operands, and the operators and parentheses as strings."""
    for match in _TOKEN.finditer(query):
        if match["prefix"]:
            yield match["prefix"]
        if match["phrase"]:
            yield Phrase(match["phrase"].rstrip(".,;:!? "))  # American style puts these inside
        elif match["text"] in ("(", ")") or (match["text"] in _OPERATORS and not match["prefix"]):
            yield match["text"]
        elif re.search(r"[^.,;:!?*-]", match["text"]):
            yield Word(match["text"].rstrip(".,;:!?"))


def _attach_operators(tokens: list[str | _Operand]) -> list[_Item]:
    """Attach each operator to the operand that follows it."""
    items: list[_Item] = []
    pending: list[str] = []
    for token in tokens:
        if not isinstance(token, str):
            conjunction = next((name for name in pending if name in ("AND", "OR")), None)
            modifier = Occurrence.REQUIRED if "+" in pending else None
            if (pending.count("NOT") + pending.count("-")) % 2:
                modifier = Occurrence.EXCLUDED
            items.append(_Item(conjunction, modifier, token))
            pending = []
        elif token in ("AND", "OR") and not items:
            items.append(_Item(None, None, Word(token)))
        else:
            pending.append(token)
    return items + [_Item(None, None, Word(name)) for name in pending if name in _OPERATORS]


def _build_group(tokens: list[str | _Operand]) -> list[Clause]:
    """Convert the tokens between two parentheses to clauses. AND binds more tightly than OR."""
    chains: list[list[_Item]] = []  # each is a run of items joined by AND
    for item in _attach_operators(tokens):
        if item.conjunction == "AND":
            chains[-1].append(item)
        else:
            chains.append([item])
    follows_or = [chain[0].conjunction == "OR" for chain in chains] + [False]

    clauses: list[Clause] = []
    for index, chain in enumerate(chains):
        is_alternative = follows_or[index] or follows_or[index + 1]
        if len(chain) > 1:
            conjuncts = [
                Clause(item.modifier or Occurrence.REQUIRED, item.operand) for item in chain
            ]
            clauses += [Clause(Occurrence.OPTIONAL, conjuncts)] if is_alternative else conjuncts
        else:
            _, modifier, operand = chain[0]
            is_required = not is_alternative and _is_required_by_default(operand)
            default = Occurrence.REQUIRED if is_required else Occurrence.OPTIONAL
            clauses.append(Clause(modifier or default, operand))
    return clauses


def _is_required_by_default(operand: _Operand) -> bool:
    """Return whether `operand` is a phrase, or a group with a phrase or with only exclusions."""
    if not isinstance(operand, list):
        return isinstance(operand, Phrase)
    included = [
        clause.operand for clause in operand if clause.occurrence is not Occurrence.EXCLUDED
    ]
    return not included or any(map(_is_required_by_default, included))
