#!/usr/bin/env bash
# Uses npupipe as its users get it, outside the checkout: installed and moved, as packages, and by FetchContent.
# Takes a finished build folder. Installs nothing on the system.
set -euo pipefail

build=$(realpath -e "$1")
checkout=$(realpath -e "$(dirname "$0")/../..")
scratch=$(realpath -e "$(mktemp -d)")
trap 'rm -rf "$scratch"' EXIT
trap 'echo "$0:$LINENO: failed: $BASH_COMMAND" >&2' ERR
set -o errtrace
cd "$scratch"
export CMAKE_GENERATOR=Ninja

fail() {
    echo "$0: $*" >&2
    exit 1
}

# Shows a command's output only if it fails.
quietly() {
    "$@" >"$scratch/log" 2>&1 || fail "$* failed:"$'\n'"$(cat "$scratch/log")"
}

cached() { sed -n "s/^$1:[A-Z]*=//p" "$build/CMakeCache.txt"; }
libdir=$(cached CMAKE_INSTALL_LIBDIR)

# The demo in a prefix gives the tables that the build folder's program gives.
check_demo() {
    rm -rf demo
    OUT=demo quietly "$1/bin/npupipe" run "$1/share/npupipe/configs/demo.yaml"
    diff -r expected demo
}

# The example's total is that of the tables which it has the bundled csv sink write.
check_busy_time() {
    rm -rf out
    local printed total
    printed=$("$1")
    total=$(python3 -c 'import csv, decimal
print(int(1000 * sum(decimal.Decimal(row["task_time(us)"]) for row in csv.DictReader(open("out/task_time.csv")))))')
    [[ $printed == "1000 tasks ran for $total ns" ]] || fail "$1 printed '$printed', but the tables add up to $total"
}

moved_prefix() {
    quietly cmake --install "$build" --prefix "$scratch/installed"
    local prefix="$scratch/moved 前缀"
    mv installed "$prefix"
    if grep -rlF -e "$checkout/" -e "$build" -e "$scratch/installed" "$prefix"; then
        fail "these files name the checkout or the old prefix"
    fi
    diff -r "$checkout/core/include" "$prefix/include"
    diff <(ls "$build/lib/npupipe") <(ls "$prefix/$libdir/npupipe")
    check_demo "$prefix"

    cp -r "$prefix/share/doc/npupipe/examples" .
    for example in sink embed; do
        quietly cmake -S examples/$example -B examples/$example/build -DCMAKE_PREFIX_PATH="$prefix"
        quietly cmake --build examples/$example/build
    done
    check_busy_time examples/embed/build/busy_time
    quietly ctest --test-dir examples/sink/build --no-tests=error
    (cd examples/sink && "$prefix/bin/npupipe" run pipeline.yaml) >slow
    grep -q 'MatMul.* [0-9]*ns$' slow
    "$prefix/bin/npupipe" list slow_tasks --plugin examples/sink/build/slow_tasks.so >listed
    grep -q 'Shortest duration to print' listed
}

debian_package() {
    quietly cpack --config "$build/CPackConfig.cmake" -G DEB -B packages
    dpkg-deb --field packages/npupipe_*.deb Depends >depends
    grep -q libyaml-cpp depends
    dpkg-deb --extract packages/npupipe_*.deb deb
    [[ ! -e deb/usr/$libdir/npupipe/third-party ]] || fail "the .deb carries copies of Debian's libraries"
    check_demo deb/usr
}

tarball() {
    quietly cpack --config "$build/CPackConfig.cmake" -G TGZ -B packages
    mkdir unpacked
    tar -xf packages/npupipe-*.tar.gz -C unpacked --strip-components 1
    local lib=$scratch/unpacked/$libdir
    ldd unpacked/bin/npupipe "$lib"/*.so "$lib"/npupipe/*.so >needed
    if grep '=>' needed | grep -vE "=> $scratch/unpacked/|^\s(libc|libm|libgcc_s|libstdc\+\+)\.so"; then
        fail "the tarball needs these from the system"
    fi
    check_demo unpacked

    local flags
    read -ra flags < <(PKG_CONFIG_PATH=$lib/pkgconfig pkg-config --cflags --libs npupipe)
    c++ -std=c++20 examples/embed/busy_time.cpp "${flags[@]}" -Wl,-rpath,"$lib" -o by_pkg_config
    check_busy_time ./by_pkg_config

    cc -std=c99 -Wall -Werror examples/c/count_rows.c "${flags[@]}" -Wl,-rpath,"$lib" -o count_rows
    quietly unpacked/bin/npupipe sim -o simulated
    quietly unpacked/bin/npupipe export simulated -o simulated_tables
    ./count_rows input=simulated >counts
    grep -qx "$(($(wc -l <simulated_tables/task_time.csv) - 1)) rows of 8 columns" counts
}

manual() {
    quietly cmake --install "$build" --prefix "$scratch/prefix"
    mkdir pages
    (cd pages && "$checkout/tests/install/manual.sh" "$build" "$scratch/prefix" "$scratch/packages")
}

fetch_content() {
    # A repository of the files as they are now, committed or not.
    mkdir origin
    tar -C "$checkout" --anchored --exclude ./.git --exclude ./build --exclude ./out -c . | tar -C origin -x
    git -C origin init --quiet --initial-branch main
    git -C origin add --all
    git -C origin -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false commit --quiet --message test

    # Unoptimised, which builds in half the time.
    quietly cmake -S examples/fetch -B fetched -DNPUPIPE_URL="file://$scratch/origin" -DNPUPIPE_WERROR="$(cached NPUPIPE_WERROR)"
    quietly cmake --build fetched
    check_busy_time fetched/embed/busy_time
}

OUT=expected quietly "$build/npupipe" run "$checkout/configs/demo.yaml"
for check in moved_prefix debian_package tarball manual fetch_content; do
    start=$SECONDS
    $check
    echo "$check: passed in $((SECONDS - start)) s"
done
