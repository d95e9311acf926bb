"""The `sluice` command, which is also `python -m sluice`."""

import argparse
import sys
from collections.abc import Sequence

from . import __version__, _doctor, _run


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="sluice", description="Tools for Tenstorrent kernels.")
    parser.add_argument("--version", action="version", version=f"sluice {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    _run.add_command(commands)
    _doctor.add_command(commands)
    options = parser.parse_args(arguments)
    try:
        status: int = options.command(options)
    except KeyboardInterrupt:
        return 130
    return status


if __name__ == "__main__":
    sys.exit(main())
