import pandas as pd
import pytest
from helpers import get_rows, write_files

from tidytf import read_table
from tidytf._cli import main


def test_read_table_fills_absent_json_key_with_missing(tmp_path):
    write_files(tmp_path, {"1.json": '[{"text": "a"}]', "2.json": '[{"text": "b", "user": "U"}]'})
    table = read_table(tmp_path, ["text", "user"])
    assert list(table) == ["text", "user", "path"]
    assert get_rows(table[["text", "user"]]) == [("a", None), ("b", "U")]
    with pytest.raises(KeyError, match="no column 'usr'"):
        read_table(tmp_path, ["text", "user", "usr"])


def test_read_table_warns_about_column_absent_from_header(tmp_path):
    write_files(tmp_path, {"1.csv": "id,comment\n1,a", "2.csv": "id,text\n2,b"})
    with pytest.warns(UserWarning, match="no column 'text'.*1.csv"):
        table = read_table(tmp_path, ["id", "text"])
    assert get_rows(table[["id", "text"]]) == [("1", None), ("2", "b")]


@pytest.mark.parametrize(
    ("value", "text"),
    [(2020, "2020"), (2020.0, "2020"), (pd.Timestamp("2020-01-02"), "2020-01-02")],
)
def test_read_table_unifies_key_types(tmp_path, value, text):
    write_files(tmp_path, {"a.csv": f"key\n{text}", "b.json": f'[{{"key": "{text}"}}]'})
    pd.DataFrame({"key": [value, None]}).to_parquet(tmp_path / "c.parquet")
    assert get_rows(read_table(tmp_path, "key")[["key"]]) == [(text,)] * 3 + [(None,)]


def test_read_table_reads_parquet_partition_columns(tmp_path):
    frame = pd.DataFrame({"text": [*"abc"], "town": ["A/B", "New York", None]})
    frame.to_parquet(tmp_path, partition_cols=["town"])
    write_files(tmp_path, {"_SUCCESS": ""})
    assert get_rows(read_table(tmp_path, ["text", "town"])[["text", "town"]]) == get_rows(frame)
    assert len(read_table(tmp_path, "town")) == 3


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"README.txt": "Exported from the survey tool."}, {"bus", "tram"}),
        ({"notes.md": "ferry"}, {"bus", "tram"}),
        ({"novel.txt": "ferry " * 9}, {"ferry"}),
    ],
)
@pytest.mark.filterwarnings("default")
def test_cli_reads_tables_or_documents_with_more_text(tmp_path, files, expected):
    write_files(tmp_path / "in", {"jan.csv": "text\nbus\ntram\n", **files})
    assert main([str(tmp_path / "in"), "--out", str(tmp_path / "out.csv")]) == 0
    assert set(pd.read_csv(tmp_path / "out.csv")["term"]) == expected


def test_cli_does_not_overwrite_table_beside_readme(tmp_path):
    write_files(tmp_path, {"jan.csv": "text\nbus\n", "README.md": "About"})
    assert main([str(tmp_path), "--out", str(tmp_path / "jan.csv")]) == 1
    assert (tmp_path / "jan.csv").read_text() == "text\nbus\n"
