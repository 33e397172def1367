"""R idioms, and the error hints for R-style calls."""

import re
import warnings

import pandas as pd
import pytest
from helpers import TEST_DIRECTORY, get_rows, import_or_skip, tokenize_text

import tidytf

COUNTS = pd.DataFrame(
    {"set": list("aabb"), "word": ["bus", "tax", "tax", "tram"], "n": [9, 2, 3, 4]}
)
PAGE = (TEST_DIRECTORY.parent / "docs" / "coming-from-r.md").read_text(encoding="utf-8")
IDIOM_SECTION, QUANTEDA_SECTION = re.split(r"\n##+ ", PAGE)[1:3]
IDIOMS, QUANTEDA_CALLS = (
    re.findall(r"(?m)^\| (.*?) \| `(.*?)` \|", section)
    for section in (IDIOM_SECTION, QUANTEDA_SECTION)
)
# The texts from which quanteda 4.4 computed the expected values below.
FARES = pd.DataFrame({"id": [1, 2], "text": ["bus bus fare tax tax tax", "bus fare"]})


def run_setup_code(section, *required_modules):
    """Return the variables that the first code block of `section` defines."""
    for module in required_modules:
        import_or_skip(module)
    variables = {}
    exec(re.search(r"(?s)```python\n(.*?)```", section)[1], variables)
    return variables


@pytest.fixture(scope="module")
def namespace():
    return run_setup_code(IDIOM_SECTION, "plotnine", "sklearn", "wordcloud")


@pytest.fixture(scope="module")
def quanteda_namespace():
    return run_setup_code(QUANTEDA_SECTION, "sklearn")


@pytest.mark.parametrize(("r_code", "code"), IDIOMS, ids=[idiom[0][:30] for idiom in IDIOMS])
def test_documented_r_idiom_returns_non_empty_result(namespace, r_code, code):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", (DeprecationWarning, FutureWarning))  # of other libraries
        result = eval(code, namespace)
        if hasattr(result, "mapping"):
            assert result.draw().axes
        elif hasattr(result, "predict"):
            assert result.score(namespace["books"]["text"], namespace["books"]["book"]) > 0.6
        else:
            assert len(getattr(result, "words_", None) or getattr(result, "axes", None) or result)
            assert not getattr(result, "empty", False)


@pytest.mark.parametrize(
    "code", [code for _, code in QUANTEDA_CALLS], ids=[name[:30] for name, _ in QUANTEDA_CALLS]
)
def test_documented_quanteda_call_returns_non_empty_result(quanteda_namespace, code):
    result = eval(code, quanteda_namespace)
    assert result.matrix.nnz if isinstance(result, tidytf.Cast) else len(result)


@pytest.mark.parametrize(
    ("text", "options", "default_tokens", "quanteda_tokens"),
    [
        ("well-known", {"keep": "well-known"}, ["well", "known"], ["well-known"]),
        (
            "#bus @ann https://example.org/a",
            {"token": "tweets"},
            ["bus", "ann", "https", "example.org", "a"],
            ["#bus", "@ann", "https://example.org/a"],
        ),
    ],
)
def test_unnest_tokens_matches_quanteda_with_documented_option(
    text, options, default_tokens, quanteda_tokens
):
    assert tokenize_text(text) == default_tokens
    assert tokenize_text(text, **options) == quanteda_tokens


def test_unnest_tokens_matches_quanteda_with_remove_symbols():
    assert tokenize_text("fare, $5") == ["fare", "5"]


def test_unnest_sentences_matches_quanteda_on_headings_after_unnest_paragraphs():
    text = "Bus Fares\n\nThey rose. Few ride."
    assert tokenize_text(text, "sentences") == ["bus fares  they rose.", "few ride."]
    paragraphs = pd.DataFrame({"text": [text]}).tidytf.unnest_paragraphs(
        "paragraph", "text", to_lower=False
    )
    sentences = paragraphs.tidytf.unnest_sentences("sentence", "paragraph")
    assert sentences["sentence"].tolist() == ["bus fares", "they rose.", "few ride."]


def test_unnest_sentences_matches_quanteda_with_custom_abbreviations():
    text = "Sen. Ward left. Gov. Roe stayed. Mr. Li ran."
    expected = ["sen.", "ward left.", "gov.", "roe stayed.", "mr. li ran."]
    assert len(tokenize_text(text, "sentences")) == 3
    assert tokenize_text(text, "sentences", abbreviations=["Mr."]) == expected


def test_pairwise_count_matches_boolean_fcm():
    pairs = FARES.tidytf.unnest_tokens("word", "text").tidytf.pairwise_count("word", "id")
    upper_triangle = sorted(get_rows(pairs.query("item1 < item2")))
    assert upper_triangle == [("bus", "fare", 2), ("bus", "tax", 1), ("fare", "tax", 1)]


def test_bind_tf_idf_matches_dfm_tfidf_with_documented_options():
    counts = FARES.tidytf.count_tokens("word", "text", by="id")
    result = counts.tidytf.bind_tf_idf("word", "id", tf="count", idf="log10")
    assert result["tf_idf"].round(5).tolist() == [0, 0, 0.90309, 0, 0]


