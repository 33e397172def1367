"""Named-entity recognition with a spaCy pipeline or a user-defined function."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from tidytf._arrow import buffers
from tidytf._nlp.language import TITLES, find_url_spans
from tidytf._nlp.ner.coreference import Mentions
from tidytf._utils.progress import track_progress
from tidytf._utils.typing import Strings

Model = Callable[[str], Any]
"""A spaCy pipeline, or a function from a text to `(start, end, kind)` triples."""

_Entity = tuple[int, int, int, str]  # (row, start, end, label)
# Entity labels are compared by their components, so "B-DATE" and "NUMERIC_VALUE" match too.
_NUMERIC_LABEL = re.compile(
    r"(?:DATE|TIME|TEMPOR|DURAT|NUM|QUANT|PERCENT|MEASURE|MONE|CURRENC|ORDINAL|CARDINAL)[A-Z]*"
    r"|TME|TIM|TMP|DAT|DT|TI|MSR|QT|QTY|AGE|YEAR|MONTH|DAY|PERIOD|AMOUNT|PRICE|VALUE|UNIT|FREQUENCY"
)
_NAME_LABEL = re.compile(r"PERS?|PERSON|PRS|ORG[A-Z]*|LOC[A-Z]*|GPE|FAC|PROD[A-Z]*|EVENT|WORK|LAW")
_PERSON_LABELS = {"PER", "PERSON", "PRS", "PERSNAME"}
_TITLE = rf"(?:{'|'.join(sorted(TITLES))})\.?\s+"
_PERSON = re.compile(rf"(?is)\s*(?:the\s+)?(?:{_TITLE})*(.+?)(?:['’]s?)?\s*")
_NON_PERSON = re.compile(r"(?is)\s*(?:the\s+)?(.+?)(?:['’]s?)?\s*")
_LAST_TITLE = re.compile(rf"(?i)\b{_TITLE}$")
_MAX_CHUNK_LENGTH = 50_000  # characters; spaCy needs 1 GB per 100,000


def find_names_with_model(
    strings: Strings, model: Model, *, strip_url: bool
) -> tuple[Mentions, Strings]:
    """Return the name mentions that `model` finds in `strings`, and their entity labels."""
    if not callable(model):
        raise TypeError(
            f"model={model!r:.40} must be a spaCy pipeline, such as spacy.load('en_core_web_sm'), "
            "or a function from a text to (start, end, kind) triples."
        )
    records, texts = [], strings.to_pylist()
    entities = (_run_spacy if hasattr(model, "pipe") else _run_function)(texts, model)
    for row, start, end, label in _exclude_urls(entities, strings) if strip_url else entities:
        text, is_person = texts[row], label.upper() in _PERSON_LABELS
        match = (_PERSON if is_person else _NON_PERSON).fullmatch(text, start, end)
        if match and _is_name(match[1], label):
            title = _LAST_TITLE.search(text, max(match.start(1) - 20, 0), match.start(1))
            records.append((row, is_person, title[0] if title else "", match[1], label))
    rows, person_flags, *strings = zip(*records, strict=True) if records else [()] * 5
    titles, names, labels = map(buffers.from_python, strings)
    is_person_mask = np.array(person_flags, bool)
    mentions = Mentions(
        np.array(rows, np.int64),
        titles,
        names,
        is_person_mask,
        ~is_person_mask,
        is_person_mask & False,
    )
    return mentions, labels


def _exclude_urls(entities: Iterable[_Entity], texts: Strings) -> Iterator[_Entity]:
    """Yield the parts of each entity's span that are outside URLs."""
    data, byte_offsets = buffers.to_bytes(texts)
    continuation_bytes = np.flatnonzero(data & 0xC0 == 0x80)
    text_starts, url_starts, url_ends = (
        (offsets - np.searchsorted(continuation_bytes, offsets)).tolist()  # in characters
        for offsets in (byte_offsets, *find_url_spans(texts))
    )
    for row, start, end, label in entities:
        base = text_starts[row]
        overlapping = slice(
            bisect_right(url_ends, base + start), bisect_left(url_starts, base + end)
        )
        starts = [start, *(offset - base for offset in url_ends[overlapping])]
        ends = [*(offset - base for offset in url_starts[overlapping]), end]
        yield from (
            (row, *span, label) for span in zip(starts, ends, strict=True) if span[0] < span[1]
        )


def _is_name(mention: str, label: str) -> bool:
    """Return whether an entity is a name.

    A numeric or temporal `label` is excluded. With an unknown label, `mention` must have a letter.
    """
    components = re.findall("[A-Z]+", re.sub("(?<=[a-z])(?=[A-Z])", "_", label).upper())
    if any(map(_NAME_LABEL.fullmatch, components)):
        return bool(mention.strip())
    return any(map(str.isalpha, mention)) and not any(map(_NUMERIC_LABEL.fullmatch, components))


def _run_function(texts: list[str], model: Model) -> Iterator[_Entity]:
    for row, text in track_progress(enumerate(texts), len(texts)):
        yield from sorted(
            (row, *_validate_entity(triple, text)) for triple in (model(text) if text else ())
        )


def _validate_entity(triple: Any, text: str) -> tuple[int, int, str]:
    match triple:
        case [int() | np.integer() as start, int() | np.integer() as end, str() as label] if (
            0 <= start < end <= len(text)
        ):
            return int(start), int(end), label
    raise ValueError(
        f"model must return (start, end, kind) triples with character offsets. For a text of "
        f"length {len(text):,} it returned {triple!r:.80}."
    )


def _run_spacy(texts: list[str], pipeline: Any) -> Iterator[_Entity]:
    """Yield the entities that `pipeline` finds, with character offsets into the unsplit texts."""
    max_length = min(_MAX_CHUNK_LENGTH, pipeline.max_length)
    chunks = [
        (chunk, (row, start))
        for row, text in enumerate(texts)
        for start, chunk in _split_chunks(text, max_length)
    ]
    # Memory is proportional to the characters in a batch, so long chunks get small batches.
    mean_length = sum(len(chunk) for chunk, _ in chunks) // max(len(chunks), 1) + 1
    documents = pipeline.pipe(
        chunks, as_tuples=True, batch_size=min(2 * _MAX_CHUNK_LENGTH // mean_length + 1, 1000)
    )
    for document, (row, start) in track_progress(documents, len(chunks)):
        for entity in document.ents:
            yield row, start + entity.start_char, start + entity.end_char, entity.label_


def _split_chunks(text: str, max_length: int) -> Iterable[tuple[int, str]]:
    """Yield `(start, chunk)` pairs of up to `max_length`, split where a name is least likely."""
    start = 0
    while start < len(text):
        end = start + max_length
        if end < len(text):
            split_offsets = (
                text.rfind(separator, start + max_length // 2, end)
                for separator in ("\n\n", ", ", ". ", " ")
            )
            end = next((offset + 1 for offset in split_offsets if offset >= 0), end)
        yield start, text[start:end]
        start = end
