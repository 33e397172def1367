"""Detection of pages that require OCR."""

import re
from typing import Any

import pypdfium2.raw as raw

_UNMAPPED = re.compile("[\0-\x08\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]")
_MAX_UNMAPPED_FRACTION = 0.3  # of a page; bullets and formulas make far less
_MIN_LOWERCASE_FRACTION = 0.3  # of a page; prose has 0.8
_SAMPLE_SIZE = 20  # characters sampled for Unicode map errors
_MAX_STAMP_LENGTH = 200  # characters: no more than a court's header or a serial number on a scan
MIN_IMAGE_COVERAGE = 0.7  # of the page area


def has_unmapped_font(text: str, text_page: Any) -> bool:
    """Return whether `text` consists of glyph ids, from a font with no Unicode map."""
    char_count = raw.FPDFText_CountChars(text_page)
    sample = range(0, char_count, char_count // _SAMPLE_SIZE + 1)
    unmapped_count = sum(raw.FPDFText_HasUnicodeMapError(text_page.raw, i) == 1 for i in sample)
    head = "".join(text[: 50 * _SAMPLE_SIZE].split())
    if len(_UNMAPPED.findall(head)) > _MAX_UNMAPPED_FRACTION * len(head) > 0:
        return len(_UNMAPPED.findall(text)) > _MAX_UNMAPPED_FRACTION * len("".join(text.split()))
    # TeX's bitmap fonts have no map either, but their glyphs are numbered as in ASCII.
    min_lowercase = _MIN_LOWERCASE_FRACTION * len(head)
    return 2 * unmapped_count > len(sample) and len(re.findall("[a-z]", head)) < min_lowercase


def is_scanned_page(text: str, page: Any) -> bool:
    """Return whether `page` has an image and no text, or is mostly images with little text."""
    if len(text) >= _MAX_STAMP_LENGTH:
        return False
    areas, (width, height) = [], page.get_size()
    for page_object in page.get_objects(
        [raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_FORM], max_depth=1
    ):
        nested_images = page.get_objects([raw.FPDF_PAGEOBJ_IMAGE], form=page_object)
        if page_object.type == raw.FPDF_PAGEOBJ_IMAGE or next(nested_images, None):
            left, bottom, right, top = page_object.get_bounds()
            areas.append((right - left) * (top - bottom))
    return bool(areas) and (not text.strip() or sum(areas) >= MIN_IMAGE_COVERAGE * width * height)
