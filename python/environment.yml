# What the Python tests, `make lint` and `make bench` install into build/python.
channels: [conda-forge]
dependencies: [python=3.11, ray-core=2.54, ruff=0.16, mypy=2.3, pytest, pandas=3, polars, pyarrow, python-duckdb]
