import io
from itertools import combinations
from xml.etree import ElementTree

import pandas as pd
import pytest
from helpers import import_or_skip

import tidytf

matplotlib = import_or_skip("matplotlib")
Text = import_or_skip("matplotlib.text").Text


def get_tick_labels(axes):
    return [label.get_text() for label in axes.get_yticklabels()]


def test_plot_top_terms_sorts_panels_and_draws_terms_literally():
    terms = [r"$\oops$", "_a_b", "x"]
    frame = pd.DataFrame({"doc": ["$b^$"] * 3 + ["a"] * 3, "w": terms * 2, "v": [3, 2, 1, 1, 2, 3]})
    figure = pd.concat([frame, frame]).tidytf.plot_top_terms("w", "doc", "v", n=2)
    figure.savefig(io.BytesIO())  # would fail on the two as formulas
    assert [axes.get_title("left") for axes in figure.axes] == ["$b^$", "a"]
    assert [get_tick_labels(axes) for axes in figure.axes] == [terms[:2], ["x", "_a_b"]]


@pytest.mark.parametrize("panels", [1, 20])
def test_plot_top_terms_fits_long_labels(panels):
    frame = pd.DataFrame(
        [
            (f"The very long title of document number {doc} " * 3, "W" * 9 * rank + "x", rank / 7e3)
            for doc in range(panels)
            for rank in range(1, 7)
        ],
        columns=["doc", "term", "tf_idf"],
    )
    figure = frame.tidytf.plot_top_terms("term", "doc")
    figure.draw_without_rendering()
    boxes = [axes.get_tightbbox() for axes in figure.axes]
    assert all(figure.bbox.contains(*box.p0) and figure.bbox.contains(*box.p1) for box in boxes)
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))


def test_plot_top_terms_rejects_too_many_panels():
    frame = pd.DataFrame({"doc": range(300), "w": "a", "tf_idf": 1.0})
    with pytest.raises(ValueError, match=r"300 values.*Filter the rows"):
        frame.tidytf.plot_top_terms("w", "doc")
    with pytest.raises(ValueError, match="several values"):
        frame.tidytf.plot_top_terms("w", "w", "doc")


def test_reorder_within_in_plotnine():
    p9 = import_or_skip("plotnine")
    frame = pd.DataFrame(
        {"doc": ["_A", "_A", "B", "B"], "w": ["$1$", "b___"] * 2, "n": [1, 2, 4, 3]}
    )
    frame["w"] = tidytf.reorder_within(frame["w"], frame["n"], frame["doc"])
    plot = p9.ggplot(frame, p9.aes("w", "n")) + p9.geom_col() + p9.coord_flip()
    figure = (plot + p9.facet_wrap("doc", scales="free") + tidytf.scale_x_reordered()).draw()
    assert [get_tick_labels(axes) for axes in figure.axes] == [
        ["b___", r"\$1\$"],
        [r"\$1\$", "b___"],
    ]


def test_plot_top_terms_svg_is_valid_with_control_characters():
    frame = pd.DataFrame({"doc": ["a\x01"], "w": ["b\x1b\x00\uffff"], "v\x02": [1]})
    image = io.BytesIO()
    frame.tidytf.plot_top_terms("w", "doc", "v\x02").savefig(image, format="svg")
    assert ElementTree.fromstring(image.getvalue()).tag.endswith("svg")


def get_visible_texts(figure):
    figure.savefig(io.BytesIO())
    return {text.get_text(): text for axes in figure.axes for text in axes.texts}


def has_overlap(texts):
    return any(a.overlaps(b) for a, b in combinations(map(Text.get_window_extent, texts), 2))


def test_plot_top_terms_absolute_ranks_by_magnitude():
    frame = pd.DataFrame({"w": [*"abcd"], "z": [3, 0.1, -0.2, -5]})
    figure = frame.tidytf.plot_top_terms("w", value="z", n=2, absolute=True, title="$T", source="S")
    (axes,) = figure.axes
    assert get_tick_labels(axes) == ["a", "d"]
    assert len({bar.get_facecolor() for bar in axes.patches}) == 2
    assert {"$T", "S"} <= {text.get_text() for text in figure.texts}
    assert frame.tidytf.slice_max("z", 2, absolute=True)["w"].tolist() == ["d", "a"]


