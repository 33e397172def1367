"""URL detection for the `strip_url` option."""

import numpy as np
import pyarrow.compute as pc

from tidytf._arrow import buffers
from tidytf._utils.typing import Spans, Strings

# ASCII and the alphabets that are written with spaces, so that Chinese text after a URL ends it.
_LAST_CHARACTER = r"A-Za-z0-9\x{c0}-\x{2af}\x{370}-\x{5ea}\x{621}-\x{6d3}/#$%&*+=@^_`|~\-"
_BODY = rf"(?:[{_LAST_CHARACTER}.,;:!?'()\\]*[{_LAST_CHARACTER}])"
URL_PATTERN = "|".join(
    [
        rf"(?i:https?|ftps?)://{_BODY}?",
        rf"\b(?i:www)\.[A-Za-z0-9]{_BODY}?",
        rf"\b(?:[A-Za-z0-9-]+\.)+(?:com|org|net|gov|edu|[a-z]{{2}})/{_BODY}",  # bit.ly/abc
        r"\bhttps?(?::/?)?\x{2026}",  # truncated, as at the end of a retweet
    ]
)
"""An RE2 pattern. It does not include the punctuation that follows a URL."""
_MARKER = 0xFF  # a byte that valid UTF-8 never contains


def find_url_spans(texts: Strings) -> Spans:
    """Return the start and end of each URL, as offsets into the concatenated bytes of `texts`."""
    marked = pc.replace_substring_regex(texts, URL_PATTERN, b"%c\\0%c" % (_MARKER, _MARKER))
    markers = np.flatnonzero(buffers.to_bytes(marked)[0] == _MARKER)
    offsets = markers - np.arange(len(markers))
    return offsets[::2], offsets[1::2]
