import gzip
import io
import tracemalloc
import zipfile

import pandas as pd
import pytest
from helpers import get_rows, import_or_skip, write_files

import tidytf
from tidytf._io.common import archives


def make_zip(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(data := io.BytesIO(), "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def test_read_texts_reads_archive_as_directory(tmp_path):
    inner = make_zip({"c.md": "*pool*"})
    members = {"may/a.txt": "bus", "__MACOSX/._a.txt": "\0", "b.txt.gz": gzip.compress(b"tram")}
    write_files(tmp_path, {"all.zip": make_zip(members | {"old.zip": inner})})
    frame = tidytf.read_texts(tmp_path / "all.zip")
    assert get_rows(frame[["folder", "name", "text"]]) == [
        ("all.zip", "b", "tram"),
        ("all.zip/may", "a", "bus"),
        ("all.zip/old.zip", "c", "pool"),
    ]
    assert frame["path"][1] == str(tmp_path / "all.zip/may/a.txt")
    assert [path.name for path in tmp_path.iterdir()] == ["all.zip"]


def test_read_texts_applies_on_error_to_corrupt_member(tmp_path):
    data = make_zip({"a.txt": "fares", "b.txt": "bus", "c.zip": "no zip"}, zipfile.ZIP_STORED)
    write_files(tmp_path, {"all.zip": data.replace(b"fares", b"faxes")})
    with pytest.raises(ValueError, match="(?s)2 of 3.*a.txt: it is damaged.*c.zip: it is damaged"):
        tidytf.read_texts(tmp_path)
    assert get_rows(tidytf.read_texts(tmp_path, on_error="keep")[["text"]]) == [
        (None,),
        ("bus",),
        (None,),
    ]


def make_nested_zip(depth):
    return make_zip({"in.zip": make_nested_zip(depth - 1)} if depth else {"a.txt": "bus"})


ZEROS = "0" * 3_000_000


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.zip", make_zip({"a.txt": "bus", "../b.txt": "out"}), "outside the archive"),
        ("a.zip", make_zip({"/b.txt": "out"}), "outside the archive"),
        ("a.zip", make_zip({"C:\\b.txt": "out"}), "outside the archive"),
        ("a.zip", make_nested_zip(6), "nesting depth"),
        (
            "a.zip",
            make_zip({f"{i}.zip": make_zip({"a.txt": ZEROS}) for i in range(9)}),
            "the limit",
        ),
        ("a.txt.gz", gzip.compress(ZEROS.encode()) * 9, "the limit"),
    ],
    ids=range(6),
)
def test_readers_reject_unsafe_archive_with_bounded_memory(
    tmp_path, monkeypatch, name, content, message
):
    monkeypatch.setattr(archives, "MAX_BYTES", 10_000_000)
    monkeypatch.setattr(archives, "_CHUNK_BYTES", 100_000)
    write_files(tmp_path, {name: content})
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match=message):
            tidytf.read_texts(tmp_path)
        with pytest.raises(ValueError, match=message):
            tidytf.read_table(tmp_path / name, "text")
        assert tracemalloc.get_traced_memory()[1] < 2_000_000
    finally:
        tracemalloc.stop()


def test_read_table_reads_gzip_larger_than_chunk(tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "_CHUNK_BYTES", 4)
    write_files(tmp_path, {"a.csv.gz": gzip.compress(b"id,text\n1,pool\n")})
    assert tidytf.read_table(tmp_path / "a.csv.gz", "text").to_dict("list") == {"text": ["pool"]}


def test_read_table_concatenates_directory_and_archive_tables(tmp_path):
    files = {"1.csv": "text\nbus", "2.json": '[{"text": "tram"}]', "README.txt": "About us"}
    parquet = pd.DataFrame({"text": ["pool"]}).to_parquet()
    write_files(tmp_path, {**files, "more.zip": make_zip({"3.parquet": parquet})})
    with pytest.warns(UserWarning, match="README.txt"):
        frame = tidytf.read_table(tmp_path, "text")
    assert frame["text"].tolist() == ["bus", "tram", "pool"]
    assert frame["path"][2] == str(tmp_path / "more.zip/3.parquet")
    assert list(tidytf.read_table(tmp_path / "*.csv", "text")) == ["text", "path"]
    with pytest.raises(KeyError, match="1.csv has no column 'id'"):
        tidytf.read_table(tmp_path, ["text", "id"])
    with pytest.raises(KeyError, match="no column 'body'"):
        tidytf.read_table(tmp_path, "body")


def test_read_texts_accepts_root_entry_and_colon(tmp_path):
    write_files(tmp_path, {"a.zip": make_zip({"/": "", "1:1 with Ann.txt": "bus"})})
    assert tidytf.read_texts(tmp_path)["text"].tolist() == ["bus"]


def test_read_texts_skips_only_extracted_members(tmp_path):
    members = {"ann/a.txt": "bus", "bob/a.txt": "bus", "b.txt": "old", "c.txt": "bus", "d.txt": "x"}
    files = {"all/bob/a.txt": "bus", "all/b.txt": "new", "renamed/d.txt": "x"}
    write_files(tmp_path, {"all.zip": make_zip(members), **files})
    with pytest.warns(UserWarning, match="2 archive member.*bob.*d.txt"):
        frame = tidytf.read_texts(tmp_path)
    assert sorted(frame["text"]) == ["bus", "bus", "bus", "new", "old", "x"]


def test_read_table_skips_extracted_members(tmp_path):
    content = b"text\nbus"
    archived = {"a.zip": make_zip({"a.csv": content}), "a.csv.gz": gzip.compress(content)}
    write_files(tmp_path, {"a.csv": content, **archived})
    with pytest.warns(UserWarning, match="2 archive member"):
        assert tidytf.read_table(tmp_path, "text")["text"].tolist() == ["bus"]


@pytest.mark.parametrize("has_generator", [True, False])
def test_read_texts_skips_report_unless_named(tmp_path, has_generator):
    import_or_skip("jinja2")
    frame = pd.DataFrame({"text": ["bus fare bus", "tram"], "side": ["a", "b"]})
    page = tidytf.report(frame, "text", "side").html
    page = page if has_generator else page.replace('name="generator"', 'name="other"')
    write_files(tmp_path, {"a.html": "<p>bus", "r.html": page, "b.zip": make_zip({"s.html": page})})
    assert tidytf.read_texts(tmp_path)["name"].tolist() == ["a"]
    assert tidytf.read_texts(tmp_path / "r.html")["name"].tolist() == ["r"]
