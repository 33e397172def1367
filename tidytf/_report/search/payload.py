"""Serialization of the texts for the page, as a stream of word and separator codes.

Each text is `separator, word, ..., separator, end`, where `end` is an empty word. The stream is
both the index and the only copy of the texts. `lookup.js` reads it.
"""

import base64
import hashlib
import json
import zlib
from collections.abc import Hashable
from importlib import resources
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from tidytf._arrow import buffers, interning
from tidytf._nlp.matching import build_lookup_tables
from tidytf._nlp.segmentation import LocatedTokens, TokenBlock, locate_tokens
from tidytf._nlp.tokenizers import Tokenizer
from tidytf._pandas import columns
from tidytf._pandas.factorize import Keys
from tidytf._report.citations import Citations
from tidytf._report.groups import get_group_names
from tidytf._utils import parallel
from tidytf._utils.memory import TooLargeError
from tidytf._utils.typing import Ints, Strings

MAX_TEXT_BYTES, MAX_ROWS = 200_000_000, 2_000_000
_SCRIPTS = "lookup.js", "interface.js"
_COMPRESSION_LEVEL = 3  # 6 takes three times as long, for a file that is 3% smaller


class Search(NamedTuple):
    """The contents of the page's two script elements. `data` is JSON with only base64 strings."""

    data: str
    script: str
    script_hash: str


def check_search_limits(frame: pd.DataFrame, input: Hashable) -> None:
    """Raise if the column `input` is too large for a browser to open."""
    texts = columns.to_strings(columns.get_column(frame, input, "input"), "input")
    byte_count = int(buffers.get_byte_lengths(texts).sum())
    if byte_count > MAX_TEXT_BYTES or len(frame) > MAX_ROWS:
        raise TooLargeError(
            f"searchable=True takes up to {MAX_TEXT_BYTES / 1e6:,.0f} MB of text in {MAX_ROWS:,} "
            f"rows, and there are {byte_count / 1e6:,.0f} MB in {len(frame):,}. Select fewer rows, "
            "or make an ordinary report."
        )


def build_search(
    texts: pa.ChunkedArray, groups: Keys, tokenizer: Tokenizer, citations: Citations, row_noun: str
) -> Search:
    """Return the data and the script that search `texts` as `count_matches` does."""
    stripped = tokenizer.strip_markup(buffers.combine_chunks(texts)).fill_null("")
    located = locate_tokens(stripped, tokenizer.normalizer)
    word_codes = parallel.concatenate_arrays(
        located.map_blocks(lambda b: np.insert(b.codes, b.offsets[1:], len(located.raw_words)))
    )
    separator_codes, separators = _encode_separators(located)
    metadata = {
        "words": [*located.raw_words.to_pylist(), ""],
        "separators": separators.to_pylist(),
        "groupNames": get_group_names(groups),
        "rowGroups": groups.codes.values.tolist(),
        "citations": citations.format_rows(np.arange(len(stripped))),
        "pageStarts": citations.page_starts,
        "rowNoun": row_noun,
        **build_lookup_tables(located, separators),
    }
    data = {
        "metadata": _compress_to_base64(
            json.dumps(metadata, ensure_ascii=False).encode("utf-8", "replace")
        ),
        "wordPlanes": _compress_planes(word_codes),
        "separatorPlanes": _compress_planes(separator_codes),
    }
    directory = resources.files(__package__)
    script = "".join(directory.joinpath(name).read_text("utf-8") for name in _SCRIPTS)
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return Search(json.dumps(data), script, f"sha256-{digest}")


def _encode_separators(located: LocatedTokens) -> tuple[Ints, Strings]:
    """Return the code of the separator before each word and each text's end, and their values."""

    def intern_block(block: TokenBlock) -> interning.InternedBlock:
        starts = np.insert(block.ends, block.offsets[:-1], block.text_starts[:-1])
        ends = np.insert(block.starts, block.offsets[1:], block.text_starts[1:] - 1)
        return interning.intern_spans(block.data, starts.astype(np.int64), ends.astype(np.int64))

    blocks = located.map_blocks(intern_block)
    code_maps, separators = interning.merge_blocks(blocks)
    codes = [code_map.take(block.codes) for code_map, block in zip(code_maps, blocks, strict=True)]
    return parallel.concatenate_arrays(codes), separators


def _compress_planes(codes: Ints) -> list[str]:
    """Compress each byte of `codes` separately, from the least significant to the last nonzero."""
    shifts = range(0, max(int(codes.max(initial=0)).bit_length(), 1), 8)
    return parallel.map_blocks(
        lambda shift: _compress_to_base64((codes >> shift).astype(np.uint8)), shifts
    )


def _compress_to_base64(data: Any) -> str:
    return base64.b64encode(zlib.compress(data, _COMPRESSION_LEVEL)).decode()
