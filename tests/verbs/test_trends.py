import numpy as np
import pandas as pd
import pytest
from helpers import get_rows, import_or_skip

import tidytf

SPEECHES = tidytf.inaugural_addresses().query("year > 1960")


def test_term_trends_has_zeros_and_totals():
    days = pd.to_datetime(["2020-01-05", "2020-01-20", "2020-03-01", None, "2020-03-02"])
    frame = pd.DataFrame(
        {"day": days, "word": ["tax", "bus", "bus", "tax", None], "n": [1, 3, 2, 1, 9]}
    )
    trends = frame.tidytf.term_trends("word", "day", terms="tax", freq="M")
    months = pd.date_range("2020-01", periods=3, freq="MS")
    assert list(trends.columns) == ["time", "term", "n", "total", "rate"]
    assert get_rows(trends) == [
        (months[0], "tax", 1, 4, 0.25),
        (months[1], "tax", 0, 0, None),
        (months[2], "tax", 0, 2, 0),
        (None, "tax", 1, 1, 1),
    ]


def test_term_trends_groups_by_key_and_decade():
    frame = pd.DataFrame({"party": list("AAB"), "year": [1901, 1925, 1913], "word": list("xyx")})
    trends = frame.tidytf.term_trends("word", "year", terms=["x"], freq=10, by="party")
    assert get_rows(trends[["party", "time", "n"]]) == [
        ("A", 1900, 1), ("A", 1910, 0), ("A", 1920, 0), ("B", 1910, 1),
    ]  # fmt: skip
    with pytest.raises(TypeError, match="needs dates"):
        frame.tidytf.term_trends("word", "year", terms=["x"], freq="Y")


def test_term_trends_uses_local_days():
    times = pd.to_datetime(["2020-01-01 23:30", "2020-01-02 00:30"]).tz_localize("Asia/Tokyo")
    trends = pd.DataFrame({"t": times, "w": "x"}).tidytf.term_trends("w", "t", terms="x", freq="D")
    assert trends["time"].tolist() == times.normalize().tolist()


@pytest.mark.parametrize("day", ["2020-03-08", "2020-11-01"])
def test_term_trends_has_each_hour_once_across_dst_transition(day):
    hours = pd.date_range(day, periods=4, freq="h", tz="America/New_York")
    frame = pd.DataFrame({"t": hours + pd.Timedelta(minutes=30), "w": "x"})
    assert (
        frame.tidytf.term_trends("w", "t", terms="x", freq="h")["time"].tolist() == hours.tolist()
    )


@pytest.mark.parametrize("dtype", ["category", object, "period[D]"])
def test_term_trends_periods_start_at_round_multiples(dtype):
    days = pd.Series(pd.to_datetime(["2027-05-01", "2013-02-03"])).astype(dtype)
    days = days.cat.reorder_categories(days.tolist()) if dtype == "category" else days
    trends = pd.DataFrame({"t": days, "w": "x"}).tidytf.term_trends("w", "t", terms="x", freq="10Y")
    assert trends["time"].dt.year.tolist() == [2010, 2020]


@pytest.mark.parametrize("dtype", ["M8[s]", object])
@pytest.mark.parametrize("freq", ["2M", "2MS", "2ME"])
def test_term_trends_supports_early_dates_and_resample_aliases(dtype, freq):
    days = pd.Series(np.array(["1599-12-31", "1600-03-01"], "M8[D]").tolist(), dtype=dtype)
    trends = pd.DataFrame({"t": days, "w": "x"}).tidytf.term_trends("w", "t", terms="x", freq=freq)
    assert [str(time.date()) for time in trends["time"]] == [
        "1599-11-01",
        "1600-01-01",
        "1600-03-01",
    ]


def count_terms(terms, token="words", **options):
    text = "America’s U.S. immigrants: #Vote in the United States of America, america 😀"
    table = pd.DataFrame({"id": [0], "text": text}).tidytf.count_tokens(
        "term", "text", token, by="id", **options
    )
    return dict(get_rows(table.tidytf.term_trends("term", "id", terms=terms)[["term", "n"]]))


def test_term_trends_normalizes_patterns_to_match_table():
    expected = {"America": 3, "immigra*": 1, "U.S.": 1}
    assert count_terms([*expected]) == count_terms([*expected], to_lower=False) == expected
    assert count_terms({"us": ["america*", "america", "u.s"]}) == {"us": 4}
    assert count_terms(["United-States", "of *"], "ngrams", n=2) == {"United-States": 1, "of *": 1}
    assert count_terms(["#vote", "😀"], "tweets") == {"#vote": 1, "😀": 1}


