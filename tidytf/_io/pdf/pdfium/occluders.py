"""Geometric search for the shapes, images and annotations that may hide text on a PDF page."""

import ctypes
import math
from collections import defaultdict
from typing import NamedTuple

import pypdfium2.raw as raw

from tidytf._io.pdf.pdfium.annotations import Annotation
from tidytf._io.pdf.pdfium.page_objects import Box, Color, PageObjects, has_overlap
from tidytf._io.pdf.pdfium.scan_detection import MIN_IMAGE_COVERAGE

_MIN_SIZE = 4  # points, in width and in height; table borders and underlines are thinner
_MIN_OVERLAP = 1.5  # points
_MIN_ALPHA = 200
_MAX_COLOR_DIFFERENCE = 60  # per channel, between text and a background that may hide it
_MAX_BAR_HEIGHT = 40  # points; a taller image behind text is treated as an illustration
_MIN_SCAN_PIXELS = 100  # in width and in height
_ROW_HEIGHT = 16  # points per bucket of the spatial index
_OPAQUE_SUBTYPES = {
    raw.FPDF_ANNOT_CIRCLE,
    raw.FPDF_ANNOT_FREETEXT,
    raw.FPDF_ANNOT_HIGHLIGHT,
    raw.FPDF_ANNOT_INK,
    raw.FPDF_ANNOT_LINE,
    raw.FPDF_ANNOT_POLYGON,
    raw.FPDF_ANNOT_POLYLINE,
    raw.FPDF_ANNOT_REDACT,
    raw.FPDF_ANNOT_SQUARE,
    raw.FPDF_ANNOT_STAMP,
}


class Overlaps(NamedTuple):
    """The candidates for occlusion. Integers are indices of page objects."""

    text_indices: set[int]
    boxes: list[Box]
    """The bounding boxes of the objects and annotations that may hide those texts."""
    graphic_indices: set[int]
    """All paths, images and shadings, except the images of a scan."""


def find_overlaps(objects: PageObjects, annotations: list[Annotation], page_box: Box) -> Overlaps:
    """Find text that is drawn before a graphic that overlaps it, or on a graphic of its color."""
    graphics = objects.find_indices(
        raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_SHADING
    )
    candidates = {
        index: box
        for index, box in objects.iter_boxes(graphics)
        if box[3] - box[1] >= _MIN_SIZE <= box[2] - box[0]
    }
    candidates |= {  # annotations are drawn after all page objects
        index: annotation.box
        for index, annotation in enumerate(annotations, start=len(objects.types))
        if annotation.is_visible and annotation.subtype in _OPAQUE_SUBTYPES
    }
    overlaps = Overlaps(set(), [], set(graphics))
    if not candidates:
        return overlaps

    texts = dict(objects.iter_boxes(objects.find_indices(raw.FPDF_PAGEOBJ_TEXT)))
    scan_indices = _find_scan_images(objects, candidates, texts, page_box)
    overlaps.graphic_indices.difference_update(scan_indices)
    rows, text_colors = defaultdict(list), dict[int, Color | None]()
    for index, box in texts.items():
        for row in _get_rows(box, page_box):
            rows[row].append(index)
    for index, box in candidates.items():
        if index in scan_indices:
            continue
        nearby = {text for row in _get_rows(box, page_box) for text in rows[row]}
        covered = [text for text in nearby if has_overlap(box, texts[text], _MIN_OVERLAP)]
        object_type = objects.types[index] if index < len(objects.types) else None
        if covered and object_type == raw.FPDF_PAGEOBJ_PATH:
            if not (color := _get_opaque_color(objects, index)):
                continue
            text_colors |= {i: objects.get_color(i) for i in covered if i not in text_colors}
            covered = [i for i in covered if i < index or _is_similar(color, text_colors[i])]
        elif box[3] - box[1] > _MAX_BAR_HEIGHT:
            covered = [text for text in covered if text < index]
        if covered:
            overlaps.text_indices.update(covered)
            overlaps.boxes.append(box)
    return overlaps


def _get_rows(box: Box, page_box: Box) -> range:
    bottom, top = max(box[1], page_box[1]), min(box[3], page_box[3])
    row_height = max(_ROW_HEIGHT, (page_box[3] - page_box[1]) / 100)
    return range(int(bottom // row_height), int(top // row_height) + 1)


def _find_scan_images(
    objects: PageObjects, candidates: dict[int, Box], texts: dict[int, Box], page_box: Box
) -> set[int]:
    """Return the images that depict the page's text. OCR programs may draw that text under them.

    They fill the page, whole or in strips, or are detailed and overlap most of the text.
    """
    images = {
        i: candidates[i] for i in objects.find_indices(raw.FPDF_PAGEOBJ_IMAGE) if i in candidates
    }
    page_width, page_height = page_box[2] - page_box[0], page_box[3] - page_box[1]
    strips = {i: box for i, box in images.items() if box[2] - box[0] > page_width / 2}
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in strips.values())
    if area >= MIN_IMAGE_COVERAGE * page_width * page_height:
        return set(strips)
    width, height, indices = ctypes.c_uint(), ctypes.c_uint(), set()
    for index, box in images.items():
        raw.FPDFImageObj_GetImagePixelSize(objects.get_handle(index), width, height)
        is_detailed = min(width.value, height.value) >= _MIN_SCAN_PIXELS
        if is_detailed and box[3] - box[1] > _MAX_BAR_HEIGHT:
            overlap_count = sum(has_overlap(box, text_box) for text_box in texts.values())
            if 2 * overlap_count > len(texts):
                indices.add(index)
    return indices


def _get_opaque_color(objects: PageObjects, index: int) -> Color | None:
    """Return the color of a path's opaque fill or wide stroke, or None if it has neither."""
    handle, fill_mode, width = objects.get_handle(index), ctypes.c_int(), ctypes.c_float()
    raw.FPDFPath_GetDrawMode(handle, fill_mode, ctypes.c_int())
    if not fill_mode.value:
        raw.FPDFPageObj_GetStrokeWidth(handle, width)
        matrix = objects.get_matrix(index)
        if width.value * math.hypot(matrix.a, matrix.b) < _MIN_SIZE:
            return None
    color = objects.get_color(index, is_stroke=not fill_mode.value) or Color(0, 0, 0, 255)
    return color if color.alpha >= _MIN_ALPHA else None


def _is_similar(first: Color, second: Color | None) -> bool:
    return not second or all(abs(first[i] - second[i]) <= _MAX_COLOR_DIFFERENCE for i in range(3))
