#!/usr/bin/env bash
# Has the aarch64 program in a build folder export the real captures under qemu, and compares with the vendor's tables.
set -euo pipefail

if [[ -z ${NPUPIPE_TEST_DATA:-} || -z ${NPUPIPE_TEST_TOOLS:-} ]]; then
    echo "Skipping the real captures: NPUPIPE_TEST_DATA or NPUPIPE_TEST_TOOLS is not set"
    exit 0
fi

build=$(realpath -e "$1")
printf '#!/usr/bin/env bash\nexec qemu-aarch64 -L %q %q "$@"\n' "$build/sysroot" "$build/npupipe" >"$build/emulated"
chmod +x "$build/emulated"
python3 -B "$NPUPIPE_TEST_TOOLS/check_captures.py" "$build/emulated" --captures "$NPUPIPE_TEST_DATA" \
    --tables task_time op_summary op_statistic api_statistic
