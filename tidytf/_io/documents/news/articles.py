"""The algorithm that applies a layout to the text of a download."""

import re

import regex

from tidytf._io.common import ReadOptions, Record
from tidytf._io.documents.news.dates import parse_date
from tidytf._io.documents.news.layouts import (
    COVER_SHEET,
    LAYOUTS,
    SOURCE_MARK,
    Layout,
    remove_marks,
)

_LINE_END = rf"(?:[^\S\n]*$|(?={SOURCE_MARK}))"
# The literal first character makes the search fast, which matters since every text is searched.
_ANY_BOUNDARY = re.compile(
    rf"(?m)\n[^\S\n]*+(?:{'|'.join(layout.boundary for layout in LAYOUTS.values())}){_LINE_END}"
)
_MAX_LABEL_LENGTH = 150  # of a section's or vendor's name outside the fields
_MAX_CONTENTS_ENTRY_LENGTH = 600
_MAX_COVER_LABEL_OFFSET = 2000


def split_articles(text: str, options: ReadOptions) -> list[Record]:
    """Return one record per article, or an empty list if `text` is not a news download."""
    if options.drop_boilerplate is not False and _ANY_BOUNDARY.search(f"\n{text}"):
        text = "\n".join(line.strip() for line in text.replace("\xa0", " ").split("\n"))
        for layout in LAYOUTS.values():
            if records := _apply_layout(text if layout.uses_marks else remove_marks(text), layout):
                return records
    return []


def _apply_layout(text: str, layout: Layout) -> list[Record]:
    chunks = re.split(rf"(?m)^{layout.boundary}{_LINE_END}", text)
    outer_texts = [chunks.pop(0 if layout.has_leading_boundary else -1)]
    headers = [regex.search(layout.header, chunk, regex.MULTILINE) for chunk in chunks]
    titles = [_normalize_field(header["title"]) or "" for header in headers if header]
    if 2 * len(titles) <= len(chunks):
        return []
    if headers[0]:
        outer_texts.append(chunks[0][: headers[0].start()])
    if not all(_is_cover_sheet(remove_marks(outer), titles) for outer in outer_texts):
        return []
    return [
        _parse_article(chunk, header, layout, position)._replace(
            position=position if len(chunks) > 1 else None
        )
        for position, (chunk, header) in enumerate(zip(chunks, headers, strict=True), 1)
    ]


def _is_cover_sheet(text: str, titles: list[str]) -> bool:
    """Return whether `text` is the vendor's. Otherwise the document only quotes articles."""
    collapsed = " ".join(text.split())
    if len(collapsed) <= _MAX_LABEL_LENGTH:
        return True
    is_contents = len(titles) > 1 and all(title[:30] in collapsed for title in titles)
    return bool(re.search(COVER_SHEET, text[:_MAX_COVER_LABEL_OFFSET], re.MULTILINE)) or (
        is_contents and len(collapsed) <= _MAX_CONTENTS_ENTRY_LENGTH * len(titles)
    )


def _parse_article(
    chunk: str, header: regex.Match[str] | None, layout: Layout, position: int
) -> Record:
    if not header or (position > 1 and not _is_cover_sheet(chunk[: header.start()], [])):
        problem = f"article {position} has an unknown header, so its fields are in its text."
        return Record(remove_marks(chunk).strip(), problem=problem)
    body = chunk[header.end() :]
    if trailer := regex.search(layout.trailer, body, regex.MULTILINE):
        body = body[: trailer.start()]
    body = remove_marks(re.sub(layout.body_label, "", body, count=1, flags=re.MULTILINE))
    date_text = _normalize_field(header["date"]) or ""
    date = parse_date(date_text)
    return Record(
        re.sub(r"\n{3,}", "\n\n", body).strip(),
        title=_normalize_field(header["title"]),
        source=_normalize_field(header["source"]),
        date=date,
        problem=None if date else f"article {position} has no readable date in {date_text!r}.",
    )


def _normalize_field(text: str) -> str | None:
    return " ".join(remove_marks(text).split()) or None
