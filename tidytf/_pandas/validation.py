"""Type validation of DataFrame arguments."""

import pandas as pd

from tidytf._utils.r_hints import reject_uncalled_loader


def is_dask(value: object) -> bool:
    """Return whether `value` is a Dask collection."""
    return hasattr(type(value), "__dask_graph__")


def check_frame(argument: str, frame: object, caller: str) -> None:
    """Raise TypeError, with a conversion hint, unless `frame` is a pandas DataFrame."""
    if isinstance(frame, pd.DataFrame):
        return
    reject_uncalled_loader(frame)
    frame_type = type(frame)
    if "GroupBy" in frame_type.__name__:
        remedy = "Pass the frame itself, and name any groups with the verb's by= or collapse=."
    elif frame_type.__name__ == "Series":
        remedy = "Call .to_frame() first."
    elif is_dask(frame):
        remedy = f"{caller} does not run on Dask: call .compute() first."
    elif frame_type.__name__ == "LazyFrame":
        remedy = "Call .collect() first."
    elif hasattr(frame, "to_pandas"):
        remedy = "Call .to_pandas() first."
    else:
        remedy = "Make one with pd.DataFrame({'text': ...})."
    name = f"{frame_type.__module__.partition('.')[0]}.{frame_type.__name__}".removeprefix(
        "builtins."
    )
    raise TypeError(f"{argument} must be a pandas DataFrame, not {name}. {remedy}")
