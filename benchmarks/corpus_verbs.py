"""`trim_terms` and `bind_stems` against pandas, and `count_cooccurrences` against quanteda."""

from collections.abc import Iterator
from functools import partial

import pandas as pd
import Stemmer

import tidytf
from benchmarks.harness import Job, RProgram


def trim_with_pandas(words: pd.DataFrame) -> pd.DataFrame:
    """Keep the terms that are in at least five and at most half of the documents."""
    df = words.groupby("word")["doc"].transform("nunique")
    return words[df.between(5, words["doc"].nunique() / 2)]


def stem_with_pandas(words: pd.DataFrame) -> pd.DataFrame:
    """Stem each distinct word once, and map the stems to the rows."""
    vocabulary = words["word"].unique().tolist()
    stems = Stemmer.Stemmer("english", 0).stemWords(vocabulary)
    return words.assign(stem=words["word"].map(dict(zip(vocabulary, stems, strict=True))))


def make_corpus_verb_jobs(corpus: pd.DataFrame) -> Iterator[Job]:
    """Yield jobs on one row per token. No contender's time includes tokenization."""
    words = tidytf.unnest_tokens(corpus, "word", "text")
    trim_terms = partial(tidytf.trim_terms, words, "word", "doc", min_documents=5, max_share=0.5)
    yield Job("`trim_terms`", {"tidytf": trim_terms, "pandas": partial(trim_with_pandas, words)})
    bind_stems = partial(tidytf.bind_stems, words, "word")
    yield Job("`bind_stems`", {"tidytf": bind_stems, "pandas": partial(stem_with_pandas, words)})
    fcm = RProgram(
        corpus,
        'fcm(words, context = "window", window = 5, tri = FALSE)',
        "words <- with(unnest_tokens(d, word, text), as.tokens(split(word, doc)))",
        "quanteda",
    )
    yield Job(
        "`count_cooccurrences`",
        {"tidytf": partial(tidytf.count_cooccurrences, words, "word", "doc")},
        {"quanteda": fcm},
    )
