"""The row ops against PyTorch."""

import itertools
import math

import pytest
import sluice
import torch
from harness import ROWS, SOFTMAX, Form, offset_noise

OPS = ("centralize_w", "row_variance", "layer_norm", "rms_norm", "softmax")
VECTORS = {"layer_norm": ("weight", "bias"), "rms_norm": ("weight",)}
WIDTHS = (1, 2, 31, 33, 72, 1000, 3200, 4128, 6752, 131072)
HEIGHTS = (1, 31, 33, 2049)
STREAMS = 24001  # too wide for L1 in every op and format
each_op = pytest.mark.parametrize("op", OPS)


def vector(width, seed):
    return torch.randn(width, generator=torch.Generator().manual_seed(seed))


def check(stack, op, values, vectors=None, **options):
    """Gives the norms a weight and a bias, unless `vectors` names fewer."""
    width = values.shape[-1]
    for seed, name in enumerate(VECTORS.get(op, ()) if vectors is None else vectors, start=1):
        options.setdefault(name, vector(width, seed))
    if width == 1 and op in ("centralize_w", "row_variance"):
        options["rejects"] = ("input",)
    return stack.check(op, values, within=SOFTMAX if op == "softmax" else ROWS, **options)


def in_turn(stack, turn):
    """CI gives each case to one op, and to another on the other chip. The full sweeps give it to all."""
    return OPS[(turn + 2 * (stack.arch == "blackhole")) % len(OPS)]


@pytest.mark.small
@pytest.mark.stacks("metalium", "ttnn")
@pytest.mark.parametrize(("op", "precision"), [("row_variance", "exact"), ("layer_norm", "fast"), ("softmax", "fast")])
def test_a_few_ragged_rows(stack, op, precision):
    check(stack, op, offset_noise(3, 40), precision=precision)


@pytest.mark.parametrize(("turn", "width"), list(enumerate([2, 31, 1, 33, 4128])))
def test_widths(stack, turn, width):
    for height in HEIGHTS[:-1]:
        check(stack, in_turn(stack, turn), offset_noise(height, width, seed=height))


@pytest.mark.full
@each_op
@pytest.mark.parametrize("width", WIDTHS)
def test_every_width_and_height(stack, op, width):
    most = 2**24 if stack.simulator is None else 2**18
    for height in HEIGHTS:
        if height == 1 or height * width <= most:
            check(stack, op, offset_noise(height, width, seed=height))


@each_op
def test_a_row_that_streams(stack, op):
    check(stack, op, offset_noise(33, STREAMS), cores=1)


@pytest.mark.small
@pytest.mark.stacks("ttnn")
def test_a_row_on_two_shards(stack):
    check(stack, "rms_norm", offset_noise(3, 40), form=Form(layout="tile", memory="width", grid=(2, 1)))


SPREAD = [
    ((1, 576), Form(layout="tile")),
    ((70, 4001), Form()),
    ((100, 1000), Form(layout="tile", memory="width", grid=(4, 3))),
    ((2, 100, 550), Form("float32", "tile", "block", grid=(2, 3), orientation="col_major")),
    ((40, 256), Form(memory="width")),
    ((1, 400000), Form("bfloat8_b", "tile", padding=0)),
]


@pytest.mark.parametrize("turn", range(len(OPS)))
def test_rows_that_spread_over_cores(stack, turn):
    shape, form = SPREAD[turn]
    check(stack, in_turn(stack, turn), offset_noise(*shape), form=form)


@pytest.mark.full
@each_op
@pytest.mark.parametrize(("shape", "form"), SPREAD)
def test_every_way_to_spread(stack, op, shape, form):
    check(stack, op, offset_noise(*shape), form=form)


@pytest.mark.parametrize(
    "width", [576, pytest.param(3520, marks=pytest.mark.full), pytest.param(4001, marks=pytest.mark.full)]
)
def test_a_constant_row_is_its_own_mean_on_several_cores(stack, width):
    values = (offset_noise(32, 1) * 100).expand(32, width).contiguous()
    for precision in ("exact", "fast"):
        assert not stack.run("centralize_w", values, precision=precision).values.any()


@pytest.mark.parametrize("turn", range(len(OPS)))
def test_fast_precision(stack, turn):
    shape, form, cores = [
        ((37, 72), Form(), None),
        ((33, STREAMS), Form(), 1),
        ((70, 4001), Form(layout="tile"), None),
        ((33, 6740), Form("float32", "tile"), 1),
        ((65, 2), Form(), None),
    ][turn]
    check(stack, in_turn(stack, turn), offset_noise(*shape), form=form, cores=cores, precision="fast")


@pytest.mark.parametrize("op", ["rms_norm", pytest.param("layer_norm", marks=pytest.mark.full)])
def test_tiles_that_gather_where_they_arrive(stack, op):
    check(stack, op, offset_noise(70, 4090), form=Form(layout="tile"), cores=1, precision="fast")


