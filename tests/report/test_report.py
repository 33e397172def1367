import base64
import html
import io
import re

import pandas as pd
import pytest
from helpers import get_rows, import_or_skip

import tidytf
from tidytf._report.search import payload

import_or_skip("jinja2")

MARKUP = '<img src="x.png"><b>&amp; {{ 7 }}'
DEBATE = pd.DataFrame(
    {
        "speaker": ["Ana", "Bo"] * 3,
        "said": [
            "Raising Bus Fares hurts.",
            "The pool is closed.",
            "They raised bus fares, and bus routes went.",
            "Open the pool.",
            "No more on that.",
            "A pool is no luxury.",
        ],
    }
)


def get_marked_quotes(page, term):
    """The text that is marked in each quote of the term, with its source."""
    bar = re.search(rf"(?s)<summary><bdi>{re.escape(term)}</bdi>.*?</details>", page.html)[0]
    matches = re.findall(r"<mark>(.*?)</mark>.*?<cite>(.*?)</cite>", bar)
    return [(html.unescape(mark), re.sub("</?bdi>", "", cite)) for mark, cite in matches]


@pytest.mark.parametrize(
    ("options", "term", "marked"),
    [
        ({}, "fares", ["Fares", "fares"]),
        ({"token": "word_stems"}, "rais", ["Raising", "raised"]),
        ({"token": "ngrams", "n": 2}, "bus fares", ["Bus Fares", "bus fares"]),
        ({"token": "phrases"}, "bus fares", ["Bus Fares", "bus fares"]),
        ({"keep": ["bus fares"]}, "bus fares", ["Bus Fares", "bus fares"]),
        ({"measure": "keyness"}, "fares", ["Fares", "fares"]),
    ],
)
def test_report_marks_surface_form_in_quotes(options, term, marked):
    page = DEBATE.tidytf.report("said", "speaker", **options)
    assert get_marked_quotes(page, term) == [(marked[0], "row 1"), (marked[1], "row 3")]


@pytest.mark.parametrize(("measure", "score"), [("tf_idf", "tf_idf"), ("keyness", "z")])
def test_report_table_equals_verb_results(measure, score):
    speeches = tidytf.inaugural_addresses().query("year > 1932")
    if measure == "tf_idf":
        counts = speeches.tidytf.count_tokens("term", "text", by="party")
        scored = counts.tidytf.bind_tf_idf("term", "party")
    else:
        counts = speeches.tidytf.count_tokens("term", "text", by=["party", "president"])
        scored = counts.tidytf.keyness("term", "party", "president")
    expected = scored.tidytf.slice_max(score, 15, by="party", with_ties=False)
    page = speeches.tidytf.report("text", "party", measure=measure)
    assert page.table[score].tolist() == pytest.approx(expected[score].tolist())
    assert page.html.count("<details") == 30
    assert f"{counts['n'].sum():,} words" in page.html
    assert f"tidytf {tidytf.__version__}" in page.html


def test_report_allocates_quotes_round_robin():
    frame = pd.DataFrame({"g": [*"aaab"], "text": ["bus " * 50, "a bus", "the bus", "pool"]})
    page = frame.tidytf.report("text", "g", quotes=3)
    assert [cite for _, cite in get_marked_quotes(page, "bus")] == ["row 1", "row 2", "row 3"]
    assert "52 uses in 3 texts" in page.html


def test_report_cites_file_name_and_page_without_path():
    frame = DEBATE.assign(path="private/folder/may.pdf", name="may", page=range(11, 17))
    page = frame.tidytf.report("said", "speaker")
    assert [cite for _, cite in get_marked_quotes(page, "fares")] == [
        "may, page 11",
        "may, page 13",
    ]
    assert "private" not in page.html


@pytest.mark.parametrize(
    ("groups", "options", "message"),
    [
        (1, {}, "2 to 50"),
        (51, {}, "Select some rows"),
        (2, {"top": 101}, "at most 100"),
        (2, {"measure": "keynes"}, "keyness"),
        (2, {"document": "text"}, "no effect"),
    ],
)
def test_report_rejects_invalid_arguments(groups, options, message):
    frame = pd.DataFrame({"g": range(groups), "text": "word"})
    with pytest.raises(ValueError, match=message):
        frame.tidytf.report("text", "g", **options)


