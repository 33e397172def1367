"""The verbs through each of their interfaces, at three sizes."""

import inspect
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import dask.dataframe as dd
import pandas as pd
import polars as pl

import tidytf
import tidytf.dask
from benchmarks import corpora
from benchmarks.harness import Job, run_python
from tidytf._dask import IMPLEMENTATIONS

# Each verb's arguments after the frame.
TEXT_VERBS = {
    "count_matches": ("topic", "text", ["govern*", "new york"]),
    "bind_matches": ("text", ["govern*", "new york"]),
    "kwic": ("text", "govern*"),
    "unnest_sentiments": ("text",),
    "bind_sentiment": ("text",),
    "bind_text_stats": ("text",),
    "unnest_sections": ("section", "text", r"(?m)^(\w+):"),
    "shared_passages": ("text", "doc"),
    "bind_copies": ("text", "doc"),
    "remove_repeats": ("text",),
    "unnest_names": ("name", "text"),
    "find_collocations": ("phrase", "text"),
    "report": ("text", "group"),
    "estimate_mean": ("is_long", "doc"),
    "compare_means": ("is_long", "group", "doc"),
}
VERSION_VERBS = {"diff_texts": ("text", "doc")}
TOKEN_VERBS = {"bind_stems": ("word",), "count_cooccurrences": ("word", "doc")}
COUNT_VERBS = {
    "keyness": ("word", "group", "doc"),
    "bind_tf_idf": ("word", "doc"),
    "trim_terms": ("word", "doc"),
}
COMMON_WORD_VERBS = {
    "pairwise_pmi": ("word", "doc"),
    "pairwise_dist": ("word", "doc", "n"),
    "pairwise_delta": ("word", "doc", "n"),
    "widely_svd": ("word", "doc", "n", 10),
}
COMMANDS = {
    "kwic": "--find govern* --out {}/out.parquet",
    "keyness": "--compare group --out {}/out.parquet",
    "report": "--document group --report {}/out.html",
}
COMMON_WORD_COUNT = 200
ROWS_PER_VERSION = 30  # unrelated texts are the slowest case of a diff


def make_verb_jobs(corpus: pd.DataFrame) -> Iterator[Job]:
    """Yield a job per verb on 10 rows, on `corpus`, and on ten copies with distinct long words."""
    frame = corpora.make_documents(corpus)
    copies = (corpora.suffix_long_words(frame["text"], number) for number in range(10))
    sizes = {"10 rows": frame.head(10), "all": frame, "10x": corpora.make_frame(pd.concat(copies))}
    for size, texts in sizes.items():
        lengths = texts["text"].str.len()
        texts = texts.assign(
            group=texts["doc"] // 2 % 2, half=texts["doc"] % 2, is_long=lengths > lengths.median()
        )
        tokens = texts[["half", "doc", "text"]].tidytf.unnest_tokens("word", "text")
        counts = texts.tidytf.count_tokens("word", "text", by=["half", "group", "doc"])
        common = counts.tidytf.count("word").tidytf.slice_max(
            "n", COMMON_WORD_COUNT, with_ties=False
        )
        common = counts.tidytf.semi_join(common, on="word")
        with tempfile.TemporaryDirectory() as directory:
            texts.to_parquet(source := Path(directory, "in.parquet"))
            for table, calls in (
                (texts, TEXT_VERBS),
                (texts.head(len(texts) // ROWS_PER_VERSION + 4), VERSION_VERBS),
                (tokens, TOKEN_VERBS),
                (counts, COUNT_VERBS),
                (common, COMMON_WORD_VERBS),
            ):
                for name, arguments in calls.items():
                    contenders = _make_contenders(name, table, arguments, is_large=size == "10x")
                    if name in COMMANDS:
                        options = [option.format(directory) for option in COMMANDS[name].split()]
                        contenders["tidytf command"] = partial(
                            run_python, "-m", "tidytf", source, *options
                        )
                        contenders["(a script of the verbs)"] = partial(
                            run_python, "-c", _build_script(source, name)
                        )
                    yield Job(f"`{name}`, {size}", contenders)


def _build_script(source: Path, name: str) -> str:
    """Return Python code equivalent to the command for the verb `name`, without writing output."""
    count_step = ".tidytf.count_tokens('word', 'text', by=['doc', 'group'])" * (name in COUNT_VERBS)
    table = f"pandas.read_parquet({str(source)!r}){count_step}"
    return f"import pandas, tidytf; {table}.tidytf.{name}(*{(TEXT_VERBS | COUNT_VERBS)[name]})"


def _make_contenders(name: str, table: pd.DataFrame, arguments: tuple, *, is_large: bool) -> dict:
    verb = getattr(tidytf, name)
    contenders = {"tidytf function": partial(verb, table, *arguments)}
    if not is_large:
        contenders["tidytf method"] = partial(getattr(table.tidytf, name), *arguments)
    contenders["tidytf Polars"] = partial(verb, pl.from_pandas(table), *arguments)
    if "by" in inspect.signature(verb).parameters:
        contenders["tidytf grouped"] = partial(verb, table.groupby("half"), *arguments)
    if verb.__wrapped__ in IMPLEMENTATIONS:
        lazy = dd.from_pandas(table, npartitions=2)
        contenders["tidytf Dask"] = lambda: verb(lazy, *arguments).compute()
    return contenders
