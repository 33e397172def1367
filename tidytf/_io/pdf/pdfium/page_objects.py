"""Access to the objects that a PDF page draws, including those nested in form XObjects."""

import ctypes
import math
from collections.abc import Iterable, Iterator
from itertools import repeat
from typing import Any, NamedTuple

import pypdfium2
import pypdfium2.raw as raw

from tidytf._io.pdf.pdfium.bindings import bind_function, get_address

Box = tuple[float, float, float, float]
"""Left, bottom, right and top, in page coordinates."""


class Color(NamedTuple):
    """A color with channels from 0 to 255."""

    red: int
    green: int
    blue: int
    alpha: int


class PageObjects:
    """The objects of a page in drawing order. Methods take an object's index in that order."""

    def __init__(self, page: Any) -> None:
        self.addresses: list[int] = []
        self.types: list[int] = []
        self.parents: dict[int, int] = {}  # the index of the form that contains an object
        self._form_matrices: dict[int, Any] = {}
        self._get_type = bind_function(raw.FPDFPageObj_GetType)
        self._get_bounds = bind_function(raw.FPDFPageObj_GetBounds)
        self._bounds = (ctypes.c_float * 4)()
        self._bound_addresses = [ctypes.addressof(self._bounds) + 4 * i for i in range(4)]
        indices = range(raw.FPDFPage_CountObjects(page))
        get_object = bind_function(raw.FPDFPage_GetObject)
        self._add_objects([*map(get_object, repeat(get_address(page.raw)), indices)], None)

    def _add_objects(self, addresses: list[int], parent: int | None) -> None:
        types = [*map(self._get_type, addresses)]
        if parent is None and raw.FPDF_PAGEOBJ_FORM not in types:
            self.addresses, self.types = addresses, types
            return
        for address, object_type in zip(addresses, types, strict=True):
            index = len(self.types)
            self.addresses.append(address)
            self.types.append(object_type)
            if parent is not None:
                self.parents[index] = parent
            if object_type == raw.FPDF_PAGEOBJ_FORM:
                self._form_matrices[index] = self.get_matrix(index)
                indices = range(raw.FPDFFormObj_CountObjects(self.get_handle(index)))
                get_object = bind_function(raw.FPDFFormObj_GetObject)
                self._add_objects([*map(get_object, repeat(address), indices)], index)

    def find_indices(self, *object_types: int) -> list[int]:
        """Return the indices of the objects that have one of `object_types`."""
        return [index for index, value in enumerate(self.types) if value in object_types]

    def get_handle(self, index: int) -> Any:
        """Return the pointer that `pypdfium2.raw` functions take."""
        return ctypes.cast(self.addresses[index], raw.FPDF_PAGEOBJECT)

    def get_matrix(self, index: int) -> Any:
        """Return the transformation from the object's coordinates to the page's."""
        raw.FPDFPageObj_GetMatrix(self.get_handle(index), raw_matrix := raw.FS_MATRIX())
        matrix = pypdfium2.PdfMatrix.from_raw(raw_matrix)
        parent = self.parents.get(index)
        return matrix if parent is None else matrix.multiply(self._form_matrices[parent])

    def iter_boxes(self, indices: Iterable[int]) -> Iterator[tuple[int, Box]]:
        """Yield each of `indices` with the object's bounding box."""
        for index in indices:
            self._get_bounds(self.addresses[index], *self._bound_addresses)
            box: Any = self._bounds[:]
            if index in self.parents:
                box = self._form_matrices[self.parents[index]].on_rect(*box)
            if math.isfinite(sum(box)):
                yield index, box

    def get_color(self, index: int, *, is_stroke: bool = False) -> Color | None:
        """Return the fill color or the stroke color, or None if the object has none."""
        channels = [ctypes.c_uint() for _ in range(4)]
        getter = raw.FPDFPageObj_GetStrokeColor if is_stroke else raw.FPDFPageObj_GetFillColor
        has_color = getter(self.get_handle(index), *channels)
        return Color(*(channel.value for channel in channels)) if has_color else None

    def set_active(self, indices: Iterable[int], is_active: bool) -> None:
        """Include the objects in rendering and text extraction, or exclude them."""
        set_is_active = bind_function(raw.FPDFPageObj_SetIsActive)
        for index in indices:
            set_is_active(self.addresses[index], is_active)


def has_overlap(first: Box, second: Box, min_length: float = 0) -> bool:
    """Return whether two boxes overlap by more than `min_length` along both axes."""
    return (
        first[0] + min_length < second[2]
        and second[0] + min_length < first[2]
        and first[1] + min_length < second[3]
        and second[1] + min_length < first[3]
    )
