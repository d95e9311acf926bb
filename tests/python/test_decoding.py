"""Calls that differ a little each time, as in decoding: in a width, an eps or a seed."""

import pytest
import sluice
import sluice_test_ops
import torch
from harness import ARITHMETIC, EXACT, ROWS, SOFTMAX, Form, offset_noise
from sluice import _core
from sluice._types import DRAM

TILES = Form(layout="tile")
CHIP = ("blackhole", tuple(range(1, 14)), tuple(range(2, 12)), 1_458_176, True, 8)


@pytest.fixture(autouse=True)
def widths_may_vary(monkeypatch):
    monkeypatch.delenv("SLUICE_FIXED_WIDTHS")


def kernels_for(op, calls, layout="tile"):
    """How many different kernels the calls need. Each is the shapes of its tensors."""
    cache, kernels = _core.CallCache(), set()
    for shapes in calls:
        tensors = iter((shape, "bfloat16", layout, DRAM) for shape in shapes)
        values = [next(tensors, None) if each.kind == "tensor" else each.default for each in op._parameters]
        call = _core.Call(op._op, values, None, 1 if op is sluice.matmul else 2)
        (program,) = cache.plan(call, CHIP, CHIP[3])["programs"]
        cache.add(call, 0, 1, program["name"])
        kernels.add(repr([(each["source"], each["compile_args"]) for each in program["kernels"]]))
    return len(kernels)


WIDTHS = [*range(1, 70), *range(70, 1025, 9), 128, 256, 512, 1024]
SHUFFLED = [WIDTHS[i] for i in torch.randperm(len(WIDTHS), generator=torch.Generator().manual_seed(1))]


@pytest.mark.parametrize("layout", ["tile", "row_major"])
@pytest.mark.parametrize("widths", [WIDTHS, SHUFFLED, range(32, 1025, 32)], ids=["rising", "shuffled", "tiles"])
def test_softmax_up_to_1024_needs_few_kernels(widths, layout):
    assert kernels_for(sluice.softmax, [[(1, 8, 1, width)] for width in widths], layout) <= 8


@pytest.mark.parametrize(
    ("op", "shapes"),
    [
        (sluice.layer_norm, lambda n: [(32, n), (n,), (n,)]),
        (sluice.rms_norm, lambda n: [(32, n), (n,)]),
        (sluice.row_variance, lambda n: [(32, n)]),
        (sluice.to_memory_config, lambda n: [(32, n)]),
        (sluice.scaled_dot_product_attention, lambda n: [(8, 1, 64), (8, n, 64), (8, n, 64), (1, n)]),
        (sluice.centralize_w, lambda n: [(32, n)]),
        (sluice_test_ops.swiglu, lambda n: [(32, n), (32, n)]),
        (sluice.matmul, lambda n: [(32, 64), (64, n)]),
        (sluice.matmul, lambda n: [(32, n), (n, 64)]),
        (sluice.linear, lambda n: [(32, 64), (n, 64), (n,)]),
    ],
)
def test_so_do_the_others(op, shapes):
    assert kernels_for(op, [shapes(width) for width in range(2, 1025, 31)]) <= 8


def test_a_models_fixed_widths_keep_kernels_of_their_own(monkeypatch):
    assert kernels_for(sluice.softmax, [[(32, width)] for width in (576, 768, 1024)]) == 3
    monkeypatch.setenv("SLUICE_FIXED_WIDTHS", "1")
    assert kernels_for(sluice.softmax, [[(32, width)] for width in range(3, 9)]) == 6


@pytest.mark.small
def test_rows_of_one_range(stack):
    for width in (33, 34, 1, 64, 17):
        stack.check("softmax", offset_noise(3, width), form=TILES, within=SOFTMAX, cores=1, rejects=("zeros",))


full = pytest.mark.full


