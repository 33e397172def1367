"""`diff_texts`."""

import random
import textwrap
from collections import Counter
from functools import partial

import pandas as pd
import pytest
from helpers import use_small_blocks

import tidytf
from tidytf._kernels.text_reuse import alignment

POSTS, FEES, LAW = "You own your posts.", "Fees are due every month.", "Texas law applies here."
NOTICE = "This section takes effect on the first of May."


def diff_pair(old, new, **options):
    frame = pd.DataFrame({"version": [1, 2], "text": [old, new]})
    changes = tidytf.diff_texts(frame, "text", "version", **options)
    return list(changes[["change", "before", "after"]].fillna("").itertuples(False, None))


def make_sentences(count, seed):
    generator = random.Random(seed)
    return [
        " ".join(f"w{generator.randrange(500)}x" for _ in range(10)).capitalize() + "."
        for _ in range(count)
    ]


def test_diff_texts_lists_each_kind_of_change_in_text_order():
    edited = FEES.replace("month", "week")
    assert diff_pair(
        f"Be kind. {POSTS} {FEES} No spam. {NOTICE}", f"{POSTS} {edited} {NOTICE} Be kind. {LAW}"
    ) == [
        ("modified", FEES, edited),
        ("removed", "No spam.", ""),
        ("moved", "Be kind.", "Be kind."),
        ("added", "", LAW),
    ]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("", None),
        (f"{POSTS} {POSTS} {FEES}", f"\ufeff{POSTS} {POSTS} {FEES}"),
        (f"{POSTS} {FEES}", "You own\r\n   your posts.\n\nFees are\n\ndue every\xa0month.\n"),
        ("No third-party service.", "No third-\nparty ser-\nvice."),
        (f"Terms ---\n\n{POSTS}", f"Terms --- {POSTS}"),
        ("费用每月支付。请友善。", "费用每\n月支付。\n请友善。"),
    ],
)
def test_diff_texts_ignores_line_wrapping(old, new):
    assert diff_pair(old, new) == diff_pair(new, old) == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("We may sell it.", "We MAY sell it."),
        ("Pay $1.00 now.", "Pay $100 now."),
        ("They re-sign.", "They resign."),
        ("It is now here.", "It is nowhere."),
        ("Licence.", "License."),
        ("See https://example.com/a first.", "See https://example.com/b first."),
        ("We store data and we sell ads.", "We store data. We sell ads."),
        ("We store data and we sell ads to firms.", "We store data. Sorry. We sell ads to firms."),
        ("Ask us, pay them, go home, sit down.", "Ask us. Pay them. Go home. Sit down."),
        ("费用每月支付，请保持友善。", "费用每月支付。请保持友善。"),
    ],
)
def test_diff_texts_reports_light_edit_as_one_modified_row(old, new):
    for before, after in ((old, new), (new, old)):
        changes = diff_pair(f"{POSTS} {before} {LAW}", f"{POSTS} {after} {LAW}")
        assert changes == [("modified", before, after)]


def test_diff_texts_joins_numbering_to_sentence():
    assert diff_pair(f"1. {POSTS}\n2. {FEES}", f"1. {LAW}\n2. {POSTS}\n3. {FEES}") == [
        ("added", "", f"1. {LAW}"),
        ("modified", f"1. {POSTS}", f"2. {POSTS}"),
        ("modified", f"2. {FEES}", f"3. {FEES}"),
    ]


def test_diff_texts_aligns_repeated_sentences_by_context():
    edited = NOTICE.replace("May", "June")
    assert diff_pair(
        f"{POSTS} {NOTICE} {FEES} {NOTICE} Be kind.",
        f"{POSTS} {edited} {FEES} {NOTICE} Be kind. {LAW} {NOTICE}",
    ) == [("modified", NOTICE, edited), ("added", "", LAW), ("added", "", NOTICE)]


def test_diff_texts_pairs_edited_duplicates():
    edited = NOTICE.replace("May", "June")
    old, new = (
        " ".join(f"{sentence} {notice}" for sentence in make_sentences(count, count))
        for count, notice in ((50, NOTICE), (80, edited))
    )
    assert Counter(diff_pair(old, new))["modified", NOTICE, edited] == 50


def test_diff_texts_pairs_sentences_that_are_edited_and_shuffled():
    pairs = [(old, old.replace(" ", " not ", 1)) for old in make_sentences(300, 0)]
    shuffled = random.Random(1).sample(pairs, len(pairs))
    changes = diff_pair(
        " ".join(old for old, _ in pairs), textwrap.fill(" ".join(new for _, new in shuffled))
    )
    assert changes == [("modified", *pair) for pair in shuffled]


