#!/usr/bin/env bash
# check_emulated_wheel.sh WHEEL: tests the aarch64 wheel of `make wheel-aarch64` under qemu-user, on glibc 2.28.
# A user namespace of its own lets emulated programs start each other, and changes nothing on the system. That needs
# Linux 6.7.
set -euo pipefail

wheel=$(realpath -e "$1")
cd "$(dirname "$0")/../.."
work=$PWD/build/wheel/aarch64
export QEMU_LD_PREFIX=$work/tools/aarch64-conda-linux-gnu/sysroot

if [[ ${2:-} != inside ]]; then
    PATH=$work/tools/bin:$PATH cmake --build "$work/build" --target sim_app
    for python in oldest newest; do cmake/conda-environment.sh "$work/$python" aarch64 "tests/python/$python.yml"; done
    exec unshare --map-root-user --mount tests/python/check_emulated_wheel.sh "$wheel" inside
fi

# The start of an aarch64 program, and which of its bits count.
magic='\x7fELF\x02\x01\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x02\x00\xb7\x00'
mask='\xff\xff\xff\xff\xff\xff\xff\x00\xff\xff\xff\xff\xff\xff\xff\xff\xfe\xff\xff\xff'
mount -t binfmt_misc none /proc/sys/fs/binfmt_misc
echo ":aarch64:M::$magic:$mask:$(command -v qemu-aarch64-static):F" >/proc/sys/fs/binfmt_misc/register

tests/python/test_in_venv.sh "$work/oldest/bin/python3.9" "$wheel" "$work/build/tests/sim_app"
tests/python/test_in_venv.sh "$work/newest/bin/python3.13" "$wheel" "$work/build/tests/sim_app" -k test_frames
