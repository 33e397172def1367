"""The data of one bar panel, which needs no matplotlib."""

from typing import NamedTuple

from tidytf._utils.typing import Array, Floats, Mask


class Bars(NamedTuple):
    """One panel's data, in drawing order. A missing estimate is NaN in `values`."""

    title: str
    terms: list[str]
    values: Array
    is_insignificant: Mask
    bounds: Floats | None