def test_count_matches_finds_possessive_and_hyphenated_forms_unlike_tokens_lookup():
    plan = pd.DataFrame({"text": ["the mayor's bus-fare plan"]})
    assert plan.tidytf.count_matches("label", "text", ["mayor", "bus fare"])["n"].tolist() == [1, 1]


@pytest.mark.parametrize(
    "group",
    [
        lambda f: f.groupby(["set"]),
        lambda f: f.groupby(f["set"]),
        lambda f: f.set_index("set").groupby(level=0),
        lambda f: f.set_index("set").groupby("set"),
    ],
)
def test_slice_max_accepts_column_series_and_index_groupers(group):
    assert get_rows(group(COUNTS).tidytf.slice_max("n")) == [("a", "bus", 9), ("b", "tram", 4)]


def test_plot_trends_draws_one_panel_per_group():
    import_or_skip("matplotlib")
    trends = COUNTS.assign(time=1).groupby("set").tidytf.plot_trends(term="word", value="n")
    assert len(trends.axes) == 2


def test_add_count_appends_group_totals_and_preserves_index():
    result = COUNTS.set_axis([7, 5, 3, 1]).tidytf.add_count("word", wt="n", name="all", sort=True)
    assert list(result["all"].items()) == [(7, 9), (5, 5), (3, 5), (1, 4)]
    assert COUNTS.tidytf.add_count(name="all")["all"].tolist() == [4] * 4


def test_bind_log_odds_matches_tidylo():
    result = COUNTS.tidytf.bind_log_odds("set", "word", "n")["log_odds_weighted"]
    assert result.round(2).tolist() == [3.57, -0.86, 1.26, 2.83]


@pytest.mark.parametrize(
    ("call", "error", "hint"),
    [
        (lambda: COUNTS.tidytf.top_n(1), AttributeError, "slice_max.*the last"),
        (lambda: COUNTS.groupby("set").tidytf.top_n(1), AttributeError, "slice_max"),
        (lambda: tidytf.top_n, AttributeError, "slice_max"),
        (lambda: COUNTS.tidytf.inner_join, AttributeError, "merge"),
        (lambda: COUNTS.tidytf.bind_tfidf, AttributeError, "mean 'bind_tf_idf'"),
        (lambda: COUNTS.tidytf.anti_join(tidytf.stop_words), TypeError, r"stop_words\(\)"),
        (lambda: tidytf.count(tidytf.austen_books), TypeError, r"austen_books\(\)"),
        (lambda: COUNTS.tidytf.semi_join(COUNTS, by="word"), TypeError, "on='word'"),
        (lambda: COUNTS.tidytf.count(ten=COUNTS["n"] // 10), TypeError, r"assign\(ten="),
        (lambda: COUNTS.tidytf.count("word", sorted=True), TypeError, "mean 'sort'"),
        (lambda: COUNTS.tidytf.add_count("word"), ValueError, "name="),
        (lambda: COUNTS.groupby("set").tidytf.slice_max("n", by="word"), ValueError, "grouped"),
        (lambda: COUNTS.groupby(COUNTS["n"] > 3).tidytf.count(), TypeError, "assign"),
        (lambda: COUNTS.groupby("set").tidytf.bind_tf_idf("word", "set"), ValueError, "groupby"),
        (lambda: tidytf.get_sentiments("nrc"), ValueError, "https://saifmohammad.com"),
    ],
)
def test_r_style_call_raises_with_hint(call, error, hint):
    with pytest.raises(error, match=hint):
        call()


def test_anti_join_warns_when_keys_differ_only_in_apostrophe():
    words = pd.DataFrame({"text": ["The mayor’s café"]}).tidytf.unnest_tokens("word", "text")
    with pytest.warns(UserWarning, match="mayor’s.*remove_stopwords"):
        assert len(words.tidytf.anti_join(pd.DataFrame({"word": ["mayor’s"]}))) == 3
    for stopwords in ["café", "ward’s"], ["mayor’s", "mayor's"]:
        assert len(words.tidytf.anti_join(pd.DataFrame({"word": stopwords}))) == 2


def test_scale_y_reordered_draws_horizontal_bars():
    p9 = import_or_skip("plotnine")
    data = pd.DataFrame({"word": list("aab"), "n": [3, 2, -1], "part": list("xyx")})
    plot = p9.ggplot(data, p9.aes("n", "word", fill="part"))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", (DeprecationWarning, FutureWarning))  # of other libraries
        (axes,) = (plot + p9.geom_col(width=0.5) + tidytf.scale_y_reordered()).draw().axes
        with pytest.raises(ValueError, match="before scale_y_reordered"):
            (plot + tidytf.scale_y_reordered() + p9.geom_col()).draw()
    boxes = [
        path.get_extents().bounds
        for collection in axes.collections
        for path in collection.get_paths()
    ]
    assert sorted(boxes) == [(-1, 1.75, 1, 0.5), (0, 0.75, 2, 0.5), (2, 0.75, 3, 0.5)]
    with pytest.raises(ValueError, match="coord_flip"):
        plot + p9.geom_col(position="dodge") + tidytf.scale_y_reordered()
