"""Each row of the table of formats, through every kind of op. A new row is tested with no change here."""

import itertools
import typing

import numpy as np
import pytest
import sluice
import torch
from harness import ARITHMETIC, EXACT, SELECTION, SOFTMAX, Form, offset_noise
from sluice._formats import FORMATS
from sluice._types import DataType

BLOCKS = [dtype for dtype, format in FORMATS.items() if format.shares_exponent]
INTEGERS = [dtype for dtype, format in FORMATS.items() if not format.is_float]
FORMS = [
    Form(dtype, layout)
    for dtype, layout in itertools.product(FORMATS, ("row_major", "tile"))
    if layout == "tile" or dtype not in BLOCKS
]


def sample(dtype, *shape):
    """Integers take any bits, so also those that would be a NaN or a denormal if they were mistaken for floats."""
    if FORMATS[dtype].is_float:
        return offset_noise(*shape)
    return torch.randint(-(2**31), 2**31, shape, generator=torch.Generator().manual_seed(0)).to(getattr(torch, dtype))


def test_the_names_for_type_checkers_are_the_tables():
    assert typing.get_args(DataType) == tuple(FORMATS)


@pytest.mark.parametrize("form", FORMS)
def test_every_element_moves(stack, form):
    given = sample(form.dtype, 2, 5, 7, 21)
    placed = stack.put(given, form)
    held = stack.get(placed).values
    if form.dtype in INTEGERS:
        assert held.dtype == given.dtype and held.tolist() == given.tolist()
    other = "tile" if form.layout == "row_major" else "row_major"
    turned = stack.run("to_layout", placed, other, cores=2)
    assert (turned.layout, turned.dtype) == (other, "bfloat16" if form.dtype in BLOCKS else form.dtype)
    assert turned.values.tolist() == held.tolist()
    shards = Form(form.dtype, form.layout, "height").memory_config(given.shape)
    assert stack.run("to_memory_config", placed, memory_config=shards).values.tolist() == held.tolist()
    resized = stack.check("interpolate", placed, scale_factor=2, cores=2, within=EXACT)
    assert resized.dtype == form.dtype
    assert resized.values.tolist() == held.numpy().repeat(2, 1).repeat(2, 2).tolist()


@pytest.mark.parametrize(("source", "target"), list(itertools.permutations(["bfloat16", *BLOCKS], 2)))
@pytest.mark.parametrize("width", [pytest.param(64, marks=pytest.mark.full), 21])
def test_conversions_ignore_the_padding(stack, source, target, width):
    # The padding is as large as it can be while a bfloat8_b beside it still keeps a few bits.
    form = Form(source, "tile", padding=60)
    result = stack.check(
        "to_layout", offset_noise(40, width), "tile", target, form=form, within=EXACT, rejects=["zeros"], cores=2
    )
    assert result.dtype == target


@pytest.mark.parametrize("dtype", BLOCKS)
@pytest.mark.parametrize(
    ("op", "within"), [("softmax", SOFTMAX), ("centralize_w", ARITHMETIC), ("layer_norm", ARITHMETIC)]
)
def test_row_ops_take_a_shared_exponent(stack, dtype, op, within):
    form = Form(dtype, "tile", padding=3)
    assert stack.check(op, offset_noise(37, 41), form=form, within=within, cores=2).dtype == dtype


@pytest.mark.parametrize("dtype", BLOCKS)
def test_window_ops_and_weights_take_a_shared_exponent(stack, dtype):
    form = Form(dtype, "tile")
    images = offset_noise(1, 6, 6, 24, per="channel")
    assert stack.check("max_pool2d", images, 2, form=form, within=SELECTION, cores=2).dtype == dtype
    weight = stack.put(offset_noise(24, 1, 3, 3, seed=1), form)
    stack.check("depthwise_conv2d", images, weight, form=form, within=ARITHMETIC, cores=2)
    scale = stack.put(offset_noise(21, seed=2), form)
    stack.check("rms_norm", offset_noise(5, 21), weight=scale, within=ARITHMETIC)


@pytest.mark.stacks("ttnn")
@pytest.mark.parametrize("dtype", BLOCKS)
def test_the_host_rounds_as_ttnns_does(stack, dtype):
    values = offset_noise(64, 96).bfloat16().float()
    ours = sluice.Tensor(values, dtype=dtype, layout="tile").numpy()
    assert not np.array_equal(ours, values)
    assert np.array_equal(ours, stack.get(stack.put(values, Form(dtype, "tile"))).values)


@pytest.mark.parametrize("dtype", INTEGERS)
@pytest.mark.parametrize(
    "call",
    [
        lambda integers: sluice.softmax(integers),
        lambda integers: sluice.max_pool2d(integers, 1),
        lambda integers: sluice.depthwise_conv2d(integers, torch.ones(8, 1, 1, 1)),
        lambda integers: sluice.depthwise_conv2d(torch.ones(1, 4, 8, 8), integers),
    ],
    ids=["rows", "pool", "convolution", "weight"],
)
def test_ops_that_compute_refuse_integers_by_name(dtype, call):
    with pytest.raises(ValueError, match=f"not {dtype}"):
        call(sample(dtype, 8, 1, 1, 8))


@pytest.mark.parametrize(
    ("source", "target"),
    [pair for pair in itertools.permutations(FORMATS, 2) if pair[0] not in BLOCKS and set(pair) & set(INTEGERS)],
)
def test_integers_are_never_converted(source, target):
    """In particular uint16 is not bfloat16, whose bits the package keeps in NumPy's uint16."""
    given = torch.ones(2, 2, dtype=getattr(torch, source))
    with pytest.raises(TypeError, match=f"{source} cannot be converted to {target}"):
        sluice.Tensor(given, dtype=target, layout="tile")
    with pytest.raises(ValueError, match=f"not from {source} to {target}"):
        sluice.to_layout(given, "tile", target)
