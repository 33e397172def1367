"""Imports of optional dependencies."""

import importlib
from types import ModuleType


def import_optional(module: str, *, extra: str) -> ModuleType:
    """Import and return `module`, or raise an `ImportError` that names the `extra` to install."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ImportError(
            f"This needs tidytf's {extra!r} extra ({error}). Install tidytf again with it: "
            f'pip install ".[{extra}]" in a clone, or pip install "tidytf[{extra}] @ git+URL".'
        ) from error
