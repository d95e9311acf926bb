"""Judges a batch of ops: one compilation gives all verdicts, and one launch runs each accepted op on its own core."""

import json
import os
import re
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

import numpy as np
import torch

from .calls import Scope, source_of
from .counts import MOST_ROUNDS
from .generate import BUFFERS, Author, Setting
from .model import BLOCK_TILES, INPUTS, SIDE, TILES_ACROSS, Machine, Meaningless, Unspecified, tile_at
from .slips import add_slips

HERE = Path(__file__).resolve().parent
SIZE = 50  # ops, and so cores
COUNTS = ({"n": MOST_ROUNDS, "m": 2}, {"n": 1, "m": 0}, {"n": 0, "m": 1})
PROCESSORS = ("reader", "compute", "writer")
TILE_BYTES = {"bfloat16": 2048, "float32": 4096, "bfloat8_b": 1088, "uint32": 4096}  # in the order of DataType
TENSORS = [
    (layout, dtype)
    for layout in ("tile", "row_major")
    for dtype in TILE_BYTES
    if (layout, dtype) != ("row_major", "bfloat8_b")
]


@dataclass
class Trial:
    """One op, and what became of it."""

    seed: int
    op: object
    source: str
    room: dict  # what it takes of the outputs of each layout
    rule: str = ""  # that the checker names, or "none"
    compared: int = 0  # elements
    findings: list = field(default_factory=list)


def buffer_source(buffer, name):
    if buffer.kind == "counts":
        return f"Buffer::counts({buffer.pages})"
    dtype = "float32" if name == "exact" else name
    text = f"Buffer::{buffer.kind}({buffer.pages}, DataType::{buffer.sized_as or dtype})"
    text = f"retyped({text}, DataType::{dtype})" if buffer.sized_as else text
    return text + ".exact()" * (name == "exact") + ".constant()" * buffer.constant


def trial_of(seed, setting):
    random = Random(seed)
    op = Author(random, setting).op()
    add_slips(op, random)
    scope = Scope(setting.dtypes())
    buffers = " ".join(f"{cb} = {buffer_source(buffer, setting.formats[cb])};" for cb, buffer in op.buffers.items())
    lines = [
        f"struct Op{seed} : Base {{",
        f"  static constexpr Buffers buffers(const Params&) {{ Buffers cb; {buffers} return cb; }}",
    ]
    for name in PROCESSORS:
        lines.append("  template <const Params& p, class Cb, class Args>")
        lines.append(f"  static constexpr void {name}([[maybe_unused]] Cb cb, [[maybe_unused]] Args args) {{")
        lines.append(f"    {source_of(getattr(op, name), scope)} }}")
    return Trial(seed, op, "\n".join([*lines, "};"]), scope.taken)


