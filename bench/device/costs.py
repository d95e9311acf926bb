"""What Sluice costs on the device, beside its peers: RISC-V code from tt-metal's JIT, and Wolfpine's cycle estimates.

A missed target is `short`, not a failure. A wrong result is a failure. Run it with the Python of tools/stack.py.
"""

import argparse
import os
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from one_core import HERE, Core, open_core, stack
from table import Row

SKIPPED = 77


def comparisons(core: Core, build: Path) -> dict[str, Callable[[], Iterator[Row]]]:
    # These import ttnn, which must not load before open_core has set its environment.
    import centralize
    import contest_errors
    import helpers
    import precision
    import products
    import transfers

    worker = build / "sluice-metalium"
    return {
        **{f"code {width}": partial(centralize.compare_code, core, width) for width in centralize.WIDTHS},
        **{
            f"code 0.59 {width}": partial(centralize.compare_old_code, core, width, worker)
            for width in centralize.WIDTHS
        },
        **{
            f"{group} {contest.name}": partial(contest.compare, core, contest_errors.emulated)
            for group, contests in contest_errors.CONTESTS.items()
            for contest in contests
        },
        **{f"precision {case.op}": partial(precision.compare, core, case) for case in precision.CASES},
        "products matmul": partial(products.compare_matmul, core),
        **{f"helper {case.title}": partial(helpers.compare, core, case) for case in helpers.CASES},
        **{f"helper {case.title}": partial(transfers.compare, core, case) for case in transfers.CASES},
    }


def channel_comparisons(core: Core, _: Path) -> dict[str, Callable[[], Iterator[Row]]]:
    import channels
    import spread

    return {
        **{f"channels {kind}": partial(channels.compare, core, kind) for kind in channels.KINDS},
        "spread": partial(spread.compare, core),
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "parts",
        nargs="*",
        metavar="PART",
        help="code, tiles, pools, cycles, ttnn, precision, products or helper; or one of those and a row's first words",
    )
    parser.add_argument("--channels", action="store_true", help="measure the channels instead, on four cores")
    parser.add_argument("--build", type=Path, default=os.environ.get("SLUICE_BUILD", HERE.parents[1] / "build"))
    parser.add_argument("--keep", type=Path, metavar="DIR", help="a new folder that keeps the kernels, to disassemble")
    options = parser.parse_args()
    if not stack.ttnn_sfpi().exists() or not (stack.SIMULATORS / "wolfpine-current").exists():
        print("skipped: the device's costs need `tools/stack.py install current` and SFPI")
        return SKIPPED
    if not (options.build / "python/sluice").exists():
        print(f"skipped: the device's costs need the Python package in {options.build} (-DSLUICE_BUILD_PYTHON=ON)")
        return SKIPPED
    if options.keep is not None and options.keep.exists():
        parser.error(f"{options.keep} exists")
    sys.path.insert(0, str(options.build / "python"))
    os.environ["SLUICE_FIXED_WIDTHS"] = "1"  # the peers are compiled for each width too
    setting = "Four Blackhole cores" if options.channels else "One Blackhole core"
    print(f"{setting} under current tt-metal; cycles are Wolfpine's estimates", flush=True)
    with open_core(options.keep and options.keep.absolute(), 4 if options.channels else 1) as core:
        known = (channel_comparisons if options.channels else comparisons)(core, options.build.absolute())
        chosen = [name for name in known if name.startswith(tuple(options.parts or [""]))]
        if not chosen:
            parser.error(f"the parts are {', '.join(known)}")
        for name in chosen:
            for row in known[name]():
                print(row, flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
