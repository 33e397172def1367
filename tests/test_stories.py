"""End-to-end tests from raw files to a chart, each in one method chain."""

from itertools import product

import pandas as pd
import pytest
from helpers import import_or_skip, write_files

import tidytf

import_or_skip("matplotlib")


def get_bar_widths(figure):
    (axes,) = figure.axes
    labels = [label.get_text() for label in axes.get_yticklabels()]
    return dict(zip(labels, (bar.get_width() for bar in axes.patches), strict=True))


def test_plot_network_shows_entity_cooccurrence_from_files(tmp_path):
    write_files(tmp_path, {
        "a.txt": "Mayor Ann Roe met Bo Li. Roe's aide left.",
        "b.md": "The deal with *Bo Li* pleased Ann Roe and the Bank of Leeds.",
    })  # fmt: skip
    pairs = (
        tidytf.read_texts(tmp_path)
        .tidytf.unnest_names("who", "text")
        .tidytf.pairwise_count("who", "path", upper=False, sort=True)
    )
    assert pairs.iloc[0].tolist() == ["Ann Roe", "Bo Li", 2]
    labels = {text.get_text() for text in pairs.tidytf.plot_network().axes[0].texts}
    assert {"Ann Roe", "Bo Li", "Bank of Leeds"} <= labels


def test_plot_top_terms_shows_proportion_of_responses_per_code(tmp_path):
    comments = ["Buses, more buses", "The bus is late", "Parks", "A business park", None]
    pd.DataFrame({"id": range(5), "answer": comments}).to_csv(tmp_path / "survey.csv", index=False)
    responses = tidytf.read_table(tmp_path / "survey.csv", ["id", "answer"])
    codes = {"transit": ["bus*", "-business*"], "parks": ["park*", "-business park"]}
    chart = responses.tidytf.count_matches("code", "answer", codes).tidytf.plot_top_terms(
        "code", value="share"
    )
    assert get_bar_widths(chart) == {"transit": 0.5, "parks": 0.25}
    assert chart.axes[0].xaxis.get_major_formatter()(0.25) == "25%"
    uncoded = responses.tidytf.anti_join(responses.tidytf.kwic("answer", codes), on="id")
    assert uncoded["answer"].dropna().tolist() == ["A business park"]


def test_plot_top_terms_shows_duplicate_cluster_sizes(tmp_path):
    def make_text(letter):
        return " ".join(f"{letter}{i}" for i in range(30))

    footer = "Sent through the city's portal for comments on the plan for fares."
    write_files(
        tmp_path, {f"{i}.txt": f"{make_text(c)}\n{footer}" for i, c in enumerate("xxxyyabcd")}
    )
    chart = (
        tidytf.read_texts(tmp_path)
        .tidytf.remove_repeats("text")
        .tidytf.bind_copies("text", "name")
        .tidytf.count("original")
        .tidytf.plot_top_terms("original", value="n", n=2)
    )
    assert get_bar_widths(chart) == {"0": 3, "3": 2}


def count_intervals(figure):
    return sum(len(axes.collections) for axes in figure.axes)


def test_story_tone_by_quarter_for_two_authors(tmp_path):
    import_or_skip("matplotlib")
    tones = {"Ann": ["A great day", "A good plan", "The plan"], "Bo": ["An awful day", "Bad news"]}
    lines = [
        f"2026-{month:02}-{day + 1:02};{author};{texts[(day + month) % len(texts)]}"
        for author, texts in tones.items()
        for month, day in product(range(1, 13), range(5))
    ]
    write_files(tmp_path, {"posts.csv": "\n".join(["Date;Author;Text", *lines])})
    estimates = (
        tidytf.read_table(tmp_path / "posts.csv", ["text", "author", "date"])
        .assign(date=lambda frame: pd.to_datetime(frame["date"]))
        .tidytf.bind_sentiment("text")
        .tidytf.estimate_mean("sentiment", "date", by="author", time="date", freq="Q")
    )
    assert (estimates["lower"] > 0).tolist() == [True] * 4 + [False] * 4
    assert count_intervals(estimates.tidytf.plot_trends()) >= 2


def test_story_survey_codes_by_region_corrected_by_sample(tmp_path):
    import_or_skip("matplotlib")
    answers = {
        "Fares are high": "Yes",
        "Tickets cost a lot": "TRUE",
        "More parks": "no",
        "None": "0",
    }
    lines = [
        f"{text},{region},{label if index < 20 else ''}"
        for index, region, (text, label) in product(range(100), "NS", answers.items())
    ]
    write_files(tmp_path, {"survey.csv": "\n".join(["answer,region,coded", *lines])})
    estimates = (
        tidytf.read_table(tmp_path / "survey.csv", ["answer", "region", "coded"])
        .tidytf.bind_matches("answer", {"fares": "fare*"})
        .tidytf.estimate_mean("fares", False, by="region", truth="coded")
    )
    assert estimates["estimate"].tolist() == pytest.approx([0.5, 0.5], abs=0.01)
    assert estimates["recall"].tolist() == [0.5, 0.5]
    assert count_intervals(estimates.tidytf.plot_top_terms()) >= 1


def test_story_topic_share_by_party(tmp_path):
    import_or_skip("matplotlib"), import_or_skip("sklearn")
    texts = ["bus fare driver route", "school teacher class pupil"]
    files = {
        f"{party}/{party}{index}.txt": texts[index % 10 >= bus_count]
        for party, bus_count in {"A": 9, "B": 1}.items()
        for index in range(30)
    }
    write_files(tmp_path, files)
    speeches = tidytf.read_texts(tmp_path)
    estimates = (
        speeches.tidytf.count_tokens("word", "text", by="name")
        .pipe(lambda counts: tidytf.fit_topics(counts.tidytf.cast_dtm("name", "word", "n"), 2))
        .gamma.query("topic == 1")
        .merge(speeches, left_on="document", right_on="name")
        .tidytf.estimate_mean("gamma", False, by="folder")
    )
    assert estimates["lower"][0] > 0.5 > estimates["upper"][1]
    assert count_intervals(estimates.tidytf.plot_top_terms()) >= 1
