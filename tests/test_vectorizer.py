"""Compatibility of `Vectorizer` with scikit-learn."""

import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from helpers import TEST_DIRECTORY, import_or_skip
from scipy import sparse

import tidytf

import_or_skip("sklearn")
LINES = tidytf.austen_books().query("text != ''").groupby("book", observed=True).head(150)
TRAIN, NEW = ["The cat sat", "the dog barked", None, "a cat and a dog"], ["the cat flew", "", None]


@pytest.mark.parametrize(
    ("options", "sklearn_options"),
    [
        ({}, {}),
        ({"tf": "log", "norm": "l1"}, {"sublinear_tf": True, "norm": "l1"}),
        ({"min_documents": 3, "max_share": 0.1}, {"min_df": 3, "max_df": 0.1}),
        ({"idf": None, "norm": None}, {"use_idf": False, "norm": None}),
    ],
)
def test_vectorizer_matches_sklearn_with_same_token_pattern(options, sklearn_options):
    reference = import_or_skip("sklearn.feature_extraction.text").TfidfVectorizer(**sklearn_options)
    vectorizer = tidytf.Vectorizer("matches", pattern=reference.token_pattern, **options)
    train, new = [*LINES["text"][:600], ""], LINES["text"][600:]
    assert abs(vectorizer.fit_transform(train) - reference.fit_transform(train)).max() < 1e-12
    assert vectorizer.vocabulary_ == reference.vocabulary_
    assert abs(vectorizer.transform(new) - reference.transform(new)).max() < 1e-12


@pytest.mark.parametrize(("max_share", "expected"), [(0.5, ["bus", "tram"]), (0.49, ["tram"])])
def test_fit_treats_max_share_as_inclusive(max_share, expected):
    texts = ["bus fare", "bus fare", "tram fare", ""]
    assert list(tidytf.Vectorizer(max_share=max_share).fit(texts).vocabulary_) == expected


def test_vectorizer_with_r_weights_matches_bind_tf_idf():
    counts = LINES.assign(row=range(len(LINES))).tidytf.count_tokens("word", "text", by="row")
    texts = LINES["text"].iloc[counts["row"].unique()]
    vectorizer = tidytf.Vectorizer(tf="proportion", idf="log", norm=None)
    np.testing.assert_allclose(
        vectorizer.fit_transform(texts).data, counts.tidytf.bind_tf_idf("word", "row")["tf_idf"]
    )


@pytest.mark.parametrize(
    "container",
    [
        list,
        iter,
        np.array,
        pd.Series,
        pd.DataFrame,
        lambda texts: import_or_skip("polars").Series(texts),
    ],
)
def test_transform_returns_zero_row_for_missing_or_empty_text(container):
    matrix = tidytf.Vectorizer().fit(container(TRAIN)).transform(container(NEW))
    assert (matrix.format, matrix.shape, matrix.indptr.tolist()) == ("csr", (3, 7), [0, 2, 2, 2])


def test_grid_search_sets_tokenizer_options_in_pipeline():
    columns = import_or_skip("sklearn.compose").ColumnTransformer(
        [("text", tidytf.Vectorizer(), "text")]
    )
    model = import_or_skip("sklearn.pipeline").make_pipeline(
        columns, import_or_skip("sklearn.svm").LinearSVC(dual=True)
    )
    options = {"token": ["ngrams"], "n": [5, 1], "stopwords": [None, ["the"]]}
    grid = {f"columntransformer__text__{name}": values for name, values in options.items()}
    search = import_or_skip("sklearn.model_selection").GridSearchCV(
        model, grid, cv=2, error_score="raise"
    )
    assert search.fit(LINES, LINES["book"]).best_params_["columntransformer__text__n"] == 1
    assert "text__dashwood" in search.best_estimator_[0].get_feature_names_out()


def test_vectorizer_passes_sklearn_estimator_checks():
    checks = import_or_skip("sklearn.utils.estimator_checks")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", checks.SkipTestWarning)  # those that need numbers
        checks.check_estimator(tidytf.Vectorizer())
    checks.check_no_attributes_set_in_init("Vectorizer", tidytf.Vectorizer())
    for name in "get_params_invariance", "set_params":
        getattr(checks, f"check_{name}")("Vectorizer", tidytf.Vectorizer("ngrams", n=2))
    checks.check_parameters_default_constructible("Vectorizer", tidytf.Vectorizer())
    assert repr(tidytf.Vectorizer("ngrams", n=2)) == "Vectorizer(n=2, token='ngrams')"


