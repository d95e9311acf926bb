"""Ops on a chosen set of cores, and on tensors whose shards lie in DRAM."""

import pytest
import sluice
import torch
from harness import ARITHMETIC, ATTENTION, EVERY_OP, EXACT, ROWS, Form, offset_noise, small_call
from sluice import _core
from sluice._memory import plain_memory
from sluice._types import DRAM

SCATTERED = [((5, 4), (6, 6)), ((1, 1), (3, 2)), ((7, 0), (7, 0))]
CHIP = ("wormhole", tuple(range(1, 9)), tuple(range(1, 9)), 1_392_640, True, 12)
QUICK = ("layer_norm", "to_layout", "max_pool2d", "linear")


def mostly_full(ops):
    return [pytest.param(op, marks=() if op in QUICK else pytest.mark.full) for op in ops]


def cores_in(rectangles):
    return {(x, y) for (x0, y0), (x1, y1) in rectangles for x in range(x0, x1 + 1) for y in range(y0, y1 + 1)}


@pytest.mark.parametrize("memory", ["dram", "height"])
@pytest.mark.parametrize("op", EVERY_OP)
def test_no_kernel_runs_outside_the_set_wherever_the_shards_lie(op, memory):
    function, (input, arguments, _) = getattr(sluice, op), small_call(op)
    arguments["input"] = arguments["query"] = input
    values = []
    for each in function._parameters:
        value = each.checked(arguments.get(each.name, each.default))
        values.append((tuple(value.shape), "bfloat16", "row_major", DRAM) if torch.is_tensor(value) else value)
    values[0] = (*values[0][:3], plain_memory(Form(memory=memory).memory_config(input.shape)))
    plan = _core.CallCache().plan(_core.Call(function._op, values, None, tuple(SCATTERED)), CHIP, CHIP[3])
    used = [cores_in(kernel["cores"]) for program in plan["programs"] for kernel in program["kernels"]]
    assert used and set.union(*used) <= cores_in(SCATTERED)


@pytest.mark.parametrize("cores", [SCATTERED, [((2, 3), (4, 6))]], ids=["scattered", "rectangle"])
def test_teams_form_within_any_set(stack, cores):
    a, b = offset_noise(192, 64) / 4, offset_noise(64, 192, seed=1) / 4
    stack.check("matmul", a, b, form=Form(layout="tile"), within=ARITHMETIC, cores=cores)
    stack.check("rms_norm", offset_noise(3, 1024), within=ROWS, cores=cores)
    q, k, v = offset_noise(1, 32), offset_noise(512, 32, seed=1), offset_noise(512, 32, seed=2)
    stack.check("scaled_dot_product_attention", q, k, v, form=Form(layout="tile"), within=ATTENTION, cores=cores)


@pytest.mark.parametrize("op", mostly_full(EVERY_OP))
def test_every_op_on_a_set_away_from_its_shards(stack, op):
    input, arguments, checks = small_call(op)
    stack.check(op, input, form=Form(memory="height"), cores=SCATTERED, **arguments, **checks)


@pytest.mark.parametrize(
    ("cores", "error", "cause"),
    [
        ([], ValueError, "empty"),
        ([((0, 0), (40, 0))], ValueError, "outside the chip"),
        ([((0, 0), (1, 1)), ((1, 1), (2, 2))], ValueError, "given twice"),
        ("all", TypeError, "cores must be"),
    ],
)
def test_a_bad_set_is_refused(stack, cores, error, cause):
    with pytest.raises(error, match=cause):
        stack.run("softmax", offset_noise(2, 8), cores=cores)


def in_dram(shape, placement, layout, banks=((1, 0), (3, 0))):
    shards = sluice.create_sharded_memory_config(shape, [banks], placement, layout=layout)
    return sluice.MemoryConfig(placement, "dram", shards.cores, shards.shard_shape)


@pytest.mark.parametrize("layout", ["row_major", "tile"])
@pytest.mark.parametrize("placement", ["width", pytest.param("height", marks=pytest.mark.full)])
@pytest.mark.parametrize("op", mostly_full(EVERY_OP))
def test_every_op_on_shards_in_dram(stack, op, placement, layout):
    input, arguments, checks = small_call(op)
    result = stack.check(
        op, input, form=Form("bfloat16", layout, in_dram(input.shape, placement, layout)), **arguments, **checks
    )
    placed = arguments.get("memory_config") or sluice.MemoryConfig(placement, "dram")
    assert (result.memory_config.placement, result.memory_config.buffer_type) == (placed.placement, placed.buffer_type)


@pytest.mark.small
def test_a_weight_that_is_sharded_over_the_banks(stack):
    weight = offset_noise(32, 96, seed=1) / 4
    placed = stack.put(weight, Form(layout="tile", memory=in_dram(weight.shape, "width", "tile")))
    stack.check("matmul", offset_noise(32, 32), placed, form=Form(layout="tile"), within=ARITHMETIC, cores=1)


@pytest.mark.parametrize(("width", "dtype"), [(192, "bfloat16"), pytest.param(100, "float32", marks=pytest.mark.full)])
def test_moves_between_shards_in_dram_and_in_l1(stack, width, dtype):
    values = offset_noise(50, width)
    placed = stack.put(values, Form(dtype))
    banks = in_dram(values.shape, "width", "row_major")
    in_l1 = sluice.MemoryConfig("width", "l1", banks.cores, banks.shard_shape)
    for config in (banks, in_l1, banks, sluice.MemoryConfig("height", "dram"), sluice.MemoryConfig()):
        placed = sluice.to_memory_config(placed, config)
    assert torch.equal(stack.get(placed).values, values.to(getattr(torch, dtype)).float())
    stack.check("to_memory_config", values, banks, form=Form(dtype), within=EXACT, rejects=("zeros",))


def test_a_bank_that_the_chip_lacks_is_refused(stack):
    with pytest.raises(ValueError, match="shards in DRAM lie on its banks"):
        stack.run("softmax", offset_noise(8, 8), memory_config=sluice.MemoryConfig("height", "dram", (2, 2)))
