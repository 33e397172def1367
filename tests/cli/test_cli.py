import csv
import errno
import os
import signal
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

import pandas as pd
import pytest
from helpers import TEST_DIRECTORY, get_rows, import_or_skip, write_files

import tidytf
from tidytf._cli import main, output


@pytest.fixture(autouse=True)
def posts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("posts.csv").write_text(
        "id,desk,body\n007,a,the null =sum(1) null\n=cmd,a,the late bus\n-5,b,the tram\n9,b,a tram"
    )


def run_cli(*arguments):
    return main(["posts.csv", "--text", "body", "--document", "id", *arguments])


def read_csv(name):
    return pd.read_csv(name, dtype=str, keep_default_na=False)


def test_cli_without_arguments_prints_austen_terms():
    root = TEST_DIRECTORY.parent
    process = subprocess.run(
        [sys.executable, "-m", "tidytf"], capture_output=True, text=True, cwd=root
    )
    lines = process.stdout.splitlines()
    assert (process.returncode, process.stderr, len(lines)) == (0, "", 61)
    assert lines[1].split()[:5] == ["Sense", "&", "Sensibility", "elinor", "623"]


def test_cli_preserves_ids_and_terms_as_text():
    assert run_cli("--top", "1", "--out", "top.parquet") == 0
    top = pd.read_parquet("top.parquet")
    assert get_rows(top[["id", "term"]]) == [
        ("-5", "tram"),
        ("007", "null"),
        ("9", "a"),
        ("=cmd", "bus"),
    ]


def test_cli_csv_escapes_formulas():
    assert run_cli("--token", "regex", "--out", "all.csv") == 0
    table = read_csv("all.csv")
    assert set(table["id"]) == {"007", "'=cmd", "-5", "9"}
    assert {"'=sum(1)", "null"} < set(table["term"])


def test_cli_combines_by_ngrams_and_stopwords():
    Path("stop.txt").write_text("Sum\n")
    options = ["--by", "desk", "--ngrams", "2", "--stopwords", "--stopwords-file", "stop.txt"]
    assert run_cli(*options, "--out", "all.csv") == 0
    assert get_rows(read_csv("all.csv")[["desk", "term"]]) == [("a", "1 null"), ("a", "late bus")]


def test_cli_plots_directory(capsys):
    import_or_skip("matplotlib")
    for name, text in {"2020/a.txt": "red bus", "2021/a.txt": "red tram"}.items():
        Path("notes", name).parent.mkdir(parents=True)
        Path("notes", name).write_text(text)
    assert main(["notes", "--plot", "chart.png"]) == 0
    assert Path("chart.png").read_bytes().startswith(b"\x89PNG")
    assert "2021/a.txt  tram" in capsys.readouterr().out  # the stems alone would merge the two


def test_cli_removes_stopwords_before_stemming_and_normalizes_labels():
    Path("posts.csv").write_text("id,body\né,very housing\ne\u0301,because buses\nb,trams", "utf-8")
    Path("stop.txt").write_text("Housing")
    options = ["--token", "word_stems", "--stopwords", "--stopwords-file", "stop.txt"]
    assert run_cli(*options, "--out", "all.csv") == 0
    assert get_rows(read_csv("all.csv")[["id", "term"]]) == [("b", "tram"), ("é", "buse")]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.csv"], "no file or folder"),
        (["posts.csv"], "Name the columns with --text"),
        (["--text", "body"], "With no PATH"),
        (["posts.csv", "--text", "body", "--out", "posts.csv"], "overwrite the input"),
        (["posts.csv", "--out", "a.docx"], "must end in .csv or .parquet"),
        (["posts.csv", "--out", "nowhere/a.csv"], "directory that exists"),
        (["posts.csv", "--text", "body", "--language", "xx"], "--language xx is not known"),
    ],
)
def test_cli_prints_error_on_one_line(capsys, arguments, message):
    assert main(arguments) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


def test_cli_prints_option_error_on_one_line(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["--top", "0"])
    assert len(capsys.readouterr().err.splitlines()) == 1


def test_cli_write_failure_keeps_previous_file(monkeypatch):
    def write_until_disk_full(table, path):
        path.write_text("half")
        raise OSError("No space left on device")

    monkeypatch.setattr(output, "_write_csv", write_until_disk_full)
    Path("out.csv").write_text("old")
    assert run_cli("--out", "out.csv") == 1
    assert Path("out.csv").read_text() == "old"
    assert sorted(path.name for path in Path().iterdir()) == ["out.csv", "posts.csv"]


