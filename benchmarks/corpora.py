"""Loading and resampling of benchmark corpora."""

import gettext
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

import tidytf


def load_corpus(path: str | None) -> pd.DataFrame:
    """Return the columns `doc` and `text` of a Parquet file, or of the bundled novels."""
    if path is None:
        return tidytf.austen_books().rename(columns={"book": "doc"})[["doc", "text"]]
    frame = pd.read_parquet(path)
    return (frame if "doc" in frame else frame.assign(doc=range(len(frame))))[["doc", "text"]]


def measure_megabytes(corpus: pd.DataFrame) -> float:
    """Return the UTF-8 size of the texts in megabytes."""
    return sum(len(text.encode()) for text in corpus["text"].dropna()) / 1e6


def make_frame(texts: object) -> pd.DataFrame:
    """Return a frame with one row per text, and consecutive ids in `doc`."""
    return pd.DataFrame({"text": texts}).reset_index(drop=True).reset_index(names="doc")


def make_documents(corpus: pd.DataFrame) -> pd.DataFrame:
    """Return one row per document. If `doc` has duplicates, every 30 rows form a document."""
    if corpus["doc"].is_unique:
        return make_frame(corpus["text"])
    return make_frame(corpus["text"].groupby(np.arange(len(corpus)) // 30).agg("\n".join))


def sample_rows(corpus: pd.DataFrame, megabytes: float) -> pd.DataFrame:
    """Return evenly spaced rows whose texts total about `megabytes`."""
    rows = corpus.iloc[:: max(round(measure_megabytes(corpus) / megabytes), 1)]
    return rows.reset_index(drop=True)


def suffix_long_words(texts: pd.Series, suffix: int) -> pd.Series:
    """Append `suffix` to each long word, so that copies of `texts` enlarge the vocabulary."""
    return texts.str.replace(r"([a-z]{9,})", rf"\1x{suffix}", regex=True)


def copy_without_cache(frame: pd.DataFrame) -> pd.DataFrame:
    """Return a copy of `frame` whose columns are not in tidytf's encoding cache."""
    table = pa.Table.from_pandas(frame, preserve_index=False)
    return table.take(np.arange(len(table))).to_pandas()


def read_short_texts(directory: Path) -> list[str]:
    """Return the texts in a directory of fortune files, gettext catalogs or Europarl sentences."""
    texts = []
    for path in sorted(path for path in directory.iterdir() if path.is_file()):
        if path.suffix == ".mo":
            with path.open("rb") as file:
                catalog = gettext.GNUTranslations(file)._catalog
            texts += [text for key, text in catalog.items() if key and len(text) > 40]
        elif path.suffix != ".dat" and not path.is_symlink():
            text = path.read_text(encoding="utf-8", errors="ignore")
            is_europarl = path.name.startswith("ep-")
            texts += filter(str.strip, text.splitlines()) if is_europarl else text.split("\n%\n")
    return texts


if __name__ == "__main__":  # python -m benchmarks.corpora DIRECTORY... FILE.parquet
    *directories, target = map(Path, sys.argv[1:])
    make_frame(
        [text for directory in directories for text in read_short_texts(directory)]
    ).to_parquet(target)
