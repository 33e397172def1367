"""File reading: PDF, HTML, mbox and CSV against peer libraries, and every reader at two sizes.

python -m benchmarks.reading [--pdfs DIRECTORY] [--pages DIRECTORY] [--corpus FILE.parquet]
"""

import argparse
import email.policy
import html
import mailbox
import re
import shutil
import subprocess
import tempfile
import unicodedata
import warnings
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow import csv

import tidytf
from benchmarks import corpora
from benchmarks.harness import format_duration, measure_median_seconds


def run_pdftotext(path: Path) -> str:
    """Return the text that Poppler extracts from `path`."""
    return subprocess.run(["pdftotext", "-q", path, "-"], capture_output=True).stdout.decode()


def compute_word_f1(actual: str, expected: str) -> float:
    """Return the F1 score between the bags of words of two texts."""
    actual_words, expected_words = (
        Counter(re.findall(r"\w+", unicodedata.normalize("NFKC", text).lower()))
        for text in (actual, expected)
    )
    return (
        2
        * (actual_words & expected_words).total()
        / (actual_words.total() + expected_words.total())
    )


def print_timings(job: str, contenders: dict[str, Callable[[], object]]) -> None:
    """Print each contender's median time."""
    times = measure_median_seconds(contenders)
    print(f"| {job} | {'; '.join(f'{name} {format_duration(s)}' for name, s in times.items())} |")


def benchmark_pdfs(directory: Path) -> None:
    """Print word F1 and timings against pdftotext, for the PDFs in `directory`."""
    texts = tidytf.read_texts(directory)
    paths = [*map(Path, texts["path"])]
    for path, text in zip(paths, texts["text"], strict=True):
        print(f"| {path.name} | F1 {compute_word_f1(text, run_pdftotext(path)):.4f} |")

    def extract_in_parallel() -> None:
        with ThreadPoolExecutor(pa.cpu_count()) as pool:
            list(pool.map(run_pdftotext, paths))

    print_timings(
        f"{len(paths)} PDFs",
        {
            "tidytf": lambda: tidytf.read_texts(directory),
            "pdftotext": lambda: [*map(run_pdftotext, paths)],
            "pdftotext on all cores": extract_in_parallel,
        },
    )


def benchmark_html(directory: Path) -> None:
    """Time the extraction of the HTML articles in `directory`, against a trafilatura loop."""
    import trafilatura

    paths = sorted(directory.rglob("*.html"))
    contenders = {
        "tidytf": lambda: tidytf.read_texts(directory, encoding="utf-8", drop_boilerplate=True),
        "trafilatura": lambda: [
            trafilatura.extract(path.read_text("utf-8"), include_comments=False) for path in paths
        ],
    }
    print_timings(f"{len(paths):,} pages", contenders)


def benchmark_mbox(corpus: pd.DataFrame, directory: Path) -> None:
    """Time 20,000 messages against the standard library, then 200,000 with tidytf alone."""

    def read_with_stdlib(path: Path) -> list[tuple]:
        parse = partial(email.message_from_binary_file, policy=email.policy.default)
        with closing(mailbox.mbox(path, parse)) as box:
            return [(m["from"], m["subject"], m["date"], m.get_body().get_content()) for m in box]

    headers = (
        "From a@example.org Mon Jan  1 10:00:00 2024\nFrom: A <a@example.org>\nSubject: Fares\n"
        "Date: Mon, 1 Jan 2024 10:00:00 +0000\nContent-Type: text/plain; charset=utf-8\n\n"
    )
    texts = corpus["text"].sample(20_000, replace=True, random_state=0)
    content = "".join(headers + texts.str.replace("\nFrom ", "\n>From ") + "\n\n")
    (small := directory / "small.mbox").write_text(content, "utf-8")
    (large := directory / "large.mbox").write_text(content * 10, "utf-8")
    contenders = {
        "tidytf": lambda: tidytf.read_texts(small),
        "mailbox": lambda: read_with_stdlib(small),
    }
    print_timings("20,000 messages", contenders)
    print_timings("200,000 messages", {"tidytf": lambda: tidytf.read_texts(large)})


