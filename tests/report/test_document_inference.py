import base64
import os
import re
import sys
from pathlib import Path

import pandas as pd
import pytest
from helpers import import_or_skip

import tidytf
from tidytf._cli import main
from tidytf._report.document_inference import resolve_documents

RETWEET = "RT @x: Ferry prices are a scandal"


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def posts():
    """Ten users in two parties. Only user 0 writes "harbour"."""
    rows = [
        (f"u{user}", "AB"[user % 2], f"t{user}-{i // 5}", f"vote {word} {i}")
        for user, word in enumerate(["harbour", *["today"] * 9])
        for i in range(50)
    ]
    return pd.DataFrame(rows, columns=["user", "party", "thread", "text"])


def make_report(frame, **options):
    import_or_skip("jinja2")
    return tidytf.report(frame, "text", "party", measure="keyness", **options)


def count_documents(frame, by=()):
    return len({*resolve_documents(frame, "text", ["party"], [*by], None).ids})


def test_report_infers_coarsest_nested_column(posts):
    report = make_report(posts.assign(tags=[["a"]] * len(posts)))
    assert report.table["q"].min() >= 0.05
    assert "Each of the 10 values of “user”" in report.html


def test_report_document_false_selects_rows(posts):
    assert make_report(posts, document=False).table["q"].min() < 0.05


def test_inference_uses_named_index_level(posts):
    assert count_documents(posts.set_index("user")) == 10


@pytest.mark.parametrize(("defectors", "expected"), [(1, 10), (2, 100)])
def test_inference_requires_nine_tenths_of_rows(posts, defectors, expected):
    posts.loc[[*range(0, 50 * defectors, 50)], "party"] = ["B", "A"][:defectors]
    assert count_documents(posts) == expected


@pytest.mark.parametrize("blank", [None, "", " "])
def test_inference_keeps_rows_without_value_separate(posts, blank):
    posts = posts.drop(columns="thread")
    posts["user"] = posts["user"].mask(posts["user"] > "u6", blank)
    assert count_documents(posts) == 7 + 150


def test_inference_ignores_sparse_flag_column(posts):
    flagged = posts[["party", "text"]].assign(flag=["yes"] * 20 + [None] * 480)
    assert count_documents(flagged) == 500


def test_inference_tests_nesting_within_by(posts):
    swapped = posts.assign(year=2, party=posts["party"].map({"A": "B", "B": "A"}))
    assert count_documents(pd.concat([posts.assign(year=1), swapped]), by=["year"]) == 20


@pytest.mark.parametrize("columns", [{}, {"second": [0, 0, *range(2, 10)]}])
def test_inference_merges_duplicate_texts_within_group(columns):
    texts = ["No comment"] * 4 + [f"{RETWEET} https://example.org/{i}" for i in range(6)]
    frame = pd.DataFrame({"text": texts, "party": [*"AABBAAAABB"], **columns})
    assert count_documents(frame) == 4 + 2 - len(columns)


@pytest.mark.parametrize("suffix", ["csv", "parquet", "jsonl", "xlsx"])
def test_cli_infers_document_from_unnamed_column(posts, suffix, capsys):
    posts = posts.assign(row=7, path="x")
    if suffix == "xlsx":
        import_or_skip("python_calamine"), import_or_skip("openpyxl")
        posts.to_excel("posts.xlsx")
    elif suffix == "jsonl":
        posts.assign(tags=[["a"]] * 500).to_json("posts.jsonl", orient="records", lines=True)
    else:
        getattr(posts, f"to_{suffix}")(f"posts.{suffix}")
    assert main([f"posts.{suffix}", "--compare", "party", "--out", "out.csv"]) == 0
    assert "10 values of “user”" in capsys.readouterr().err
    assert pd.read_csv("out.csv")["q"].min() >= 0.05


def test_cli_document_row_selects_rows(posts):
    posts.to_csv("posts.csv", index=False)
    assert main("posts.csv --compare party --document row --out out.csv".split()) == 0
    assert pd.read_csv("out.csv")["q"].min() < 0.05


def test_cli_chart_caption_names_document(posts):
    import_or_skip("matplotlib")
    posts.to_csv("posts.csv", index=False)
    assert main("posts.csv --compare party --plot out.svg".split()) == 0
    assert "10 values of “user”" in Path("out.svg").read_text("utf-8")


def test_cli_merges_label_spellings(capsys):
    labels = ["Labour", "Labour", "labour.", "Ｌabour", "Green", "Green", "GREEN", "Other"]
    pd.DataFrame({"party": labels, "text": "bus"}).to_csv("posts.csv")
    assert main("posts.csv --compare party --where party!=other --out out.csv".split()) == 0
    assert pd.read_csv("out.csv")[["party", "n"]].to_numpy().tolist() == [
        ["Green", 3],
        ["Labour", 4],
    ]
    errors = capsys.readouterr().err
    assert "'labour.'" in errors
    assert "'other' matches 'Other'" in errors


def test_cli_keeps_row_identifiers_that_differ_in_case():
    Path("posts.csv").write_text("id,text\naB,bus\nAb,tram\n")
    assert main("posts.csv --document id --out out.csv".split()) == 0
    assert pd.read_csv("out.csv")["id"].tolist() == ["Ab", "aB"]


@pytest.mark.parametrize(("options", "has_url"), [("", False), ("--no-strip-url", True)])
def test_cli_strips_urls_by_default(options, has_url):
    Path("posts.csv").write_text("text\nvote https://example.org/a\ncall\n")
    assert main(f"posts.csv --out out.csv {options}".split()) == 0
    assert ("https" in {*pd.read_csv("out.csv")["term"]}) == has_url


def test_report_quotes_urls_without_counting_them():
    import_or_skip("jinja2")
    frame = pd.DataFrame({"id": [1, 2], "text": ["Vote https://example.org/a", "Call"]})
    report = tidytf.report(frame, "text", "id")
    assert report.table["term"].tolist() == ["vote", "call"]
    assert "</mark> https://example.org/a" in report.html


@pytest.mark.parametrize("root", ["/home/secret", "C:\\Users\\secret", "~/secret"])
def test_report_shortens_absolute_paths(root):
    import_or_skip("jinja2")
    paths = [f"{root}/2020/a.csv", f"{root}/2021/a.csv"]
    frame = pd.DataFrame({"path": paths * 30, "text": ["bus", "tram"] * 30})
    report = tidytf.report(frame, "text", "path", measure="keyness", cite="path")
    encoded = re.search('base64,(.*?)"', report.html)[1]
    page = report.html + base64.b64decode(encoded).decode()
    assert "secret" not in page
    assert "2020/a.csv" in page
    assert report.table["path"].tolist() == paths


def test_cli_report_omits_excluded_values():
    import_or_skip("jinja2")
    Path("posts.csv").write_text("email,text\na@example.org,bus\nb,tram\nc,ferry\n")
    assert main("posts.csv --where email!=a@example.org --report out.html".split()) == 0
    assert "a@example.org" not in Path("out.html").read_text("utf-8")


def test_report_save_keeps_previous_file_on_failure():
    Path("report.html").write_text("previous")
    with pytest.raises(UnicodeEncodeError):
        tidytf.Report(pd.DataFrame(), "lone surrogate: \ud800").save("report.html")
    assert [path.read_text() for path in Path().iterdir()] == ["previous"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs named pipes")
def test_report_save_writes_into_named_pipe():
    os.mkfifo("pipe")
    reader = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    tidytf.Report(pd.DataFrame(), "page").save("pipe")
    assert os.read(reader, 10) == b"page"
    os.close(reader)