@pytest.mark.parametrize(
    "arguments",
    [
        ["~/posts.csv", "--text", "body", "--out", "posts.csv"],
        ["posts.csv", "--text", "body", "--out=~/posts.csv"],
        ["posts.csv", "--text", "body", "--stopwords-file", "~/stop.csv", "--out", "stop.csv"],
        ["notes", "--plot", "notes/b.pdf"],
        ["notes/*", "--plot", "notes/../notes/b.pdf"],
    ],
)
def test_cli_refuses_to_overwrite_input(monkeypatch, capsys, arguments):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(Path.cwd()))
    Path("notes").mkdir()
    for name in ("stop.csv", "notes/a.txt", "notes/b.pdf"):
        Path(name).write_text("bus")
    before = {path: path.read_bytes() for path in Path().rglob("*.*")}
    assert main(arguments) == 1
    assert "would overwrite the input" in capsys.readouterr().err
    assert {path: path.read_bytes() for path in Path().rglob("*.*")} == before


@pytest.mark.skipif(sys.platform == "win32", reason="has POSIX modes and links")
def test_cli_output_preserves_mode_and_symlink():
    Path("private.csv").touch(0o600)
    Path("link.csv").symlink_to("private.csv")
    assert run_cli("--out", "link.csv") == 0
    assert Path("link.csv").is_symlink()
    assert Path("private.csv").stat().st_mode & 0o777 == 0o600
    assert "tf_idf" in read_csv("private.csv")


def test_cli_reads_messages_and_reports_invalid_files(capsys):
    Path("mail").mkdir()
    Path("mail/box").write_text("From a\nTo: b\n\nbus\n> tram\n\nFrom a\nTo: b\n\nferry")
    Path("mail/other").write_text("no mail")
    assert main(["mail", "--format", "mbox"]) == 1
    assert "use --on-error keep" in capsys.readouterr().err
    assert main(["mail", "--format", "mbox", "--drop-boilerplate", "--on-error", "keep"]) == 0
    out, err = capsys.readouterr()
    assert [line.split()[:2] for line in out.splitlines()[1:]] == [
        ["box#1", "bus"],
        ["box#2", "ferry"],
    ]
    assert "other: it does not start with" in err


DEBATE = ["debate.csv", "--text", "said"]


@pytest.fixture
def debate():
    turns = "Chair,Order order\nAna,The bus fares rose\nBo,The pool at the café closed\n"
    Path("debate.csv").write_text("speaker,said\n" + turns * 4, encoding="utf-8")
    return pd.read_csv("debate.csv").assign(row=range(1, 13))


def test_cli_compare_equals_keyness_on_filtered_rows(debate):
    options = "--compare speaker --document row --where speaker!=Chair --out out.parquet"
    assert main([*DEBATE, *options.split()]) == 0
    counts = debate.query("speaker != 'Chair'").tidytf.count_tokens(
        "term", "said", by=["speaker", "row"]
    )
    expected = counts.tidytf.keyness("term", "speaker", "row")
    assert sorted(get_rows(pd.read_parquet("out.parquet"))) == sorted(get_rows(expected))


def test_cli_report_states_filter_and_cites_rows(debate):
    import_or_skip("jinja2")
    options = "--compare speaker --where speaker!=Chair --token phrases --report out.html"
    assert main([*DEBATE, *options.split()]) == 0
    page = Path("out.html").read_text(encoding="utf-8")
    assert "The <mark>bus fares</mark> rose<cite><bdi>row 3</bdi>; <bdi>4 times in all" in page
    assert "Only the 8 of 12 rows where speaker is not one of 1 excluded value(s)." in page
    assert "Order" not in page


def test_cli_find_returns_quotes_with_row_numbers(debate):
    assert main([*DEBATE, "--find", "cafe clos*", "--strip-accents", "--out", "out.csv"]) == 0
    actual = read_csv("out.csv")
    assert actual["row"].tolist() == ["4", "7", "10", "13"]
    assert set(actual["keyword"]) == {"café closed"}


def test_cli_min_count_filters_without_changing_scores(debate):
    assert main([*DEBATE, "--document", "speaker", "--min-count", "5", "--out", "o.parquet"]) == 0
    table = pd.read_parquet("o.parquet")
    assert get_rows(table[["term", "tf"]]) == [("the", 1 / 3), ("order", 1)]  # Bo, then Chair


