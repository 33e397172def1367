import pytest
from helpers import write_files

from tidytf import read_table


@pytest.mark.parametrize(
    "content",
    [
        "text,year,score\ntext,year,1\nbus,2020,3\n",
        "text,a,b\nfirst,Response,Response\nbus,1,2\n",
        "text,a,b,c\nfirst,Response,Response,Response\nbus,1,2,3\n",
        "text,age\nResponse,Response\nbus,40\n",
        "text,How?,\nResponse,Walk,Other (please specify)\nbus,Walk,\n",
        "id,text,,\n,First,Second,Third\n1,bus,tram,\n",
    ],
)
def test_read_table_warns_about_inferred_header_row(tmp_path, content):
    write_files(tmp_path, {"a.csv": content})
    with pytest.warns(UserWarning, match="row 2 was skipped as a second header row"):
        assert read_table(tmp_path / "a.csv", "text")["text"].tolist() == ["bus"]


@pytest.mark.parametrize(
    "content",
    [
        "text,Walk,Cycle\nbus,Walk,Cycle\ntram,,Cycle\n",
        ",text,kind\n0,bus,Response\n1,tram,Question\n",
        "id,text,\n,bus,checked\n2,tram,\n",
    ],
)
def test_read_table_keeps_first_data_row(tmp_path, content):
    write_files(tmp_path, {"a.csv": content})
    assert read_table(tmp_path / "a.csv", "text")["text"].tolist() == ["bus", "tram"]
