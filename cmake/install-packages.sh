#!/usr/bin/env bash
# Installs the Debian 12 packages that the given lists name and this machine lacks.
set -euo pipefail

# The environment of environment.yml has what the build needs.
[[ $* != cmake/packages.txt || ! -d ${CONDA_PREFIX:-/nowhere}/include/yaml-cpp ]] || exit 0

names=$(sed 's/#.*//' "$@")
mapfile -t wanted < <(xargs -n 1 <<<"$names")

# shellcheck source=/dev/null
system=$(. /etc/os-release 2>/dev/null && echo "$ID ${VERSION_ID:-}") || true
if [[ $system != "debian 12" ]]; then
    echo "Packages are installed only on Debian 12. If the build fails, install this system's equivalents of:" >&2
    echo "  ${wanted[*]}" >&2
    exit 0
fi

missing=()
for package in "${wanted[@]}"; do
    status=$(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) || true
    [[ $status == installed* ]] || missing+=("$package")
done
((${#missing[@]})) || exit 0

echo "Installing ${missing[*]}" >&2
apt=(env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=300)
((EUID == 0)) || apt=(sudo "${apt[@]}")
"${apt[@]}" update
if ! "${apt[@]}" install --yes --no-install-recommends --no-remove "${missing[@]}"; then
    cat >&2 <<MESSAGE
The packages were not installed. If apt wanted to remove some: Boost 1.81's headers cannot be installed beside those
of Debian's default Boost (libboost-dev), and this script removes nothing. To replace them, run as root:
  apt-get install ${missing[*]}
MESSAGE
    exit 1
fi