@pytest.mark.parametrize(
    ("term", "options"),
    [("tram", {}), ("states tram", {"token": "ngrams", "n": 2}), ("#other", {"token": "tweets"})],
)
def test_term_trends_warns_for_absent_term(term, options):
    with pytest.warns(UserWarning, match=term):
        assert count_terms(term, **options) == {term: 0}


def test_term_trends_does_not_infer_stemming_from_absent_inflection():
    words = SPEECHES.tidytf.unnest_tokens("word", "text")
    with pytest.warns(UserWarning, match="'freedomed', 'café', 'hereupon'"):
        table = words.tidytf.term_trends("word", "year", terms=["freedomed", "café", "hereupon"])
    assert table["n"].sum() == 0


@pytest.mark.parametrize(
    ("term", "options"),
    [("united states", {}), ("#vote", {}), ("😀", {}), ("america", {"token": "ngrams", "n": 2})],
)
def test_term_trends_rejects_pattern_incompatible_with_tokenizer(term, options):
    with pytest.raises(ValueError, match=f"{term}.*count_matches"):
        count_terms(term, **options)


@pytest.mark.parametrize(
    ("term", "options", "cause"),
    [
        ("policies", {"token": "word_stems"}, "stems, such as 'polici'"),
        ("immigra*", {"token": "word_stems"}, "stems, such as 'immigr'"),
        ("government*", {"token": "word_stems"}, "stems, such as 'govern'"),
        ("no*", {"stopwords": True}, "stop words"),
        ("children", {"token": "lemmas"}, "lemmas, such as 'child'"),
        ("we", {"stopwords": True}, "stop words"),
        ("work", {"stopwords": tidytf.stop_words()}, "stop words"),
        ("we the people", {"token": "ngrams", "stopwords": True}, "stop words"),
        ("américa", {"strip_accents": True}, "accents"),
    ],
)
def test_term_trends_rejects_term_removed_by_preprocessing(term, options, cause):
    if options.get("token") == "lemmas":
        import_or_skip("simplemma")
    words = SPEECHES.tidytf.unnest_tokens("word", "text", **options)
    with pytest.raises(ValueError, match=f"{cause}.*count_matches"):
        words.tidytf.term_trends("word", "year", terms=term)


@pytest.mark.parametrize(
    "texts", [tidytf.austen_books()["text"], ["love", "I love it.", "Fine, thanks"], ["a " * 30]]
)
def test_term_trends_rejects_untokenized_texts(texts):
    with pytest.raises(ValueError, match="whole texts.*unnest_tokens"):
        pd.DataFrame({"text": texts, "year": 1}).tidytf.term_trends("text", "year", terms="love")


@pytest.mark.parametrize("options", [{}, {"position": "at"}])
def test_term_trends_does_not_infer_counts_from_document_column(options):
    posts = pd.DataFrame({"year": 1, "count": [100, 5], "text": ["tax bus", "bus car"]})
    words = posts.tidytf.unnest_tokens("word", "text", **options)
    with pytest.raises(ValueError, match="unclear whether column 'count'"):
        words.tidytf.term_trends("word", "year", terms="tax")
    assert words.tidytf.term_trends("word", "year", False, terms="tax")["rate"].tolist() == [0.25]


def test_term_trends_sums_document_counts_per_period():
    counts = pd.DataFrame({"doc": [1, 2], "year": 1, "word": "tax", "n": 2, "tags": [["a"], ["a"]]})
    assert counts.tidytf.term_trends("word", "year", "n", terms="tax")["n"].tolist() == [4]
    with pytest.raises(ValueError, match="n='n'"):  # add_count("word") gives the same table
        counts.tidytf.term_trends("word", "year", terms="tax")
    counts = pd.concat([counts, counts.assign(word="bus", n=[1, 5])])
    assert counts.tidytf.term_trends("word", "year", terms="tax")["n"].tolist() == [4]


def get_trend_times(values, **options):
    words = pd.DataFrame({"when": values, "word": "bus"})
    return [
        time
        for time, *_ in get_rows(words.tidytf.term_trends("word", "when", terms="bus", **options))
    ]