@pytest.mark.parametrize(
    ("op", "form", "rows", "widths", "options"),
    [
        ("layer_norm", Form(), 37, (130, 255, 256, 129, 161), {"cores": 1}),
        ("softmax", TILES, 5, (515, 1023, 513, 700), {"precision": "fast"}),  # on a team, whose last cores may idle
        ("rms_norm", Form("float32"), 2, (20001, 16385, 24575, 17000), {"cores": 1}),  # streamed
        pytest.param("layer_norm", TILES, 40, (1100, 1025, 1536, 1501), {"cores": 1}, marks=full),  # gathered
        pytest.param("softmax", Form(memory="l1"), 200, (3, 1, 2, 31, 32, 64, 65), {"cores": 1}, marks=full),
        pytest.param("row_variance", Form(), 33, (5, 2, 63, 600, 999), {}, marks=full),
        pytest.param("centralize_w", Form("float32", "tile"), 33, (5, 2, 63, 66), {"precision": "fast"}, marks=full),
        pytest.param("softmax", Form("bfloat8_b", "tile"), 33, (40, 41, 48, 64, 7), {}, marks=full),
        pytest.param("rms_norm", Form("bfloat8_b", "tile"), 33, (40, 41, 48, 64, 7), {}, marks=full),
    ],
)
def test_each_way_to_hold_a_row(stack, op, form, rows, widths, options):
    for width in widths:
        weight = {"weight": offset_noise(width, seed=1) / 2} if op.endswith("_norm") else {}
        within = SOFTMAX if op == "softmax" else ROWS
        stack.check(op, offset_noise(rows, width), form=form, within=within, rejects=("zeros",), **weight, **options)


@pytest.mark.parametrize("form", [Form(), pytest.param(TILES, marks=full)])
def test_an_elementwise_op_that_broadcasts(stack, form):
    for width in (70, 71, 128, 65):
        gate, up = offset_noise(2, 3, width), offset_noise(2, 1, width, seed=1)
        stack.check("swiglu", gate, up, form=form, within=ARITHMETIC, golden=lambda a, b: a * a.sigmoid() * b)


@pytest.mark.parametrize(
    ("form", "options"),
    [
        (Form(), {"layout": "tile", "cores": 1}),
        pytest.param(Form("float32", "tile"), {"layout": "row_major"}, marks=full),
        pytest.param(Form(memory="l1"), {"layout": "row_major"}, marks=full),
        pytest.param(Form("bfloat8_b", "tile"), {"layout": "tile", "dtype": "bfloat16"}, marks=full),
        pytest.param(TILES, {"layout": "tile"}, marks=full),
    ],
)
def test_copies(stack, form, options):
    for width in (600, 513, 1024, 777):
        stack.check("to_layout", offset_noise(2, 33, width), form=form, within=EXACT, rejects=("zeros",), **options)


@pytest.mark.parametrize(
    ("op", "shapes"),
    [
        ("linear", lambda n: [(2, 40), (n, 40), (n,)]),
        ("matmul", lambda n: [(2, 3, n), (2, n, 40)]),
        pytest.param("matmul", lambda n: [(2, 33, 40), (2, 40, n)], marks=full),
        pytest.param("matmul", lambda n: [(n, n), (n, n)], marks=full),
    ],
    ids=["features", "depth", "columns", "square"],
)
@pytest.mark.parametrize("form", [TILES, pytest.param(Form(), marks=full)])
def test_products(stack, op, shapes, form):
    for length in (130, 131, 255, 160):
        tensors = [offset_noise(*shape, seed=seed) / 4 for seed, shape in enumerate(shapes(length))]
        stack.check(op, *tensors, form=form, within=ARITHMETIC, cores=4)


def plans(stack):
    if stack.name != "ttnn":
        return stack.device.program_cache_size
    from sluice._ttnn.calls import _cache

    return len(_cache), stack.device.num_program_cache_entries()


@pytest.mark.parametrize("op", [pytest.param("rms_norm", marks=pytest.mark.small), "layer_norm"])
def test_a_new_eps_makes_no_new_plan(stack, op):
    placed = stack.put(offset_noise(3, 40))
    stack.check(op, placed, within=ROWS, cores=1)
    before = plans(stack)
    for eps in (4.0, 0.0):
        stack.check(op, placed, eps=eps, within=ROWS, cores=1)
    with pytest.raises(ValueError, match="eps that is finite and not negative"):
        stack.run(op, placed, eps=-1.0, cores=1)
    assert plans(stack) == before


def test_a_new_seed_makes_no_new_plan(stack):
    placed = stack.put(offset_noise(1, 9, 9, 8))
    first = stack.check("fractional_max_pool2d", placed, 2, 3, within=EXACT)
    before = plans(stack)
    second = stack.check("fractional_max_pool2d", placed, 2, 3, seed=7, within=EXACT)
    assert plans(stack) == before and not torch.equal(first.values, second.values)


@pytest.mark.parametrize("precision", ["exact", "fast"])
def test_a_number_of_each_call_works_anywhere_in_an_expression(stack, precision):
    def golden(x, a, b, precision):
        return torch.where(x > a, (x - a) / b, a * x + b * b - a) + x.clamp(max=b).sum(-1, keepdim=True) / 32

    for a, b in ((0.0, 1.0), (0.5, 2.0)):
        stack.check("with_numbers", offset_noise(3, 40), a, b, precision=precision, within=ROWS, golden=golden)
