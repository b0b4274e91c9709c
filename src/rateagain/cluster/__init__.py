"""Running on Dask. Only `connecting` imports it: the rest use the client that they are given."""
