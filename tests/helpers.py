"""Shared test helpers."""

import importlib.util
from contextlib import ExitStack, contextmanager
from pathlib import Path
from unittest.mock import patch

import pandas as pd
import pyarrow as pa
import pytest

import tidytf
from tidytf._kernels.similarity import knn, sparse_matmul
from tidytf._utils import parallel

TEST_DIRECTORY = Path(__file__).parent


@contextmanager
def use_small_blocks(size=8, threads=1, batch=200):
    """Patch the block sizes and thread count, so that small inputs take the multi-block paths."""
    original_cpu_count = pa.cpu_count()
    with ExitStack() as stack:
        for module, name, value in [
            (parallel, "BLOCK_BYTES", size),
            (parallel, "BLOCK_ROWS", size),
            (sparse_matmul, "BLOCK_CELLS", size),
            (parallel, "BATCH_BYTES", batch),
            (knn, "_MAX_UNSPLIT_ROWS", size // 100 + 4),
        ]:
            stack.enter_context(patch.object(module, name, value))
        pa.set_cpu_count(threads)
        stack.callback(pa.set_cpu_count, original_cpu_count)
        yield


def get_rows(frame):
    """Return the rows of `frame` as tuples, with None for missing values."""
    return [
        tuple(None if pd.isna(value) is True else value for value in row)
        for row in frame.itertuples(index=False)
    ]


def tokenize_texts(texts, token="words", **options):
    """Return the list of tokens of each text."""
    frame = pd.DataFrame({"text": texts}).assign(row=range(len(texts)))
    token_lists = [[] for _ in range(len(texts))]
    for row, value in get_rows(tidytf.unnest_tokens(frame, "token", "text", token, **options)):
        token_lists[row].append(value)
    return token_lists


def tokenize_text(text, token="words", **options):
    """Return the tokens of one text."""
    return tokenize_texts([text], token, **options)[0]


def write_files(directory, files):
    """Create `files`, a dict from relative path to content, in `directory`."""
    for name, content in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def read_words(path, **options):
    """Return the words of the file at `path`, joined by spaces."""
    return " ".join(tokenize_text(tidytf.read_texts(path, **options)["text"][0]))


def import_or_skip(module):
    """Import an optional `module`. Skip the test if it is absent, but not if its import fails."""
    if importlib.util.find_spec(module.partition(".")[0]) is None:
        pytest.skip(f"needs {module}", allow_module_level=True)
    return importlib.import_module(module)
