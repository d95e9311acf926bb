"""A user's own program for `ttnn.generic_op`, which doubles tiles and can be told to go wrong.

As a script it takes the name of a fault in compute, and the number of tiles.
"""

import re
import sys
from pathlib import Path

import torch
import ttnn
from cases.common import Bench, grid

KERNELS = Path(__file__).with_name("kernels")


def faults_of(kernel):
    return re.findall(r"\w+", re.search(r"enum : uint32_t \{(.*?)\}", (KERNELS / kernel).read_text(), re.DOTALL)[1])


def line_of(fault):
    return next(
        f"{file}:{number}"
        for file in KERNELS.iterdir()
        for number, line in enumerate(file.read_text().splitlines(), 1)
        if fault in line.partition(";  //")[2].split()
    )


def program_for(x, y, fault="none", tiles=8, compute=KERNELS / "compute.cpp"):
    core = grid(1, 1)

    def kernel(file, tensor, config, faults=()):
        arguments = ttnn.RuntimeArgs()
        arguments[0][0] = [faults.index(fault) if fault in faults else 0, tensor.buffer_address(), 0]
        return ttnn.KernelDescriptor(
            kernel_source=str(file),
            core_ranges=core,
            compile_time_args=ttnn.TensorAccessorArgs(tensor).get_compile_time_args(),
            runtime_args=arguments,
            common_runtime_args=[tiles],
            config=config,
        )

    return ttnn.ProgramDescriptor(
        kernels=[
            kernel(KERNELS / "reader.cpp", x, ttnn.ReaderConfigDescriptor(), faults_of("reader.cpp")),
            kernel(compute, x, ttnn.ComputeConfigDescriptor(), faults_of("compute.cpp")),
            kernel(KERNELS / "writer.cpp", y, ttnn.WriterConfigDescriptor()),
        ],
        semaphores=[ttnn.SemaphoreDescriptor(id=0, core_ranges=grid(3, 1), initial_value=0)],
        cbs=[
            ttnn.CBDescriptor(2 * page, core, [ttnn.CBFormatDescriptor(index, dtype, page)])
            for index, dtype, page in ((0, ttnn.bfloat16, 2048), (1, ttnn.float32, 4096), (16, ttnn.bfloat16, 2048))
        ],
    )


def double(device, fault="none", tiles=8, compute=KERNELS / "compute.cpp"):
    """Gives the input, and the output on the device."""
    values = torch.randn(32, 32 * tiles).bfloat16()
    x, y = Bench(device).tiles(values), Bench(device).tiles(values * 0)
    return values, ttnn.generic_op([x, y], program_for(x, y, fault, tiles, compute))


if __name__ == "__main__":
    opened = ttnn.open_device(device_id=0)
    for _ in range(2):
        given, result = double(opened, sys.argv[1], int(sys.argv[2]))
    print("doubled" if torch.equal(ttnn.to_torch(result), given * 2) else "wrong")
    ttnn.close_device(opened)