@pytest.mark.full
@each_op
@pytest.mark.parametrize("form", [Form(), Form("float32", "tile")])
@pytest.mark.parametrize(
    ("shape", "cores"), [((65, 2), 1), ((133, 72), 1), ((33, 6740), 1), ((33, STREAMS), 1), ((33, 4001), None)]
)
def test_every_way_in_fast_precision(stack, op, form, shape, cores):
    check(stack, op, offset_noise(*shape), form=form, cores=cores, precision="fast")


UNEVEN_SHARDS = sluice.MemoryConfig("height", cores=(4, 2), shard_shape=(45, 72))  # the last three stay empty
ODD_CUTS = sluice.MemoryConfig("width", cores=(4, 1), shard_shape=(222, 19))
FORMS = [
    Form("float32", "tile", "height"),
    Form("float32", memory=UNEVEN_SHARDS),
    Form("bfloat8_b", "tile", "l1", padding=0),
    Form("bfloat16", "tile", "block", orientation="col_major"),
    Form("bfloat16", memory="width"),
    Form("bfloat16", memory=ODD_CUTS),
    Form("bfloat16", memory="height"),
    Form("bfloat16", "tile"),
    Form("float32"),
]


def check_form(stack, op, form):
    result = check(stack, op, offset_noise(2, 3, 37, 72), form=form)
    assert (result.dtype, result.layout) == (form.dtype, form.layout)
    assert result.memory_config.placement == form.memory_config((2, 3, 37, 72)).placement


@pytest.mark.parametrize("turn", range(4), ids=lambda turn: str(FORMS[turn]))
def test_forms(stack, turn):
    check_form(stack, in_turn(stack, turn), FORMS[turn])


@pytest.mark.full
@each_op
@pytest.mark.parametrize("form", FORMS)
def test_every_form(stack, op, form):
    check_form(stack, op, form)


@pytest.mark.full
@each_op
@pytest.mark.parametrize(
    ("width", "form"),
    [
        (2, Form("float32")),
        (5, Form()),
        (6740, Form("float32")),
        (6740, Form("bfloat8_b", "tile", padding=0)),
        (STREAMS, Form()),
        (STREAMS, Form("float32", "tile")),
    ],
)
def test_every_way_through_l1(stack, op, width, form):
    height = 2049 if width < 32 else 33
    check(stack, op, offset_noise(height, width), form=form, cores=1 if stack.simulator is None else 2)


@pytest.mark.full
@each_op
def test_shards_that_leave_little_of_l1(stack, op):
    shape = (64, 5000) if op != "row_variance" else (128, 5000)
    check(stack, op, offset_noise(*shape), form=Form(memory="height", grid=(1, 1)))


@pytest.mark.full
@each_op
@pytest.mark.parametrize("placement", ["interleaved", "height", "block"])
def test_the_output_goes_where_it_is_asked_to(stack, op, placement):
    memory = sluice.MemoryConfig(placement, buffer_type="l1")
    result = check(stack, op, offset_noise(70, 72), memory_config=memory, cores=4)
    assert result.memory_config.placement == placement


@pytest.mark.full
@each_op
@pytest.mark.parametrize("shape", [(72,), (2, 1, 3, 2, 5, 72)])
def test_ranks(stack, op, shape):
    for layout in ("row_major", "tile"):
        check(stack, op, offset_noise(*shape), form=Form(layout=layout))


def check_padding(stack, op):
    values = offset_noise(37, 72)
    paddings = (0, math.nan, math.inf, -math.inf, 3e38)
    results = [check(stack, op, values, form=Form(layout="tile", padding=each)).values for each in paddings]
    assert all(torch.equal(result, results[0]) for result in results)


def test_poisoned_padding_changes_nothing(stack):
    check_padding(stack, in_turn(stack, 2))


@pytest.mark.full
@each_op
def test_poisoned_padding_changes_nothing_in_any_op(stack, op):
    check_padding(stack, op)


@pytest.mark.full
@pytest.mark.parametrize(
    ("op", "vectors"), [("layer_norm", ()), ("layer_norm", ("weight",)), ("layer_norm", ("bias",)), ("rms_norm", ())]
)
@pytest.mark.parametrize("width", [72, 4128, STREAMS])
def test_weight_and_bias_are_each_optional(stack, op, vectors, width):
    check(stack, op, offset_noise(5, width), vectors)


@pytest.mark.full
@pytest.mark.parametrize(
    "form", [Form("float32"), Form(layout="tile"), Form("bfloat8_b", "tile", padding=0), Form(memory="width")]
)
def test_weight_and_bias_in_any_form(stack, form):
    weight, bias = (stack.put(vector(72, seed).reshape(1, 72), form) for seed in (1, 2))
    check(stack, "layer_norm", offset_noise(37, 72), weight=weight, bias=bias)


