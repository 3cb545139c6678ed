#!/usr/bin/env bash
# test_in_venv.sh PYTHON WHEEL SIM_APP: installs the wheel into a new virtual environment, and runs the package's tests
# there. They run outside the checkout, and nothing but that environment is on their PATH.
set -euo pipefail

python=$(realpath -e "$1")
wheel=$(realpath -e "$2")
sim_app=$(realpath -e "$3")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
checkout=$(dirname "$0")/../..
tar -C "$checkout" -c tests/python docs/python.md docs/guides/notebook.md | tar -C "$scratch" -x
cd "$scratch"

# pip, pytest and the data frames come from the given Python.
"$python" -m venv --system-site-packages --without-pip "venv 环境"
"venv 环境/bin/python" -m pip install --quiet --no-index --disable-pip-version-check --root-user-action ignore "$wheel"
mapfile -t passed < <(env | grep -E '^(NPUPIPE_TEST_|TORCH_NPU_HOME=|MSPROF_HOME=|QEMU_)' || true)
env -i "${passed[@]}" LANG=C.UTF-8 HOME="$scratch" PATH="$scratch/venv 环境/bin" NPUPIPE_TEST_SIM_APP="$sim_app" \
    python -m pytest -q -rfEs --tb=short -p no:cacheprovider tests/python/package "${@:4}"
