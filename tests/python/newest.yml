# For aarch64, where conda-forge's packages of data frames may need a later Python than the oldest.
channels: [conda-forge]
dependencies: [python=3.13, pip, pytest, pandas=3, pyarrow]
