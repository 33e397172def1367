import csv
import datetime
import io
import json
import tracemalloc
import zipfile
from unittest.mock import patch

import pandas as pd
import pytest
from helpers import TEST_DIRECTORY, get_rows, import_or_skip, write_files
from hypothesis import given
from hypothesis import strategies as st

from tidytf import read_table
from tidytf._io.common import archives
from tidytf._io.tables import csv as csv_reader

CLEAN = 'id,text\n007,"café, null;\nbus"\nnull,NA\n'
EXPECTED = [("007", "café, null;\nbus"), ("null", "NA")]
CSV_VARIANTS = {
    "clean": CLEAN,
    "semicolons": 'id;text\n007;"café, null;\nbus"\nnull;NA\n',
    "tabs": 'id\ttext\n007\t"café, null;\nbus"\nnull\tNA',
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "crlf": 'id,text\r\n007,"café, null;\nbus"\r\nnull,NA\r\n',
    "empty rows": "\n,\n" + CLEAN.replace("\nnull", "\n\n,\nnull") + " ,\n",
    "title": "Text\nExported, with care; by id\n\n" + CLEAN,
    "separator line": "sep=,\n" + CLEAN,
    "letter case": CLEAN.replace("id,text", " ID , Text"),
    "trailing separators": CLEAN.replace("NA", "NA,,"),
}


@pytest.mark.parametrize("variant", CSV_VARIANTS)
def test_read_table_parses_csv_variants(tmp_path, variant):
    write_files(tmp_path, {"t.csv": CSV_VARIANTS[variant]})
    assert get_rows(read_table(tmp_path / "t.csv", ["id", "text"])) == EXPECTED


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.encode("cp1252"), "not UTF-8 text .line 2.*windows-1252"),
        ("id,text\n1,one, two\n", "line 2: 3 cells, but the header has 2"),
        ('id,text\n1,"open\n2,b\n', "line 2: a double quote is not closed"),
        ('id,text\n1,"a\nb"\n\n2,"open\n3,c\n4,d\n', "line 5: a double quote is not closed"),
        ("id,text,text\n1,a,b\n", "2 columns 'text'"),
        ("id;txt\n1;a\n", "no column 'text'. Did you mean 'txt'"),
        ("no,via,body\n1,mail,a\n2,text,b\n3,web,c", "no column .* 'no', 'via', 'body'"),
        ("", "It is empty"),
    ],
)
def test_read_table_reports_cause_of_malformed_csv(tmp_path, content, message):
    write_files(tmp_path, {"t.csv": content})
    with pytest.raises((ValueError, KeyError), match=message):
        read_table(tmp_path / "t.csv", ["id", "text"])


def test_read_table_preserves_tsv_rows_with_stray_quotes(tmp_path):
    write_files(
        tmp_path, {"t.tsv": 'id\ttext\na\t"Never\nb\t"Yes" he said\nc\t5"\n"d"\t"x ""y"""\n'}
    )
    actual = read_table(tmp_path / "t.tsv", ["id", "text"])
    assert get_rows(actual) == [
        ("a", '"Never'),
        ("b", '"Yes" he said'),
        ("c", '5"'),
        ("d", 'x "y"'),
    ]


def test_read_table_warns_about_short_row(tmp_path):
    write_files(tmp_path, {"t.csv": "id,text\n1,bus fares\nrise\n"})
    with pytest.warns(UserWarning, match="line 3: 1 row"):
        assert len(read_table(tmp_path / "t.csv", ["id", "text"])) == 2


def test_read_table_flattens_nested_json_fields(tmp_path):
    write_files(tmp_path, {"t.jsonl": '{"user": {"name": "ann"}, "text": "a"}'})
    assert get_rows(read_table(tmp_path / "t.jsonl", ["text", "user.name"])) == [("a", "ann")]


