#!/usr/bin/env bash
# Runs the shell commands of every page, as they are written. Takes a build folder, an installed prefix and the folder
# of the packages. Each page runs in a folder of its own, with simulated input under the names that the pages use.
set -euo pipefail

build=$1
export PREFIX=$2
packages=$3
checkout=$(realpath -e "$(dirname "$0")/../..")
export PATH="$PREFIX/bin:$PATH" PKG_CONFIG_PATH="$PREFIX/lib/pkgconfig" LISTEN=127.0.0.1:0

# CI runs the targets of make itself, and `make test-cluster` runs npupipe-ray. The rest would change the system or
# the Python environment, open a window, or cross-build.
elsewhere='^(make|npupipe-ray|pip|micromamba|sudo|xdg-open) |aarch64'

npupipe sim -o given/profile --scenario "$checkout/configs/scenarios/training.yaml" --tasks 6000 >/dev/null
npupipe export given/profile -o given/before >/dev/null
mkdir given/after
sed s/aclnnAdd_AddAiCore_Add/add_kernel/g given/before/summary.json >given/after/summary.json
cp given/before/kernel_details.csv given
for rank in 0 1; do npupipe sim -o "job/rank${rank}_ascend_pt" --seed "$((rank + 1))" >/dev/null; done
tar -C job -czf given/job.tar.gz .
mkdir given/docs
ln -s "$checkout/configs" "$packages"/*.tar.gz given

for page in "$checkout"/{README,README.zh,CONTRIBUTING}.md "$checkout"/docs/{,guides/}*.md; do
    name=$(basename "$page" .md)
    # The long search for a failing scenario is cut short.
    commands=$(sed -n '/^```sh$/,/^```$/{/^```/!p}' "$page" | sed -E "/$elsewhere/d; s/max_success=[0-9]+/max_success=2/")
    [[ -n $commands ]] || continue
    cp -r given "$name"
    case $name in
        sinks) cp "$checkout"/docs/examples/sink/*.* "$name" ;;
        scopes) cp "$checkout"/docs/examples/scopes/*.* "$name" && ln -s out/scopes/ge_profiling.txt "$name/ge_profiling_1234.txt" ;;
        *) ln -s "$build" "$name/build" ;;
    esac
    (cd "$name" && HOME=$PWD bash -euxc "$commands" </dev/null >../log 2>&1) || {
        cat log
        echo "$page: a command failed" >&2
        exit 1
    }
    echo "$name: $(wc -l <<<"$commands") commands ran"
done
