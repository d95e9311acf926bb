"""Fuzzes the checker: python -m fuzz RUNNER [--ops N] [--first SEED], from tests/check."""

import argparse
import os
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import torch

from .batch import HERE, SIZE, Batch


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runner", type=Path, help="test_fuzz_runner of a build")
    parser.add_argument("--ops", type=int, default=SIZE)
    parser.add_argument("--first", type=int, default=0, help=f"the first op's seed, cut to a multiple of {SIZE}")
    parser.add_argument(
        "--include", type=Path, default=HERE.parents[2] / "include", help="the headers to put to the test"
    )
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--stop", action="store_true", help="at the first batch with a finding")
    options = parser.parse_args()
    torch.set_num_threads(1)
    numbers = range(options.first // SIZE, (options.first + options.ops - 1) // SIZE + 1)
    trials = []

    def judge(number):
        if not (options.stop and any(trial.findings for trial in trials)):
            batch = Batch(number, options.include, options.runner).judge()
            trials.extend(batch)
            for trial in (trial for trial in batch if trial.findings):
                print(f"op {trial.seed} is accepted, but {trial.findings[0].strip()}\n{trial.source}", flush=True)

    with ThreadPoolExecutor(options.jobs) as pool:
        list(pool.map(judge, numbers))
    rules = Counter(trial.rule for trial in trials)
    accepted, found = rules.pop("none", 0), sum(bool(trial.findings) for trial in trials)
    print(f"{len(trials)} ops: {accepted} accepted, {rules.total()} refused, {found} false proofs")
    print(f"compared: {sum(t.compared for t in trials)} elements, of {sum(t.compared > 0 for t in trials)} ops")
    print("refused:", ", ".join(f"{rule} {count}" for rule, count in rules.most_common()))
    return int(found > 0 or 3 * min(accepted, rules.total()) < len(trials))


if __name__ == "__main__":
    sys.exit(main())
