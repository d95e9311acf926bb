"""centralize_w against its twin in raw calls and against kernel_lib. The peers are edits of the op's own program."""

import copy
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from unittest import mock

import sluice
import sluice.golden
import ttnn
from contests import Contest, Op
from old_jit import Fields, open_jit
from one_core import HERE, Core, of_compute
from ops import as_rows, on_rows
from sluice import _core
from sluice._ttnn import calls
from sluice._ttnn.program import Program
from table import Row, code_row
from tiles import NARROW, noise

WIDTHS = (64, NARROW)

Edit = Callable[[Fields, int, int], None]  # takes a program, its tile rows and its width in tiles


def planned(tensor: Any) -> Fields:
    """The program that the op's factory makes for `tensor`. Nothing runs."""
    with mock.patch.object(calls, "Program") as made, mock.patch.object(calls, "_cache", _core.CallCache()):
        sluice.centralize_w(tensor, precision="fast")  # type: ignore[attr-defined]  # the build makes it
    program: Fields = made.call_args.args[0]
    return program


def buffer_named(program: Fields, name: str) -> Fields:
    found: Fields = next(buffer for buffer in program["buffers"] if buffer["name"] == name)
    return found


def replace(program: Fields, processor: str, source: str, tile_rows: int, tiles_wide: int) -> None:
    rows_per_pass = buffer_named(program, "tiled")["pages"] // tiles_wide
    passes, left_over = divmod(tile_rows, rows_per_pass)
    if left_over:
        raise ValueError(f"the peers take whole passes of {rows_per_pass} tile rows, not {tile_rows}")
    defines = {f"CB_{buffer['name'].upper()}": buffer["index"] for buffer in program["buffers"]}
    defines |= {"TILES_WIDE": tiles_wide, "ROWS_PER_PASS": rows_per_pass}
    tensor = {"reader": 0, "writer": 1}.get(processor)
    args = [(passes, None, None)] if tensor is None else [(0, tensor, None), (passes, None, None)]
    kernel = next(kernel for kernel in program["kernels"] if kernel["processor"] == processor)
    kernel.update(file=HERE / "kernels" / source, source="", compile_args=[], args=[((0, 0), args)])
    kernel["defines"] = {name: str(value) for name, value in defines.items()}


def raw_movement(program: Fields, tile_rows: int, tiles_wide: int) -> None:
    for processor in ("reader", "writer"):
        replace(program, processor, "move_sticks.cpp", tile_rows, tiles_wide)


def as_planned(program: Fields, tile_rows: int, tiles_wide: int) -> None:
    """Sluice's own kernels."""


def stock_packer(program: Fields, tile_rows: int, tiles_wide: int) -> None:
    """The same, held to the calls that the twin makes. What then differs is the cost of the helpers themselves."""
    for kernel in program["kernels"]:
        if kernel["processor"] == "compute":
            kernel["defines"]["SLUICE_STOCK_PACKER"] = "1"


def raw_twin(program: Fields, tile_rows: int, tiles_wide: int) -> None:
    raw_movement(program, tile_rows, tiles_wide)
    replace(program, "compute", "centralize_raw.cpp", tile_rows, tiles_wide)


def kernel_lib(program: Fields, tile_rows: int, tiles_wide: int) -> None:
    """It needs one more buffer, since it cannot pack a difference straight into rows."""
    index = max(buffer["index"] for buffer in program["buffers"]) + 1
    program["buffers"].append(buffer_named(program, "tiled") | {"name": "centered", "index": index})
    replace(program, "compute", "centralize_kernel_lib.cpp", tile_rows, tiles_wide)


def plain_kernel_lib(program: Fields, tile_rows: int, tiles_wide: int) -> None:
    """As one would first write it: a tile row at a time, in single buffers of bfloat16, and at HiFi4."""
    for name in ("in", "tiled", "out"):
        buffer_named(program, name)["pages"] = tiles_wide
    buffer_named(program, "mean").update(pages=1, page_bytes=2048, dtype="bfloat16")
    for kernel in program["kernels"]:
        kernel["compute"]["fidelity"] = 3
    kernel_lib(program, tile_rows, tiles_wide)
    raw_movement(program, tile_rows, tiles_wide)


def edited(edit: Edit, tensor: Any) -> Fields:
    program = copy.deepcopy(planned(tensor))
    edit(program, tensor.shape[0] // 32, tensor.shape[1] // 32)
    return program


def run(program: Fields, tensor: Any) -> Any:
    tensors = [tensor, ttnn.allocate_tensor_on_device(tensor.spec, tensor.device())]
    Program(program, len(tensors)).launch(tensors, [each.buffer_address() for each in tensors])
    return tensors[1]


def contest(name: str, ours: Edit, theirs: Edit, target: float) -> Contest:
    def op(edit: Edit) -> Op:
        return lambda x: run(edited(edit, x), x)

    return on_rows(name, target, op(ours), op(theirs), sluice.golden.centralize_w)


CONTESTS = (
    contest("centralize_w: cycles / raw twin", as_planned, raw_twin, 1.02),
    contest("centralize_w, stock packer: cycles / raw twin", stock_packer, raw_twin, 1.02),
    contest("centralize_w: cycles / kernel_lib in our program", as_planned, kernel_lib, 1),
    contest("centralize_w, stock packer: cycles / kernel_lib in our program", stock_packer, kernel_lib, 1),
    contest("centralize_w: cycles / kernel_lib, single buffers", as_planned, plain_kernel_lib, 0.75),
)


def code(core: Core, edit: Edit, width: int) -> dict[str, int]:
    """Runs one pass. A define of its own makes tt-metal compile the compute kernel, whatever ran before."""
    tensor = as_rows(core.device, *noise(4, width))
    program = edited(edit, tensor)
    for kernel in program["kernels"]:
        if kernel["processor"] == "compute":
            kernel["defines"]["MEASURED_FOR_CODE"] = "1"
    return of_compute(core.measure(lambda: run(program, tensor)).code)


def compare_code(core: Core, width: int) -> Iterator[Row]:
    name = f"centralize_w, {width} wide"
    ours, twin = code(core, as_planned, width), code(core, raw_twin, width)
    yield code_row(f"{name}: code / raw twin", ours, twin, 1.05)
    yield code_row(f"{name}, stock packer: code / raw twin", code(core, stock_packer, width), twin, 1.05)
    yield code_row(f"{name}: code / kernel_lib", ours, code(core, kernel_lib, width), 0.9)


def compare_old_code(core: Core, width: int, worker: Path) -> Iterator[Row]:
    """`worker` is the Metalium device's."""
    if not worker.exists():
        print(f"skipped: the code on tt-metal 0.59, since {worker} is not built")
        return
    tensor = as_rows(core.device, *noise(4, width))
    with open_jit(worker) as code_of:
        ours, twin = (code_of(edited(edit, tensor)) for edit in (as_planned, raw_twin))
    yield code_row(f"centralize_w, {width} wide, tt-metal 0.59: code / raw twin", ours, twin, 1.05)
