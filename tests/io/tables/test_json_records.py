import json

import pytest
from helpers import get_rows

from tidytf import read_table


@pytest.fixture
def read_rows(tmp_path):
    def read_values(columns, *values):
        path = tmp_path / ("a.jsonl" if len(values) > 1 else "a.json")
        path.write_text("\n".join(map(json.dumps, values)))
        return get_rows(read_table(path, columns))

    return read_values


def make_listing(*items):
    return {"kind": "Listing", "data": {"children": [{"data": item} for item in items]}}


def test_read_table_does_not_fill_exact_key_from_similar_key(read_rows):
    records = {"id": 7, "_id": "a", "ID": "b"}, {"_id": "c", "ID": "d"}
    assert read_rows(["id", "_id"], *records) == [("7", "a"), (None, "c")]


def test_read_table_selects_array_by_dotted_name(read_rows):
    pages = [{"data": [{"text": n, "id": n}], "includes": {"posts": [{"text": "q"}]}} for n in "ab"]
    assert read_rows(["data.text", "id"], *pages) == [("a", "a"), ("b", "b")]
    assert read_rows("posts.text", *pages) == [("q",), ("q",)]
    with pytest.raises(ValueError, match="dotted name such as 'data.text'"):
        read_rows("text", *pages)


def test_read_table_does_not_replace_records_with_their_attachments(read_rows):
    with pytest.raises(KeyError, match="no column 'user'"):
        read_rows(["text", "user"], [{"text": "a", "files": [{"text": "b", "user": "c"}]}])


def test_read_table_concatenates_same_named_arrays(read_rows):
    export = {
        "chats": {"list": [{"name": "x", "messages": [{"text": "a", "from": "Ann"}]}]},
        "left_chats": {"list": [{"name": "y", "messages": [{"text": "b"}, {"text": "c"}]}]},
    }
    with pytest.warns(UserWarning, match="'left_chats.list.messages' are concatenated"):
        actual = read_rows(["text", "from", "list.name"], export)
    assert actual == [("a", "Ann", "x"), ("b", None, "y"), ("c", None, "y")]
    assert read_rows("chats.list.messages.text", export) == [("a",)]


def test_read_table_reads_nested_replies_in_preorder(read_rows):
    reply = {"body": "b", "replies": make_listing({"body": "c", "replies": ""})}
    comments = {"body": "a", "replies": make_listing(reply)}, {"body": "d", "replies": ""}
    thread = [make_listing({"title": "t"}), make_listing(*comments)]
    assert read_rows("data.body", thread) == [(None,), ("a",), ("b",), ("c",), ("d",)]
    assert len(read_rows(["data.title", "data.body"], thread)) == 5
    with pytest.raises(KeyError, match="Did you mean 'data.body'"):
        read_rows("body", thread)


def test_read_table_warns_about_unproven_replies(read_rows):
    export = {"data": [{"text": "a", "comments": {"data": [{"text": "b"}]}}]}
    with pytest.warns(UserWarning, match="'comments.data' are rows too"):
        assert read_rows("text", export) == [("a",), ("b",)]


def test_read_table_warns_about_unread_nested_records(read_rows):
    comments = [{"text": "a", "id": 1, "replies": [{"text": "b", "id": 2}]}]
    with pytest.warns(UserWarning, match="pass 'replies.text'"):
        assert read_rows("text", comments) == [("a",)]
    assert read_rows("replies.text", comments) == [("b",)]
