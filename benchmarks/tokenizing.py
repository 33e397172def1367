"""Each tokenizer against R's, and the verbs that depend on tokenization."""

from collections.abc import Iterator
from functools import partial

import pandas as pd
import polars as pl
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

import tidytf
from benchmarks import corpora, peers
from benchmarks.harness import Job, RProgram

# The token, its options, and the same in R, or None where R has no such tokenizer.
TOKENIZER_CASES = [
    ("words", {}, ""),
    ("ngrams", {"n": 2}, "n = 2"),
    ("skip_ngrams", {}, ""),
    ("characters", {}, ""),
    ("character_shingles", {}, ""),
    ("sentences", {}, ""),
    ("lines", {}, ""),
    ("paragraphs", {}, ""),
    ("regex", {}, ""),
    ("regex", {"pattern": "[,.;] "}, "pattern = '[,.;] '"),
    ("ptb", {}, ""),
    ("word_stems", {}, ""),
    ("tweets", {}, None),
    ("words", {"format": "html"}, "format = 'html'"),
]


def make_tokenizer_jobs(corpus: pd.DataFrame) -> Iterator[Job]:
    """Yield an `unnest_tokens` job per tokenizer, on at most 9 MB to limit R's run time."""
    frame = corpora.sample_rows(corpora.make_documents(corpus), 9)
    polars_frame = pl.from_pandas(frame)
    for token, options, r_options in TOKENIZER_CASES:
        name = " ".join([token, *(f"`{key}={value!r}`" for key, value in options.items())])
        job = Job(
            name, {"tidytf": partial(tidytf.unnest_tokens, frame, "t", "text", token, **options)}
        )
        if r_options is None:
            job.contenders["Polars words"] = lambda: peers.tokenize_polars(polars_frame).collect()
        else:
            call = f"unnest_tokens(d, t, text, token = '{token}'{r_options and ', '}{r_options})"
            job.r_contenders["R tidytext"] = RProgram(frame, call)
        yield job


def make_phrase_jobs(corpus: pd.DataFrame) -> Iterator[Job]:
    """Yield jobs for bigram counts and `kwic`, on the full corpus."""
    frame = corpora.make_documents(corpus)
    polars_frame = pl.from_pandas(frame)
    yield Job(
        "bigram counts",
        {
            "tidytf": lambda: frame.tidytf.count_tokens("bigram", "text", "ngrams", n=2, by="doc"),
            "Polars": lambda: peers.count_bigrams_polars(polars_frame),
        },
    )
    yield Job(
        "`kwic`, 'of the'",
        {
            "tidytf": lambda: frame.tidytf.kwic("text", "of the"),
            "(`unnest_tokens` alone)": lambda: frame.tidytf.unnest_tokens("word", "text"),
        },
        {
            "R quanteda": RProgram(
                frame, "kwic(tokens(d$text), phrase('of the'))", packages="quanteda"
            )
        },
    )


def make_regex_jobs(corpus: pd.DataFrame) -> Iterator[Job]:
    """Yield jobs for regular expressions that match every word, most texts and few texts."""
    frame = corpora.make_documents(corpus)
    polars_frame = pl.from_pandas(frame)
    for pattern in (r"\b\w\w+\b", r"\w+@[\w.]+", r"\d{3}-\d{4}", r"gun control\w*"):
        matches = polars_frame.lazy().select(
            "doc", pl.col("text").str.to_lowercase().str.extract_all(pattern)
        )
        contenders = {
            "tidytf matches": partial(
                tidytf.unnest_tokens, frame, "t", "text", "matches", pattern=pattern
            ),
            "Polars": matches.explode("text").drop_nulls().collect,
        }
        if not pattern.startswith(r"\b"):
            contenders["tidytf kwic"] = partial(tidytf.kwic, frame, "text", pattern, regex=True)
        yield Job(f"`{pattern}`", contenders)


def make_pattern_jobs(corpus: pd.DataFrame) -> Iterator[Job]:
    """Yield jobs for dictionaries of 5,000 patterns, phrase extraction and sentiment."""
    frame = corpora.make_documents(corpus)
    polars_frame = pl.from_pandas(frame)
    counts = frame.tidytf.count_tokens("word", "text", sort=True)["word"]
    counts = counts[counts.str.fullmatch("[a-z]+")]
    pairs = frame.tidytf.count_tokens("pair", "text", "phrases", n=2, sort=True)["pair"]
    pairs = pairs[pairs.str.fullmatch("[a-z]+ [a-z]+")]
    lexicon = tidytf.get_sentiments("bing")["word"]
    lexicon = lexicon[lexicon.str.fullmatch("[a-z]{5,}")].sample(4500, random_state=0)
    pattern_lists = {
        "a lexicon with wildcards and phrases": [
            *lexicon[:3500],
            *(lexicon[3500:] + "*"),
            *pairs[:500],
        ],
        "the commonest words": list(counts[:5000]),
    }
    for name, patterns in pattern_lists.items():
        topics = {f"topic {i}": patterns[i::10] for i in range(10)}
        r_dictionary = ", ".join(
            f"t{i} = c({', '.join(map(repr, patterns[i::10]))})" for i in range(10)
        )
        yield Job(
            f"`count_matches`, {name}",
            {
                "tidytf": partial(tidytf.count_matches, frame, "topic", "text", topics, by="doc"),
                "Polars": partial(peers.count_matches_polars, polars_frame, topics),
                "(`unnest_tokens` alone)": lambda: frame.tidytf.unnest_tokens("word", "text"),
            },
            {
                "R quanteda": RProgram(
                    frame,
                    "dfm(tokens_lookup(tokens(d$text), k))",
                    f"k <- dictionary(list({r_dictionary}))",
                    "quanteda",
                )
            },
        )
    count_ngrams = partial(tidytf.count_tokens, frame, "gram", "text", n=4, n_min=2)
    yield Job(
        "`phrases`",
        {"tidytf": partial(count_ngrams, "phrases"), "`ngrams`": partial(count_ngrams, "ngrams")},
    )
    sample, vader = corpora.sample_rows(frame, 2), SentimentIntensityAnalyzer()
    yield Job(
        "`unnest_sentiments`, 2 MB",
        {
            "tidytf": lambda: sample.tidytf.unnest_sentiments("text", "vader"),
            "vaderSentiment": lambda: [
                vader.polarity_scores(line)
                for text in sample["text"]
                for line in text.split("\n\n")
            ],
        },
    )
