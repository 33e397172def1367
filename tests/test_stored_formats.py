"""Pickles from each release still open, and new ones record only public paths."""

import pickle
import pickletools

import numpy as np
import pytest
from helpers import TEST_DIRECTORY, import_or_skip

import tidytf

# scikit-learn warns when it opens an estimator from another of its own versions.
pytestmark = pytest.mark.filterwarnings("ignore:Trying to unpickle estimator")


def load_pickle(name):
    return pickle.loads((TEST_DIRECTORY / "files" / name).read_bytes())


def list_private_paths(value):
    arguments = (argument for _, argument, _ in pickletools.genops(pickle.dumps(value)))
    return [text for text in arguments if isinstance(text, str) and text.startswith("tidytf.")]


@pytest.mark.parametrize(
    ("name", "columns"), [("dtm", ["document", "term"]), ("tdm", ["term", "document"])]
)
def test_cast_from_release_1_0_opens_and_pickles_with_public_path(name, columns):
    cast = load_pickle("casts-1.0.pickle")[name]
    assert isinstance(cast, tidytf.Cast)
    assert list_private_paths(cast) == []
    table = tidytf.tidy_matrix(pickle.loads(pickle.dumps(cast)))
    assert table.columns.tolist() == [*columns, "count"]
    assert table.query("document == 1")["term"].tolist() == ["school", "teacher", "class", "pupil"]


@pytest.mark.parametrize("method", ["nmf", "lda"])
def test_topics_from_release_1_0_opens_and_pickles_with_public_path(method):
    import_or_skip("sklearn")
    topics = load_pickle("topics-1.0.pickle")[method]
    assert list_private_paths(topics) == []
    topics = pickle.loads(pickle.dumps(topics))
    assert topics.summary["documents"].tolist() == [4, 4]
    assert (len(topics.beta), len(topics.gamma), len(topics.assignments)) == (16, 16, 32)
    assert topics.stopword_languages == ()


@pytest.mark.filterwarnings("ignore:Trying to unpickle estimator")
def test_models_from_release_2_0_open_with_equal_results():
    import_or_skip("sklearn")
    stored = load_pickle("models-2.0.pickle")
    weights = stored["vectorizer"].transform(stored["texts"]).toarray()
    np.testing.assert_allclose(weights, stored["weights"])
    for method in "nmf", "lda":
        topics = stored[method]
        assert (topics.excluded_term_count, topics.stopword_languages) == (2, ("en",))
        np.testing.assert_allclose(topics.gamma["gamma"], stored[f"{method} gamma"], atol=1e-4)
