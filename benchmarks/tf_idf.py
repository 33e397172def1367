"""The main job: from text to a table of tf-idf."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import dask.dataframe as dd
import duckdb
import numpy as np
import pandas as pd
import polars as pl
from sklearn.feature_extraction.text import TfidfVectorizer

import tidytf
import tidytf.dask
from benchmarks import corpora, peers
from benchmarks.harness import Job, RProgram, run_python


def _make_job(name: str, frame: pd.DataFrame, document: list[str] | None = None) -> Job:
    """Return a text-to-tf-idf job with both tidytf pipelines and Polars as contenders."""
    keys = document or ["doc"]
    polars_frame = pl.from_pandas(frame).with_columns(pl.col("text").cast(pl.String)).rechunk()

    def run_count_tokens() -> pd.DataFrame:
        counts = tidytf.count_tokens(frame, "word", "text", by=keys)
        return tidytf.bind_tf_idf(counts, "word", keys, "n")

    def run_three_verbs() -> pd.DataFrame:
        words = frame.tidytf.unnest_tokens("word", "text")
        return words.tidytf.count(*keys, "word").tidytf.bind_tf_idf("word", keys, "n")

    return Job(
        name,
        {
            "tidytf count_tokens": run_count_tokens,
            "tidytf three verbs": run_three_verbs,
            "Polars": lambda: peers.compute_tf_idf_polars(polars_frame, keys).collect(),
        },
    )


def make_main_jobs(corpus: pd.DataFrame) -> Iterator[Job]:
    """Yield the tf-idf job on the unmodified `corpus`, against every peer."""
    job = _make_job("text to tf-idf", corpus)
    connection = duckdb.connect()
    connection.sql("SET enable_progress_bar = false")
    connection.from_df(corpus).to_table("texts")
    texts = corpus.groupby("doc", observed=True)["text"].agg("\n".join).tolist()
    job.contenders |= {
        "DuckDB": lambda: peers.compute_tf_idf_duckdb(connection),
        "scikit-learn": lambda: TfidfVectorizer().fit_transform(texts),
        "pandas": lambda: peers.bind_tf_idf_pandas(
            peers.count_words_pandas(peers.tokenize_pandas(corpus))
        ),
    }
    tidytext_code = (
        "d |> unnest_tokens(word, text) |> count(doc, word) |> bind_tf_idf(word, doc, n)"
    )
    quanteda_code = "dfm_tfidf(dfm_group(dfm(tokens(d$text, remove_punct = TRUE)), d$doc))"
    job.r_contenders = {
        "R tidytext": RProgram(corpus, tidytext_code),
        "R quanteda": RProgram(corpus, quanteda_code, packages="quanteda"),
    }
    job.with_memory = True
    yield job


def make_polars_jobs(corpus: pd.DataFrame) -> Iterator[Job]:
    """Yield the tf-idf job against only Polars, the fastest peer."""
    job = _make_job("text to tf-idf", corpus)
    job.with_memory = True
    yield job


def make_shape_jobs(corpus: pd.DataFrame) -> Iterator[Job]:
    """Yield the tf-idf job for other sizes, dtypes and row orders."""
    sentences = ["This is the first document", "This document is the second document"]
    yield _make_job("two sentences", corpora.make_frame(sentences))
    frame = corpora.make_documents(corpus)
    doc, text = frame["doc"], frame["text"]
    yield _make_job("10 rows", frame.head(10))
    yield _make_job("2 MB", corpora.sample_rows(frame, 2))
    lines = text.str.split("\n").explode().astype(text.dtype)
    yield _make_job("each line a document", corpora.make_frame(lines))
    short_lines = lines.str.slice(0, 20).take(np.arange(10_000_000) % len(lines))
    yield _make_job("10 million rows", corpora.make_frame(short_lines))
    yield _make_job("10 books", corpora.make_frame(text.groupby(doc % 10).agg(" ".join)))
    yield _make_job("object text", frame.astype({"text": object}))
    yield _make_job("categorical text", frame.astype({"text": "category"}))
    yield _make_job("string keys", frame.assign(doc="post " + doc.astype(text.dtype)))
    dates = pd.Timestamp("2020-01-01") + pd.to_timedelta(doc, "h")
    yield _make_job("date keys", frame.assign(doc=dates))
    two_key_frame = frame.assign(desk="desk " + (doc % 20).astype(text.dtype), doc=doc // 20)
    yield _make_job("two key columns", two_key_frame, ["desk", "doc"])
    shuffled = lines.rename_axis("doc").reset_index().sample(frac=1, random_state=0)
    yield _make_job("shuffled lines", shuffled.reset_index(drop=True))
    curly = text.str.replace("'", "’").str.replace(r'"(\w)', r"“\1", regex=True)
    curly = curly.str.replace('"', "”").str.replace("!", "! 😀").str.replace("--", "—")
    yield _make_job("curly quotes and emoji", frame.assign(text=curly))


def make_polars_interop_jobs(corpus: pd.DataFrame) -> Iterator[Job]:
    """Yield the tf-idf job on a Polars frame, which each verb converts."""
    polars_frame = pl.from_pandas(corpus).rechunk()

    def bind_weights(counts: pl.DataFrame) -> pl.DataFrame:
        return tidytf.bind_tf_idf(counts, "word", "doc")

    yield Job(
        "Polars in and out",
        {
            "tidytf count_tokens": lambda: bind_weights(
                tidytf.count_tokens(polars_frame, "word", "text", by="doc")
            ),
            "tidytf three verbs": lambda: bind_weights(
                tidytf.count(tidytf.unnest_tokens(polars_frame, "word", "text"), "doc", "word")
            ),
            "Polars": lambda: peers.compute_tf_idf_polars(polars_frame, ["doc"]).collect(),
        },
    )


POLARS_SCRIPT = """
import sys, polars as pl
words = pl.col("text").str.to_lowercase().str.extract_all(sys.argv[3])
table = pl.scan_csv(sys.argv[1]).select("doc", term=words).explode("term").drop_nulls()
table = table.group_by("doc", "term").len("n").with_columns(
    tf=pl.col("n") / pl.col("n").sum().over("doc"),
    idf=(pl.col("doc").n_unique() / pl.len().over("term")).log(),
).with_columns(tf_idf=pl.col("tf") * pl.col("idf"))
table.sort("doc", "tf_idf", descending=[False, True]).collect().write_csv(sys.argv[2])
"""


def make_interface_jobs(corpus: pd.DataFrame) -> Iterator[Job]:
    """Yield jobs for start-up time, and for file-to-file runs through Dask and the command line."""

    imports = {"tidytf": "import pandas, tidytf", "pandas alone": "import pandas"}
    yield Job("start and import", {k: lambda c=c: run_python("-c", c) for k, c in imports.items()})
    with tempfile.TemporaryDirectory() as directory:
        source, output = Path(directory, "in.csv"), Path(directory, "out.csv")
        corpus.to_csv(source, index=False)
        commands = {
            "tidytf command": ("-m", "tidytf", source, "--document", "doc", "--out", output),
            "a Polars script": ("-c", POLARS_SCRIPT, source, output, peers.WORD),
        }

        def run_command(arguments: tuple) -> None:
            output.unlink(missing_ok=True)  # ext4 flushes a file that replaces another
            run_python(*arguments)

        yield Job(
            "CSV to ranked CSV",
            {k: partial(run_command, arguments) for k, arguments in commands.items()},
        )
    for name, frame in {"10 rows": corpora.make_documents(corpus).head(10), "all": corpus}.items():
        with tempfile.TemporaryDirectory() as directory:
            source, output = Path(directory, "in.parquet"), Path(directory, "out.parquet")
            frame.to_parquet(source)

            def compute_tf_idf(frame: pd.DataFrame) -> pd.DataFrame:
                counts = frame.tidytf.count_tokens("word", "text", by="doc")
                return counts.tidytf.bind_tf_idf("word", "doc", "n")

            def run_on_dask(source: Path = source, directory: str = directory) -> None:
                compute_tf_idf(dd.read_parquet(source).repartition(npartitions=2)).to_parquet(
                    f"{directory}/d"
                )

            yield Job(
                f"Parquet to Parquet, {name}",
                {
                    "tidytf method": lambda s=source, o=output: compute_tf_idf(
                        pd.read_parquet(s)
                    ).to_parquet(o),
                    "tidytf on Dask threads": run_on_dask,
                    "tidytf command": lambda s=source, o=output: run_python(
                        "-m", "tidytf", s, "--document", "doc", "--out", o
                    ),
                    "Polars": lambda s=source, o=output: peers.compute_tf_idf_polars(
                        pl.scan_parquet(s), ["doc"]
                    ).sink_parquet(o),
                },
            )
