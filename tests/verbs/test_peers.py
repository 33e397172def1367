"""Numerical parity with scikit-learn and bm25s."""

import numpy as np
import pytest
from helpers import import_or_skip, tokenize_texts

import tidytf

text = import_or_skip("sklearn.feature_extraction.text")
decomposition = import_or_skip("sklearn.decomposition")
metrics = import_or_skip("sklearn.metrics.pairwise")

PATTERN = {"token": "matches", "pattern": r"\b\w\w+\b"}
SPEECHES = tidytf.inaugural_addresses()
TRAIN, TEST = SPEECHES.head(20), SPEECHES.tail(5)
SKLEARN = {"tf": "count", "idf": "smooth", "norm": "l2"}


def compute_tf_idf(frame, **options):
    counts = frame.tidytf.count_tokens("word", "text", by="year", **PATTERN)
    return counts.tidytf.bind_tf_idf("word", "year", **SKLEARN | options)


@pytest.mark.parametrize(
    ("sklearn_options", "tidytf_options"),
    [
        ({}, {}),
        ({"sublinear_tf": True}, {"tf": "log"}),
        ({"smooth_idf": False}, {"idf": "plus_one"}),
        ({"binary": True}, {"tf": "binary"}),
        ({"norm": "l1"}, {"norm": "l1"}),
    ],
)
def test_bind_tf_idf_matches_tfidf_vectorizer(sklearn_options, tidytf_options):
    vectorizer = text.TfidfVectorizer(**sklearn_options).fit(TRAIN["text"])
    fitted = compute_tf_idf(TRAIN, **tidytf_options)
    for frame, scored in [
        (TRAIN, fitted),
        (TEST, compute_tf_idf(TEST, reference=fitted, **tidytf_options)),
    ]:
        terms = vectorizer.get_feature_names_out()
        cast = scored.tidytf.cast_dtm("year", "word", "tf_idf", columns=terms)
        expected = vectorizer.transform(frame["text"])
        np.testing.assert_allclose(cast.matrix.toarray(), expected.toarray())


def test_pairwise_similarity_matches_sklearn_cosine():
    expected = metrics.cosine_similarity(text.TfidfVectorizer().fit_transform(TRAIN["text"]))
    pairs = compute_tf_idf(TRAIN).tidytf.pairwise_similarity("year", "word", "tf_idf", diag=True)
    np.testing.assert_allclose(pairs["similarity"], expected.ravel())


def test_cosine_search_matches_sklearn():
    vectorizer, query = text.TfidfVectorizer(), "war war and the unheardof navy"
    expected = (vectorizer.fit_transform(TRAIN["text"]) @ vectorizer.transform([query]).T).toarray()
    hits = TRAIN.tidytf.search(query, "text", k=99, method="cosine", **PATTERN)
    np.testing.assert_allclose(hits.sort_values("year")["score"], expected.ravel())


@pytest.mark.filterwarnings("ignore:::bm25s")
def test_search_scores_match_bm25s_lucene():
    bm25s = import_or_skip("bm25s")
    lines = tidytf.austen_books().head(3000).reset_index(names="line")
    reference = bm25s.BM25(k1=1.2, b=0.75, method="lucene", dtype="float64")
    reference.index(tokenize_texts(lines["text"]), show_progress=False)
    index = tidytf.SearchIndex(lines, "text", token="words")
    for query in ["elinor", "the sister of the mother", "norland park"]:
        expected, hits = reference.get_scores(query.split()), index.search(query, k=20)
        np.testing.assert_allclose(hits["score"], expected[hits["line"]], rtol=1e-6)
        np.testing.assert_allclose(hits["score"], np.sort(expected)[::-1][:20], rtol=1e-6)


@pytest.fixture(scope="module")
def dtm():
    counts = TRAIN.tidytf.count_tokens("word", "text", by="year").tidytf.remove_stopwords("word")
    return counts.tidytf.cast_dtm("year", "word", "n")


def test_tidy_topics_and_augment_topics_match_lda_model(dtm):
    model = decomposition.LatentDirichletAllocation(3, max_iter=3, random_state=0).fit(dtm.matrix)
    beta = tidytf.tidy_topics(model, dtm).pivot(index="topic", columns="term", values="beta")
    gamma = tidytf.tidy_topics(model, dtm, "gamma").pivot(index="document", columns="topic")[
        "gamma"
    ]
    np.testing.assert_allclose(
        beta[dtm.columns], model.components_ / model.components_.sum(1)[:, None]
    )
    np.testing.assert_allclose(gamma, model.transform(dtm.matrix))
    assigned = tidytf.augment_topics(model, dtm)
    assert assigned["count"].sum() == dtm.matrix.sum()
    for row in assigned.iloc[::500].itertuples():
        assert row.topic == (gamma.loc[row.document] * beta[row.term]).idxmax()


def test_tidy_topics_normalizes_nmf_weights(dtm):
    model = decomposition.NMF(2, init="nndsvd", tol=0.1).fit(dtm.matrix)
    for matrix, group in [("beta", "topic"), ("gamma", "document")]:
        np.testing.assert_allclose(
            tidytf.tidy_topics(model, dtm, matrix).groupby(group)[matrix].sum(), 1
        )
    with pytest.raises(TypeError, match=r"model\.fit"):
        tidytf.tidy_topics(decomposition.NMF(), dtm)