@pytest.mark.parametrize(
    "ordered",
    [
        ["-1", "2", "2.5", "10", None],
        ["2023-12-28", "2024-01-05 09:30", "2024-01-05T10:00:00.5", "2024-W02-1"],
        ["2024-01-05T10:00+05:00", "2024-01-05T06:00Z"],
        ["1599-12", "2024-01", None],
        ["2023-W05", "2023W10"],
        ["2023Q1", "2023-Q2"],
        [9, "10"],
    ],
)
def test_term_trends_orders_text_times_chronologically(ordered):
    assert get_trend_times(ordered[::-1]) == get_trend_times(pd.Categorical(ordered)) == ordered


@pytest.mark.parametrize(
    "values",
    [
        ["28/12/2023", "03/01/2024"],
        ["28.12.23", "03.01.24"],
        ["März 2024", "April 2024"],
        ["Q4 2023", "Q1 2024"],
        ["March", "April"],
        ["4Q22", "1Q23"],
        ["12/22", "01/23"],
        ["9am", "1pm"],
        ["Monday", "Friday"],
        ["enero", "febrero", "abril"],
        ["一月", "二月"],
        ["Jan", "Feb", "Unknown"],
        ["Jan"],
        ["Week 2", "Week 10"],
        ["2023-01-05", ""],
        ["2023-01", "2023-13"],
        ["2023-01", "2023-01-05"],
        ["2023-01-05T10:00", "2023-01-05T10:00Z"],
        ["2020", "inf"],
        [2020, "n/a"],
        [pd.Timestamp("2020-01-05"), "n/a"],
    ],
)
def test_term_trends_rejects_non_iso_time_strings(values):
    for column in (values, pd.Categorical(values, values)):
        with pytest.raises(ValueError, match="pd.to_datetime.*ordered categorical"):
            get_trend_times(column)
    with pytest.raises(ValueError, match="pd.to_datetime"):
        pd.DataFrame({"time": values, "term": "bus", "rate": 1}).tidytf.plot_trends()
    assert get_trend_times(pd.Categorical(values, values, ordered=True)) == values


@pytest.mark.parametrize(
    "representations",
    [
        ["2023-01-05", "2023-01-05 00:00:00", "2023-W01-4", "20230105"],
        ["2023-01-05T10:00Z", "2023-01-05T11:00+01:00"],
        ["2023-Q1", "2023Q1"],
        ["07", "7", "7.0"],
    ],
)
def test_term_trends_merges_equal_times(representations):
    assert get_trend_times([None, *representations[::-1]]) == [representations[0], None]


def test_term_trends_sorts_unordered_categorical_by_value():
    assert get_trend_times(pd.Categorical([2021, 2020], [2021, 2020])) == [2020, 2021]


def test_term_trends_bins_year_strings_into_decades():
    assert get_trend_times(["1999", "2011"], freq=10) == [1990, 2000, 2010]


def test_term_trends_matches_stems_with_prefix_wildcard():
    stems = SPEECHES.tidytf.unnest_tokens("word", "text", "word_stems")
    patterns = ["freedom*", "immigr*", "tax*"]
    expected = SPEECHES.tidytf.count_matches("term", "text", patterns, by="year")
    assert get_rows(stems.tidytf.term_trends("word", "year", terms=patterns)) == get_rows(
        expected.loc[:, :"rate"]
    )


@pytest.mark.parametrize(
    "expected_starts",
    [
        pytest.param(
            ["2020-10-31T00:00:00-04:00", "2020-11-01T00:00:00-04:00", "2020-11-02T00:00:00-05:00"],
            id="ambiguous",
        ),
        pytest.param(
            ["2020-03-07T00:00:00-05:00", "2020-03-08T01:00:00-04:00", "2020-03-09T00:00:00-04:00"],
            id="nonexistent",
        ),
    ],
)
def test_term_trends_starts_day_at_first_instant_for_dst_at_midnight(expected_starts):
    starts = pd.to_datetime(expected_starts, utc=True).tz_convert("America/Havana")
    # On the ambiguous day, these offsets are the first and the second 00:30.
    times = [start + pd.Timedelta(minutes=offset) for start in starts for offset in (30, 90)]
    frame = pd.DataFrame({"time": times, "word": "bus"})
    result = frame.tidytf.term_trends("word", "time", terms="bus", freq="D")
    assert [start.isoformat() for start in result["time"]] == expected_starts
    assert result["n"].tolist() == [2, 2, 2]
