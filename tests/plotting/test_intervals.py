import numpy as np
import pandas as pd
import pytest
from helpers import import_or_skip

import tidytf

import_or_skip("matplotlib")


def make_estimates(estimate, margin=0.05, variable="fares", **groups):
    frame = pd.DataFrame({**groups, "variable": variable, "estimate": estimate})
    return frame.assign(lower=frame["estimate"] - margin, upper=frame["estimate"] + margin, n=9)


def get_whiskers(axes):
    segments = [item for lines in axes.collections for item in lines.get_segments()]
    return np.array([segment[:, 0] for segment in segments if len(segment)])


def get_texts(artist):
    return [text.get_text() for text in artist.texts]


def test_plot_top_terms_draws_every_group_of_one_variable():
    frame = make_estimates(np.linspace(0.8, 0.1, 12), party=[*"abcdefghijkl"])
    (axes,) = tidytf.plot_top_terms(frame).axes
    assert axes.get_xlabel() == "fares"
    assert axes.xaxis.get_major_formatter()(0.2, 0) == "20%"
    assert get_whiskers(axes) == pytest.approx(frame[["lower", "upper"]].to_numpy())


@pytest.mark.parametrize(
    ("options", "expected"),
    [({}, [*"ab"]), ({"document": "variable"}, [*"xy"]), ({"term": "party"}, [*"xy"])],
)
def test_plot_top_terms_chooses_panels_for_several_variables(options, expected):
    frame = make_estimates([0.1, 0.2, 0.3, 0.9], variable=[*"xyxy"], party=[*"aabb"])
    figure = tidytf.plot_top_terms(frame, **options)
    assert [axes.get_title("left") for axes in figure.axes] == expected
    assert len({axes.get_xlim() for axes in figure.axes}) == 1


def test_plot_top_terms_labels_missing_estimates_and_intervals():
    frame = make_estimates([np.nan, 0.3, 0.2], [0.1, np.nan, 0.1], party=[*"abc"])
    assert get_texts(tidytf.plot_top_terms(frame).axes[0]) == ["no interval", "no estimate"]


def test_plot_top_terms_rejects_too_many_estimates():
    with pytest.raises(ValueError, match="101 estimates"):
        tidytf.plot_top_terms(make_estimates(0.5, party=range(101)))


def test_plot_top_terms_draws_bounds_only_around_difference():
    frame = make_estimates([0.3, 0.2, 0.1], 0.4, party=[*"abc"])
    frame = frame.assign(other_estimate=0.15, difference=[0.15, 0.05, -0.05], q=[0.01, 0.05, None])
    (axes,) = tidytf.plot_top_terms(frame).axes
    assert [bar.get_width() for bar in axes.patches] == [0.15, 0.05, -0.05]
    assert [bar.get_facecolor()[3] > 0 for bar in axes.patches] == [True, False, False]
    assert len(get_whiskers(axes)) == 3
    assert not tidytf.plot_top_terms(frame, value="estimate").axes[0].collections


@pytest.mark.parametrize(("value", "expected"), [("share", 2), ("rate", 0)])
def test_plot_top_terms_draws_bounds_only_around_share(value, expected):
    frame = pd.DataFrame({"side": [*"ab"], "term": "x", "rate": [0.1, 0.4], "share": [0.2, 0.5]})
    figure = tidytf.plot_top_terms(frame.assign(lower=0, upper=0.6), "term", "side", value)
    assert sum(len(get_whiskers(axes)) for axes in figure.axes) == expected
    assert len({axes.get_xlim() for axes in figure.axes}) == 1


def test_plot_trends_labels_every_group_in_one_panel():
    frame = make_estimates([-0.1, 0.1, np.nan, np.nan], author=[*"aabb"], time=[1, 2, 1, 2])
    (axes,) = tidytf.plot_trends(frame).axes
    assert set(get_texts(axes)) == {"a", "b (no estimate)"}
    assert axes.yaxis.get_major_formatter()(0.1, 0) == "0.1"
    band = axes.collections[0].get_paths()[0].vertices[:, 1]
    assert [band.min(), band.max()] == pytest.approx([-0.15, 0.15])


def test_plot_trends_draws_whisker_at_isolated_point():
    frame = make_estimates([0.2, 0.2, np.nan, 0.3], time=range(4))
    (whisker,) = tidytf.plot_trends(frame).axes[0].collections[1].get_segments()
    assert whisker == pytest.approx(np.array([[3, 0.25], [3, 0.35]]))


def test_plot_trends_clips_and_marks_wide_interval():
    figure = tidytf.plot_trends(make_estimates([0.1, 2, 0.1], [0.05, 9, 0.05], time=range(3)))
    (axes,) = figure.axes
    assert axes.get_ylim()[1] < 0.3
    assert {"^", "v"} <= {line.get_marker() for line in axes.lines}
    assert "2" in get_texts(axes)
    assert "arrowhead" in get_texts(figure)[0]
