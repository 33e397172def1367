"""Access to the annotations of a PDF page."""

from collections.abc import Generator
from contextlib import contextmanager
from typing import Any, NamedTuple

import pypdfium2.raw as raw

from tidytf._io.pdf.pdfium.page_objects import Box

_HIDDEN_FLAGS = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW


class Annotation(NamedTuple):
    """An open annotation."""

    handle: Any
    subtype: int
    box: Box
    is_visible: bool


@contextmanager
def open_annotations(page: Any) -> Generator[list[Annotation]]:
    """Yield the annotations of `page`, except links."""
    annotations, page_handle, rect = [], page.raw, raw.FS_RECTF()
    for index in range(raw.FPDFPage_GetAnnotCount(page_handle)):
        handle = raw.FPDFPage_GetAnnot(page_handle, index)
        if (subtype := raw.FPDFAnnot_GetSubtype(handle)) == raw.FPDF_ANNOT_LINK:
            raw.FPDFPage_CloseAnnot(handle)
            continue
        raw.FPDFAnnot_GetRect(handle, rect)
        left, right = sorted((rect.left, rect.right))
        bottom, top = sorted((rect.bottom, rect.top))
        is_visible = not raw.FPDFAnnot_GetFlags(handle) & _HIDDEN_FLAGS
        annotations.append(Annotation(handle, subtype, (left, bottom, right, top), is_visible))
    try:
        yield annotations
    finally:
        for annotation in annotations:
            raw.FPDFPage_CloseAnnot(annotation.handle)
