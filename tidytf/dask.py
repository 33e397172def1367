"""Register the accessor `tidytf` on Dask's DataFrame at import. Requires the "dask" extra."""

from tidytf._dispatch import add_accessor_to_dask

add_accessor_to_dask()
