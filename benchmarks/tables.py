"""The verbs on token tables, against the equivalent pandas and Polars code."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import polars as pl
from scipy import sparse

import tidytf
from benchmarks import corpora, peers
from benchmarks.harness import Job, RProgram

SIZES = (2_000, 100_000, 10_000_000)


def make_table_jobs(corpus: pd.DataFrame) -> Iterator[Job]:
    """Yield a job per verb and table size, on tables that are not in the encoding cache."""
    frame = corpora.make_documents(corpus)
    words = frame.tidytf.unnest_tokens("word", "text")
    counts = words.tidytf.count("doc", "word")
    for size in SIZES:
        for name, contenders in _make_contenders(
            _resize_table(words, size), _resize_table(counts, size)
        ).items():
            yield Job(f"`{name}`, {size:,} rows", contenders)

    stop_words, setup = tidytf.stop_words(), "w <- unnest_tokens(d, word, text)"
    for join in (tidytf.anti_join, tidytf.semi_join):
        r_program = RProgram(frame, f"{join.__name__}(w, stop_words, by = 'word')", setup)
        contenders = {"tidytf": lambda join=join: join(words, stop_words)}
        yield Job(f"`{join.__name__}` after `unnest_tokens`", contenders, {"R dplyr": r_program})


def _resize_table(table: pd.DataFrame, size: int) -> pd.DataFrame:
    repetitions, rows = np.divmod(np.arange(size), len(table))
    resized = table.take(rows)
    return corpora.copy_without_cache(
        resized.assign(doc=resized["doc"] + repetitions * (table["doc"].max() + 1))
    )


def _make_contenders(words: pd.DataFrame, counts: pd.DataFrame) -> dict[str, dict]:
    stop_words, snowball = tidytf.stop_words(), tidytf.get_stopwords()["word"]
    grouped = counts.assign(group=counts["doc"] // 10)
    polars_words, polars_grouped, polars_stop_words = (
        pl.from_pandas(t).lazy() for t in (words, grouped, stop_words)
    )
    polars_counts, terms = polars_grouped.drop("group"), ["god", "time"]
    cast = counts.tidytf.cast_dtm("doc", "word", "n")
    verbs = {
        "count": (
            lambda: words.tidytf.count("doc", "word"),
            lambda: peers.count_words_pandas(words),
            polars_words.group_by("doc", "word").len("n").collect,
        ),
        "bind_tf_idf": (
            lambda: counts.tidytf.bind_tf_idf("word", "doc", "n"),
            lambda: peers.bind_tf_idf_pandas(counts),
            peers.bind_tf_idf_polars(polars_counts, ["doc"]).collect,
        ),
        "bind_tf_idf(by=)": (
            lambda: grouped.tidytf.bind_tf_idf("word", "doc", "n", by="group"),
            lambda: peers.bind_tf_idf_pandas(grouped, "group"),
            peers.bind_tf_idf_polars(polars_grouped, ["doc"], "group").collect,
        ),
        "bind_bm25": (
            lambda: counts.tidytf.bind_bm25("word", "doc", "n"),
            lambda: _bind_bm25_pandas(counts),
        ),
        "bind_log_odds": (
            lambda: counts.tidytf.bind_log_odds("doc", "word", "n", complete=False),
            lambda: _bind_log_odds_pandas(counts),
        ),
        "slice_max": (
            lambda: counts.tidytf.slice_max("n", 10, by="doc", with_ties=False),
            lambda: counts.sort_values("n", ascending=False).groupby("doc").head(10),
            polars_counts.filter(
                pl.col("n").rank("ordinal", descending=True).over("doc") <= 10
            ).collect,
        ),
        "anti_join": (
            lambda: words.tidytf.anti_join(stop_words),
            lambda: words[~words["word"].isin(stop_words["word"])],
            polars_words.join(polars_stop_words, "word", "anti").collect,
        ),
        "remove_stopwords": (
            lambda: words.tidytf.remove_stopwords("word"),
            lambda: words[~words["word"].str.lower().isin(snowball)],
        ),
        "cast_dtm": (
            lambda: counts.tidytf.cast_dtm("doc", "word", "n"),
            lambda: _cast_dtm_pandas(counts),
        ),
        "tidy_matrix": (lambda: tidytf.tidy_matrix(cast), lambda: _tidy_matrix_pandas(cast)),
        "term_trends": (
            lambda: words.tidytf.term_trends("word", "doc", terms=terms),
            lambda: _compute_trends_pandas(words, terms),
        ),
    }
    names = ("tidytf", "pandas", "Polars")
    return {verb: dict(zip(names, functions, strict=False)) for verb, functions in verbs.items()}


def _bind_bm25_pandas(counts: pd.DataFrame) -> pd.DataFrame:
    n, document_count = counts["n"], counts["doc"].nunique()
    df = counts.groupby("word")["n"].transform("size")
    length = n.groupby(counts["doc"]).transform("sum")
    idf = np.log(1 + (document_count - df + 0.5) / (df + 0.5))
    return counts.assign(
        bm25=idf * n / (n + 1.2 * (0.25 + 0.75 * length * document_count / n.sum()))
    )


def _bind_log_odds_pandas(counts: pd.DataFrame) -> pd.DataFrame:
    y = counts["n"] + counts.groupby("word")["n"].transform("sum")
    y_w, n_i = (y.groupby(counts[key]).transform("sum") for key in ("word", "doc"))
    odds = np.log(y / (n_i - y)) - np.log(y_w / (y.sum() - y_w))
    return counts.assign(log_odds_weighted=odds / np.sqrt(1 / y + 1 / y_w))


def _cast_dtm_pandas(counts: pd.DataFrame) -> object:
    (rows, docs), (columns, words) = counts["doc"].factorize(), counts["word"].factorize()
    return sparse.csr_array((counts["n"], (rows, columns))), docs, words


def _tidy_matrix_pandas(cast: tidytf.Cast) -> pd.DataFrame:
    coo = cast.matrix.tocoo()
    return pd.DataFrame({"doc": cast.rows[coo.row], "word": cast.columns[coo.col], "n": coo.data})


def _compute_trends_pandas(words: pd.DataFrame, terms: list[str]) -> pd.DataFrame:
    totals = words.groupby("doc").size()
    counts = words[words["word"].isin(terms)].groupby(["doc", "word"]).size()
    grid = pd.MultiIndex.from_product([totals.index, terms], names=["doc", "word"])
    table = counts.reindex(grid, fill_value=0).reset_index(name="n")
    return table.assign(total=table["doc"].map(totals), rate=lambda t: t["n"] / t["total"])