def test_read_table_reads_json_lines_and_parquet(tmp_path):
    write_files(tmp_path, {"t.jsonl": '{"ID": 1.10, "text": "a\u2028b"}\n\n{"id": "007"}\n'})
    assert get_rows(read_table(tmp_path / "t.jsonl", ["id", "text"])) == [
        ("1.10", "a\u2028b"),
        ("007", None),
    ]
    pd.DataFrame({"Text": ["a"]}, pd.Index(["007"], name="id")).to_parquet(tmp_path / "t.parquet")
    assert get_rows(read_table(tmp_path / "t.parquet", ["id", "text"])) == [("007", "a")]


def test_read_table_skips_cover_sheet_and_title(tmp_path):
    import_or_skip("python_calamine")
    book = import_or_skip("openpyxl").Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet()
    for row in [
        ["Posts"],
        [],
        ["ID", "Text"],
        ["007", "null"],
        [],
        [8, 1.5],
        [datetime.date(2020, 1, 2)],
    ]:
        sheet.append(row)
    sheet["B8"] = "same day"
    sheet.merge_cells("A7:A8")
    book.save(tmp_path / "t.xlsx")
    actual = read_table(tmp_path / "t.xlsx", ["text", "id"])
    day = "2020-01-02"
    assert get_rows(actual) == [("null", "007"), ("1.5", "8"), (None, day), ("same day", day)]


def try_read_rows(path):
    try:
        return get_rows(read_table(path, ["a", "b"]))
    except (ValueError, KeyError, UserWarning) as error:
        return str(error)


@given(st.lists(st.sampled_from(['"', '""', ",", "\n", "\r\n", " ", "é", "a", "b"]), max_size=14))
def test_read_with_arrow_matches_strict_parser(tmp_path_factory, fragments):
    path = tmp_path_factory.getbasetemp() / "random.csv"
    path.write_bytes(f"a,b\n{''.join(fragments)}".encode())
    with patch.object(csv_reader, "_read_with_arrow", return_value=None):
        strict = try_read_rows(path)
    assert try_read_rows(path) == strict


@given(st.lists(st.tuples(*[st.text('x",;\n\t é', max_size=4)] * 2)), st.sampled_from(",;|"))
def test_read_table_round_trips_csv_writer_output(tmp_path_factory, table, separator):
    text, path = io.StringIO(), tmp_path_factory.getbasetemp() / "written.csv"
    csv.writer(text, delimiter=separator).writerows([("a", "b"), *table])
    path.write_bytes(text.getvalue().encode())
    cells = [tuple(cell.strip() or None for cell in row) for row in table]
    assert try_read_rows(path) == [row for row in cells if any(row)]


@pytest.mark.parametrize(
    "header_rows",
    [
        'Id,Q1\nResponse ID,What?\n"{""ImportId"":""_recordId""}","{""ImportId"":""QID1""}"\n',
        "ResponseId,Q1\nResponse ID,What first?\n",
        "Id,Q1\n,Open-Ended Response\n",
    ],
)
def test_read_table_skips_survey_header_rows(tmp_path, header_rows):
    write_files(tmp_path, {"t.csv": header_rows + "1,potholes\n,Response\n"})
    assert read_table(tmp_path / "t.csv", "Q1")["Q1"].tolist() == ["potholes", "Response"]


@pytest.mark.parametrize(
    "variant", ["{0}\n{1}", "[\n{0},\n{1}\n]", '{{"text": "all", "data": [{0}, {1}]}}']
)
def test_read_table_handles_json_nan_and_lone_surrogate(tmp_path, variant):
    write_files(
        tmp_path, {"t.json": variant.format('{"text": NaN}', '{"text": "\\ud83d\\ude00 \\ud83d"}')}
    )
    assert get_rows(read_table(tmp_path / "t.json", "text")) == [(None,), ("\U0001f600 \ufffd",)]