def core(number):
    return [number % 8, number // 8]


class Batch:
    def __init__(self, number, include, runner):
        self.setting = Setting.random(Random(f"batch {number}"))
        self.trials = [trial_of(seed, self.setting) for seed in range(number * SIZE, (number + 1) * SIZE)]
        self.include, self.runner = include, runner

    def judge(self):
        with tempfile.TemporaryDirectory() as folder:
            self.folder = Path(folder)
            self.ask_the_checker()
            accepted = [trial for trial in self.trials if trial.rule == "none"]
            calls = " ".join(
                f"case {t.seed}: return sluice::detail::run_kernel<fuzz::Op{t.seed}, fuzz::params>();" for t in accepted
            )
            main = f"void kernel_main() {{ switch (get_arg_val<std::uint32_t>(0)) {{ {calls} }} }}"
            self.kernel = f"#define SLUICE_DETAIL_PROVED_BY_PEER\n{self.source(accepted)}\n{main}"
            for counts in COUNTS:
                self.run(accepted, counts)
        return self.trials

    def source(self, trials):
        base = f"using Base = Common<{int(self.setting.fp32_dest)}, {int(self.setting.full_sync)}>;"
        base += " inline constexpr Base::Params params;"
        return "\n".join([f'#include "{HERE}/common.hpp"', "namespace fuzz {", base, *(t.source for t in trials), "}"])

    def ask_the_checker(self):
        prints = " ".join(
            f"std::puts(wording_of(fault_of<fuzz::Op{t.seed}, fuzz::params>.problem).rule);" for t in self.trials
        )
        source = (
            f"{self.source(self.trials)}\n#include <cstdio>\nint main() {{ using namespace sluice::detail; {prints} }}"
        )
        command = [
            os.environ.get("SLUICE_CXX", "c++"),
            "-std=c++17",
            f"-I{self.include}",
            "-x",
            "c++",
            "-",
            "-o",
            self.folder / "verdicts",
        ]
        subprocess.run(command, input=source, text=True, check=True, timeout=600)
        rules = subprocess.run(
            [self.folder / "verdicts"], capture_output=True, text=True, check=True, timeout=60
        ).stdout.split()
        for trial, rule in zip(self.trials, rules, strict=True):
            trial.rule = rule

    def expect(self, trial, counts):
        machine = Machine(self.setting.dtypes(), counts)
        try:
            for call in trial.op.reader + trial.op.compute + trial.op.writer:
                call.run(machine)
        except Unspecified:
            return []
        except Meaningless as reason:
            trial.findings.append(f"no result is right at {counts}: {reason}")
        return machine.results

    def run(self, accepted, counts):
        expected = {trial.seed: self.expect(trial, counts) for trial in accepted if not trial.findings}
        while trials := [trial for trial in accepted if not trial.findings]:
            firsts = {
                layout: np.cumsum([0] + [t.room[layout] for t in trials]).tolist() for layout in ("tile", "row_major")
            }
            if fault := self.launch(trials, firsts, counts):
                x, y = map(int, re.search(r"on core \((\d+),(\d+)\)", fault).groups())
                trials[y * 8 + x].findings.append(f"the emulator stops it at {counts}: {fault}")
                continue
            outputs = {tensor: self.output(tensor) for tensor in TENSORS}
            for i, trial in enumerate(trials):
                for layout, dtype, place, tile in expected[trial.seed]:
                    at = firsts[layout][i] + place
                    where = divmod(at, TILES_ACROSS) if layout == "tile" else (at, 0, tile.value.shape[1] // SIDE)
                    compare(trial, tile_at(outputs[layout, dtype], *where), tile, counts)
            return

    def output(self, tensor):
        values = np.fromfile(self.folder / str(len(TENSORS) + TENSORS.index(tensor)), np.float32)
        return torch.from_numpy(values).reshape(-1, INPUTS[tensor[0]].shape[1])

    def launch(self, trials, firsts, counts):
        """Returns the emulator's report, if it has one."""
        shapes = {
            "tile": [(firsts["tile"][-1] // TILES_ACROSS + 1) * SIDE, TILES_ACROSS * SIDE],
            "row_major": [(firsts["row_major"][-1] + 1) * SIDE, BLOCK_TILES * SIDE],
        }
        tensors = [[INPUTS[layout].shape, dtype, layout] for layout, dtype in TENSORS]
        tensors += [[shapes[layout], dtype, layout] for layout, dtype in TENSORS]
        for i, (layout, _) in enumerate(TENSORS):
            INPUTS[layout].float().numpy().tofile(self.folder / str(i))
            (self.folder / str(len(TENSORS) + i)).unlink(missing_ok=True)
        job = {"arch": self.setting.arch, "tensors": tensors, "program": self.program(trials, firsts, counts)}
        (self.folder / "job.json").write_text(json.dumps(job))
        environment = os.environ | {
            "SLUICE_INCLUDE_DIR": str(self.include),
            "SLUICE_CACHE_DIR": str(self.folder / "cache"),
        }
        done = subprocess.run(
            [self.runner, self.folder], env=environment, capture_output=True, text=True, check=False, timeout=600
        )
        assert done.returncode in (0, 1), f"status {done.returncode}: {done.stderr}"
        return done.stdout

    def program(self, trials, firsts, counts):
        """A last core runs no op and has every buffer, so that the kernels' formats never change."""
        places = [
            TENSORS.index(pair) if pair in TENSORS else 0
            for pair in ((layout, dtype) for layout in ("tile", "row_major") for dtype in TILE_BYTES)
        ]
        addresses = [[0, side + place, None] for side in (0, len(TENSORS)) for place in places]
        numbers = [
            [t.seed, counts["n"], counts["m"], firsts["tile"][i], firsts["row_major"][i]] for i, t in enumerate(trials)
        ]
        arguments = [
            [core(i), [[word, None, None] for word in words] + addresses]
            for i, words in enumerate([*numbers, [2**32 - 1]])
        ]
        config = {
            "fp32_dest": self.setting.fp32_dest,
            "full_sync": self.setting.full_sync,
            "fidelity": 3,
            "approximate": False,
        }
        kernel = {
            "cores": [[at, at] for at, _ in arguments],
            "file": None,
            "source": self.kernel,
            "compile_args": [],
            "defines": {},
            "include_dirs": [],
            "args": arguments,
            "compute": config,
        }
        buffers = [
            self.buffer(
                i, cb, b.pages, b.constant and b.kind != "counts", "counts" if b.kind == "counts" else b.sized_as
            )
            for i, t in enumerate(trials)
            for cb, b in t.op.buffers.items()
            if b.pages
        ]
        buffers += [self.buffer(len(trials), cb, 1, False, "") for cb in range(BUFFERS)]
        return {
            "name": "",
            "kernels": [kernel | {"processor": name} for name in PROCESSORS],
            "buffers": buffers,
            "semaphores": [],
        }

    def buffer(self, number, cb, pages, constant, sized_as):
        dtype = self.setting.dtypes()[cb]
        return {
            "index": int(cb), "name": f"b{int(cb)}", "cores": [[core(number)] * 2], "dtype": dtype, "pages": pages,
            "page_bytes": 16 if sized_as == "counts" else TILE_BYTES[sized_as or dtype], "constant": constant,
            "tensor": None, "recycled": False, "unpack_to_dest": self.setting.formats[cb] == "exact",
        }  # fmt: skip


def compare(trial, got, tile, counts):
    known = (tile.value + tile.error).isfinite()
    wrong = known & ~((got - tile.value).abs() <= tile.error)
    trial.compared += int(known.sum())
    if wrong.any() and not trial.findings:
        at = tuple(wrong.nonzero()[0].tolist())
        trial.findings.append(
            f"at {counts} an element is {got[at]:g}, and should be {tile.value[at]:g} within {tile.error[at]:g}"
        )