def test_report_repr_html_is_sandboxed_iframe():
    page = DEBATE.tidytf.report("said", "speaker", title=MARKUP)
    inner = re.fullmatch(
        r'<iframe sandbox="allow-downloads allow-scripts" [^<]*srcdoc="([^"<]*)"></iframe>',
        page._repr_html_(),
    )
    assert html.unescape(inner[1]).replace('<base href="about:srcdoc">', "") == page.html


def extract_text(page):
    return " ".join(html.unescape(re.sub(r"(?s)<style>.*?</style>|<.*?>", "", page.html)).split())


def test_report_header_states_finding():
    speeches = tidytf.inaugural_addresses().assign(era=lambda f: f["year"] > 1932)
    page = speeches.query("era").tidytf.report("text", "party", measure="keyness", cite="year")
    total = len(speeches.query("era").tidytf.unnest_tokens("word", "text"))
    assert f"24 texts with {total:,} words, in 2 groups by party. No difference" in extract_text(
        page
    )
    assert "freedom44 (19.5)87 (37.2)" in extract_text(page)
    assert "with freedom's44 (19.5)90 (38.5)" in extract_text(page)
    assert "<cite><bdi>1941</bdi>" in page.html
    assert extract_text(page).count(", could be chance") == 30
    eras = speeches.tidytf.report("text", "era", measure="keyness", source="Source: the archive")
    assert re.search(
        "differ in 120 words .* The clearest is .* Source: the archive", extract_text(eras)
    )


def test_report_with_patterns_shows_share_of_texts():
    frame = pd.concat([DEBATE, pd.DataFrame({"speaker": ["Ana", "Cy"], "said": [None, " ?"]})])
    codes = {"=transit": ["bus*", "-bus routes"], "pool": "pool"}
    page = frame.tidytf.report("said", "speaker", patterns=codes)
    assert get_rows(page.table[["speaker", "term", "texts", "share"]]) == [
        ("Ana", "=transit", 2, 2 / 3), ("Ana", "pool", 0, 0),
        ("Bo", "pool", 3, 1), ("Bo", "=transit", 0, 0),
    ]  # fmt: skip
    assert get_marked_quotes(page, "=transit") == [("Bus", "row 1"), ("bus", "row 3")]
    for part in (
        "“pool” is the commonest, in 3 of the texts (50%)",
        "no words: 2 rows",
        "1 with no match",
    ):
        assert part in extract_text(page)
    saved = base64.b64decode(re.search(r'base64,(.*?)"', page.html)[1]).decode("utf-8-sig")
    assert saved.splitlines()[1].startswith('"Ana","\'=transit",2,')
    assert "No text matches" in extract_text(frame.tidytf.report("said", patterns="zebra"))
    with pytest.raises(ValueError, match="no effect with patterns"):
        frame.tidytf.report("said", "speaker", patterns=codes, measure="keyness")


def test_report_quotes_names_passed_as_patterns():
    news = pd.DataFrame(
        {"text": ["We met Ann\xa0Roe in the US. Roe's aide told us.", "Hi, Ann Roe!"]}
    )
    names = news.tidytf.unnest_names("name", "text").groupby("name")["written"].unique()
    page = news.tidytf.report("text", patterns=names.to_dict(), to_lower=False)
    assert [mark for mark, _ in get_marked_quotes(page, "Ann Roe")] == [
        "Ann Roe",
        "Roe's",
        "Ann Roe",
    ]
    assert get_marked_quotes(page, "US") == [("US", "row 1")]


def test_report_merges_signature_phrases_into_one_bar():
    signature = "Gordon Banks | skepticism is the chastity of the intellect, surrender it slowly"
    texts = [f"Note n{i} here.\n\n{signature}" for i in range(30)] + ["bus fares"] * 5
    texts += [f"w{i}" for i in range(100)]
    frame = pd.DataFrame({"g": ["a"] * len(texts) + ["b"], "text": [*texts, "late trams"]})
    page = frame.tidytf.report("text", "g", token="phrases", min_count=2)
    assert page.table["n"].tolist() == [30, 5]
    assert page.html.count("<blockquote") == 2
    assert "30 times in all" in page.html
    assert "Quoted below: 10 of 30" in frame.tidytf.report("text", "g").html.split("note</bdi>")[1]


