"""`sluice run`: starts a TT-NN program with Sluice standing in for the chip and for its compiler."""

import argparse
import os
import sys
from pathlib import Path
from typing import Any

from .. import _core
from .._errors import Error
from .cards import SHAPES, Shape
from .environment import environment


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number above zero")
    return min(int(text), 1024)


def _seed(text: str) -> int:
    if not text.isdecimal() or int(text) >= 2**64:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 0 to 2**64 - 1")
    return int(text)


def _shape(text: str) -> Shape:
    shapes = {str(shape): shape for shape in SHAPES}
    if text not in shapes:
        raise argparse.ArgumentTypeError(f"{text!r} is not a mesh that can be emulated: choose {', '.join(shapes)}")
    return shapes[text]


def _output(text: str) -> Path:
    """The program may change its directory, and should not run for minutes before a bad path shows."""
    path = Path(text).absolute()
    if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
        raise argparse.ArgumentTypeError(f"{text!r} cannot be written")
    return path


def add_command(commands: Any) -> None:
    summary = "run a TT-NN program on the emulator, unchanged"
    parser = commands.add_parser(
        "run",
        help=summary,
        description="Run a TT-NN program on the emulator, unchanged.",
        usage="%(prog)s [OPTION...] (SCRIPT | -m MODULE) [ARG...]",
        allow_abbrev=False,
    )
    parser.add_argument("--arch", choices=("wormhole", "blackhole"), default="wormhole", help="default wormhole")
    parser.add_argument(
        "--mesh", type=_shape, default="1x1", metavar="ROWSxCOLUMNS", help="several chips with no fabric; default 1x1"
    )
    parser.add_argument("--strict", action="store_true", help="also stop at a kernel that is only untidy")
    parser.add_argument(
        "--allow", action="append", default=[], choices=_core.rules, metavar="RULE", help="turn a rule off; repeatable"
    )
    parser.add_argument("--races", action="store_true", help="name any two accesses that nothing orders")
    parser.add_argument("--seed", type=_seed, metavar="N", help="vary the order of kernels and transfers, repeatably")
    parser.add_argument("--explain", action="store_true", help="describe each program after its first launch")
    parser.add_argument("--trace", type=_output, metavar="FILE", help="write a timeline of the launches, for Perfetto")
    parser.add_argument("--graph", type=_output, metavar="FILE", help="draw each program's dataflow, for Graphviz")
    parser.add_argument("--threads", type=_count, default=0, metavar="N", help="default one for each CPU")
    parser.add_argument("-m", dest="module", nargs=argparse.REMAINDER, help="run a module, as python -m does")
    parser.add_argument("script", nargs=argparse.REMAINDER, help="the script and its arguments")
    parser.set_defaults(command=lambda options: run(parser, options))


def run(parser: argparse.ArgumentParser, options: argparse.Namespace) -> int:
    """Becomes the program, so that its signals, streams and exit status are its own."""
    words = ["-m", *options.module, *options.script] if options.module else options.script
    if words in ([], ["--"]):
        parser.error("name a script, or a module after -m")
    try:
        variables = environment(options)
    except (Error, OSError) as error:
        print(f"sluice: {error}", file=sys.stderr)
        return 2
    os.execve(sys.executable, [sys.executable, *words], variables)
