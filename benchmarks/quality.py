"""Score tidytf's results against ground truth, and print Markdown tables."""

import argparse
import contextlib
import importlib
import io
import re
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import tidytf
from benchmarks import corpora, intervals, labels
from tidytf import _cli


def _generate_groupings(document_count: int) -> Iterator[tuple[str, np.ndarray]]:
    """Yield `(description, group_ids)` for several groupings of `document_count` documents."""
    indices = np.arange(document_count)
    for size in (1, 3, 10, 30):
        if 2 * size <= document_count:
            yield f"{size} against the rest", indices < size
    for group_count in (2, 20, 200):
        if group_count < document_count:
            yield f"{group_count} groups", indices % group_count
    yield "groups of very unequal size", np.log2(indices + 1).astype(int)


def measure_false_positives(texts: dict[str, pd.Series], trials: int) -> None:
    """Print how often `keyness` finds a significant term when group labels are permuted."""
    print(f"keyness on random labels: trials of {trials} with any q < 0.05\n")
    table: dict[str, dict[str, int]] = {}
    for name, corpus_texts in texts.items():
        counts = corpora.make_frame(corpus_texts).tidytf.count_tokens("word", "text", by="doc")
        rng = np.random.default_rng(0)
        column = table.setdefault(f"{name} ({len(corpus_texts):,})", {})
        for grouping, groups in _generate_groupings(len(corpus_texts)):
            permuted = (
                counts.assign(g=rng.permutation(groups)[counts["doc"]]) for _ in range(trials)
            )
            column[grouping] = sum(_has_significant_term(labelled) for labelled in permuted)
    _print_table(pd.DataFrame(table).T)


def _has_significant_term(counts: pd.DataFrame) -> bool:
    is_comparable = counts["g"].nunique() > 1  # a group's few texts may have no word
    return is_comparable and counts.tidytf.keyness("word", "g", "doc")["q"].min() < 0.05


def count_significant_terms(posts: pd.DataFrame, group: str, **options: object) -> int:
    """Return the number of words that `report` says differ between the groups."""
    page = tidytf.report(posts, "text", group, measure="keyness", top=1, quotes=0, **options)
    match = re.search(r"The groups differ in ([\d,]+)", page.html)
    return int(match[1].replace(",", "")) if match else 0


def count_significant_terms_cli(posts: pd.DataFrame, group: str) -> int:
    """Return the number of words with q < 0.05 in the command's table."""
    with tempfile.TemporaryDirectory() as directory, contextlib.redirect_stderr(io.StringIO()):
        source, result = Path(directory, "posts.parquet"), Path(directory, "result.parquet")
        posts.to_parquet(source)
        if _cli.main([str(source), "--compare", group, "--out", str(result)]):
            raise RuntimeError(f"The command failed for --compare {group}.")
        return pd.read_parquet(result).query("q < 0.05")["term"].nunique()


def score_random_teams(
    name: str, posts: pd.DataFrame, author: str, group: str, trials: int
) -> None:
    """Assign whole authors to random teams, and run the report and the command with defaults."""
    print(f"{name}: trials of {trials} with a finding, and words that differ by {group}\n")
    codes, authors = pd.factorize(posts[author])
    rng, table = np.random.default_rng(0), {}
    interfaces = {
        "report": count_significant_terms,
        "command": count_significant_terms_cli,
        "report(document=False)": partial(count_significant_terms, document=False),
    }
    for interface, count in interfaces.items():
        row = table[interface] = {}
        for team_count in (2, 5):
            teams = (rng.permutation(len(authors)) % team_count for _ in range(trials))
            results = [count(posts.assign(team=team[codes]), "team") for team in teams]
            row[f"{team_count} random teams"] = np.count_nonzero(results)
        row[group] = count(posts, group)
    _print_table(pd.DataFrame(table).T)


def measure_true_positives() -> None:
    """Print the number of significant words between groups of speeches that do differ."""
    speeches = tidytf.inaugural_addresses().assign(era=lambda f: f["year"] >= 1933)
    counts = speeches.tidytf.count_tokens("word", "text", by=["era", "president", "year"])
    print("keyness on the inaugural addresses: words with q < 0.05\n")
    significant = {
        name: counts.tidytf.keyness("word", group, "year").query("q < 0.05")
        for name, group in {"before and since 1933": "era", "by president": "president"}.items()
    }
    table = {
        name: {
            "words": terms["word"].nunique(),
            "said only once": len(terms.query("z > 0 & n == 1")),
        }
        for name, terms in significant.items()
    }
    _print_table(pd.DataFrame(table).T)