@pytest.mark.parametrize("emoji", ["👩\u200d👩\u200d👧", "🇫🇷", "👍🏽"])
@pytest.mark.parametrize("count", [150, 151, 400])
def test_report_quote_truncation_preserves_graphemes(emoji, count):
    frame = pd.DataFrame({"text": [f"{emoji * count}a bus a{emoji * count}"]})
    quote = re.search('ltr">…(.*?)…<cite>', frame.tidytf.report("text", patterns="bus").html)[1]
    assert quote.replace(emoji, "") == "a <mark>bus</mark> a"


def test_report_quote_direction_follows_majority_script():
    frame = pd.DataFrame({"text": ["BBC אמר שהאוטובוס מאחר", "שלום said the BBC on Monday"]})
    page = frame.tidytf.report("text", patterns="bbc")
    assert re.findall(r'<blockquote dir="(...)"', page.html) == ["rtl", "ltr"]


def test_report_passes_n_to_tokenizer_and_limits_bars_by_top():
    table = DEBATE.tidytf.report("said", "speaker", token="ngrams", n=2, top=3).table
    assert table["term"].str.count(" ").tolist() == [1] * 6
    with pytest.raises(TypeError, match="top="):
        DEBATE.tidytf.report("said", "speaker", n=3)


def test_report_headline_names_drawn_term_and_document():
    texts = ["link bus"] * 5 + ["bus tram"] * 95 + ["link link bus tram"] * 100
    frame = pd.DataFrame({"side": ["A"] * 100 + ["B"] * 100, "id": range(200), "text": texts})
    by_row = frame.tidytf.report("text", "side", measure="keyness").html
    assert "“<bdi>link</bdi>”: the group “<bdi>B</bdi>” uses it" in by_row
    assert "Each text is one independent document" in by_row
    named = frame.tidytf.report("text", "side", measure="keyness", document="id").html
    assert "Each of the 200 values of “id”" in named


def build_theme_frame():
    """Return 40 authors' posts. Only theme t0 differs, and each of t1 to t19 is in one group."""
    rows = [
        (party, f"{party}{author}", "w0" if party == "A" and post < 9 else "other")
        for party in "AB"
        for author in range(20)
        for post in range(10)
    ]
    frame = pd.DataFrame(rows, columns=["party", "author", "text"])
    frame.loc[range(9, 389, 20), "text"] = [f"w{index}" for index in range(1, 20)]
    return frame, {f"t{index}": f"w{index}" for index in range(20)}


def test_report_with_patterns_tests_every_label_in_every_group():
    frame, themes = build_theme_frame()
    page = frame.tidytf.report("text", "party", patterns=themes)
    flags = frame.tidytf.bind_matches("text", themes)
    expected = flags.tidytf.compare_means([*themes], "party", "author")
    actual = page.table.set_index(["party", "term"]).loc[get_rows(expected[["party", "variable"]])]
    assert len(page.table) == 40
    assert actual["q"].tolist() == pytest.approx(expected["q"].tolist())
    assert page.html.count('class="interval"') == 40
    assert page.html.count('<details class="chance"') == 38
    assert (
        "differ in 1 theme by more than chance would explain. The widest gap is in “t0”: the group "
        "“A” has it in 90% of its texts, against 0% in the rest."
    ) in extract_text(page)


def test_report_with_patterns_and_top_draws_same_labels_in_every_group():
    frame, themes = build_theme_frame()
    page = frame.tidytf.report("text", "party", patterns=themes, top=3)
    assert page.table.groupby("party")["term"].agg(sorted).tolist() == [["t0", "t1", "t2"]] * 2
    assert "the same 3 of the 20 themes" in extract_text(page)


def test_report_with_patterns_finds_no_difference_between_random_teams():
    frame, themes = build_theme_frame()
    frame["team"] = frame["author"].str[1:].astype(int) % 2
    page = frame.tidytf.report("text", "team", patterns=themes)
    assert "No difference between the groups stands out from chance" in extract_text(page)