@pytest.mark.parametrize(
    ("call", "hint"),
    [
        (lambda vectorizer: vectorizer.transform(NEW), "not fitted"),
        (lambda vectorizer: vectorizer.fit("one text"), "list"),
        (lambda vectorizer: vectorizer.fit(LINES), "2 columns"),
        (lambda vectorizer: vectorizer.fit(["", None]), "No term"),
        (lambda vectorizer: vectorizer.set_params(stopword=True), "mean 'stopwords'"),
        (lambda vectorizer: type(vectorizer)(min_df=2).fit(TRAIN), "min_documents="),
    ],
)
def test_vectorizer_rejects_invalid_usage_with_hint(call, hint):
    with pytest.raises((ValueError, TypeError), match=hint):
        call(tidytf.Vectorizer())


def test_vectorizer_pickle_from_release_1_0_loads():
    """Never regenerate this file: it represents the pickles that users have stored."""
    stored = pickle.loads((TEST_DIRECTORY / "files" / "vectorizer-1.0.pickle").read_bytes())
    fresh = tidytf.Vectorizer("ngrams", n=2, n_min=1, stopwords=["a"], tf="log").fit(TRAIN)
    assert stored.get_params().items() <= fresh.get_params().items()
    assert stored.vocabulary_ == fresh.vocabulary_
    assert (stored.transform(NEW) != fresh.transform(NEW)).nnz == 0
    assert {*fresh.__getstate__()} == {*fresh.get_params(), "vocabulary_", "idf_"}


@pytest.mark.parametrize(
    ("name", "case_count"), [("vectorizers", 11), ("vectorizers-with-keep", 7)]
)
def test_setstate_preserves_transform_of_1_0_pickles(name, case_count):
    """Release 1.0.0 wrote the file: texts, and fitted vectorizers with their output. Keep it."""
    texts, cases = pickle.loads((TEST_DIRECTORY / "files" / f"{name}-1.0.pickle").read_bytes())
    assert len(cases) == case_count
    for vectorizer, expected in cases:
        for restored in vectorizer, pickle.loads(pickle.dumps(vectorizer)):
            actual = restored.transform(texts).toarray()
            np.testing.assert_allclose(actual, expected, err_msg=repr(restored))


def test_setstate_leaves_current_parameters_unchanged():
    vectorizer = tidytf.Vectorizer("phrases", stopwords=["The", "do*"]).fit(TRAIN)
    assert pickle.loads(pickle.dumps(vectorizer)).get_params() == vectorizer.get_params()


@pytest.mark.parametrize(
    ("interface", "expected_type"), [("sparray", sparse.csr_array), ("spmatrix", sparse.csr_matrix)]
)
def test_transform_follows_sklearn_config(interface, expected_type):
    svd = import_or_skip("sklearn.decomposition").TruncatedSVD(2, random_state=0)
    pipeline = import_or_skip("sklearn.pipeline").make_pipeline(tidytf.Vectorizer(), svd)
    with import_or_skip("sklearn").config_context(
        transform_output="pandas", sparse_interface=interface
    ):
        assert isinstance(pipeline.fit_transform(TRAIN), pd.DataFrame)
        assert type(pipeline[0].transform(NEW)) is expected_type


@pytest.mark.parametrize("max_terms", [1, 40, 10**6])
def test_vectorizer_max_terms_selects_same_terms_as_trim_terms(max_terms):
    bounds = {"max_terms": max_terms, "min_documents": 2, "max_share": 0.1}
    words = LINES.reset_index(names="id").tidytf.unnest_tokens("word", "text", keep_empty=True)
    expected = sorted({*words.tidytf.trim_terms("word", "id", **bounds)["word"]})
    vectorizer = tidytf.Vectorizer(**bounds)
    assert vectorizer.fit_transform(LINES["text"]).shape == (len(LINES), len(expected))
    assert [*vectorizer.vocabulary_] == expected


@pytest.mark.parametrize("name", ["vectorizer-1.0", "vectorizer-without-max-terms"])
def test_setstate_adds_max_terms_to_older_pickle(name):
    stored = pickle.loads((TEST_DIRECTORY / "files" / f"{name}.pickle").read_bytes())
    assert stored.max_terms is None
    assert stored.transform(["The cat sat", "Bus fares rise"]).nnz > 0
    clone = import_or_skip("sklearn.base").clone(stored)
    assert len(clone.fit(TRAIN).vocabulary_) > 1
    assert len(stored.set_params(max_terms=1).fit(TRAIN).vocabulary_) == 1
