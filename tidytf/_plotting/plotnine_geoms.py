"""Bars along x, which plotnine's `geom_col` cannot draw. Importing this imports plotnine."""

from typing import Any

import pandas as pd
import plotnine as p9

_COORD_FLIP_HINT = (
    "aes(x=word, y=value) + geom_col(...) + coord_flip() + tidytf.scale_x_reordered()"
)


class _HorizontalBars(p9.geom_col):  # type: ignore[misc]
    def setup_data(self, data: pd.DataFrame) -> pd.DataFrame:
        half_width = (self.params["width"] or 0.9) / 2
        ends = data[::-1].groupby(["PANEL", "y", data["x"] < 0], observed=True)["x"].cumsum()
        return data.assign(
            xmin=ends - data["x"],
            xmax=ends,
            ymin=data["y"] - half_width,
            ymax=data["y"] + half_width,
        )


class HorizontalBarScale(p9.scale_y_discrete):  # type: ignore[misc]
    """A discrete y scale that makes the plot's bars horizontal, as ggplot2 does."""

    def __radd__(self, plot: Any) -> Any:
        for layer in plot.layers:
            if isinstance(layer.geom, p9.geom_col):
                if type(layer.position) not in (p9.position_stack, p9.position_identity):
                    raise ValueError(
                        f"position must be 'stack' or 'identity'. Use {_COORD_FLIP_HINT}."
                    )
                layer.geom.__class__, layer.position = _HorizontalBars, p9.position_identity()
        return super().__radd__(plot)

    def train(self, x: Any, drop: bool = False) -> None:
        """Raise if a bar is vertical, which shows as ymin = 0: categories start at 1."""
        if getattr(x, "name", None) == "ymin" and (x == 0).any():
            raise ValueError(
                f"Add geom_col() before scale_y_reordered(), or use {_COORD_FLIP_HINT}."
            )
        super().train(x, drop)
