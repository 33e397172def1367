"""Bidirectional reordering. PDFium's order depends on its version and on the PDF producer."""

import re
import unicodedata
from itertools import groupby, pairwise
from typing import Any

import pypdfium2.raw as raw

RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_LAM_ALEF_OR_ALLAH = re.compile("\u0644[\u0622\u0623\u0625\u0627]|\u0627?\u0644\u0644\u0647")
_WORD_GAP, _INK_GAP = 0.11, 0.16  # of the line's height


def reorder_line(text_page: Any, units: list[tuple[int, str]]) -> str:
    """Return a line in logical order, from the positions of its `(index, character)` units."""
    if _is_rotated(text_page, units[0][0]):
        return "".join(unit for _, unit in units)
    rendered = [(i, unit) for i, unit in units if not raw.FPDFText_IsGenerated(text_page, i)]
    boxes = [(text_page.get_charbox(i, loose=True), unit) for i, unit in rendered]
    return _to_logical_order(_sort_glyphs(boxes))


def _is_rotated(text_page: Any, index: int) -> bool:
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(text_page, index, matrix)
    return bool(matrix.a <= abs(matrix.b))


def _sort_glyphs(boxes: list[tuple[tuple[float, ...], str]]) -> list[str]:
    """Return the glyphs from left to right, with combining marks and a space at each word gap."""
    marks = [(box, unit) for box, unit in boxes if unicodedata.combining(unit)]
    # The position of a zero-width space is unreliable.
    letters = [(box, unit) for box, unit in boxes if unit != " " or box[2] - box[0] > 0.1]
    letters = [(box, unit) for box, unit in letters if not unicodedata.combining(unit)]
    glyphs = [
        (box, _reorder_ligature("".join(unit for _, unit in group)))
        for box, group in groupby(letters, lambda letter: letter[0])
    ]
    glyphs.sort(key=lambda glyph: _get_center_x(glyph[0]))
    for box, mark in marks if glyphs else ():
        nearest = min(
            range(len(glyphs)), key=lambda i: abs(_get_center_x(glyphs[i][0]) - _get_center_x(box))
        )
        glyphs[nearest] = glyphs[nearest][0], glyphs[nearest][1] + mark
    height = max((top - bottom for (_, bottom, _, top), _ in glyphs), default=0)
    spaced = [text for _, text in glyphs[:1]]
    for (before, _), (box, text) in pairwise(glyphs):
        # A full-height box spans the advance width. Other boxes bound only the outline.
        is_full_height = min(before[3] - before[1], box[3] - box[1]) >= height - 0.1
        min_gap = _WORD_GAP if is_full_height else _INK_GAP
        spaced += [" ", text] if box[0] - before[2] > min_gap * height else [text]
    return spaced


def _get_center_x(box: tuple[float, ...]) -> float:
    return (box[0] + box[2]) / 2


def _reorder_ligature(letters: str) -> str:
    """Undo PDFium's reversal of an Arabic ligature that has no Unicode code point."""
    is_in_order = _LAM_ALEF_OR_ALLAH.fullmatch(letters) or not RIGHT_TO_LEFT.match(letters)
    return letters if is_in_order else letters[::-1]


def _to_logical_order(glyphs: list[str]) -> str:
    """Convert `glyphs` from visual to logical order. Numbers and Latin stay left-to-right."""
    directions = {"R": "R", "AL": "R", "L": "L", "EN": "9", "AN": "9", "CS": ".", "ES": "."}
    bidi_classes = "".join(
        directions.get(unicodedata.bidirectional(glyph[0]), " ") for glyph in glyphs
    )

    def reverse_span(start: int, end: int) -> list[str]:
        units = re.compile(r"9*L(?:[^R]*L)?(?:\.?9)*|9+(?:\.9+)*|.").finditer(
            bidi_classes, start, end
        )
        return [glyph for unit in reversed([*units]) for glyph in glyphs[slice(*unit.span())]]

    if bidi_classes.count("R") >= bidi_classes.count("L"):
        ordered = reverse_span(0, len(bidi_classes))
    else:
        ordered = glyphs.copy()
        for run in re.finditer("R(?:[^L]*R)?", bidi_classes):
            ordered[slice(*run.span())] = reverse_span(*run.span())
    line = " ".join("".join(ordered).split())
    # Files store mirrored brackets in either visual or logical form.
    line = re.sub(r"(?<!\S)\)(?=\w)", "(", line)
    return re.sub(r"(?<=\w)\((?!\w)", ")", line)
