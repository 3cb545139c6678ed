# What `make test-cluster` and `make lint` install into build/python.
channels: [conda-forge]
dependencies: [python=3.11, ray-core=2.54, ruff=0.16, mypy=2.3]
