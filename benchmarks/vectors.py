"""Search and pairwise scores."""

from collections.abc import Iterator
from functools import partial

import bm25s
import pandas as pd
import pyarrow as pa
import Stemmer
from sklearn.decomposition import NMF
from sklearn.feature_extraction.text import TfidfTransformer, TfidfVectorizer
from sparse_dot_topn import sp_matmul_topn

import tidytf
from benchmarks import corpora
from benchmarks.harness import Job, RProgram

QUIET = {"show_progress": False}


def make_search_jobs(corpus: pd.DataFrame) -> Iterator[Job]:
    """Yield jobs for indexing and 1,000 queries: subject lines if present, else text prefixes."""
    frame = corpora.make_documents(corpus)
    texts, stemmer = frame["text"].tolist(), Stemmer.Stemmer("english")
    subjects = frame["text"].str.extract(r"Subject: (.*)")[0].fillna(frame["text"].str.slice(0, 50))
    queries = subjects.sample(1000, replace=True, random_state=0).tolist()

    def build_bm25s_index(backend: str = "numpy") -> bm25s.BM25:
        index = bm25s.BM25(k1=1.2, b=0.75, method="lucene", backend=backend)
        index.index(bm25s.tokenize(texts, stemmer=stemmer, **QUIET), **QUIET)
        return index

    def query_bm25s(index: bm25s.BM25) -> object:
        return index.retrieve(bm25s.tokenize(queries, stemmer=stemmer, **QUIET), k=10, **QUIET)

    yield Job(
        "build an index",
        {"tidytf": lambda: tidytf.SearchIndex(frame, "text"), "bm25s": build_bm25s_index},
    )
    tidytf_index = tidytf.SearchIndex(frame, "text")
    numpy_index = build_bm25s_index()
    numba_index = build_bm25s_index("numba")
    yield Job(
        "1,000 queries",
        {
            "tidytf": lambda: tidytf_index.search(queries, k=10, operators=False),
            "bm25s": lambda: query_bm25s(numpy_index),
            "bm25s with Numba": lambda: query_bm25s(numba_index),
        },
    )


def make_model_jobs(corpus: pd.DataFrame) -> Iterator[Job]:
    """Yield jobs for `Vectorizer` and `fit_topics`."""
    frame = corpora.make_documents(corpus)
    texts, short_texts = frame["text"].tolist(), ["The bus is late again"]
    vectorizers = {"tidytf": tidytf.Vectorizer(), "scikit-learn": TfidfVectorizer()}
    yield Job(
        "`Vectorizer`",
        {
            name: partial(vectorizer.fit_transform, texts)
            for name, vectorizer in vectorizers.items()
        },
    )
    yield Job(
        "`transform` of one short text",
        {
            name: partial(vectorizer.fit(texts).transform, short_texts)
            for name, vectorizer in vectorizers.items()
        },
    )
    dtm = frame.tidytf.count_tokens("word", "text", by="doc").tidytf.cast_dtm("doc", "word")
    topics = tidytf.fit_topics(dtm, 20)
    counts = dtm.matrix[:, dtm.columns.isin(topics.beta["term"])].astype("float32")
    peer = NMF(20, solver="mu", beta_loss="kullback-leibler", max_iter=topics.model.n_iter_, tol=0)
    yield Job(
        "`fit_topics`, 20 topics",
        {
            "tidytf": partial(tidytf.fit_topics, dtm, 20),
            "tidytf with `summary`": lambda: tidytf.fit_topics(dtm, 20).summary,
            "scikit-learn, on the pruned terms": lambda: peer.fit_transform(
                TfidfTransformer(sublinear_tf=True).fit_transform(counts)
            ),
        },
    )


def make_pairwise_jobs(corpus: pd.DataFrame) -> Iterator[Job]:
    """Yield jobs for near-duplicates and nearest neighbours from raw text, and for word pairs."""
    frame = corpora.make_documents(corpus)
    texts = frame["text"].tolist()

    def run_tidytf(min_value: float | None) -> pd.DataFrame:
        return (
            frame.tidytf.count_tokens("word", "text", by="doc")
            .tidytf.bind_tf_idf("word", "doc", "n", tf="count", idf="smooth")
            .tidytf.pairwise_similarity("doc", "word", "tf_idf", top_k=10, min_value=min_value)
        )

    def run_sparse_dot_topn(min_value: float | None) -> object:
        matrix = TfidfVectorizer().fit_transform(texts)
        return sp_matmul_topn(matrix, matrix.T, 11, threshold=min_value, n_threads=pa.cpu_count())

    for name, threshold in {"near-duplicates": 0.8, "ten nearest": None}.items():
        contenders = {
            "tidytf": lambda m=threshold: run_tidytf(m),
            "sparse_dot_topn": lambda m=threshold: run_sparse_dot_topn(m),
        }
        yield Job(name, contenders, with_memory=True)

    counts = frame.tidytf.count_tokens("word", "text", by="doc")
    common = counts.tidytf.count("word").tidytf.slice_max("n", 2000, with_ties=False)
    counts = counts.tidytf.semi_join(common, on="word")
    setup = (
        "w <- d |> unnest_tokens(word, text) |> count(doc, word); "
        "w <- semi_join(w, slice_max(count(w, word), n, n = 2000, with_ties = FALSE), by = 'word')"
    )
    for verb in (tidytf.pairwise_count, tidytf.pairwise_cor, tidytf.pairwise_pmi):
        yield Job(
            f"`{verb.__name__}`, 2,000 words",
            {"tidytf": lambda verb=verb: verb(counts, "word", "doc")},
            {"R widyr": RProgram(frame, f"{verb.__name__}(w, word, doc)", setup, "widyr")},
        )

    subset = counts[counts["doc"] < 500]
    for verb, method in [
        (tidytf.pairwise_dist, "euclidean"),
        (tidytf.pairwise_dist, "canberra"),
        (tidytf.pairwise_delta, "burrows"),
        (tidytf.pairwise_cor, "spearman"),
        (tidytf.widely_svd, None),
    ]:
        r_code = f"{verb.__name__}(w, doc, word, n{f', method = {method!r}' if method else ''})"
        yield Job(
            f"`{verb.__name__}`{f', {method}' if method else ''}, 500 documents",
            {"tidytf": lambda verb=verb, method=method: verb(subset, "doc", "word", "n", method)},
            {"R widyr": RProgram(frame, r_code, f"{setup}; w <- filter(w, doc < 500)", "widyr")},
        )
