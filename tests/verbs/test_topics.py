import pickle

import numpy as np
import pandas as pd
import pytest
from helpers import TEST_DIRECTORY, import_or_skip

import tidytf

import_or_skip("sklearn")


def test_fit_topics_clusters_austen_chapters_by_novel():
    books = tidytf.austen_books()
    books["chapter"] = (
        books["text"]
        .str.match(r"(?i)chapter [\divxlc]")
        .groupby(books["book"], observed=True)
        .cumsum()
    )
    counts = books.query("chapter > 0").tidytf.count_tokens("word", "text", by=["book", "chapter"])
    dtm = counts.tidytf.anti_join(tidytf.stop_words()).tidytf.cast_dtm(["book", "chapter"], "word")
    chapter_topics = tidytf.fit_topics(dtm, 6).gamma.tidytf.slice_max(
        "gamma", by=["book", "chapter"]
    )
    book_topics = chapter_topics.tidytf.count("book", "topic").tidytf.slice_max("n", by="book")
    assert book_topics["topic"].nunique() == 6
    assert book_topics["n"].sum() >= 0.95 * len(chapter_topics)


@pytest.mark.parametrize("method", ["nmf", "lda"])
def test_fit_topics_preserves_labels_and_copies_counts(method):
    counts = pd.DataFrame({"doc": [1, 1, 2], "word": ["tax", "fee", "bus"], "n": [9, 5, 7]})
    dtm = counts.tidytf.cast_dtm("doc", "word")
    topics = tidytf.fit_topics(dtm, 2, method=method)
    np.testing.assert_allclose(
        np.exp(tidytf.tidy_topics(topics.model, dtm, log=True)["beta"]), topics.beta["beta"]
    )
    dtm.matrix.data[:] = 0
    assert set(topics.beta.tidytf.slice_max("beta", by="topic")["term"]) == {"tax", "bus"}
    assert topics.assignments["count"].tolist() == [9, 5, 7]
    with pytest.raises(ValueError, match="k=3 topics need"):
        tidytf.fit_topics(dtm, 3)


def fit_texts(texts, k, **options):
    frame = pd.DataFrame({"doc": range(len(texts)), "text": texts})
    counts = frame.tidytf.count_tokens("word", "text", by="doc")
    return tidytf.fit_topics(counts.tidytf.cast_dtm("doc", "word"), k, **options)


POSTS = [
    *["the bus fare route city 1 x"] * 6,
    *["pool swim lane city 2 really"] * 8,
    "city ferry 7",
]


@pytest.mark.parametrize("method", ["nmf", "lda"])
def test_topics_summary_excludes_pruned_terms(method):
    topics = fit_texts(POSTS, 2, method=method, max_share=0.6)
    summary = topics.summary.sort_values("documents")
    assert summary["documents"].tolist() == [6, 8]
    assert summary["share"].tolist() == [6 / 14, 8 / 14]
    top_terms = [sorted(terms.split(", ")[:3]) for terms in summary["terms"]]
    assert top_terms == [["bus", "fare", "route"], ["lane", "pool", "swim"]]
    assert (
        set(topics.beta["term"])
        == set(topics.assignments["term"])
        == {*top_terms[0], *top_terms[1]}
    )
    assert topics.gamma["gamma"].isna().tolist() == [False] * 28 + [True] * 2


def test_fit_topics_frequency_bounds_can_be_disabled():
    terms = set(fit_texts(POSTS, 2, min_documents=1, max_share=1).beta["term"])
    assert {"the", "city", "ferry"} <= terms
    assert not {"1", "x"} & terms


def test_fit_topics_removes_french_stopwords():
    responses = ["le bus est cher", "un bus cher", "la piscine est sale", "une piscine sale"]
    assert set(fit_texts(responses, 2).beta["term"]) == {"bus", "cher", "piscine", "sale"}


@pytest.mark.parametrize("texts", [["a b", "c d"], ["bus tram"] * 9, ["1 2", "3"], ["tax", "bus"]])
def test_fit_topics_handles_minimal_corpora(texts):
    assert fit_texts(texts, 2).summary["documents"].sum() == len(texts)


def test_fit_topics_assigns_documents_outside_sample(monkeypatch):
    monkeypatch.setattr("tidytf._verbs._common.nmf._SAMPLE", 20)
    texts = ["bus fare", "pool swim", "pool swim", "tax rise"] * 20
    assert fit_texts(texts, 3).summary["documents"].tolist() == [40, 20, 20]


ENGLISH = ["the war is over and the soldiers are home", "our school needs more teachers"]
GERMAN = "der zug war nicht da und die fahrkarte ist teuer"
SPANISH = "el autobús llega tarde y las tarifas son altas para la familia"


def test_fit_topics_removes_stopwords_of_each_frequent_language():
    topics = fit_texts([*ENGLISH * 40, *[GERMAN, SPANISH] * 10], 4)
    terms = set(topics.beta["term"])
    assert sorted(topics.stopword_languages) == ["de", "en", "es"]
    assert not {"the", "der", "und", "die", "el", "las", "para"} & terms
    assert {"zug", "tarifas", "soldiers"} <= terms
    # "war" is a German stop word, and a content word in the 40 English documents.
    assert topics.assignments["term"].eq("war").sum() == 40


