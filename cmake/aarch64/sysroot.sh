#!/usr/bin/env bash
# sysroot.sh FOLDER LIST...: unpacks the arm64 builds of the libraries in the package lists, and all that they depend
# on, into FOLDER. They are not installed, because some cannot be beside their amd64 builds. It needs no root.
set -euo pipefail

root=$(realpath -m "$1")
shift
mapfile -t wanted < <(sed 's/#.*//' "$@" | grep -E '^lib|-dev$')
wanted+=(libc6-dev libstdc++6)
[[ $(cat "$root/packages" 2>/dev/null) != "${wanted[*]}" ]] || exit 0

# The system's sources and keys, with a package database of its own.
state=$(mktemp -d)
trap 'rm -rf "$state"' EXIT
chmod a+rx "$state"
mkdir -p "$state"/{lists,archives}/partial "$root"
touch "$state/status"
apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
    -o Dir::State="$state" -o Dir::State::status="$state/status" -o Dir::Cache="$state")
"${apt[@]}" update
"${apt[@]}" install --download-only --yes --no-install-recommends "${wanted[@]}"
for package in "$state"/archives/*.deb; do dpkg-deb --extract "$package" "$root"; done

find "$root" -type l -lname '/*' | while read -r link; do
    ln --symbolic --force --no-dereference --relative "$root$(readlink "$link")" "$link"
done
echo "${wanted[*]}" >"$root/packages"
