"""`find_collocations`, against NLTK's finders, which rank by the likelihood ratio."""

import re
from collections.abc import Iterator
from functools import partial

import pandas as pd

import tidytf
from benchmarks.harness import Job
from benchmarks.peers import WORD


def find_collocations_nltk(texts: pd.Series, n: int) -> list[tuple[tuple[str, ...], float]]:
    """Score the n-grams that occur at least five times, with a regular expression as tokenizer."""
    from nltk import collocations

    finder_class, measures = {
        2: (collocations.BigramCollocationFinder, collocations.BigramAssocMeasures),
        3: (collocations.TrigramCollocationFinder, collocations.TrigramAssocMeasures),
    }[n]
    finder = finder_class.from_documents(re.findall(WORD, text.lower()) for text in texts.dropna())
    finder.apply_freq_filter(5)
    return finder.score_ngrams(measures.likelihood_ratio)


def make_collocation_jobs(corpus: pd.DataFrame) -> Iterator[Job]:
    """Yield a job for two words and one for three. Neither library excludes stop words."""
    for n in 2, 3:
        contenders = {
            "tidytf": partial(
                tidytf.find_collocations, corpus, "phrase", "text", n=n, stopwords=False
            ),
            "NLTK": partial(find_collocations_nltk, corpus["text"], n),
        }
        yield Job(f"`find_collocations`, n={n}", contenders)