@pytest.mark.parametrize(
    ("content", "message"),
    [('{"text": "a"}\n{"text', "line 2: this is not JSON"), ("[1]", "row 1")],
)
def test_read_table_reports_position_of_invalid_json(tmp_path, content, message):
    write_files(tmp_path, {"t.json": content})
    with pytest.raises(ValueError, match=message):
        read_table(tmp_path / "t.json", "text")


@pytest.fixture
def book():
    import_or_skip("python_calamine")
    workbook = import_or_skip("openpyxl").Workbook()
    for row in [["id", "text"], ["a", "bus"], [None, "tram"]]:
        workbook.active.append(row)
    workbook.active.merge_cells("A2:A3")
    return workbook


def test_read_table_selects_sheet_by_name_or_index(tmp_path, book):
    book.copy_worksheet(book.active)["B2"] = "ferry"
    book.save(path := tmp_path / "t.xlsx")
    with pytest.raises(ValueError, match="Choose one with sheet="):
        read_table(path, "text")
    assert read_table(path, "text", sheet="Sheet Copy").equals(read_table(path, "text", sheet=1))
    assert read_table(path, "text", sheet=1)["text"][0] == "ferry"
    with pytest.raises(ValueError, match="Did you mean 'Sheet'"):
        read_table(path, "text", sheet="sheet")
    hidden = TEST_DIRECTORY / "files/very-hidden-sheet.xlsx"
    assert get_rows(read_table(hidden, "text")) == [("bus fares",)]


def test_read_table_warns_about_error_cells(tmp_path, book):
    book.active["B2"] = "#NAME?"
    book.save(tmp_path / "t.xlsx")
    with pytest.warns(UserWarning, match="1 cell.* of 'text' hold an error such as #NAME"):
        assert get_rows(read_table(tmp_path / "t.xlsx", ["text", "id"]))[0] == (None, "a")


def test_read_table_bounds_memory_for_sparse_sheet(tmp_path, book):
    book.active["XFD5000"], book.active["B900000"] = " ", "last"
    book.save(tmp_path / "t.xlsx")
    tracemalloc.start()
    actual = get_rows(read_table(tmp_path / "t.xlsx", ["text", "id"]))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert actual == [("bus", "a"), ("tram", "a"), ("last", None)]
    assert peak < 5e6


def test_read_table_rejects_workbook_above_size_limit(tmp_path, book, monkeypatch):
    book.save(tmp_path / "t.xlsx")
    with zipfile.ZipFile(tmp_path / "t.xlsx", "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("padding", b" " * 3_000_000)
    monkeypatch.setattr(archives, "MAX_BYTES", 2_000_000)
    with pytest.raises(ValueError, match="t.xlsx: it unpacks to 3 MB, and the limit is 2 MB"):
        read_table(tmp_path / "t.xlsx", "text")


def test_read_table_reads_xls_and_ods(tmp_path):
    import_or_skip("python_calamine")
    xls_workbook = import_or_skip("xlwt").Workbook()
    sheet = xls_workbook.add_sheet("posts")
    for row, cells in enumerate([("ID", "Text"), (7, "café")], start=2):
        for column, cell in enumerate(cells, start=1):
            sheet.write(row, column, cell)
    xls_workbook.save(tmp_path / "t.xls")
    pd.DataFrame({"ID": [7], "Text": ["café"]}).to_excel(tmp_path / "t.ods", startrow=2)
    for name in ("t.xls", "t.ods"):
        assert get_rows(read_table(tmp_path / name, ["text", "id"])) == [("café", "7")]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("RespondentID,text\n,Response\n31,Yes\n", ["Yes"]),
        ("text,kind\nHello,Response\nWhy,Question\n", ["Hello", "Why"]),
    ],
)
def test_read_table_skips_survey_monkey_second_header(tmp_path, content, expected):
    write_files(tmp_path, {"a.csv": content})
    assert read_table(tmp_path / "a.csv", "text")["text"].tolist() == expected


STYLED = ["it is ", {"type": "bold", "text": "shut"}]


