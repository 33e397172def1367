"""Timing and peak memory of contenders that do the same job."""

import compileall
import gc
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

TIME_BUDGET_SECONDS = float(os.environ.get("BENCHMARK_SECONDS", 4))
R_SCRIPT = r"""
arguments <- commandArgs(TRUE)
for (package in c("dplyr", "tidytext", strsplit(arguments[5], " ")[[1]])) {
  if (!suppressMessages(require(package, character.only = TRUE))) quit()
}
suppressMessages(stringi::stri_locale_set("en_US"))
file <- file(arguments[1], "rb")
rows <- as.numeric(arguments[2])
doc <- readBin(file, integer(), rows)
text <- vapply(readBin(file, integer(), rows), \(n) rawToChar(readBin(file, raw(), n)), "")
Encoding(text) <- "UTF-8"
d <- tibble(doc, text)
stopifnot(all(validUTF8(text)), length(readBin(file, raw())) == 0)
invisible(eval(parse(text = arguments[3])))
run <- function() system.time(eval(parse(text = arguments[4])))[["elapsed"]]
seconds <- run()
if (seconds < 1) seconds <- median(replicate(3, run()))
status <- if (file.exists("/proc/self/status")) readLines("/proc/self/status")
cat(seconds, gsub("[^0-9]", "", grep("VmHWM", status, value = TRUE)))
"""


@dataclass
class RProgram:
    """R code on the tibble `d` of the `corpus`, after `setup` and with `packages` attached."""

    corpus: pd.DataFrame
    code: str
    setup: str = "NULL"
    packages: str = "base"

    def run(self) -> tuple[float, float | None] | None:
        """Return `(seconds, peak_bytes)`, or None if R or a package is not installed."""
        if shutil.which("Rscript") is None:
            return None
        docs = pd.factorize(self.corpus["doc"])[0]
        texts = [text.replace("\0", " ").encode() for text in self.corpus["text"].fillna("")]
        header = np.array([docs, [len(text) for text in texts]], np.int32)
        with tempfile.TemporaryDirectory() as directory:
            script, data = Path(directory, "job.R"), Path(directory, "texts")
            script.write_text(R_SCRIPT)
            data.write_bytes(b"".join([header.tobytes(), *texts]))
            command = [
                "Rscript",
                script,
                data,
                str(len(docs)),
                self.setup,
                self.code,
                self.packages,
            ]
            output = subprocess.check_output(command).split()
        if not output:
            return None
        return float(output[0]), int(output[1]) * 1024 if output[1:] else None


@dataclass
class Job:
    """A benchmark task, and each tool's implementation. tidytf's names start with "tidytf"."""

    name: str
    contenders: dict[str, Callable[[], object]]
    r_contenders: dict[str, RProgram] = field(default_factory=dict)
    with_memory: bool = False


def run_python(*arguments: object) -> None:
    """Run a Python subprocess with `arguments`, and wait until it exits."""
    _compile_bytecode()
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)


@cache
def _compile_bytecode() -> None:
    """Byte-compile the checkout, as pip has done for the installed peers."""
    compileall.compile_dir(Path(__file__).parents[1] / "tidytf", quiet=1)


def measure_median_seconds(contenders: dict[str, Callable[[], object]]) -> dict[str, float]:
    """Return each contender's median time. Runs are interleaved, so system load affects all."""
    times = {name: [_time_call(function)] for name, function in contenders.items()}
    for round_index in range(25):
        for name, function in contenders.items():
            if round_index < 1 or sum(times[name][1:]) < TIME_BUDGET_SECONDS:
                times[name].append(_time_call(function))
    return {name: statistics.median(seconds[1:]) for name, seconds in times.items()}


def _time_call(function: Callable[[], object]) -> float:
    gc.collect(0)
    start = time.perf_counter()
    result = function()
    seconds = time.perf_counter() - start
    del result
    return seconds


def measure_peak_memory(function: Callable[[], object]) -> float | None:
    """Return the peak RSS increase in bytes during `function`, or None outside Linux."""
    if not os.path.exists("/proc/self/clear_refs"):
        function()
        return None
    Path("/proc/self/clear_refs").write_text("5")  # resets the high-water mark
    before = _read_peak_rss()
    function()
    return _read_peak_rss() - before


def _read_peak_rss() -> int:
    (kilobytes,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return int(kilobytes) * 1024


def format_duration(seconds: float) -> str:
    """Format `seconds` to three significant digits."""
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"
