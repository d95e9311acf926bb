"""Runs TT-NN's softmax from a copy of its kernel in which the `n`th pop at the end of a row is gone.

It prints the line of the call that lost its pop, the seconds from a warm launch to the report, and the report.
"""

import os
import re
import sys
import tempfile
import time
from pathlib import Path

import sluice
import torch
import ttnn

KERNEL = Path("ttnn/cpp/ttnn/operations/normalization/softmax/device/kernels/attention/compute/softmax.cpp")

source = (Path(ttnn.__file__).parent / KERNEL).read_text()
pop = list(re.finditer("PopPolicy::AtEnd", source))[int(sys.argv[1])]
print("changed:", source.count("\n", 0, pop.start()) + 1)
with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)  # tt-metal looks here first
    KERNEL.parent.mkdir(parents=True)
    KERNEL.write_text(f"{source[: pop.start()]}PopPolicy::None{source[pop.end() :]}")
    device = ttnn.open_device(device_id=0)
    x = ttnn.from_torch(torch.randn(16384, 128).bfloat16(), layout=ttnn.TILE_LAYOUT).to(device)
    for attempt in "first", "warm":
        start = time.perf_counter()
        try:
            ttnn.softmax(x, -1)
        except sluice.KernelFault as fault:
            print(f"{attempt}: {time.perf_counter() - start:.3f} s\n{fault}")
    ttnn.close_device(device)
