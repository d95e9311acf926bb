"""The variables that send tt-metal to the two stand-ins."""

import argparse
import json
import os
import sys
from pathlib import Path

from .. import _core
from .._paths import include_dir
from .root import prepared_root, refusal, simulator_folder

# They ask for hardware or firmware that the emulator lacks, or would send tt-metal elsewhere.
_UNWANTED = (
    "TT_MESH_",
    "TT_METAL_DEVICE_PROFILER",
    "TT_METAL_DPRINT",
    "TT_METAL_LIGHTWEIGHT_KERNEL_ASSERTS",
    "TT_METAL_LLK_ASSERTS",
    "TT_METAL_MOCK_CLUSTER_DESC_PATH",
    "TT_METAL_CCACHE_KERNEL_SUPPORT",
    "TT_METAL_JIT_SERVER",
    "TT_METAL_WATCHER",
    "TT_VISIBLE_DEVICES",
    "SLUICE_RUN",
)


def environment(options: argparse.Namespace) -> dict[str, str]:
    root = prepared_root()
    simulator = simulator_folder(root, options.arch, options.mesh)
    settings = {
        "arch": options.arch,
        "chips": options.mesh.chips,
        "refusal": refusal(),
        "threads": options.threads,
        "explain": options.explain,
        "strict": options.strict,
        "races": options.races,
        "seed": options.seed,
        "allow": [_core.rules.index(rule) + 1 for rule in options.allow],
    }
    if "TT_METAL_DPRINT_CORES" in os.environ:
        print("sluice: warning: DPRINT prints nothing under `sluice run`", file=sys.stderr)
    variables = {name: value for name, value in os.environ.items() if not name.startswith(_UNWANTED)}
    variables.setdefault("TT_LOGGER_LEVEL", "error")
    if options.mesh.chips > 1:
        variables["TT_MESH_GRAPH_DESC_PATH"] = str(simulator / "mesh.textproto")
    paths = [str(Path(__file__).with_name("site")), *filter(None, [variables.get("PYTHONPATH")])]
    return variables | {
        "PYTHONPATH": os.pathsep.join(paths),
        "SLUICE_RUN": json.dumps(settings),
        "SLUICE_RUN_HEADERS": include_dir(),
        "SLUICE_RUN_TRACE": str(options.trace or ""),
        "SLUICE_RUN_GRAPH": str(options.graph or ""),
        "TT_METAL_RUNTIME_ROOT": str(root),
        "TT_METAL_SIMULATOR": str(simulator / "libttsim.so"),
        # A card must never get the stand-in compiler's binaries.
        "TT_METAL_CACHE": str(root / "built"),
        "TT_METAL_SLOW_DISPATCH_MODE": "1",
        "TT_METAL_DISABLE_SFPLOADMACRO": "1",
    }
