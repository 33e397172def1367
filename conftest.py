"""Settings for the tests and for the examples in docstrings and docs."""

import importlib.util
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, settings

import tidytf

# Collecting doctests from these would import an optional dependency.
collect_ignore = [
    "docs/conf.py",
    "tests/typing",
    "tidytf/dask.py",
    "tidytf/polars.py",
    "tidytf/_dask",
    "tidytf/_plotting/plotnine_geoms.py",
    *([] if importlib.util.find_spec("sklearn") else ["tidytf/_vectorizer"]),
    "tidytf/_verbs/_common/nmf.py",
    "tidytf/_io/pdf/pdfium",
    *(
        f"tidytf/_plotting/{name}.py"
        for name in ("style", "bar_panels", "line_panels", "network_layout")
    ),
]

# Each optional module, and a regex that matches the doctests that require it.
EXTRAS = {
    "distributed": r">>> import dask",
    "jinja2": r"\.report\(",
    "matplotlib": r"\.plot_\w+\(",
    "plotnine": r">>> .*scale_._reordered",
    "polars": r">>> import polars",
    "prince": r">>> import prince",
    "py3langid": r">>> import py3langid",
    "simplemma": r'>>> .*token="lemmas"',
    "sklearn": r">>> from sklearn|(fit|evaluate)_topics\(|Vectorizer\(",
}

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[*HealthCheck]
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _prepare_doctest(request, doctest_namespace):
    """Run each doctest in an empty directory, and skip it if its extra is not installed."""
    if not isinstance(request.node, pytest.DoctestItem):
        yield
        return
    for module, pattern in EXTRAS.items():
        if re.search(pattern, request.node.dtest.docstring) and not importlib.util.find_spec(
            module
        ):
            pytest.skip(f"needs {module}")
    directory = request.getfixturevalue("tmp_path")
    request.getfixturevalue("monkeypatch").chdir(directory)
    doctest_namespace.update(np=np, pd=pd, tidytf=tidytf, folder=directory)
    with pd.option_context("display.width", 150, "display.max_columns", 20, "max_colwidth", 70):
        yield


def pytest_collection_modifyitems(items):
    """Drop a verb's duplicate doctest. A class whose `__module__` is "tidytf" has no duplicate."""
    items[:] = [
        item for item in items if not re.match(r"tidytf/__init__.py::tidytf.[a-z]", item.nodeid)
    ]
    for item in items:  # such a class has no line number, without which pytest cannot skip it
        if isinstance(item, pytest.DoctestItem) and item.dtest.lineno is None:
            item.dtest.lineno = 0
