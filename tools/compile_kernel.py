#!/usr/bin/env python3
"""Checks one kernel source without opening a device, as tt-metal's JIT or the emulator would see it. It makes no code.

Exits with the compiler's status, or with 77 if tools/stack.py has not installed that generation of tt-metal.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import stack

SKIPPED = 77
FLAGS = """-fsyntax-only -O2 -std=c++17 -ffast-math -fno-exceptions -Wall -Werror -Wno-unused-variable
    -Wno-unused-function -Wno-error=multistatement-macros -Wno-error=parentheses -Wno-error=unused-but-set-variable
    -DTENSIX_FIRMWARE -DKERNEL_BUILD -DLOCAL_MEM_EN=0 -DDISPATCH_MESSAGE_ADDR=0 -DPCIE_NOC_X=0 -DPCIE_NOC_Y=3
    -DNOC_MODE=0 -DPROGRAMMABLE_CORE_TYPE=0"""
# For each processor: the firmware's file that includes the kernel, and the defines that name the processor.
PROCESSORS = {
    "writer": ("brisck.cc", "COMPILE_FOR_BRISC NOC_INDEX=1 PROCESSOR_INDEX=0"),
    "reader": ("ncrisck.cc", "COMPILE_FOR_NCRISC NOC_INDEX=0 PROCESSOR_INDEX=1"),
    "unpack": ("trisck.cc", "COMPILE_FOR_TRISC=0 UCK_CHLKC_UNPACK PROCESSOR_INDEX=2"),
    "math": ("trisck.cc", "COMPILE_FOR_TRISC=1 UCK_CHLKC_MATH PROCESSOR_INDEX=3"),
    "pack": ("trisck.cc", "COMPILE_FOR_TRISC=2 UCK_CHLKC_PACK PROCESSOR_INDEX=4"),
}
# For each dtype: tt-metal's number for it, and a tile's bytes. This tool needs no build, so it reads the table's text.
FORMATS = {
    name: (int(code), 128 * int(bits) + 64 * (shares_exponent == "true"))
    for name, bits, shares_exponent, code in re.findall(
        r'{DataType::\w+, +"(\w+)", +(\d+), +\w+, +(\w+), +(\d+)}',
        (stack.TOOLS.parent / "include/sluice/kernel/format.hpp").read_text(),
    )
}
# With these compilers, the emulator's kernel API stands in for tt-metal's.
HOSTS = ("g++", "clang++")
HOST_FLAGS = """-fsyntax-only -std=c++17 -fno-exceptions -Wall -Werror -Wno-unused-variable -Wno-unused-function
    -Wno-unknown-pragmas -Wno-int-to-pointer-cast -DSLUICE_EMULATOR -DARCH_WORMHOLE -include sluice_firmware.h"""
TILE = {
    "tile_num_faces": 4, "partial_face": 0, "tile_face_r_dim": 16, "narrow_tile": 0, "tile_r_dim": 32,
    "tile_c_dim": 32, "num_faces_r_dim": 2, "num_faces_c_dim": 2,
}  # fmt: skip


@dataclass(frozen=True)
class Generation:
    home: Path
    compiler: str
    flags: str
    compute_flags: str
    folders: str  # under tt_metal/; the first holds the firmware
    buffers: int
    fidelity: str
    descriptors: str  # the headers that the JIT generates


GENERATIONS = {
    "0.59": Generation(
        stack.OLD_HOME,
        "riscv32-tt-elf-g++",
        """-mcpu=tt-wh -Wno-unknown-pragmas -Wno-deprecated-declarations -DARCH_WORMHOLE -DNUM_DRAM_BANKS=12
        -DIS_NOT_POW2_NUM_DRAM_BANKS=1 -DNUM_L1_BANKS=64 -DLOG_BASE_2_OF_NUM_L1_BANKS=6""",
        "",
        """hw/firmware/src . include api api/tt-metalium hostdevcommon/api hw/inc hw/inc/debug hw/inc/wormhole
        hw/inc/wormhole/wormhole_b0_defines hw/inc/wormhole/noc hw/ckernels/wormhole_b0/metal/*
        hw/ckernels/wormhole_b0/metal/llk_api/llk_sfpu third_party/tt_llk/tt_llk_wormhole_b0/common/inc
        third_party/tt_llk/tt_llk_wormhole_b0/llk_lib""",
        32,
        "constexpr std::int32_t MATH_FIDELITY = 4;",
        """unpack_data_format pack_data_format unpack_tile_dims pack_tile_dims dst_accum_mode dst_sync_mode
        math_fidelity math_approx_mode""",
    ),
    "current": Generation(
        stack.site() / "ttnn",
        "riscv-tt-elf-g++",
        """-mcpu=tt-bh -ftt-nttp -ftt-constinit -ftt-consteval -ftt-no-dyninit -fno-rtti
        -Wno-error=deprecated-declarations -DARCH_BLACKHOLE -DNUM_DRAM_BANKS=8 -DLOG_BASE_2_OF_NUM_DRAM_BANKS=3
        -DNUM_L1_BANKS=130 -DIS_NOT_POW2_NUM_L1_BANKS=1 -DFULL_KERNEL_NAME="kernel" """,
        "-mcpu=tt-bh-tensix",
        """hw/firmware/src/tt-1xx api hostdevcommon/api hw/inc hw/inc/internal/tt-1xx hw/inc/internal/tt-1xx/blackhole
        hw/inc/internal/tt-1xx/blackhole/blackhole_defines hw/inc/internal/tt-1xx/blackhole/noc
        hw/ckernels/blackhole/metal/* hw/ckernels/blackhole/metal/llk_api/llk_sfpu tt-llk/common tt-llk/tools/include
        tt-llk/tt_llk_blackhole/common/inc tt-llk/tt_llk_blackhole/llk_lib tt-llk/tt_llk_blackhole/llk_lib/hal""",
        64,
        '#include "llk_defs.h"\nconstexpr auto MATH_FIDELITY = ckernel::MathFidelity::HiFi4;',
        "descriptors",
    ),
}


def descriptors(generation: Generation, processor: str, options: argparse.Namespace) -> str:
    """The constants that the JIT derives from a program's CBs and compute config, as far as `processor` sees them."""
    dtypes = dict(options.format)
    formats, sizes = zip(*(FORMATS[dtypes.get(str(i), "bfloat16")] for i in range(generation.buffers)), strict=True)
    columns = {"src_format": formats, "dst_format": formats, "tile_size": sizes}
    columns |= {name: (value,) * generation.buffers for name, value in TILE.items()}
    sides = {"unpack": ["unpack"], "math": ["unpack"], "pack": ["pack"]}.get(processor, ["unpack", "pack"])
    arrays = {f"{side}_{name}": values for side in sides for name, values in columns.items()}
    if generation is GENERATIONS["current"]:
        arrays["unpack_src_format"] = formats
    lines = ["#pragma once", "#include <cstdint>"]
    for name, values in arrays.items():
        kind = "std::uint16_t" if name.endswith("size") else "std::uint8_t"
        lines.append(f"constexpr {kind} {name}[] = {{{', '.join(map(str, values))}}};")
    if processor not in ("reader", "writer"):
        lines.append(f"constexpr bool DST_ACCUM_MODE = {int(options.fp32_dest)};")
        lines.append(f"#define DST_SYNC_MODE DstSync::Sync{'Full' if options.full_sync else 'Half'}")
    if processor == "math" or (processor == "pack" and generation is GENERATIONS["current"]):
        lines += [generation.fidelity, "constexpr bool APPROX = false;"]
    return "\n".join(lines) + "\n"


def check(generation: Generation, processor: str, options: argparse.Namespace, folder: Path) -> int:
    firmware, identity = PROCESSORS[processor]
    (folder / "constants.h").write_text(descriptors(generation, processor, options))
    for name in generation.descriptors.split():
        (folder / f"chlkc_{name}.h").write_text('#include "constants.h"\n')
    kernel = f'#include "{options.source}"\n'
    (folder / "kernel_includes.hpp").write_text(kernel)
    (folder / f"chlkc_{processor}.cpp").write_text(f"#define TRISC_{processor.upper()}\n{kernel}")
    (folder / "defines_generated.h").write_text("")
    home, sfpi = generation.home, generation.home / "runtime/sfpi"
    metal = [
        path
        for name in generation.folders.split()
        for path in (sorted((home / "tt_metal").glob(name)) if "*" in name else [home / "tt_metal" / name])
    ]
    folders = [folder, home, home / "ttnn", home / "ttnn/cpp", *metal, sfpi / "include", *options.I]
    defines = [*identity.split(), f"NAMESPACE=chlkc_{processor}", *options.D]
    if options.compile_args:
        defines.append(f"KERNEL_COMPILE_TIME_ARGS={options.compile_args}")
    flags = f"{FLAGS} {generation.flags} {generation.compute_flags if firmware == 'trisck.cc' else ''}".split()
    flags += [f"-I{path}" for path in (*folders, stack.TOOLS.parent / "include")] + [f"-D{name}" for name in defines]
    command: list[str | Path] = [sfpi / "compiler/bin" / generation.compiler, *flags, metal[0] / firmware]
    return subprocess.run(command, check=False).returncode


def check_on_host(options: argparse.Namespace) -> int:
    dtypes = dict(options.format)
    formats = (1 + list(FORMATS).index(dtypes.get(str(i), "bfloat16")) for i in range(32))
    defines = [
        {"reader": "COMPILE_FOR_NCRISC", "writer": "COMPILE_FOR_BRISC"}.get(options.processor, "COMPILE_FOR_TRISC=1"),
        f"KERNEL_COMPILE_TIME_ARGS={options.compile_args or ''}",
        f"SLUICE_BUFFER_FORMATS={','.join(map(str, formats))}",
        f"SLUICE_FP32_DEST={int(options.fp32_dest)}",
        f"SLUICE_FULL_SYNC={int(options.full_sync)}",
        "SLUICE_APPROXIMATE=0",
        "SLUICE_FIDELITY=3",
        *options.D,
    ]
    include = stack.TOOLS.parent / "include"
    flags = [f"-I{path}" for path in (*options.I, include, include / "sluice/emulator/tt_metal")]
    flags += [*HOST_FLAGS.split(), *(f"-D{name}" for name in defines)]
    return subprocess.run([options.generation, *flags, "-x", "c++", options.source], check=False).returncode


def buffer_format(text: str) -> tuple[str, str]:
    index, dtype = text.split("=")
    if not index.isdigit() or dtype not in FORMATS:
        raise ValueError(text)
    return index, dtype


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("generation", choices=[*GENERATIONS, *HOSTS], help="of tt-metal, or a compiler of this machine")
    parser.add_argument("processor", choices=[*PROCESSORS, "compute"], help="compute is unpack, math and pack in turn")
    parser.add_argument("source", type=stack.existing)
    parser.add_argument("-D", action="append", default=[], metavar="NAME[=VALUE]")
    parser.add_argument("-I", action="append", default=[], metavar="DIR", help="Sluice's include/ is always searched")
    parser.add_argument("--compile-args", metavar="1,2,3")
    parser.add_argument("--format", action="append", default=[], type=buffer_format, metavar="CB=DTYPE")
    parser.add_argument("--fp32-dest", action="store_true")
    parser.add_argument("--full-sync", action="store_true")
    options = parser.parse_args()
    if options.generation in HOSTS:
        return check_on_host(options)
    generation = GENERATIONS[options.generation]
    if not (generation.home / "runtime/sfpi/compiler").exists():
        print(f"skipped: there is no compiler for tt-metal {options.generation}; see tools/stack.py install --help")
        return SKIPPED
    for processor in ("unpack", "math", "pack") if options.processor == "compute" else (options.processor,):
        with tempfile.TemporaryDirectory() as folder:
            if status := check(generation, processor, options, Path(folder)):
                return status
    return 0


if __name__ == "__main__":
    sys.exit(main())
