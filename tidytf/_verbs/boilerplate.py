"""`remove_repeats`."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tidytf._arrow import buffers
from tidytf._kernels.grouping import compute_offsets
from tidytf._kernels.text_reuse import boilerplate
from tidytf._nlp.concordance import mark_quoted_words, remove_spans
from tidytf._nlp.language import Normalizer
from tidytf._nlp.markup import Format
from tidytf._pandas import columns, construction
from tidytf._utils import parallel
from tidytf._utils.typing import Label
from tidytf._utils.validation import check_integer
from tidytf._verbs._common.text_column import read_stripped_texts
from tidytf._verbs._common.token_ids import compute_token_ids

# A passage in at least this proportion of the texts is removed even within a sentence.
_MIN_INLINE_PROPORTION = 0.25


def remove_repeats(
    frame: pd.DataFrame,
    input: Label,
    *,
    min_words: int = 8,
    min_texts: int = 3,
    removed: Label | None = None,
    format: Format = "text",
    to_lower: bool = True,
    normalize: bool = True,
    strip_accents: bool = False,
    language: str = "en",
    strip_url: bool = False,
) -> pd.DataFrame:
    """Remove boilerplate, such as footers, disclaimers, signatures and stamps, from texts.

    A passage is removed if it occurs in `min_texts` texts, most of which otherwise differ. So a
    form letter is retained, and its footer is removed. Lines quoted with ">" are retained, as is a
    stock phrase within a sentence, unless it occurs in a quarter of the texts.

    Parameters
    ----------
    {input}
    min_words : int
        The minimum length of a removed passage. A shorter complete line is removed if it occurs in
        a tenth of the texts.
    min_texts : int
        The minimum number of texts that must contain a passage.
    removed : label, optional
        The name of a new column for the removed text.
    {spelling}

    Returns
    -------
    DataFrame
        The same rows and index. Retained text is unmodified, with a blank line at each removal.

    See Also
    --------
    bind_copies : Finds the form letters.
    shared_passages : Lists all that texts share.

    Examples
    --------
    >>> said = ["Fix the bridge first.", "We need more buses.", "Keep the pool open."]
    >>> mail = pd.DataFrame({"text": [f"{words}\\nSent from my phone" for words in said]})
    >>> mail.tidytf.remove_repeats("text", removed="footer")
                        text              footer
    0  Fix the bridge first.  Sent from my phone
    1    We need more buses.  Sent from my phone
    2    Keep the pool open.  Sent from my phone
    """
    check_integer("min_words", min_words, minimum=1)
    check_integer("min_texts", min_texts, minimum=2)
    texts = read_stripped_texts(frame, input, format)
    if removed is not None:
        columns.check_no_collision([removed], columns.get_labels(frame), "Choose another name.")
    normalizer = Normalizer(to_lower, normalize, language, strip_accents, strip_url)
    words, codes, offsets = compute_token_ids(texts, normalizer)
    shingle_size = min(min_words, int(np.diff(offsets).max(initial=0)) + 1)
    is_quoted = np.concatenate(words.map_blocks(mark_quoted_words))
    document_frequencies = boilerplate.compute_boilerplate_support(
        codes, offsets, words.get_line_offsets(), shingle_size, min_texts, 1, is_quoted
    )
    min_inline_frequency = _MIN_INLINE_PROPORTION * np.count_nonzero(np.diff(offsets))

    bounds = compute_offsets(np.array([len(block.codes) for block in words.blocks]))
    tasks = list(zip(words.blocks, np.split(document_frequencies, bounds[1:-1]), strict=True))
    block_results = parallel.map_blocks(
        lambda task: remove_spans(task[0], task[1] > 0, task[1] >= min_inline_frequency), tasks
    )
    is_missing = columns.get_column(frame, input, "input").isna().to_numpy()
    retained_texts, removed_texts = (
        pc.if_else(is_missing, pa.scalar(None, buffers.STRING), pa.chunked_array(strings))
        for strings in zip(*block_results, strict=True)
    )
    new_columns = (
        {input: retained_texts}
        if removed is None
        else {input: retained_texts, removed: removed_texts}
    )
    return construction.assign_columns(
        frame,
        {name: construction.build_strings(strings, name) for name, strings in new_columns.items()},
    )