def test_fit_topics_ignores_language_below_min_document_share():
    assert fit_texts([*ENGLISH * 46, *[GERMAN] * 8], 2).stopword_languages == ("en",)


def test_fit_topics_removes_stopwords_of_bilingual_documents():
    topics = fit_texts([*ENGLISH * 20, *[f"{ENGLISH[0]} {SPANISH}"] * 10], 2)
    assert not {"the", "el", "las", "para"} & set(topics.beta["term"])


@pytest.mark.parametrize(("stopword_count", "expected"), [(29, ()), (30, ("en",))])
def test_fit_topics_requires_three_percent_stopwords_for_main_language(stopword_count, expected):
    # The matrix has 1,000 entries. One stop word per document is too few to detect its language.
    texts = ["the tram"] * stopword_count + ["ferry tram"] * (250 - stopword_count)
    topics = fit_texts([*texts, *["pool swim"] * 250], 2)
    assert topics.stopword_languages == expected
    assert ("the" in set(topics.beta["term"])) == (not expected)


@pytest.mark.parametrize(("term_count", "expected"), [(20, ("en", "de")), (21, ("en",))])
def test_fit_topics_requires_ten_percent_stopwords_for_document_language(term_count, expected):
    german_text = " ".join(["und", "nicht", *(f"zug{i}" for i in range(term_count - 2))])
    topics = fit_texts([*ENGLISH * 20, *[german_text] * 10], 2)
    assert topics.stopword_languages == expected
    assert ("und" in set(topics.beta["term"])) == ("de" not in expected)


def cast_texts(texts):
    frame = pd.DataFrame({"doc": range(len(texts)), "text": texts})
    return frame.tidytf.unnest_tokens("word", "text").tidytf.cast_dtm("doc", "word")


def sample_topic_words():
    """Return 120 documents of 20 words, each from one of three disjoint vocabularies."""
    vocabularies = np.array([[f"{prefix}x{i}" for i in range(15)] for prefix in "abc"])
    term_indices = np.random.default_rng(0).integers(15, size=(120, 20))
    return vocabularies[np.arange(120)[:, None] % 3, term_indices]


@pytest.mark.parametrize("method", ["nmf", "lda"])
def test_topics_transform_aligns_terms_and_uses_idf_of_fit(method):
    texts = [" ".join(words) for words in sample_topic_words()[:30]]
    texts[0] = "ax1 ax1 bx2 cx3"
    topics = tidytf.fit_topics(cast_texts(texts), 3, method=method)
    gamma = topics.transform(cast_texts(["zebra", "cx3 zebra bx2 ax1 ax1"]))
    assert gamma.columns.tolist() == ["document", "topic", "gamma"]
    assert gamma["gamma"][:3].isna().all()
    np.testing.assert_allclose(gamma["gamma"][3:], topics.gamma["gamma"][:3], atol=1e-4)
    assert topics.transform(cast_texts(["zebra"]))["gamma"].isna().all()
    with pytest.raises(TypeError, match="cast_dtm"):
        topics.transform(gamma)


@pytest.mark.filterwarnings("ignore:Trying to unpickle estimator")
@pytest.mark.parametrize("method", ["nmf", "lda"])
def test_topics_from_release_1_0_transforms_and_displays(method):
    topics = pickle.loads((TEST_DIRECTORY / "files/topics-1.0.pickle").read_bytes())[method]
    gamma = topics.transform(cast_texts(["pupil class teacher school"]))
    np.testing.assert_allclose(gamma["gamma"], topics.gamma["gamma"][2:4], atol=1e-4)
    assert topics.excluded_term_count is None
    assert "teacher" in topics._repr_html_()


def test_topics_reports_excluded_terms_and_escapes_html():
    dtm = cast_texts(["bus fare the 12", "tax cut the"] * 5)
    dtm = dtm._replace(columns=dtm.columns.str.replace("bus", "bus<b>"))
    topics = tidytf.fit_topics(dtm, 2)
    assert topics.excluded_term_count == 2
    assert "4 terms (2 more excluded)" in topics._repr_html_()
    assert "bus&lt;b&gt;" in topics._repr_html_()


def test_evaluate_topics_separates_structure_from_noise():
    words = sample_topic_words()
    shuffled = np.random.default_rng(1).permutation(words.ravel()).reshape(words.shape)
    structure, noise = (
        tidytf.evaluate_topics(cast_texts([*map(" ".join, rows)]), [3]).iloc[0]
        for rows in (words, shuffled)
    )
    assert structure[["k", "exclusivity", "stability"]].tolist() == pytest.approx([3, 1, 1])
    assert structure["coherence"] > 0.5
    assert noise["stability"] < 0.1
    assert noise["coherence"] < 0.1


@pytest.mark.parametrize(("k", "message"), [([], "empty"), ([1], "k"), ([2, 3], "k=3 needs")])
def test_evaluate_topics_rejects_invalid_k(k, message):
    with pytest.raises(ValueError, match=message):
        tidytf.evaluate_topics(cast_texts(["bus fare", "tax cut"] * 2), k)


def test_cast_has_shape_and_unpacks_into_three():
    dtm = cast_texts(["bus fare", "tax"])
    matrix, _, _ = dtm
    assert dtm.shape == matrix.shape == (2, 3)
