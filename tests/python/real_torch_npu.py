"""Calls the public analyse() of the checkout in TORCH_NPU_HOME on each folder, and prints the seconds of each call.

torch is replaced by stand-ins. NPUPIPE_TEST_TOOLS and MSPROF_HOME give the vendor's exporter, which that parser runs.
"""

import os
import sys
import tempfile
import time
from pathlib import Path
from unittest.mock import MagicMock

# What the public module imports, beyond what the parser does.
ABSENT_MODULES = [
    "torch.autograd",
    "torch.autograd.profiler",
    "torch.distributed",
    "torch.distributed.distributed_c10d",
    "torch.profiler.profiler",
    "torch_npu.npu",
    "torch_npu.npu.mstx",
    "torch_npu.utils.collect_env",
]


def main():
    sys.path.append(os.environ["NPUPIPE_TEST_TOOLS"])
    import torch_npu_export

    torch_npu_export.stand_in_for_torch(Path(os.environ["TORCH_NPU_HOME"]))
    sys.modules.update({name: MagicMock() for name in ABSENT_MODULES})
    for name in ("should_print_warning", "_should_print_warning"):  # releases differ
        setattr(sys.modules["torch_npu.utils"], name, lambda: True)
    for name in ("_C", "npu"):
        setattr(sys.modules["torch_npu"], name, sys.modules[f"torch_npu.{name}"])
    from torch_npu.profiler.profiler import analyse

    with tempfile.TemporaryDirectory() as scratch:
        torch_npu_export.put_msprof_on_path(Path(scratch))
        for folder in sys.argv[1:]:
            start = time.perf_counter()
            analyse(folder)
            print(f"\nseconds={time.perf_counter() - start}", flush=True)


if __name__ == "__main__":
    main()
