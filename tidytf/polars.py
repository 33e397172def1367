"""Register the namespace `tidytf` on Polars' DataFrame at import. Requires Polars."""

import polars as pl

from tidytf._dispatch import Accessor

pl.api.register_dataframe_namespace("tidytf")(Accessor)
