"""`sluice doctor`: what is installed, what is missing, and whether each op is right on the device at hand."""

import argparse
import os
from typing import Any

from .cases import CASES
from .inventory import Inventory
from .trials import Trial

STOCK_PACKER = "SLUICE_STOCK_PACKER"
# A card runs other code for maxima and reciprocals than the simulators can, unless this is set.
NO_MACROS = "TT_METAL_DISABLE_SFPLOADMACRO"


def _seconds(text: str) -> float:
    if not 0 < float(text) < 1e6:
        raise argparse.ArgumentTypeError(f"{text} is not a positive number of seconds below a million")
    return float(text)


def add_command(commands: Any) -> None:
    summary = "print the versions and what is missing, and check each op on a card or a simulator"
    parser = commands.add_parser("doctor", help=summary, description=summary.capitalize() + ".")
    parser.add_argument(
        "--on",
        choices=("ttnn", "metalium", "emulator"),
        help="where to check the ops; by default on a card or on the simulator that the environment names, if any",
    )
    parser.add_argument("--op", action="append", choices=CASES, metavar="NAME", help="check only this op; repeatable")
    parser.add_argument("--timeout", type=_seconds, default=300, metavar="SECONDS", help="for each op; default 300")
    parser.set_defaults(command=doctor)


def doctor(options: argparse.Namespace) -> int:
    """Returns 0 if all that was checked works in the present environment, and else 1."""
    inventory = Inventory()
    inventory.show()
    stack = options.on or inventory.stack()
    if stack is None:
        print("\nThere is no card, and no simulator is named, so no op was checked on tt-metal.")
        return 0 if inventory.emulator_works else 1
    if lacking := inventory.lacking(stack):
        print(f"\nThe ops cannot be checked on {stack} without {' and '.join(lacking)}.")
        return 1
    return _check_ops(Trial(stack, options.timeout), list(dict.fromkeys(options.op or CASES)))


def _check_ops(trial: Trial, ops: list[str]) -> int:
    stock = STOCK_PACKER in os.environ
    print(f"\nEach op on {trial.stack}, against PyTorch{f', with {STOCK_PACKER} set' if stock else ''}:")
    wrong = trial.run(ops, {})
    if trial.arch is None:
        print("\nThe device did not open, so no op was checked.")
        return 1
    remedies: list[dict[str, str | None]] = []
    if (trial.stack, trial.arch) == ("ttnn", "blackhole"):
        remedies.append({STOCK_PACKER: None if stock else "1"})
        print(f"\nAgain with {_packer(not stock)}:")
        wrong_with_other = trial.run(ops, remedies[0])
        if not wrong and wrong_with_other:
            advice = f"keep {STOCK_PACKER} set" if stock else f"leave {STOCK_PACKER} unset"
            print(f"\nWith {_packer(not stock)}, these disagree: {', '.join(wrong_with_other)}. So {advice}.")
            return 0
        if wrong and not wrong_with_other:
            return _advise(wrong, remedies[0])
    else:
        print(f"\n{STOCK_PACKER} makes no difference here: only Blackhole under ttnn has a second packer.")
    if not wrong:
        print(f"\nEvery op that was checked agrees with PyTorch{', with both packers' if remedies else ''}.")
        return 0
    if trial.stack == "ttnn" and NO_MACROS not in os.environ:
        for remedy in ({}, *remedies):
            remedy = remedy | {NO_MACROS: "1"}
            print(f"\nAgain after `{_commands(remedy)}`:")
            if not trial.run(ops, remedy):
                return _advise(wrong, remedy)
    print(f"\nThese disagree with PyTorch, and no variable mends that: {', '.join(wrong)}. Please report this output.")
    return 1


def _packer(stock: bool) -> str:
    return f"tt-metal's packer ({STOCK_PACKER}=1)" if stock else "Sluice's packer"


def _commands(remedy: dict[str, str | None]) -> str:
    return "; ".join(f"unset {name}" if value is None else f"export {name}={value}" for name, value in remedy.items())


def _advise(wrong: list[str], remedy: dict[str, str | None]) -> int:
    print(f"\nThese disagree with PyTorch: {', '.join(wrong)}. All agree after `{_commands(remedy)}`.")
    return 1
