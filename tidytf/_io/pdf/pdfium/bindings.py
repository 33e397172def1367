"""Low-overhead PDFium bindings for calls that are made per character or per page object."""

import ctypes
from collections.abc import Callable
from typing import Any


def bind_function(function: Any) -> Callable[..., Any]:
    """Return a version of `function` that takes and returns pointers as integer addresses.

    ctypes functions cannot be pickled, so the result must not be stored in a module global.
    """
    signature = (
        ctypes.c_void_p if hasattr(ctype, "contents") else ctype
        for ctype in (function.restype, *function.argtypes)
    )
    return ctypes.CFUNCTYPE(*signature)(get_address(function))


def get_address(pointer: Any) -> int:
    """Return the address that `pointer` holds."""
    return ctypes.c_void_p.from_buffer(pointer).value or 0
