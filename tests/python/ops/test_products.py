"""matmul and linear against PyTorch."""

import math
import random

import pytest
import sluice
import torch
from harness import ARITHMETIC, Form, offset_noise

TILES = Form(layout="tile")
BLOCKS = {dtype: Form(dtype, "tile", padding=0) for dtype in ("bfloat8_b", "bfloat4_b")}


def weights(*shape, depth):
    """Scaled as a model's are, so that results are near one. The matrix unit's own error grows with the products."""
    return torch.randn(shape, generator=torch.Generator().manual_seed(1)) / math.sqrt(depth)


def check_matmul(stack, a, b, form=TILES, other=TILES, **options):
    values = stack.put(weights(*b, depth=a[-1]), other)
    return stack.check("matmul", offset_noise(*a), values, form=form, within=ARITHMETIC, **options)


def check_linear(stack, a, weight, bias, form=TILES, other=TILES, **options):
    values = stack.put(weights(*weight, depth=a[-1]), other)
    vector = None if bias is None else weights(*bias, depth=1)
    return stack.check("linear", offset_noise(*a), values, vector, form=form, within=ARITHMETIC, **options)


@pytest.mark.small
def test_ragged_blocks_that_two_cores_share(stack):
    check_linear(stack, (5, 290), (40, 290), (40,), activation="relu", cores=2)


@pytest.mark.parametrize(
    ("a", "b", "cores"),
    [
        ((300, 1000), (1000, 500), None),  # a grid
        ((1, 577), (577, 1500), None),  # a line
        ((70, 8192), (8192, 100), 1),
        ((2, 1, 45, 70), (3, 70, 33), 4),
    ],
)
def test_ragged_shapes_with_nan_in_the_padding(stack, a, b, cores):
    check_matmul(stack, a, b, cores=cores)


def test_a_long_sum_that_the_packer_adds_up_does_not_drift(stack):
    """Each of its blocks would lose 0.04% in a source register."""
    a, b = offset_noise(256, 8192).abs(), weights(8192, 256, depth=8192).abs()
    result = stack.check("matmul", a, stack.put(b, TILES), form=TILES, within=ARITHMETIC, fidelity="hifi4", cores=4)
    reference = sluice.golden.matmul(a.bfloat16(), b.bfloat16())
    assert abs((result.values / reference).mean() - 1) < 1e-3


def test_a_batch_of_single_rows_in_row_major(stack):
    result = check_linear(stack, (5, 1, 70), (100, 70), (100,), form=Form(), activation="gelu")
    assert result.layout == "row_major"


def test_block_formats_on_shards(stack):
    form = Form("bfloat8_b", "tile", "block", padding=0)
    result = check_linear(stack, (100, 200), (75, 200), (75,), form, BLOCKS["bfloat4_b"], activation="sigmoid")
    assert (result.dtype, result.memory_config.placement) == ("bfloat8_b", "block")


def test_a_vector_on_the_right(stack):
    check_matmul(stack, (3, 45, 70), (70,))


@pytest.mark.full
@pytest.mark.parametrize(
    ("a", "b"),
    [
        ((70,), (70,)),
        ((70,), (70, 45)),
        ((70,), (2, 3, 70, 45)),
        ((45, 70), (70,)),
        ((1, 1), (1, 1)),
        ((1, 1, 33, 40), (1, 40, 2)),
        ((45, 70), (3, 70, 33)),
        ((40, 1, 70), (70, 33)),
        ((3, 45, 70), (70, 33)),
        ((2, 1, 3, 1, 2, 5, 8), (1, 2, 1, 3, 1, 8, 4)),
        ((200, 3, 8), (200, 8, 5)),
        ((4000, 64), (64, 40)),
        ((32, 8192), (8192, 512)),
    ],
)
@pytest.mark.parametrize("form", [TILES, Form()])
def test_every_kind_of_shape(stack, a, b, form):
    check_matmul(stack, a, b, form, form)


