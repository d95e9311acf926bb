"""Takes each barrier, flush and semaphore wait out of copies of TT-NN's multicast kernels, one at a time.

Start it with `sluice run --races --strict`, and allow the rules on CBs that TT-NN breaks anyway. It prints a line for
each call that its case reaches, with the rule that names the gap. The copies have the repairs of
docs/stock-findings.md, so their first run also shows that those repairs are enough.
"""

import ctypes
import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

import sluice
import torch
import ttnn
from cases import CASES
from cases.common import Bench

OPERATIONS = Path("ttnn/cpp/ttnn/operations")
MATMUL = "matmul/device/kernels/dataflow/reader_bmm_tile_layout_"
NORM = "normalization/layernorm/device/kernels/dataflow/reader_mcast_"
GROUP = "normalization/groupnorm/device/kernels/dataflow/reader_mcast_"
CONV = "conv/conv2d/device/kernels/"
DRAM_SHARDED = MATMUL + "in0_sender_dram_sharded.cpp"
BLOCK_SHARDED = MATMUL + "in0_sender_receiver_padding_block_sharded_metal2.cpp"
ACTIVATIONS = CONV + "reader_conv_activations_2d_mcast_padded_with_halo_3x3_weights_v2.cpp"

KERNELS = {
    MATMUL + "in0_sender_padding_metal2.cpp": "matmul-2d-multicast",
    MATMUL + "in0_receiver_metal2.cpp": "matmul-2d-multicast",
    MATMUL + "in1_sender_writer_padding_metal2.cpp": "matmul-2d-multicast",
    MATMUL + "in1_receiver_writer_padding_metal2.cpp": "matmul-2d-multicast",
    BLOCK_SHARDED: "matmul-block-sharded",
    NORM + "sender_unary_sharded_ln.cpp": "layer_norm-sharded",
    NORM + "receiver_unary_sharded_ln.cpp": "layer_norm-sharded",
    GROUP + "sender_unary_sharded_gn_v2.cpp": "group_norm-multicast",
    GROUP + "receiver_unary_sharded_gn_v2.cpp": "group_norm-multicast",
    ACTIVATIONS: "conv2d-block-sharded",
    "reduction/argmax/device/kernels/reader_argmax_interleaved_multicore.cpp": "argmax",
    "reduction/topk/device/kernels/dataflow/reader_final_topk.cpp": "topk-multicast",
}

GUARDED = ("CallerManaged", "Guard")
REPAIRS = {
    DRAM_SHARDED: ("noc.async_writes_flushed();", "noc.async_write_barrier();"),
    BLOCK_SHARDED: ("noc.async_writes_flushed();", "noc.async_write_barrier();"),
    ACTIVATIONS: ("dfb_tilized_in0_obj.pop_front(", "noc.async_writes_flushed(); dfb_tilized_in0_obj.pop_front("),
    CONV + "reader_writer_tiled_out_1d_mcast_sender_conv_weights_tiled_col_to_rm_blocks.cpp": GUARDED,
    CONV + "writer_tiled_out_2d_mcast_sender_conv_weights_tiled_col_to_rm_blocks.cpp": GUARDED,
}

CALL = re.compile(r"^( *)([\w<>().]*(?:async_\w+_barrier|writes_flushed|\.wait|\.wait_min|semaphore_wait\w*)\(.*\));")
# A kernel is native code here, so the environment can tell it which call to skip. One compilation then serves all.
SWITCH = """#include <stdlib.h>
inline bool is_left_out(const char* call) {
    const bool is = __builtin_strcmp(getenv("LEFT_OUT"), call) == 0;
    return is && setenv("REACHED", call, 1) == 0;
}
#line 1
"""


def lay_out_copies():
    """tt-metal looks for a kernel in the working directory first. It gives each kernel's calls, by their lines."""
    root, calls = Path(os.environ["TT_METAL_RUNTIME_ROOT"], OPERATIONS), {}
    for family in {name.split("/")[0] for name in KERNELS}:
        shutil.copytree(root / family, OPERATIONS / family, copy_function=os.symlink)
    for name in KERNELS | REPAIRS:
        lines = (root / name).read_text().replace(*REPAIRS.get(name, ("", ""))).splitlines()
        calls[name] = {number: found[2] for number, line in enumerate(lines, 1) if (found := CALL.match(line))}
        for number in calls[name]:
            lines[number - 1] = CALL.sub(rf'\1is_left_out("{name}:{number}") ? void() : \2;', lines[number - 1])
        (OPERATIONS / name).unlink()
        (OPERATIONS / name).write_text(SWITCH + "\n".join(lines) + "\n")
    return calls


def verdict(device, name, left_out):
    """The rule that is named, or else whether the result is right."""
    os.environ["LEFT_OUT"] = left_out
    case = next(case for case in CASES if case.name == name)
    torch.manual_seed(0)
    try:
        results = zip(*Bench(device).results_of(case), strict=True)
    except sluice.KernelFault as fault:
        return fault.rule if left_out else str(fault)
    is_right = all(torch.allclose(a.reshape(b.shape), b, rtol=case.rtol, atol=case.atol) for a, b in results)
    return "passes" if is_right else "WRONG"


def main():
    getenv = ctypes.CDLL(None).getenv
    getenv.restype = ctypes.c_char_p
    calls = lay_out_copies()
    device = ttnn.open_device(device_id=0, l1_small_size=32768)
    for case in "conv2d", "conv2d-depthwise", "matmul-dram-sharded":
        print(f"with its repair, {case}: {verdict(device, case, '')}", flush=True)
    for name, case in KERNELS.items():
        assert (whole := verdict(device, case, "")) == "passes", whole
        for line, call in calls[name].items():
            found = verdict(device, case, f"{name}:{line}")
            if getenv(b"REACHED") == f"{name}:{line}".encode():
                print(f"{found}: {Path(name).name}:{line}: {call}", flush=True)
    ttnn.close_device(device)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(sys.argv[1] if len(sys.argv) > 1 else scratch)
        main()
