#!/usr/bin/env bash
# wheel_from_git.sh FOLDER: has pip clone a repository of the files as they are now, and build its wheel into FOLDER.
set -euo pipefail

checkout=$(realpath -e "$(dirname "$0")/../..")
origin=$(mktemp -d)
trap 'rm -rf "$origin"' EXIT
git -C "$checkout" ls-files -z --cached --others --exclude-standard |
    tar -C "$checkout" --null --files-from - --ignore-failed-read -c | tar -C "$origin" -x
git -C "$origin" init --quiet
git -C "$origin" add --all
git -C "$origin" -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false commit --quiet --message test

rm -f "$1"/*.whl
"$checkout/python/wheel/build.sh" "$(uname -m)" "$1" "git+file://$origin"