@pytest.mark.parametrize(
    ("select", "expected"),
    [
        (lambda frame: frame.iloc[2:], "row 3"),
        (lambda frame: frame.iloc[::-1].iloc[:4], "row 3"),
        (lambda frame: frame.set_axis(pd.Index(range(10, 16), name="id")).iloc[2:], "id 12"),
        (lambda frame: frame.set_axis([*"uvwxyz"]).iloc[2:], "w"),
        (lambda frame: frame.iloc[2:].set_axis([0, 1, 0, 1]), "row 1"),
    ],
)
def test_report_cites_index_of_filtered_frame(select, expected):
    page = select(DEBATE).tidytf.report("said", "speaker")
    assert get_marked_quotes(page, "fares") == [("fares", expected)]


def test_report_formats_whole_floats_without_decimals():
    frame = DEBATE.assign(year=[1801, None, 1805, 1809, None, 1813], session=[1.0, None] * 3)
    page = frame.tidytf.report("said", "session", cite="year")
    assert [cite for _, cite in get_marked_quotes(page, "fares")] == ["1801", "1805"]
    assert "<h2><bdi>1</bdi></h2>" in page.html


def test_report_draws_under_used_headline_term():
    rows = [
        (f"g{group}", "filler " * 20 + "bus " * (10 if group or not index else 0))
        for group in range(30)
        for index in range(30)
    ]
    frame = pd.DataFrame(rows, columns=["side", "text"])
    frame["text"] += ["other " * 10 * ("bus" not in text) for text in frame["text"]]
    page = frame.tidytf.report("text", "side", measure="keyness", document=False, exclude=["other"])
    assert "“bus”: the group “g0” uses it only" in extract_text(page)
    assert get_rows(page.table.query("z < 0")[["side", "term"]]) == [("g0", "bus")]
    assert page.html.count('class="bar less"') == 1


def test_report_states_cut_off_of_common_terms():
    speeches = tidytf.inaugural_addresses()
    counts = speeches.tidytf.count_tokens("word", "text", sort=True)["n"]
    text = extract_text(speeches.tidytf.report("text", "party"))
    assert f"only the 1,000 most used of {len(counts):,} words" in text
    assert f"may have been used up to {counts[1000]} times" in text
    assert "most used of" not in extract_text(DEBATE.tidytf.report("said", "speaker"))


def test_report_describes_input_and_options_in_plain_words():
    lines = tidytf.austen_books().head(2000).assign(late=lambda frame: frame.index > 1000)
    text = extract_text(lines.tidytf.report("text", "late", token="phrases"))
    assert re.search(r"compares [\d,]+ lines with [\d,]+ phrases", text)
    assert "late: yes" in text
    assert not re.search("True|False|token", text)


@pytest.mark.parametrize("options", [{}, {"measure": "keyness"}, {"patterns": ["bus", "pool"]}])
def test_report_csv_has_headers_of_figures_table(options):
    page = DEBATE.tidytf.report("said", "speaker", **options)
    saved = pd.read_csv(io.BytesIO(base64.b64decode(re.search(r'base64,(.*?)"', page.html)[1])))
    header_row = re.search("<thead>(.*?)</thead>", page.html)[1]
    assert re.findall("<th[^>]*>(.*?)</th>", header_row) == saved.columns.tolist()
    assert saved["uses"].tolist() == page.table["n"].tolist()


def test_report_has_script_and_whole_texts_only_if_searchable():
    default = DEBATE.tidytf.report("said", "speaker").html
    assert "<script" not in default
    assert "script-src" not in default
    page = DEBATE.tidytf.report("said", "speaker", searchable=True)
    assert "This file holds all 6 texts in full." in page.html


@pytest.mark.parametrize("limit", ["MAX_TEXT_BYTES", "MAX_ROWS"])
def test_searchable_report_refuses_input_above_limit(monkeypatch, limit):
    monkeypatch.setattr(payload, limit, 5)
    with pytest.raises(tidytf.TooLargeError, match="searchable=True takes up to"):
        DEBATE.tidytf.report("said", "speaker", searchable=True)