@pytest.mark.full
@pytest.mark.parametrize(
    ("a", "weight", "bias"),
    [((70,), (45, 70), (45,)), ((3, 5, 70), (70,), ()), ((70, 40), (300, 40), (1,)), ((70, 40), (1, 300, 40), None)],
)
def test_every_kind_of_weight_and_bias(stack, a, weight, bias):
    check_linear(stack, a, weight, bias)


@pytest.mark.full
@pytest.mark.parametrize("activation", ["relu", "gelu", "silu", "sigmoid", "tanh"])
@pytest.mark.parametrize("shape", [(40, 40), (500, 1000)])
def test_every_activation(stack, activation, shape):
    """At hifi4, element [155, 930] of the larger product meets Wormhole's fault on ttsim."""
    check_matmul(stack, (shape[0], 300), (300, shape[1]), activation=activation)


@pytest.mark.full
@pytest.mark.parametrize("first", ["bfloat16", "float32", *BLOCKS])
@pytest.mark.parametrize("second", ["bfloat16", "float32", *BLOCKS])
def test_every_pair_of_formats(stack, first, second):
    form, other = (BLOCKS.get(dtype, Form(dtype, "tile")) for dtype in (first, second))
    result = check_matmul(stack, (100, 300), (300, 170), form, other, rejects=("zeros",), cores=4)
    assert result.dtype == ("float32" if second == "float32" else first)


@pytest.mark.full
@pytest.mark.parametrize("memory", ["l1", "height", "width", "block"])
@pytest.mark.parametrize("layout", ["tile", "row_major"])
def test_every_placement(stack, memory, layout):
    form = Form(layout=layout, memory=memory)
    check_linear(stack, (2, 70, 200), (130, 200), (130,), form, form)


@pytest.mark.full
@pytest.mark.parametrize("seed", range(20))
def test_random_shapes(stack, seed):
    draw = random.Random(seed)
    m, k, n = (max(1, int(2 ** draw.uniform(-1, 10))) for _ in range(3))
    batches = [draw.choice([(), (), (3,), (2, 1)]) for _ in range(2)]
    cores = draw.choice([None, draw.randint(1, 60)])
    check_matmul(stack, (*batches[0], m, k), (*batches[1], k, n), cores=cores, rejects=("zeros",))


@pytest.mark.parametrize(
    ("op", "shapes", "options", "message"),
    [
        ("matmul", [(4, 5), (6, 7)], {}, r"\[4, 5\] by \[6, 7\]: input has rows of 5 elements, .* columns of 6"),
        ("matmul", [(4, 5), (6,)], {}, "rows of 5 elements, .* columns of 6"),
        ("matmul", [(2, 4, 5), (3, 5, 7)], {}, r"the batches \[2\] and \[3\] do not broadcast"),
        ("matmul", [(), (5, 7)], {}, r"\[\] by \[5, 7\]: each needs at least one dimension"),
        ("matmul", [(4, 5), (5, 7)], {"activation": "elu"}, "no activation 'elu': choose one of relu, gelu"),
        ("matmul", [(4, 5), (5, 7)], {"fidelity": "best"}, "no fidelity 'best': choose one of lofi"),
        ("linear", [(4, 5), (5, 7)], {}, r"weight of shape \[out_features, 5\] .* \[4, 5\], not \[5, 7\]"),
        ("linear", [(4, 5), (2, 7, 5)], {}, r"not \[2, 7, 5\]"),
        ("linear", [(4, 5), (7, 5), (5,)], {}, r"bias of shape \[7\] for a weight of shape \[7, 5\], not \[5\]"),
    ],
)
def test_bad_arguments_get_a_clear_error(op, shapes, options, message):
    with pytest.raises(ValueError, match=message):
        getattr(sluice, op)(*map(torch.ones, shapes), **options)


def test_the_manual():
    # [manual]
    x, weight, bias = torch.randn(2, 37, 72, dtype=torch.bfloat16), torch.randn(100, 72) / 8, torch.randn(100)
    hidden = sluice.linear(x, weight, bias, activation="gelu")  # 2 x 37 x 100
    # [/manual]
    expected = sluice.golden.linear(x, weight.bfloat16(), bias.bfloat16(), "gelu")
    torch.testing.assert_close(hidden.float(), expected, rtol=1e-2, atol=1e-2)