@pytest.mark.parametrize(("option", "notes"), [("--document", 1), ("--compare", 0)])
def test_cli_suggests_compare_for_few_documents(debate, capsys, option, notes):
    assert main([*DEBATE, option, "speaker"]) == 0
    lines = capsys.readouterr().err.splitlines()
    assert sum("--compare speaker" in line for line in lines) == notes


def test_cli_where_rejects_unknown_value(debate, capsys):
    assert main([*DEBATE, "--where", "speaker!=Chiar"]) == 1
    assert "'Chair'" in capsys.readouterr().err


def test_cli_rejects_stopwords_with_sentences(capsys):
    assert run_cli("--token", "sentences", "--stopwords") == 1
    assert "Nearly all sentences hold a stop word" in capsys.readouterr().err


def test_cli_accepts_file_name_with_leading_tilde():
    assert run_cli("--out", "~terms.csv") == 0
    assert "tram" in read_csv("~terms.csv")["term"].tolist()


posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and named pipes")


@posix_only
def test_cli_skips_named_pipe_in_directory(capsys):
    write_files(Path("notes"), {"a.txt": "bus", "b.txt": "tram"})
    os.mkfifo("notes/pipe.txt")
    assert main(["notes"]) == 0
    assert "tram" in capsys.readouterr().out


@posix_only
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize(
    "moment",
    [
        "event == 'import' and args[0] == 'pandas'",
        "event == 'os.rename' and 'out.csv' in str(args[0])",
    ],
)
def test_cli_signal_leaves_no_traceback_or_temporary_file(stop, moment):
    hook = f"lambda event, args: {moment} and signal.raise_signal({stop.value})"
    restore_handler = (
        "signal.signal(2, signal.default_int_handler)"  # a background job ignores Ctrl-C
    )
    start = f"import signal, sys\n{restore_handler}\nsys.addaudithook({hook})"
    write_files(Path("site"), {"sitecustomize.py": start})
    paths = os.pathsep.join(["site", str(TEST_DIRECTORY.parent)])
    process = subprocess.run(
        [sys.executable, "-m", "tidytf", "posts.csv", "--text", "body", "--out", "out.csv"],
        capture_output=True,
        env=os.environ | {"PYTHONPATH": paths},
    )
    assert (process.returncode, process.stderr) == (128 + stop, b"")
    assert sorted(os.listdir()) == ["posts.csv", "site"]


def test_report_clusters_pages_by_file():
    write_files(Path("notes"), {"a/one.txt": "bus", "a/two.txt": "bus", "b/three.txt": "tram"})
    pages = tidytf.read_texts("notes", unit="page")
    pages = pd.concat([pages, pages.assign(page=2)])
    import_or_skip("jinja2")
    assert "Each of the 3 values" in pages.tidytf.report("text", "folder", measure="keyness").html


def test_cli_stopwords_file_extends_default_of_phrases():
    Path("stop.txt").write_text("null")
    assert run_cli("--token", "phrases", "--stopwords-file", "stop.txt", "--out", "out.csv") == 0
    assert read_csv("out.csv")["term"].tolist() == ["late bus"]


def test_cli_reads_transcript_turns():
    Path("talk.txt").write_text("ANN ROE, HOST: Bus?\nPOE: Tram.\nROE: Bus!")
    assert main(["talk.txt", "--unit", "turn", "--document", "speaker", "--out", "out.csv"]) == 0
    actual = get_rows(read_csv("out.csv")[["speaker", "term", "n"]])
    assert actual == [("ANN ROE", "bus", "2"), ("POE", "tram", "1")]


def test_cli_reads_directory_of_tables():
    write_files(Path("days"), {"1.csv": "text\nbus\npool", "2.json": '[{"text": "tram"}]'})
    assert main(["days", "--out", "out.csv"]) == 0
    assert get_rows(read_csv("out.csv")[["row", "term"]]) == [
        ("2", "bus"),
        ("3", "pool"),
        ("1", "tram"),
    ]
    assert main(["days", "--out", "days/1.csv"]) == 1


@pytest.mark.parametrize("suffix", ["csv", "ragged.csv", "xlsx", "ods"])
def test_cli_row_equals_spreadsheet_row_number(suffix):
    cells = [
        [],
        ["Survey"],
        [],
        ["id", "text"],
        ["a", "one\nbus"],
        [],
        [],
        ["", ""],
        ["b", "a bus"],
    ]
    if suffix.endswith("csv"):
        with open(f"s.{suffix}", "w", newline="") as file:
            csv.writer(file).writerows([*cells, *[["c"]] * (suffix != "csv")])
    else:
        import_or_skip("python_calamine"), import_or_skip("openpyxl"), import_or_skip("odf")
        pd.DataFrame([*map(pd.Series, cells)]).to_excel(f"s.{suffix}", header=False, index=False)
    assert main([f"s.{suffix}", "--find", "bus", "--out", "out.csv"]) == 0
    assert read_csv("out.csv")["row"].tolist() == ["5", "9"]