def test_centred_padding_stays_out_of_the_variance(stack):
    result = check(stack, "layer_norm", torch.tensor([[1.0, 0.0]]), (), normalized_shape=[2], eps=1e-6)
    assert result.values.tolist() == [[1, -1]]


def test_a_sum_of_squares_over_ones_counts_only_them(stack):
    result = check(stack, "rms_norm", torch.ones(37, 72), (), eps=3, form=Form(layout="tile", padding=1))
    assert torch.equal(result.values, torch.full((37, 72), 0.5))


def test_the_sample_variance(stack):
    values = offset_noise(33, 2)
    for correction in (0, 1, 0.5):
        check(stack, "row_variance", values, correction=correction)


@pytest.mark.full
@pytest.mark.parametrize("op", ["layer_norm", "rms_norm"])
def test_norms_at_any_scale_and_eps(stack, op):
    for scale, eps in itertools.product((1e-9, 1e-3, 1, 1e6, 1e12), (0, 1e-5)):
        if scale**2 * 100 > eps:
            check(stack, op, offset_noise(33, 72) * scale, eps=eps)


def test_a_maximum_of_negative_numbers_ignores_zeros_in_the_padding(stack):
    values = torch.tensor([[-1.0] * 4, [-200.0] * 4, [-math.inf, 0, -1e9, 0]])
    result = check(stack, "softmax", values, form=Form(layout="tile", padding=0))
    assert result.values.tolist() == [[0.25] * 4, [0.25] * 4, [0, 0.5, 0, 0.5]]


@pytest.mark.parametrize("shape", [(32, 8192), (1, 131072)])
def test_wide_softmax_rows_sum_to_one(stack, shape):
    for values in (offset_noise(*shape), offset_noise(*shape) * 4 + 100):
        result = check(stack, "softmax", values)
        assert (result.values.sum(-1) - 1).abs().max() <= 0.01


def test_layer_norm_on_a_wide_row(stack):
    check(stack, "layer_norm", offset_noise(32, 8192))


@pytest.mark.parametrize(
    ("op", "shape", "options", "message"),
    [
        *((op, (), {}, f"{op} needs an input with at least one dimension") for op in OPS),
        ("layer_norm", (4, 8), {"weight": torch.ones(7)}, r"weight of shape \[8\] .* not \[7\]"),
        ("layer_norm", (4, 8), {"bias": torch.ones(2, 8)}, r"bias of shape \[8\] .* not \[2, 8\]"),
        ("rms_norm", (4, 8), {"weight": torch.ones(9)}, r"weight of shape \[8\] .* not \[9\]"),
        ("layer_norm", (4, 8), {"eps": -1e-5}, "eps that is finite and not negative, not -1e-05"),
        ("rms_norm", (4, 8), {"eps": -1}, "eps that is finite and not negative, not -1"),
        ("rms_norm", (4, 8), {"eps": math.nan}, "eps"),
        ("layer_norm", (4, 8), {"normalized_shape": (2, 8)}, r"the last sizes of \[4, 8\], not \[2, 8\]"),
        ("layer_norm", (4, 8), {"normalized_shape": (1, 4, 8)}, r"the last sizes of \[4, 8\], not \[1, 4, 8\]"),
        ("rms_norm", (4, 8), {"normalized_shape": ()}, r"the last sizes of \[4, 8\], not \[\]"),
        ("rms_norm", (4, 8), {"normalized_shape": (4, 8), "weight": torch.ones(8, 4)}, r"\[4, 8\], not \[8, 4\]"),
        ("row_variance", (4, 1), {"correction": 1}, "correction below the row length 1, not 1"),
        ("softmax", (4, 8), {"dim": 2}, "dim must be from -2 to 1, not 2"),
        ("softmax", (4, 8), {"dtype": torch.int32}, "floating-point dtype, not int32"),
        ("softmax", (4, 8), {"precision": "high"}, "precision must be one of 'exact', 'fast'"),
        ("row_variance", (4, 8), {"dim": (1, -1)}, "dim names axis 1 twice"),
        ("row_variance", (4, 8), {"dim": ()}, "at least one dim"),
    ],
)
def test_bad_arguments_get_a_clear_error(op, shape, options, message):
    with pytest.raises(ValueError, match=message):
        getattr(sluice, op)(torch.ones(shape), **options)


def test_the_other_names(stack):
    stack.check("centralize_w_rm", offset_noise(32, 64), within=ROWS)
    stack.check("row_mean_sub_square_reduce", offset_noise(33, 2), within=ROWS)


def test_the_manual():
    # [manual]
    x, weight = torch.randn(2, 37, 72, dtype=torch.bfloat16), torch.ones(72)
    normal = sluice.layer_norm(x, weight=weight, eps=1e-6)
    variance = sluice.row_variance(normal)  # 2 x 37 x 1
    # [/manual]
    torch.testing.assert_close(variance.float(), torch.ones(2, 37, 1), rtol=1e-2, atol=1e-2)