@pytest.mark.parametrize("seed", range(5))
def test_diff_texts_conserves_word_counts(seed):
    generator = random.Random(seed)
    parts = [POSTS, FEES, LAW, NOTICE, "1.", "You own", "*", "\n\n", *make_sentences(4, seed)]
    for _ in range(10):
        old, new = (" ".join(generator.choices(parts, k=12)) for _ in range(2))
        words = Counter(old.split())
        for _, before, after in diff_pair(old, new):
            words.subtract(before.split())
            words.update(after.split())
        assert words == Counter(new.split())


def test_diff_texts_compares_linear_number_of_pairs(monkeypatch):
    pairs = []
    monkeypatch.setattr(alignment._Aligner, "_score_pair", lambda _, *pair: pairs.append(pair) or 0)
    changes = diff_pair(" ".join(make_sentences(500, 0)), " ".join(make_sentences(500, 1)))
    assert Counter(change for change, *_ in changes) == {"added": 500, "removed": 500}
    assert 500 <= len(pairs) <= 500 * 12


@pytest.mark.parametrize(("token", "separator"), [("paragraphs", "\n\n"), ("lines", "\n")])
def test_diff_texts_compares_other_units(token, separator):
    old, new = f"{POSTS} {NOTICE}", f"{POSTS} {NOTICE} Be kind."
    assert diff_pair(old + separator + LAW, new + separator + LAW, token=token) == [
        ("modified", old, new)
    ]


def test_diff_texts_joins_rows_and_orders_versions_within_groups():
    frame = pd.DataFrame(
        [("b", "10", LAW), ("a", "10", f"{POSTS} {FEES}"), ("a", "2", "You own"),
         ("b", "11", None), ("a", "2", "your posts."), ("a", "12", FEES), ("c", "1", LAW)],
        columns=["site", "version", "text"],
    )  # fmt: skip
    changes = frame.tidytf.diff_texts("text", "version", by="site")
    assert changes.drop(columns="similarity").fillna("").to_numpy().tolist() == [
        ["a", "10", "added", "", FEES],
        ["a", "12", "removed", POSTS, ""],
        ["b", "11", "removed", LAW, ""],
    ]


@pytest.mark.parametrize("labels", [["v2", "v10"], ["1.9", "1.10"], ["draft", "act"]])
@pytest.mark.parametrize("dtype", ["str", "category"])
def test_diff_texts_requires_explicit_order_of_named_versions(labels, dtype):
    frame = pd.DataFrame({"version": pd.Series(labels, dtype=dtype), "text": ["", LAW]})
    with pytest.raises(ValueError, match=r"version='version'.*ordered=True"):
        frame.tidytf.diff_texts("text", "version")
    frame["version"] = pd.Categorical(labels, labels, ordered=True)
    assert frame.tidytf.diff_texts("text", "version")["change"].tolist() == ["added"]


def test_diff_texts_rejects_invalid_arguments():
    frame = pd.DataFrame({"version": [1, None], "after": [1, 2], "id": [1, 2], "text": [LAW, FEES]})
    with pytest.raises(ValueError, match="missing values"):
        frame.tidytf.diff_texts("text", "version")
    with pytest.raises(ValueError, match="two columns named 'after'"):
        frame.tidytf.diff_texts("text", "after")
    with pytest.raises(ValueError, match="token"):
        frame.tidytf.diff_texts("text", "id", token="words")


@pytest.mark.parametrize("token", ["sentences", "paragraphs", "lines"])
@pytest.mark.parametrize("block_size", [8, 60, 10_000])
def test_diff_texts_of_several_groups_equals_each_group_alone(token, block_size):
    texts = ["Fares rise. Buses stop.", "", "Fares rise again.\n\nBuses stop.", None, "- Go on."]
    frame = pd.DataFrame(
        {"id": [1, 1, 1, 2, 3, 3, 4, 4, 4, 4], "version": range(10), "text": texts * 2}
    )
    diff = partial(tidytf.diff_texts, input="text", version="version", by="id", token=token)
    expected = pd.concat([diff(group) for _, group in frame.groupby("id")], ignore_index=True)
    with use_small_blocks(block_size):
        pd.testing.assert_frame_equal(diff(frame), expected)
