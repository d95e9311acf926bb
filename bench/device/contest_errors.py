"""The errors of both sides of each contest, from a run on the emulator.

Wolfpine computes some of the peers' instructions wrongly: TT-NN's maximum pool and rough exponential, and kernel_lib's
fast untilize. So this file runs itself under `sluice run`, on the contest that its argument names.
"""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import centralize
import ops
import pools
import products
import sluice
import tiles
import ttnn
from contests import Contest
from one_core import SMALL_L1

CONTESTS: dict[str, Sequence[Contest | products.Attention]] = {
    "tiles": tiles.CONTESTS,
    "pools": pools.CONTESTS,
    "cycles": centralize.CONTESTS,
    "ttnn": ops.CONTESTS,
    "products": products.CONTESTS,
}


def emulated(name: str) -> list[float]:
    command = [sys.executable, "-m", "sluice", "run", "--arch", "blackhole", __file__, name]
    environment = os.environ | {"PYTHONPATH": str(Path(sluice.__file__).parents[1])}
    run = subprocess.run(command, check=False, capture_output=True, text=True, env=environment)
    if run.returncode != 0:  # Otherwise the standard error holds only notes on TT-NN's kernels.
        raise RuntimeError(f"{name} failed under `sluice run`:\n{run.stderr}")
    errors: list[float] = json.loads(next(line for line in run.stdout.splitlines() if line.startswith("{")))["errors"]
    return errors


def main() -> None:
    device = ttnn.open_device(device_id=0, l1_small_size=SMALL_L1)
    [chosen] = (each for group in CONTESTS.values() for each in group if each.name == sys.argv[1])
    errors = chosen.errors(device)
    ttnn.close_device(device)
    print(json.dumps({"errors": errors}), flush=True)


if __name__ == "__main__":
    main()
