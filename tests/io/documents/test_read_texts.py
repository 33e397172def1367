import sys

import pytest
from helpers import get_rows, read_words, tokenize_text, write_files

import tidytf


def test_read_texts_reads_directory_recursively(tmp_path):
    files = {
        "b.TXT": "café\r\nnull".encode("utf-16"),
        "a.md": "--- \nlayout: post\n---\n# Title\n\nSee [the *plan*](https://example.org/x).",
        "2020/c.html": "<p>Tom &amp; Ann<script>x</script>",
        ".hidden/d.txt": "no",
        "Thumbs.db": "no",
    }
    write_files(tmp_path / "notes", files)
    assert get_rows(tidytf.read_texts(tmp_path / "notes").drop(columns="path")) == [
        ("2020", "c", "Tom & Ann"),
        ("notes", "a", "Title\n\nSee the plan."),
        ("notes", "b", "café\nnull"),
    ]
    assert tidytf.read_texts(f"{tmp_path}/**/*.html")["name"].tolist() == ["c"]
    assert tidytf.read_texts(tmp_path / "notes/a.md")["path"][0] == str(tmp_path / "notes/a.md")


def test_read_texts_warns_about_unsupported_and_empty_files(tmp_path):
    write_files(tmp_path, {"a.txt": "text", "photo.jpg": b"\xff", "blank.txt": " "})
    with pytest.warns(UserWarning, match="photo.jpg|blank.txt") as caught:
        assert len(tidytf.read_texts(tmp_path)) == 2
    assert len(caught) == 2


def test_read_texts_error_lists_all_unreadable_files(tmp_path):
    write_files(tmp_path, {"a.txt": "é".encode("cp1252"), "b.txt": "fine", "c.txt": b"\0\1\2"})
    with pytest.raises(ValueError, match=r"(?s)2 of 3.*a\.txt is not UTF-8.*c\.txt has NUL"):
        tidytf.read_texts(tmp_path)
    assert tidytf.read_texts(tmp_path / "a.txt", encoding="cp1252")["text"].tolist() == ["é"]
    with pytest.raises(FileNotFoundError, match="nothing"):
        tidytf.read_texts(tmp_path / "nothing")


def test_read_texts_on_error_keep_adds_problem_column(tmp_path):
    write_files(tmp_path, {"a.txt": "bus", "b.txt": b"\xff"})
    frame = tidytf.read_texts(tmp_path, on_error="keep", unit="page")
    assert get_rows(frame[["name", "page", "text"]]) == [("a", 1, "bus"), ("b", 1, None)]
    assert frame["problem"].str.contains("not UTF-8", na=False).tolist() == [False, True]


@pytest.mark.skipif(sys.platform == "win32", reason="makes links")
def test_read_texts_deduplicates_symlinked_files(tmp_path):
    write_files(tmp_path, {"2024/a.txt": "bus"})
    for link, target in {
        "0": "2024",
        "2024/up": "..",
        "2024/on": ".",
        "1.txt": "2024/a.txt",
    }.items():
        (tmp_path / link).symlink_to(target)
    for source in ("", "**/*.txt", "2024/**/*.txt", "**"):
        assert get_rows(tidytf.read_texts(tmp_path / source)[["folder", "name"]]) == [("2024", "a")]


@pytest.mark.parametrize(
    ("name", "content", "encoding", "expected"),
    [
        ("a.html", '<meta charset="windows-1252"><p>café'.encode("cp1252"), None, "café"),
        ("a.html", '<meta charset="iso-8859-1">cœur'.encode("cp1252"), None, "cœur"),
        ("a.html", '<meta charset="utf-16">café'.encode(), None, "café"),
        ("a.html", '<meta charset="koi8-r">café'.encode(), "utf-8", "café"),
        ("a.html", '<meta charset="koi8-r">café'.encode("utf-8-sig"), None, "café"),
        ("a.txt", "don’t cœur".encode("cp1252"), "latin-1", "don't cœur"),
        ("a.txt", b"caf\xe9 \x9d", "latin-1", "café"),
        ("a.txt", "café".encode("utf-32"), None, "café"),
        ("a.txt", "café".encode("utf-32-be"), "utf-32-be", "café"),
        ("a.txt", "髙".encode("cp932"), "x-sjis", "髙"),
        ("a.txt", "café".encode("cp850"), "cp850", "café"),
    ],
)
def test_read_texts_resolves_encodings_like_browsers(tmp_path, name, content, encoding, expected):
    write_files(tmp_path, {name: content})
    assert read_words(tmp_path / name, encoding=encoding) == expected


@pytest.mark.parametrize(
    ("format", "text", "expected"),
    [
        ("html", '<p>News<iframe><a href="x">y</a></iframe><noembed><b>z</noembed>', "news"),
        ("html", "<ruby>図<rp>(</rp><rt>と</rt><rp>)</rp>書<rt>しょ</ruby>", "図書"),
        ("html", "<div hidden><p>a</p>b</div>c <i style='x:1; display: none'>d</i>", "c"),
        ("xml", "<a><style>Gothic</style><script>Latin</script></a>", "gothic latin"),
        ("xml", '<!DOCTYPE a SYSTEM "a.dtd"><a>caf&eacute; x&mdash;y &lt;b</a>', "café x y b"),
        ("xml", '<!DOCTYPE a [<!ENTITY reg "region">]><a>&reg; <![CDATA[&pi;]]></a>', "region pi"),
    ],
)
def test_markup_formats_tokenize_visible_text(format, text, expected):
    assert tokenize_text(text, format=format) == expected.split()


@pytest.mark.parametrize(
    "content",
    [
        "1\n00:00:01,000 --> 00:00:02,500\n{\\an8}<i>Fares</i>\n15\n\n2\n0:00:03,0 --> 0:00:04,0\n"
        "<font color=red>in</font> May\n",
        "WEBVTT - a title\n\nSTYLE\n::cue {}\n\nfirst\n00:01.000 --> 00:02.000 align:start\n"
        "<v Ann>Fares&nbsp;15\n\nNOTE check\nthis\n\n00:03.000 --> 00:04.000\nin May",
        "WEBVTT\n\n00:01.000 --> 00:02.000\n \nFares<00:01.500><c> 15</c>\n\n"
        "00:02.000 --> 00:03.000\nFares 15\nin<00:02.500><c> May</c>",
    ],
    ids=["SubRip", "WebVTT", "rolling"],
)
def test_read_subtitles_strips_timestamps_and_tags(tmp_path, content):
    write_files(tmp_path, {"a.vtt": content.replace("\n", "\r\n")})
    assert read_words(tmp_path) == "fares 15 in may"


@pytest.mark.parametrize("option", ["format", "unit", "on_error", "encoding"])
def test_read_texts_error_names_invalid_option(tmp_path, option):
    write_files(tmp_path, {"a.txt": "bus"})
    with pytest.raises(ValueError, match=f"^{option}='other' is not"):
        tidytf.read_texts(tmp_path, **{option: "other"})


def test_read_texts_returns_unique_nfc_names(tmp_path):
    write_files(
        tmp_path, {"a/cafe\u0301.txt": "x", "b/caf\xe9.txt": "y", "c/e\u0301te\u0301.txt": "z"}
    )
    names = tidytf.read_texts(tmp_path)["name"].tolist()
    assert names == ["a/caf\xe9.txt", "b/caf\xe9.txt", "\xe9t\xe9"]
