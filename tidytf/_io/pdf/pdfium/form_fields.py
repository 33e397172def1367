"""Extraction of form field values and FreeText (typewriter) annotations."""

from collections.abc import Callable
from typing import Any

import pypdfium2.raw as raw

from tidytf._io.pdf.pdfium.annotations import Annotation
from tidytf._io.pdf.pdfium.lines import Line, get_relative_height

_LABEL_OFFSET = 0.02  # maximum distance from a field's top down to its label, in page heights
_CHOICE_TYPES = (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
_PASSWORD_FIELD = 1 << 13


def read_form_fields(form: Any, page: Any, annotations: list[Annotation]) -> list[Line]:
    """Return `(value, label_height)` for each visible, non-empty field in `annotations`."""
    fields = []
    for field, subtype, box, is_visible in annotations:
        value = ""
        if subtype == raw.FPDF_ANNOT_FREETEXT:
            value = _read_utf16_string(raw.FPDFAnnot_GetStringValue, field, b"Contents")
        elif subtype == raw.FPDF_ANNOT_WIDGET:
            raw.FORM_OnAfterLoadPage(page, form)  # loads fields that no form lists
            value = _get_field_value(form, field)
        if value.strip() and is_visible:
            top = max(get_relative_height(page, *corner) for corner in (box[:2], box[2:]))
            fields.append(("\n".join(value.strip().splitlines()), top - _LABEL_OFFSET))
    raw.FORM_OnBeforeClosePage(page, form)
    return fields


def _get_field_value(form: Any, field: Any) -> str:
    if (field_type := raw.FPDFAnnot_GetFormFieldType(form, field)) in _CHOICE_TYPES:
        options = range(raw.FPDFAnnot_GetOptionCount(form, field))
        if selected := [i for i in options if raw.FPDFAnnot_IsOptionSelected(form, field, i)]:
            return "\n".join(
                _read_utf16_string(raw.FPDFAnnot_GetOptionLabel, form, field, i) for i in selected
            )
    elif field_type != raw.FPDF_FORMFIELD_TEXTFIELD:
        return ""
    is_password = raw.FPDFAnnot_GetFormFieldFlags(form, field) & _PASSWORD_FIELD
    return "" if is_password else _read_utf16_string(raw.FPDFAnnot_GetFormFieldValue, form, field)


def _read_utf16_string(getter: Callable[..., int], *arguments: Any) -> str:
    buffer = (raw.FPDF_WCHAR * getter(*arguments, None, 0))()
    getter(*arguments, buffer, len(buffer))
    return bytes(buffer).decode("utf-16-le", "replace").strip("\0")


def insert_field(lines: list[Line], field: Line) -> None:
    """Insert `field` after the lowest line that is not below it, which is usually its label."""
    above = [(-height, index) for index, (_, height) in enumerate(lines) if height >= field[1]]
    lines.insert(max(above)[1] + 1 if above else 0, field)
