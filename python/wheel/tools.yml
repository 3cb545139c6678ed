# What builds a wheel. build.sh adds the compiler for the wheel's architecture.
channels: [conda-forge]
dependencies: [python=3.12, pip, scikit-build-core=0.11, auditwheel=6.6, patchelf, cmake=3, ninja, git, cli11=2.3]
