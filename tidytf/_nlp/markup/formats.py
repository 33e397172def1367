"""The text extraction function for each value of `format`."""

from collections.abc import Callable
from functools import partial
from typing import Literal

from tidytf._nlp.markup.html import strip_markup
from tidytf._nlp.markup.latex import strip_latex
from tidytf._utils.typing import Strings

Format = Literal["text", "html", "xml", "latex"]
FORMATS: dict[Format, Callable[[Strings], Strings]] = {
    "text": lambda texts: texts,
    "html": partial(strip_markup, is_html=True),
    "xml": partial(strip_markup, is_html=False),
    "latex": strip_latex,
}
