"""Segmentation of two versions of a text for alignment, independent of their line wrapping."""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import accumulate, chain, pairwise

import numpy as np
import regex

from tidytf._arrow import buffers
from tidytf._kernels.grouping import compute_offsets
from tidytf._kernels.text_reuse import alignment
from tidytf._nlp.tokenizers import Tokenizer

# A blank line before a lower-case letter is a page break or double spacing within a sentence.
_PARAGRAPH_BREAK = regex.compile(r"\n[^\S\n]*+\n\s*+(?!\p{Ll}(?![.)]))")
_NUMBERING = regex.compile(
    r"\W*(?:(?:sec|section|art|article|chapter|title|part|clause|rule)\b\W*)?"
    r"(?:(?:\d[\d.]*+[a-z]?|[ivx]+|[a-z])\W*)?",
    regex.IGNORECASE,
)
_HYPHENATION = regex.compile(r"\b(\p{L}++)[-\xad] (\p{L}+)")
_COMPOUND = regex.compile(r"\p{L}+(?:-\p{L}+)*")
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\u3001-\u303f\u30fc\uff01-\uff65]"
_WRAPPING_SPACE = regex.compile(rf" (?:(?<=(?:\S\p{{Pd}}|{_UNSPACED}) )|(?={_UNSPACED}))")


def _collapse_whitespace(parts: list[str]) -> list[str]:
    """Return the non-blank `parts`, with one space after each run of other characters."""
    return [" ".join(words) + " " for part in parts if (words := part.split())]


def _split_sentences(texts: list[str], language: str) -> list[list[str]]:
    """Return the sentences and headings of each of `texts`."""
    paragraphs = [_collapse_whitespace(_PARAGRAPH_BREAK.split(text)) for text in texts]
    tokens = Tokenizer("sentences", to_lower=False, language=language)(
        buffers.from_python([*chain(*paragraphs)])
    ).merge_texts(compute_offsets(np.array([*map(len, paragraphs)])))
    sentences = buffers.take_strings(tokens.strings, tokens.codes).to_pylist()
    return [
        _slice_sentences("".join(parts), sentences[start:stop])
        for parts, (start, stop) in zip(paragraphs, pairwise(tokens.offsets), strict=True)
    ]


def _slice_sentences(text: str, sentences: list[str]) -> list[str]:
    """Split `text` before each of its `sentences`. Numbering stays with the sentence after it."""
    starts: list[int] = []
    end, is_boundary = 0, True
    for sentence in sentences:
        start = text.index(sentence, end)
        end = start + len(sentence)
        if starts and not any(map(str.isalnum, sentence)):
            continue  # trailing punctuation, such as the end of Markdown emphasis
        if is_boundary:
            starts.append(start)
        is_boundary = not _NUMBERING.fullmatch(sentence)
    return [text[start:stop] for start, stop in pairwise([*starts, len(text)])]


SPLITTERS: dict[str, Callable[[list[str], str], list[list[str]]]] = {
    "sentences": _split_sentences,
    "paragraphs": lambda texts, _: [
        _collapse_whitespace(regex.split(r"\n\s*\n", t)) for t in texts
    ],
    "lines": lambda texts, _: [_collapse_whitespace(text.splitlines()) for text in texts],
}
"""For each `token`, a function from texts and their language to the segments of each text."""


def encode_segments(
    pairs: list[tuple[list[str], list[str]]], word_tokenizer: Tokenizer
) -> Iterator[tuple[alignment.Segments, alignment.Segments]]:
    """Return the keys and word codes of the segments of each `(old, new)` pair of versions."""
    keys = [key for old, new in pairs for key in _build_keys(old + new)]
    tokens = word_tokenizer(buffers.from_python(keys)).with_vocabulary()
    codes = tokens.codes.tolist()
    # A segment without words gets a code of its own, so that it is similar to no other.
    words = [
        codes[start:stop] or [len(tokens.strings) + index]
        for index, (start, stop) in enumerate(pairwise(tokens.offsets.tolist()))
    ]
    bounds = pairwise(accumulate(map(len, chain(*pairs)), initial=0))
    versions = (alignment.Segments(keys[start:stop], words[start:stop]) for start, stop in bounds)
    return zip(versions, versions, strict=True)


def _build_keys(segments: list[str]) -> list[str]:
    """Return the `segments` of two versions without the spaces and hyphens of line wrapping."""
    segments = [segment.rstrip() for segment in segments]

    @cache
    def collect_words() -> set[str]:
        return set(_COMPOUND.findall(" ".join(segments)))

    def undo_hyphenation(match: regex.Match[str]) -> str:
        joined, compound = match[1] + match[2], f"{match[1]}-{match[2]}"
        return joined if joined in collect_words() and compound not in collect_words() else match[0]

    return [
        _WRAPPING_SPACE.sub("", _HYPHENATION.sub(undo_hyphenation, segment))
        if "- " in segment or not segment.isascii()
        else segment
        for segment in segments
    ]
