#!/usr/bin/env bash
# check_wheel.sh WHEEL: tests it with the data frames of build/python, and with the oldest Python. It needs `make`.
set -euo pipefail

wheel=$(realpath -e "$1")
cd "$(dirname "$0")/../.."
cmake/conda-environment.sh build/wheel/oldest "$(uname -m)" tests/python/oldest.yml
for python in build/python build/wheel/oldest; do
    tests/python/test_in_venv.sh "$python/bin/python" "$wheel" build/tests/sim_app
done
