"""Detection of text watermarks on a PDF page."""

import ctypes
import math

import pypdfium2.raw as raw

from tidytf._io.pdf.pdfium.page_objects import PageObjects, has_overlap

_MIN_FONT_SIZE = 24  # points; the slanted labels of charts and maps are smaller
_MIN_ANGLE = 20  # degrees from the nearest axis
_MIN_LIGHTNESS = 150  # of each channel, on a white page
_MIN_OVERLAP = 4  # points


def find_watermarks(objects: PageObjects) -> list[int]:
    """Return the large text objects that are diagonal, or are pale and overlap small dark text."""
    boxes = dict(objects.iter_boxes(objects.find_indices(raw.FPDF_PAGEOBJ_TEXT)))
    sizes = {index: min(box[2] - box[0], box[3] - box[1]) for index, box in boxes.items()}

    def is_watermark(index: int) -> bool:
        matrix, font_size = objects.get_matrix(index), ctypes.c_float()
        raw.FPDFTextObj_GetFontSize(objects.get_handle(index), font_size)
        if font_size.value * math.hypot(matrix.c, matrix.d) < _MIN_FONT_SIZE:
            return False
        if _MIN_ANGLE <= math.degrees(math.atan2(matrix.b, matrix.a)) % 90 <= 90 - _MIN_ANGLE:
            return True
        return _is_pale(objects, index) and any(
            2 * sizes[other] < sizes[index]
            and has_overlap(boxes[index], box, _MIN_OVERLAP)
            and not _is_pale(objects, other)
            for other, box in boxes.items()
        )

    return [
        index for index, size in sizes.items() if size > _MIN_FONT_SIZE / 2 and is_watermark(index)
    ]


def _is_pale(objects: PageObjects, index: int) -> bool:
    if not (color := objects.get_color(index)):
        return False
    return 255 - (255 - min(color[:3])) * color.alpha / 255 >= _MIN_LIGHTNESS
