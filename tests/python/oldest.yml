# The oldest Python that the wheel is for.
channels: [conda-forge]
dependencies: [python=3.9, pip, pytest]