@pytest.mark.parametrize(
    ("export", "expected"),
    [
        ({"people": [{"name": "Ann"}], "messages": [{}, {"text": "cafÃ© â\x80\x99"}]}, ["café ’"]),
        ({"messages": [{"text": "cafÃ©"}, {"text": "café"}]}, ["cafÃ©", "café"]),
        ({"messages": [{"text": STYLED, "text_entities": STYLED[1:]}]}, ["it is shut"]),
        (
            {"chats": {"list": [{"messages": [{"text": "a"}]}, {"messages": [{"text": "b"}]}]}},
            [*"ab"],
        ),
    ],
)
def test_read_table_parses_chat_exports(tmp_path, export, expected):
    write_files(tmp_path, {"a.json": json.dumps(export)})
    assert read_table(tmp_path / "a.json", "text")["text"].tolist() == expected


def test_read_table_rejects_ambiguous_json_arrays(tmp_path):
    write_files(tmp_path, {"a.json": '{"posts": [{"text": "a", "id": 1}], "ads": [{"text": "b"}]}'})
    with pytest.raises(ValueError, match="'posts', 'ads'"):
        read_table(tmp_path / "a.json", "text")
    assert get_rows(read_table(tmp_path / "a.json", ["text", "id"])) == [("a", "1")]


def test_read_table_preserves_nullable_uint64_ids(tmp_path):
    ids = [2**64 - 1, None, 2**64 - 2]
    pd.DataFrame({"id": pd.array(ids, "UInt64")}).to_parquet(tmp_path / "a.parquet")
    assert get_rows(read_table(tmp_path / "a.parquet", "id")) == [(id,) for id in ids]


@pytest.mark.parametrize("record", ['{"id": "a", "ID": "b"}', '{"ID": "b", "id": "a"}'])
def test_read_table_selects_json_field_by_exact_name(tmp_path, record):
    write_files(tmp_path, {"a.jsonl": record + '\n{"Id": "c"}'})
    table = read_table(tmp_path / "a.jsonl", ["id", "ID"])
    assert table.to_dict("list") == {"id": ["a", "c"], "ID": ["b", "c"]}
    with pytest.raises(ValueError, match="'iD' matches the fields"):
        read_table(tmp_path / "a.jsonl", "iD")


def test_read_table_warns_of_single_cell_equal_to_header(tmp_path):
    write_files(tmp_path, {"a.csv": "word\nbus\nword\ntram\n"})
    with pytest.warns(UserWarning, match="row 3: 1 row.* equal the header 'word'"):
        assert read_table(tmp_path / "a.csv", "word")["word"].tolist() == ["bus", "tram"]


@pytest.mark.parametrize(
    ("header", "first_row", "second_row", "is_header"),
    [
        ("a,b", ",Open-Ended Response", "1,Response", True),
        ("a,b", "1,2", ",Open-Ended Response", False),
        ("a,b", "1,Response", "1,2", False),
        ("a,b", "Response,Response", "1,Response", False),
        ("Respondent ID,b", ",Response", "1,2", True),
        ("RespondentID,b", ",Response", "1,2", True),
        ("Respondent ID,b", "7,Response", "1,2", False),
        ("Respondent ID,b", ",2", "1,2", False),
        ("Respondent ID,Collector ID", ",", "1,2", True),
        ("Respondent ID,Collector ID", ",8", "1,2", False),
        ("Respondent ID,Collector ID", "7,", "1,2", False),
    ],
)
def test_read_table_applies_survey_monkey_header_conditions(
    tmp_path, header, first_row, second_row, is_header
):
    content = f"text,{header}\nfirst,{first_row}\nsecond,{second_row}\nResponse,{second_row}\n"
    write_files(tmp_path, {"a.csv": content})
    expected = ["second", "Response"] if is_header else ["first", "second", "Response"]
    assert read_table(tmp_path / "a.csv", "text")["text"].tolist() == expected
