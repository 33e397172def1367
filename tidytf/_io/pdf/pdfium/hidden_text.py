"""Detection of characters that an opaque box hides, by rendering the page with and without them.

Rendering accounts for clipping, blend modes, masks and patterns, which bounding boxes do not.
"""

import math
import re
from collections.abc import Iterator
from typing import Any

import pypdfium2.raw as raw

from tidytf._io.pdf.pdfium.annotations import Annotation
from tidytf._io.pdf.pdfium.bindings import bind_function, get_address
from tidytf._io.pdf.pdfium.occluders import Overlaps, find_overlaps
from tidytf._io.pdf.pdfium.page_objects import Box, PageObjects, has_overlap

Pixels = Any
"""A NumPy array. Importing NumPy here would slow the start of every worker."""

_SCALE = 2  # pixels per point
_MAX_PIXELS = 4e6
_BLACK_LEVEL = 45  # lower channel values count as equal: CMYK black renders as (35, 31, 32)
_MIN_CONTRAST = 8  # per channel
_MAX_VISIBLE_FRACTION = 0.25  # of a hidden glyph's pixels; ascenders may extend past a box
_MIN_CORRELATION = 0.5  # between a word's glyphs and a graphic that depicts them
_MAX_OBSCURED_LETTERS = 2  # of a word that remains legible, as under a misplaced icon
_WHITE = 255, 255, 255, 255
_CONTROL_BACKGROUND = 97, 203, 151, 255  # contrasts with black, white and gray text


def find_hidden_characters(
    page: Any, text_page: Any, objects: PageObjects, annotations: list[Annotation]
) -> set[int]:
    """Return the indices of the characters that are invisible because of an opaque box."""
    page_box = page.get_bbox()
    overlaps = find_overlaps(objects, annotations, page_box)
    if not overlaps.text_indices:
        return set()
    get_text_object = bind_function(raw.FPDFText_GetTextObject)
    address = get_address(text_page.raw)
    owners = [get_text_object(address, index) for index in range(text_page.count_chars())]
    candidates = {objects.addresses[index] for index in overlaps.text_indices}
    whole_words = [*_iter_words(text_page)]
    words = [
        word
        for indices in whole_words
        if (word := {i: text_page.get_charbox(i) for i in indices if owners[i] in candidates})
        and has_overlap(box := _merge_boxes([*word.values()]), page_box)
        and any(has_overlap(box, other) for other in overlaps.boxes)
    ]
    if not words:
        return set()
    # PDFium extracts only the first of two identical texts, though the second may be visible.
    retained = set(owners) - candidates
    text_indices = [
        index
        for index in objects.find_indices(raw.FPDF_PAGEOBJ_TEXT)
        if objects.addresses[index] not in retained
    ]
    region = _merge_boxes([box for word in words for box in word.values()])
    hidden = _compare_renderings(_Renderer(page, region), objects, overlaps, text_indices, words)
    for indices in whole_words:
        if not hidden.isdisjoint(indices) and _is_legible(text_page, indices, hidden):
            hidden.difference_update(indices)
    return hidden


def _is_legible(text_page: Any, word: range, hidden: set[int]) -> bool:
    """Return whether `hidden` has no digit of `word`, and only a few of its letters."""
    characters = {index: chr(raw.FPDFText_GetUnicode(text_page.raw, index)) for index in word}
    alphanumeric = {index: value for index, value in characters.items() if value.isalnum()}
    obscured = [value for index, value in alphanumeric.items() if index in hidden]
    return (
        len(obscured) <= _MAX_OBSCURED_LETTERS
        and 2 * len(obscured) < len(alphanumeric)
        and not any(map(str.isdigit, obscured))
    )


def _iter_words(text_page: Any) -> Iterator[range]:
    """Return the character indices of each run without white space."""
    get_unicode, address = bind_function(raw.FPDFText_GetUnicode), get_address(text_page.raw)
    text = "".join(chr(get_unicode(address, index)) for index in range(text_page.count_chars()))
    return (range(*match.span()) for match in re.finditer(r"\S+", text))


def _merge_boxes(boxes: list[Box]) -> Box:
    lefts, bottoms, rights, tops = zip(*boxes, strict=True)
    return min(lefts), min(bottoms), max(rights), max(tops)


