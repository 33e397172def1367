"""Benchmark tidytf against other libraries, and print Markdown tables."""

import argparse
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks import (
    collocations,
    comparing,
    corpora,
    corpus_verbs,
    estimates,
    tables,
    tf_idf,
    tokenizing,
    vectors,
    verbs,
)
from benchmarks.harness import Job, format_duration, measure_median_seconds, measure_peak_memory

SUITES = {
    "collocations": collocations.make_collocation_jobs,
    "corpus_verbs": corpus_verbs.make_corpus_verb_jobs,
    "estimates": estimates.make_estimate_jobs,
    "main": tf_idf.make_main_jobs,
    "polars": tf_idf.make_polars_jobs,
    "shapes": tf_idf.make_shape_jobs,
    "polars_in_and_out": tf_idf.make_polars_interop_jobs,
    "interfaces": tf_idf.make_interface_jobs,
    "tokenizers": tokenizing.make_tokenizer_jobs,
    "phrases": tokenizing.make_phrase_jobs,
    "expressions": tokenizing.make_regex_jobs,
    "patterns": tokenizing.make_pattern_jobs,
    "comparing": comparing.make_comparison_jobs,
    "verbs": verbs.make_verb_jobs,
    "tables": tables.make_table_jobs,
    "search": vectors.make_search_jobs,
    "models": vectors.make_model_jobs,
    "pairs": vectors.make_pairwise_jobs,
}


def _measure_job_memory(
    suite: str, path: str | None, job_name: str, contender: str
) -> float | None:
    job = next(job for job in SUITES[suite](corpora.load_corpus(path)) if job.name == job_name)
    return measure_peak_memory(job.contenders[contender])


def measure_job(job: Job, suite: str, path: str | None) -> dict[str, tuple[float, float | None]]:
    """Return each contender's seconds and peak bytes. Memory is measured in a subprocess."""
    results = {}
    for name, seconds in measure_median_seconds(job.contenders).items():
        memory = None
        if job.with_memory:
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                memory = process.submit(_measure_job_memory, suite, path, job.name, name).result()
        results[name] = seconds, memory
    for name, r_program in job.r_contenders.items():
        if measurement := r_program.run():
            results[name] = measurement[0], measurement[1] if job.with_memory else None
    return results


def format_row(name: str, results: dict[str, tuple[float, float | None]]) -> str:
    """Format a job's table row: tidytf's times, the peers' times, and the speedup."""
    tidytf_names = [contender for contender in results if contender.startswith("tidytf")]
    peers = sorted(results.keys() - tidytf_names, key=lambda contender: results[contender][0])

    def format_cell(contenders: list[str]) -> str:
        return "; ".join(
            f"{contender.removeprefix('tidytf')} {format_duration(seconds)}".strip()
            + (f" ({memory / 1e6:,.0f} MB)" if memory else "")
            for contender in contenders
            for seconds, memory in [results[contender]]
        )

    competitors = [
        contender for contender in peers if not contender.startswith("(")
    ]  # "(name)" is a baseline
    ratios = [
        f"{results[competitors[0]][0] / results[contender][0]:.2f}"
        for contender in tidytf_names
        if competitors
    ]
    return f"| {name} | {format_cell(tidytf_names)} | {format_cell(peers)} | {'; '.join(ratios)} |"


def main() -> None:
    """Run the chosen suites on each corpus."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "suites", nargs="*", help=f"all, or any of {', '.join(SUITES)} (default: main)"
    )
    parser.add_argument(
        "--corpus", action="append", help="Parquet with `text` and optionally `doc`"
    )
    parser.add_argument("--only", default="", help="run only jobs whose name contains this")
    options = parser.parse_args()
    suites = list(SUITES) if options.suites == ["all"] else options.suites or ["main"]
    if unknown := set(suites) - set(SUITES):
        parser.error(f"no such suite: {', '.join(unknown)}")
    for path in options.corpus or [None]:
        corpus, label = corpora.load_corpus(path), Path(path or "austen").stem
        for suite in suites:
            print(f"\n{suite}: {label}, {corpora.measure_megabytes(corpus):.1f} MB\n")
            print("| job | tidytf | peers | fastest peer / tidytf |\n| --- | --- | --- | --- |")
            for job in SUITES[suite](corpus):
                if options.only not in job.name:
                    continue
                results = measure_job(job, suite, path)
                print(format_row(job.name, results), flush=True)


if __name__ == "__main__":
    from benchmarks.__main__ import main  # so that a new process can import its functions

    main()
