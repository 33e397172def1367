"""URL removal before tokenization."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tidytf._arrow import buffers
from tidytf._nlp.language import URL_PATTERN
from tidytf._nlp.segmentation.tokens import Tokens
from tidytf._utils import parallel
from tidytf._utils.typing import Strings


def tokenize_between_urls(texts: Strings, tokenize: Callable[[Strings], Tokens]) -> Tokens:
    """Tokenize the segments between URLs separately, so that no token spans a URL."""
    segments = pa.concat_arrays(
        parallel.map_blocks(
            lambda block: pc.split_pattern_regex(block, URL_PATTERN), buffers.split_texts(texts)
        )
    )
    return tokenize(segments.flatten()).merge_texts(segments.offsets.to_numpy().astype(np.int64))


def remove_urls(texts: Strings) -> Strings:
    """Delete each URL, and the spaces before it."""
    return pc.replace_substring_regex(texts, f" *(?:{URL_PATTERN})", "")