class _Renderer:
    """Renders one region of a page, without the page's rotation."""

    def __init__(self, page: Any, region: Box) -> None:
        left, bottom, right, top = page.get_bbox()
        margins = region[0] - left, region[1] - bottom, right - region[2], top - region[3]
        margins_with_padding = [max(margin - _SCALE, 0) for margin in margins]
        self._page = page
        self._scale = min(_SCALE, math.sqrt(_MAX_PIXELS / ((right - left) * (top - bottom))))
        self._crop = [math.floor(m * self._scale) / self._scale for m in margins_with_padding]
        self._left, self._top = left + self._crop[0], top - self._crop[3]

    def render_pixels(self, background: tuple[int, ...], *, with_annotations: bool) -> Pixels:
        """Return the pixels as an array of shape (height, width, 3)."""
        bitmap = self._page.render(
            scale=self._scale,
            rotation=-self._page.get_rotation() % 360,
            crop=self._crop,
            fill_color=background,
            draw_annots=with_annotations,
            may_draw_forms=False,
        )
        return bitmap.to_numpy()[..., :3].clip(_BLACK_LEVEL).astype("int16")

    def get_slices(self, box: Box) -> tuple[slice, slice]:
        """Return the rows and columns of the pixels in `box`, at least one of each."""
        left, right = (max(round((x - self._left) * self._scale), 0) for x in box[::2])
        bottom, top = (max(round((self._top - y) * self._scale), 0) for y in box[1::2])
        return slice(top, max(bottom, top + 1)), slice(left, max(right, left + 1))


def _find_changed_pixels(first: Pixels, second: Pixels) -> Pixels:
    is_changed = abs(first - second) > _MIN_CONTRAST
    return is_changed[..., 0] | is_changed[..., 1] | is_changed[..., 2]


def _compare_renderings(
    renderer: _Renderer,
    objects: PageObjects,
    overlaps: Overlaps,
    text_indices: list[int],
    words: list[dict[int, Box]],
) -> set[int]:
    """Return the characters of `words` that change pixels only while the graphics are inactive."""
    actual = renderer.render_pixels(_WHITE, with_annotations=True)
    objects.set_active(text_indices, False)
    visible = _find_changed_pixels(actual, renderer.render_pixels(_WHITE, with_annotations=True))
    all_text_indices = objects.find_indices(raw.FPDF_PAGEOBJ_TEXT)
    objects.set_active(all_text_indices, False)
    graphics_only = renderer.render_pixels(_WHITE, with_annotations=True)
    objects.set_active(overlaps.graphic_indices, False)
    background = renderer.render_pixels(_CONTROL_BACKGROUND, with_annotations=False)
    objects.set_active(text_indices, True)
    control = renderer.render_pixels(_CONTROL_BACKGROUND, with_annotations=False)
    objects.set_active([*overlaps.graphic_indices, *all_text_indices], True)
    drawn, hidden = _find_changed_pixels(control, background), set[int]()
    for word in words:
        slices = {index: renderer.get_slices(box) for index, box in word.items()}
        pixel_counts = {index: drawn[area].sum() for index, area in slices.items()}
        if any(pixel_counts.values()):
            is_hidden = {
                index: visible[slices[index]].sum() <= _MAX_VISIBLE_FRACTION * pixel_count
                for index, pixel_count in pixel_counts.items()
                if pixel_count
            }
            is_word_hidden = all(is_hidden.values())
            area = renderer.get_slices(_merge_boxes([*word.values()]))
            if not (is_word_hidden and _is_depicted(drawn[area], graphics_only[area])):
                hidden.update(index for index in word if is_hidden.get(index, is_word_hidden))
            continue
        # An OCR layer draws nothing. Its word is hidden if a uniform box covers the scan there.
        left, bottom, right, top = _merge_boxes([*word.values()])
        inset_x, inset_y = (right - left) / 10, (top - bottom) / 4
        area = renderer.get_slices(
            (left + inset_x, bottom + inset_y, right - inset_x, top - inset_y)
        )
        if _is_uniform(actual[area]) and (
            not _is_uniform(control[area]) or (actual[area] == _BLACK_LEVEL).all()
        ):
            hidden.update(word if actual[area].size else ())
    return hidden


def _is_depicted(glyph_mask: Pixels, pixels: Pixels) -> bool:
    """Return whether `pixels` show the shape of `glyph_mask`, as an image or outlines of it do."""
    if _is_uniform(pixels):
        return False
    lightness = pixels.mean(axis=2)
    covariance = (lightness * (glyph_mask - glyph_mask.mean())).mean()
    return bool(abs(covariance) > _MIN_CORRELATION * lightness.std() * glyph_mask.std())


def _is_uniform(pixels: Pixels) -> bool:
    return not _find_changed_pixels(pixels, pixels[:1, :1]).any()