def test_cli_patterns_writes_report_chart_and_table():
    import_or_skip("jinja2"), import_or_skip("matplotlib")
    texts = [
        "The bus is late again today.",
        "We want more parks and trees.",
        "No more business parks.",
    ]
    answers = [f"{text}\nSent from my bus phone" for text in texts] + [None]
    pd.DataFrame({"who": list("wxyz"), "text": answers}).to_csv("survey.csv", index=False)
    Path("codes.csv").write_text("Label;Pattern\ntransit;bus*\n;-business*\ngreen;trees\n")
    arguments = (
        "survey.csv --patterns codes.csv --remove-repeats --cite who --title Wishes --source Us"
    )
    assert main(f"{arguments} --report r.html --plot p.svg --out o.parquet".split()) == 0
    assert get_rows(pd.read_parquet("o.parquet")[["term", "share"]]) == [
        ("transit", 1 / 3),
        ("green", 1 / 3),
    ]
    page = Path("r.html").read_text(encoding="utf-8")
    for part in ">Wishes</h1>", ">Us</p>", "signatures", "covers 3 texts", "today.<cite><bdi>w<":
        assert part in page
    assert main(f"{arguments} --report r.html --out codes.csv".split()) == 1


def test_print_table_shows_digits_of_small_scores(capsys):
    output.print_table(pd.DataFrame({"tf_idf": [3.21e-7, 1e-8], "idf": [0.0, 0.0]}))
    assert (
        capsys.readouterr().out.split()[2:] == "0.000000321 0.000000 0.000000010 0.000000".split()
    )


def test_print_table_treats_einval_as_closed_pipe(monkeypatch):
    stdout = Mock(write=Mock(side_effect=OSError(errno.EINVAL, "Invalid argument")))
    monkeypatch.setattr(sys, "stdout", stdout)
    with pytest.raises(BrokenPipeError):
        output.print_table(pd.DataFrame({"term": ["bus"]}))


def test_cli_error_keeps_path_that_resembles_argument(capsys):
    assert main(["language=en/format=csv.csv"]) == 1
    assert "language=en/format=csv.csv" in capsys.readouterr().err


def test_cli_patterns_intervals_cluster_by_inferred_author(capsys):
    users = [f"u{index // 20}" for index in range(200)]
    texts = ["bus" if user in ("u0", "u5") else "tram" for user in users]
    frame = pd.DataFrame({"user": users, "party": ["A"] * 100 + ["B"] * 100, "text": texts})
    frame.to_csv("posts.csv", index=False)
    Path("codes.csv").write_text("label,pattern\nbus,bus\n")
    assert main("posts.csv --patterns codes.csv --compare party --out o.parquet".split()) == 0
    flags = frame.tidytf.bind_matches("text", "bus")
    expected = flags.tidytf.estimate_mean("bus", "user", by="party")[["lower", "upper"]]
    pd.testing.assert_frame_equal(pd.read_parquet("o.parquet")[["lower", "upper"]], expected)
    assert main("posts.csv --patterns codes.csv --compare user --document user".split()) == 0
    assert "nan" not in capsys.readouterr().out


def test_cli_advice_to_compare_works(debate, capsys):
    assert main([*DEBATE, "--document", "speaker"]) == 0
    assert "use --compare speaker in place of --document" in capsys.readouterr().err
    assert main([*DEBATE, "--compare", "speaker"]) == 0


def test_cli_compare_of_single_documents_advises_options(capsys):
    write_files(Path("notes"), {"a.txt": "bus", "b.txt": "tram"})
    assert main(["notes", "--compare", "name"]) == 1
    assert "Without --compare, --document name ranks" in capsys.readouterr().err
    assert main(["notes", "--document", "name"]) == 0


def test_cli_searchable_needs_report(debate):
    import_or_skip("jinja2")
    with pytest.raises(SystemExit):
        main([*DEBATE, "--searchable"])
    assert main([*DEBATE, "--compare", "speaker", "--searchable", "--report", "r.html"]) == 0
    assert 'id="search-data"' in Path("r.html").read_text("utf-8")
