"""Timings of tidytf beside its peers. `python -m benchmarks --help` lists them."""
