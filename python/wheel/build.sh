#!/usr/bin/env bash
# build.sh ARCH FOLDER [SOURCE]: builds the manylinux wheel for x86_64 or aarch64 into FOLDER. It needs no root.
# SOURCE is what pip builds: this checkout, or a git URL. WHEEL_FLAGS replaces the compiler's -O2.
set -euo pipefail

export WHEEL_ARCH=$1
destination=$(realpath -m "$2")
cd "$(dirname "$0")/../.."
work=$PWD/build/wheel/$WHEEL_ARCH
export WHEEL_LIBRARIES=$work/libraries

platform=linux-${WHEEL_ARCH/x86_/}
cmake/conda-environment.sh "$work/tools" "$(uname -m)" python/wheel/tools.yml "gxx_$platform=14" "sysroot_$platform=2.28"
cmake/conda-environment.sh "$WHEEL_LIBRARIES" "$WHEEL_ARCH" python/wheel/libraries.yml

# An active conda environment would add its own folders.
unset CC CXX CFLAGS CXXFLAGS CPPFLAGS LDFLAGS CMAKE_ARGS CMAKE_PREFIX_PATH
export PATH=$work/tools/bin:$PATH _PYTHON_HOST_PLATFORM=linux-$WHEEL_ARCH
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
rm -rf "$work/untagged"
# The build folder is relative to the source, so a clone gets one of its own.
pip wheel "${3:-.}" --verbose --no-build-isolation --no-deps --no-index --no-cache-dir --wheel-dir "$work/untagged" \
    -C "build-dir=build/wheel/$WHEEL_ARCH/build" \
    -C "cmake.define.CMAKE_TOOLCHAIN_FILE=$PWD/python/wheel/toolchain.cmake" \
    -C "cmake.define.CLI11_DIR=$work/tools/share/cmake/CLI11" \
    -C "cmake.define.CMAKE_CXX_FLAGS_RELEASE=${WHEEL_FLAGS:--O2} -DNDEBUG"

# The wheel holds its libraries already. This checks what it needs of the system, and tags it with that.
auditwheel repair --wheel-dir "$destination" "$work"/untagged/*.whl
