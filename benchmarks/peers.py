"""Idiomatic text-to-tf-idf code for each peer library. Its tokenization is simpler than R's."""

import duckdb
import numpy as np
import pandas as pd
import polars as pl

WORD = r"\w+(?:['’]\w+)*"


def tokenize_polars(frame: pl.DataFrame | pl.LazyFrame) -> pl.LazyFrame:
    """Return one row per word."""
    words = pl.col("text").str.to_lowercase().str.extract_all(WORD)
    return frame.lazy().with_columns(word=words).drop("text").explode("word").drop_nulls("word")


def bind_tf_idf_polars(
    counts: pl.LazyFrame, document: list[str], by: str | None = None
) -> pl.LazyFrame:
    """Add `tf`, `idf` and `tf_idf` to word counts."""
    document_count = (pl.struct(document) if len(document) > 1 else pl.col(document[0])).n_unique()
    ratio = (
        document_count.over(by) / pl.len().over(by, "word")
        if by
        else document_count / pl.len().over("word")
    )
    tf = pl.col("n") / pl.col("n").sum().over(document)
    return counts.with_columns(tf=tf, idf=ratio.log()).with_columns(
        tf_idf=pl.col("tf") * pl.col("idf")
    )


def compute_tf_idf_polars(frame: pl.DataFrame | pl.LazyFrame, document: list[str]) -> pl.LazyFrame:
    """Tokenize, count and compute tf-idf in Polars."""
    return bind_tf_idf_polars(tokenize_polars(frame).group_by(*document, "word").len("n"), document)


def count_bigrams_polars(frame: pl.DataFrame) -> pl.DataFrame:
    """Return the bigram counts of a frame with one row per document."""
    bigram = pl.concat_str("word", pl.col("word").shift(-1), separator=" ")
    pairs = tokenize_polars(frame).select(
        "doc", bigram, same=pl.col("doc") == pl.col("doc").shift(-1)
    )
    return pairs.filter("same").group_by("doc", "word").len("n").collect()


def count_matches_polars(frame: pl.DataFrame, topics: dict[str, list[str]]) -> pl.DataFrame:
    """Count each topic's matches and all words per document, with `extract_many`."""
    topic_by_pattern = {
        f" {pattern} ".replace("* ", ""): topic for topic in topics for pattern in topics[topic]
    }
    words = pl.col("text").str.to_lowercase().str.extract_all(WORD)
    tokenized = frame.lazy().select("doc", words).with_columns(total=pl.col("text").list.len())
    extracted = (" " + pl.col("text").list.join(" ") + " ").str.extract_many(
        list(topic_by_pattern), overlapping=True
    )
    matches = tokenized.select("doc", "total", topic=extracted).explode("topic").drop_nulls()
    return (
        matches.group_by("doc", "total", pl.col("topic").replace_strict(topic_by_pattern))
        .len()
        .collect()
    )


def flag_reused_shingles_polars(frame: pl.DataFrame) -> pl.DataFrame:
    """Flag each 8-word shingle whose hash first occurs in another document."""
    shingle = pl.struct(pl.col("word").shift(-i).alias(str(i)) for i in range(8)).hash()
    words = tokenize_polars(frame).with_columns(pl.col("word").hash())
    shingles = words.select("doc", shingle=shingle).filter(pl.col("doc") == pl.col("doc").shift(-7))
    return shingles.select(
        "doc", is_reused=pl.col("doc").min().over("shingle") != pl.col("doc")
    ).collect()


def tokenize_pandas(frame: pd.DataFrame) -> pd.DataFrame:
    """Return one row per word."""
    words = frame.assign(word=frame["text"].str.lower().str.findall(WORD))
    return words.drop(columns="text").explode("word").dropna(subset="word")


def count_words_pandas(words: pd.DataFrame) -> pd.DataFrame:
    """Return the count of each word in each document."""
    return words.groupby(["doc", "word"], observed=True).size().reset_index(name="n")


def bind_tf_idf_pandas(counts: pd.DataFrame, by: str | None = None) -> pd.DataFrame:
    """Add `tf`, `idf` and `tf_idf` to word counts."""
    document_count = (
        counts.groupby(by)["doc"].transform("nunique") if by else counts["doc"].nunique()
    )
    tf = counts["n"] / counts.groupby("doc", observed=True)["n"].transform("sum")
    idf = np.log(
        document_count / counts.groupby([by, "word"] if by else "word")["n"].transform("size")
    )
    return counts.assign(tf=tf, idf=idf, tf_idf=tf * idf)


def compute_tf_idf_duckdb(connection: duckdb.DuckDBPyConnection) -> object:
    """Tokenize, count and compute tf-idf in DuckDB, from its table `texts`."""
    return connection.sql(
        r"""
        WITH words AS (
            SELECT doc,
                unnest(regexp_extract_all(lower(text), '[\pL\pN_]+(?:[''’][\pL\pN_]+)*')) AS word
            FROM texts
        ), counts AS (SELECT doc, word, count(*) AS n FROM words GROUP BY ALL),
        lengths AS (SELECT doc, sum(n) AS length FROM counts GROUP BY ALL),
        terms AS (
            SELECT word, ln((SELECT count(*) FROM lengths) / count(*)) AS idf
            FROM counts GROUP BY ALL
        )
        SELECT doc, word, n, n / length AS tf, idf, tf * idf AS tf_idf
        FROM counts JOIN lengths USING (doc) JOIN terms USING (word)
        """
    ).to_arrow_table()