def _write_pdf(frame: pd.DataFrame, path: Path) -> None:
    from matplotlib import rc_context
    from matplotlib.backends.backend_pdf import PdfPages
    from matplotlib.figure import Figure

    with rc_context({"pdf.use14corefonts": True}), PdfPages(path) as pdf:
        for text in frame["text"]:
            page = Figure()
            page.text(0, 0, text.encode("ascii", "ignore").decode(), parse_math=False)
            pdf.savefig(page)


def _write_docx(frame: pd.DataFrame, path: Path) -> None:
    import docx

    document = docx.Document()
    last_paragraph = document.add_paragraph()
    for text in frame["text"]:
        last_paragraph.insert_paragraph_before(text)
    document.save(path)


def _write_xls(frame: pd.DataFrame, path: Path) -> None:
    import xlwt

    book = xlwt.Workbook()
    sheet = book.add_sheet("posts")
    for row, text in enumerate(["text", *frame["text"]]):
        sheet.write(row, 0, text)
    book.save(path)


def _make_template_writer(
    template: str, escape: Callable[[str], str] = str
) -> Callable[..., object]:
    return lambda frame, path: path.write_text(
        "".join(template.format(escape(text)) for text in frame["text"]), "utf-8"
    )


WRITERS = {
    "txt": _make_template_writer("{}\n"),
    "md": _make_template_writer("{}\n\n"),
    "html": _make_template_writer("<p>{}</p>", html.escape),
    "srt": _make_template_writer("1\n00:00:01,000 --> 00:00:02,000\n{}\n\n"),
    "mbox": _make_template_writer("From a\nSubject: b\n\n{}\n\n"),
    "pdf": _write_pdf,
    "docx": _write_docx,
    "csv": partial(pd.DataFrame.to_csv, index=False),
    "xlsx": lambda frame, path: frame.to_excel(path, index=False),
    "ods": lambda frame, path: frame.to_excel(path, index=False),
    "xls": _write_xls,
    "json": lambda frame, path: frame.to_json(path, orient="records"),
    "parquet": lambda frame, path: frame.to_parquet(path),
}


def benchmark_readers(corpus: pd.DataFrame, directory: Path) -> None:
    """Time reading `corpus` as CSV, then 400 and 4,000 of its texts in every format."""
    corpus.to_csv(path := directory / "all.csv", index=False)
    print_timings(
        f"a CSV of {path.stat().st_size / 1e6:.0f} MB",
        {
            "tidytf": lambda: tidytf.read_table(path, ["text", "doc"]),
            "pyarrow.csv": lambda: csv.read_csv(
                path, None, csv.ParseOptions(newlines_in_values=True)
            ),
        },
    )
    texts = corpus["text"].str.slice(0, 1000).str.replace(r"[\x00-\x09\x0b-\x1f=]", "", regex=True)
    for suffix, write in WRITERS.items():
        is_table = suffix in ("csv", "xlsx", "ods", "xls", "json", "parquet")
        read = partial(tidytf.read_table, columns="text") if is_table else tidytf.read_texts
        reader_by_size = {}
        for row_count in (400, 4000):
            write(
                texts.sample(row_count, replace=True, random_state=0).to_frame(),
                path := directory / f"{row_count}.{suffix}",
            )
            reader_by_size[f"{row_count:,} texts"] = partial(read, path)
        print_timings(suffix, reader_by_size)


def main() -> None:
    """Run the benchmarks whose inputs are available."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pdfs", type=Path)
    parser.add_argument("--pages", type=Path)
    parser.add_argument("--corpus")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    if options.pdfs and shutil.which("pdftotext"):
        benchmark_pdfs(options.pdfs)
    if options.pages:
        benchmark_html(options.pages)
    corpus = corpora.make_documents(corpora.load_corpus(options.corpus))
    with tempfile.TemporaryDirectory() as directory:
        benchmark_mbox(corpus, Path(directory))
        benchmark_readers(corpus, Path(directory))


if __name__ == "__main__":
    main()