@pytest.mark.parametrize(("share_x", "scales"), [(False, 2), (True, 1)])
def test_plot_top_terms_share_x_equalizes_limits(share_x, scales):
    frame = pd.DataFrame({"doc": [*"ab"], "w": [*"xy"], "tf_idf": [1, 50]})
    figure = frame.tidytf.plot_top_terms("w", "doc", share_x=share_x)
    assert len({axes.get_xlim() for axes in figure.axes}) == scales


def test_plot_trends_draws_gaps_and_separates_labels():
    words = pd.DataFrame({"word": [*"abc"] * 3, "year": [2001] * 3 + [2002] * 3 + [2004] * 3})
    figure = words.tidytf.term_trends("word", "year", terms=[*"abc"], freq=1).tidytf.plot_trends()
    assert pd.isna(figure.axes[0].lines[0].get_ydata()).tolist() == [False, False, True, False]
    texts = get_visible_texts(figure)
    assert set(texts) == set("abc")
    assert not has_overlap(texts.values())


def test_plot_trends_requires_by_for_multiple_groups():
    frame = pd.DataFrame({"time": 1, "term": "a", "rate": [0.1, 0.2], "party": [*"xy"]})
    with pytest.raises(ValueError, match="by="):
        frame.tidytf.plot_trends()
    assert len(frame.tidytf.plot_trends(by="party").axes) == 2


def test_plot_network_is_deterministic_without_label_overlap():
    import_or_skip("networkx")
    bigrams = tidytf.inaugural_addresses().tidytf.unnest_ngrams(["a", "b"], "text", n=2)
    counts = bigrams.tidytf.remove_stopwords(["a", "b"]).tidytf.count("a", "b", sort=True)
    first, second = (
        get_visible_texts(counts.tidytf.plot_network("a", "b", n=40, directed=True))
        for _ in range(2)
    )
    assert {"united", "states"} <= set(first)
    assert [t.get_position() for t in first.values()] == [t.get_position() for t in second.values()]
    assert not has_overlap(first.values())


def test_plot_network_selects_smallest_distances():
    import_or_skip("networkx")
    frame = pd.DataFrame({"item1": [*"abcd"], "item2": [*"badc"], "distance": [9, 9, 1, 1]})
    assert set(get_visible_texts(frame.tidytf.plot_network(n=1))) == {"c", "d"}


def test_plot_top_terms_draws_insignificant_bar_hollow():
    key = pd.DataFrame({"word": ["a", "b"], "z": [5, 2], "p": [0, 0.04], "q": [0.001, 0.3]})
    figure = key.tidytf.plot_top_terms("word", value="z")
    assert [bar.get_facecolor()[3] for bar in figure.axes[0].patches] == [1, 0]
    assert "could be chance" in figure.texts[0].get_text()


def test_plot_trends_excludes_sparse_period_from_solid_line():
    trends = pd.DataFrame({"time": [1, 2, 3], "term": "a", "rate": 0.1, "total": [9000, 500, 8000]})
    dotted, solid = trends.tidytf.plot_trends().axes[0].lines
    assert dotted.get_markevery() == pd.isna(solid.get_ydata()).tolist() == [False, True, False]


def test_plot_network_has_legend_for_equal_links():
    links = pd.DataFrame({"item1": ["a", "b"], "item2": ["b", "c"], "n": 2})
    key = links.tidytf.plot_network().axes[0].get_legend()
    assert [text.get_text() for text in key.get_texts()] == ["count 2"]


def test_plot_trends_spaces_iso_months_by_date():
    table = pd.DataFrame({"time": ["2023-12", "2023-01", "2023-02"], "term": "a", "rate": 0.1})
    days = table.tidytf.plot_trends().axes[0].lines[0].get_xdata()
    assert [days[1] - days[0], days[2] - days[1]] == [31, 303]


LINKS = pd.DataFrame({"item1": list("aab"), "item2": list("xyz")})


def test_plot_network_raises_for_several_measures():
    with pytest.raises(ValueError, match="'n', 'correlation'.*value="):
        LINKS.assign(n=[5, 1, 2], correlation=0.5).tidytf.plot_network()


def test_plot_network_rejects_add_count_of_one_item():
    with pytest.raises(ValueError, match="add_count.*value='n'"):
        LINKS.tidytf.add_count("item1").tidytf.plot_network()


@pytest.mark.parametrize(("ascending", "expected"), [(True, {"a", "y"}), (False, {"a", "x"})])
def test_plot_network_ascending_selects_smallest_values(ascending, expected):
    figure = LINKS.assign(gap=[5, 1, 2]).tidytf.plot_network(value="gap", n=1, ascending=ascending)
    assert {text.get_text() for text in figure.axes[0].texts} == expected