def score_labelled_data(options: argparse.Namespace) -> None:
    """Print a table of scores for each task that has labelled data in `options`."""
    embed = labels.load_minilm() if options.minilm else None
    pipeline = options.spacy and importlib.import_module("spacy").load(options.spacy)
    scorers = {
        "topics": lambda path: labels.score_topics(pd.read_parquet(path), embed),
        "search": lambda prefix: labels.score_search(prefix, embed),
        "names": lambda path: labels.score_entities(pd.read_parquet(path), pipeline),
        "tone": lambda path: labels.score_sentiment(pd.read_parquet(path)),
    }
    for task, score in scorers.items():
        if paths := getattr(options, task):
            print(f"{task}\n")
            _print_table(pd.DataFrame([*map(score, paths)], [Path(path).stem for path in paths]))


def _print_table(table: pd.DataFrame) -> None:
    cells = [
        [name, *("" if pd.isna(v) else f"{v:.3g}" if abs(v) < 1000 else f"{v:,.0f}" for v in row)]
        for name, row in table.iterrows()
    ]
    for row in [["", *table.columns], ["---"] * (table.shape[1] + 1), *cells]:
        print(f"| {' | '.join(row)} |")
    print(flush=True)


def score_intervals(trials: int) -> None:
    """Print the simulations of `estimate_mean` and `compare_means`."""
    for title, score in {
        "lowest coverage of a 95% interval, in percent": partial(intervals.score_coverage, trials),
        "width relative to Wilson's interval": intervals.score_width,
        "percent of trials with a false finding": partial(intervals.score_false_findings, trials),
        "correction by a labeled sample": partial(intervals.score_labeled_samples, trials),
    }.items():
        print(f"{title}\n")
        _print_table(score())


def main() -> None:
    """Score the bundled texts, and those in the command-line arguments."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.quality", description=__doc__)
    parser.add_argument("--corpus", action="append", default=[], help="Parquet with `text`")
    parser.add_argument("--authors", help="Parquet with `text`, `user` and `party`")
    parser.add_argument("--intervals", action="store_true", help="only simulate the intervals")
    parser.add_argument("--trials", type=int, default=100)
    parser.add_argument("--max-documents", type=int, default=3000, help="sample size per corpus")
    for name, help_text in {
        "topics": "Parquet with `text` and `label`",
        "search": "PREFIX of PREFIX_docs.parquet, PREFIX_queries.parquet and PREFIX_qrels.parquet",
        "names": "Parquet with `text` and a list of `names`",
        "tone": "Parquet with `text` and a `label` of 1 or -1",
    }.items():
        parser.add_argument(f"--{name}", nargs="+", default=[], help=help_text)
    parser.add_argument("--minilm", action="store_true", help="download MiniLM, and compare")
    parser.add_argument(
        "--spacy", help="the name or directory of an English spaCy model to compare"
    )
    options = parser.parse_args()
    if options.topics or options.search or options.names or options.tone:
        return score_labelled_data(options)
    if options.intervals:
        return score_intervals(options.trials)
    if options.authors:
        posts = pd.read_parquet(options.authors)
        return score_random_teams(
            Path(options.authors).stem, posts, "user", "party", options.trials
        )
    score_intervals(options.trials)
    sentences = tidytf.inaugural_addresses().tidytf.unnest_sentences("text", "text")
    sentences["era"] = sentences["year"] >= 1933
    score_random_teams("inaugural sentences", sentences, "president", "era", options.trials)
    texts = {
        "inaugural addresses": tidytf.inaugural_addresses()["text"],
        "Austen, 30 lines each": corpora.make_documents(corpora.load_corpus(None))["text"],
    }
    for path in options.corpus:
        corpus_texts = corpora.make_documents(corpora.load_corpus(path))["text"]
        texts[Path(path).stem] = corpus_texts.sample(
            min(len(corpus_texts), options.max_documents), random_state=0
        )
    measure_false_positives(texts, options.trials)
    return measure_true_positives()


if __name__ == "__main__":
    main()
