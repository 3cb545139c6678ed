#!/usr/bin/env bash
# conda-environment.sh FOLDER ARCH FILE [PACKAGE...]: installs the packages of an environment file, and any others,
# into FOLDER, which it replaces unless that has them already. It needs no root.
set -euo pipefail

prefix=$(realpath -m "$1")
arch=$2
file=$3
shift 3
wanted="$arch $(cat "$file") $*"
[[ $(cat "$prefix/wanted" 2>/dev/null) != "$wanted" ]] || exit 0

if ! command -v micromamba >/dev/null; then
    echo "This needs micromamba, to install the packages of $file from conda-forge" >&2
    exit 1
fi
# What a failed attempt has left would stop the next. --quiet would hide errors too.
rm -rf "$prefix"
micromamba create --yes --prefix "$prefix" --platform "linux-${arch/x86_/}" --file "$file" "$@" >/dev/null
echo "$wanted" >"$prefix/wanted"
