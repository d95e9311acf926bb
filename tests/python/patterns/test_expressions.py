"""`Elementwise` and `RowWise` against PyTorch, on expressions that are given as text."""

import random

import pytest
import sluice
import sluice_test_ops
import torch
from harness import ARITHMETIC, Form, Tolerance, offset_noise, postfix
from harness.compare import compare
from sluice._memory import plain_memory

TILES = Form(layout="tile")


def check(stack, text, x, *others, form=Form(), forms=(), **options):  # noqa: B008 - it is frozen
    """`forms` are those of the other tensors, which otherwise lie as the first does."""
    forms = [*forms, *[Form(form.dtype, form.layout, padding=form.padding)] * len(others)]
    tensors = {name: stack.put(other, each) for name, other, each in zip("yz", others, forms, strict=False)}
    op = "evaluate" if len(postfix.values_of(text, [x, *others])) == 1 else "evaluate_three"
    options |= {"form": form, "within": ARITHMETIC, "golden": postfix.golden}
    return stack.check(op, x, text, **{"rejects": ("zeros",), **tensors, **options})


def noise(*shapes):
    return [offset_noise(*shape, seed=seed) if shape else torch.tensor(1.5) for seed, shape in enumerate(shapes)]


@pytest.mark.small
@pytest.mark.parametrize("precision", ["exact", "fast"])
def test_each_kind_of_broadcast(stack, precision):
    check(stack, "x y > x z * y where", *noise((3, 40), (3, 1), (40,)), precision=precision)


@pytest.mark.parametrize(
    "words", [("exp", "erf", "square"), ("sigmoid", "silu", "clamp"), ("relu", "neg", "gelu"), ("abs", "tanh", "own")]
)
def test_functions_of_any_number(stack, words):
    check(stack, " ".join(f"x {word}" for word in words), offset_noise(5, 40))


@pytest.mark.parametrize("words", [("log", "reciprocal", "sqrt"), ("rsqrt", "pow0.75", "pow-2")])
def test_functions_of_positive_numbers(stack, words):
    check(stack, " ".join(f"x {word}" for word in words), offset_noise(5, 40).abs() + 0.1)


@pytest.mark.parametrize("words", [("log", "reciprocal", "sqrt"), ("rsqrt", "pow0.75", "exp")], ids="-".join)
def test_functions_over_all_of_float32(stack, words):
    stack.skip_unless_it_is_exact()
    edges = torch.tensor([0, 1, 25, 1.0001, 0.9999, 87, 88.7, 89, 200, torch.inf, torch.nan])
    sizes = torch.cat([edges, torch.logspace(-37, 37, 290), torch.linspace(0.01, 86, 211)])
    x, text = torch.stack([sizes, -sizes]), " ".join(f"x {word}" for word in words)
    results = stack.run("evaluate_three", x, text, form=Form("float32", "tile"))
    for word, result, expected in zip(words, results, postfix.golden(x, text), strict=True):
        within = Tolerance(2e-38, 1e-5 if word == "pow0.75" else 1e-6, tf32=False)
        assert not compare(result.values, expected, within, "float32").fault, word


@pytest.mark.small
def test_exponentials_keep_their_digits_far_from_zero(stack):
    """Only a simulator runs the vector unit's own programs, and a rounding in those grows with the power."""
    stack.skip_unless_it_is_exact()
    x, text = torch.linspace(-70, 88.72, 2048).reshape(32, 64), "x exp x sigmoid x silu"
    results = stack.run("evaluate_three", x, text, form=Form("float32", "tile"))
    for result, expected in zip(results, postfix.golden(x, text), strict=True):
        assert not compare(result.values, expected, Tolerance(0, 7e-7, tf32=False), "float32").fault


@pytest.mark.parametrize(
    "word", [pytest.param(word, marks=[pytest.mark.full] * (word not in "-<")) for word in postfix.OF_TWO]
)
def test_tensors_and_numbers_on_either_side(stack, word):
    x, y = (each.round() + 0.5 for each in noise((5, 40), (5, 40)))
    check(stack, f"x y {word} x 0.5 {word} 0.5 y {word}", x, y)


BROADCASTS = [
    ((2, 3, 37, 72), (3, 1, 72), (2, 1, 37, 1)),
    ((37, 1), (72,), ()),
    ((72,), (2, 37, 72), (2, 1, 1)),
    ((), (), ()),
    ((5, 1, 40), (1, 33, 40), (5, 33, 1)),
    ((2, 1, 3, 1, 33, 40), (2, 1, 2, 33, 40), (1, 1)),
    ((70, 1), (70, 1), (1,)),
    ((1, 1, 1000), (3, 1, 1000), (3, 1, 1)),
    ((1, 40), (40,), (1, 1, 1)),
]


@pytest.mark.parametrize(
    ("shapes", "layout"),
    [
        pytest.param(shapes, layout, id=f"{shapes}-{layout}", marks=[pytest.mark.full] * (2 * i + j not in (1, 2, 5)))
        for i, shapes in enumerate(BROADCASTS)
        for j, layout in enumerate(("row_major", "tile"))
    ],
)
def test_broadcasting(stack, shapes, layout):
    check(stack, "x y - z * y maximum", *noise(*shapes), form=Form(layout=layout))


def test_each_tensor_lies_in_its_own_way(stack):
    forms = [Form("float32", memory="width"), Form("bfloat8_b", "tile", "l1", padding=0)]
    result = check(stack, "x y * z +", *noise(*[(2, 37, 72)] * 3), form=Form("bfloat16", "tile", "height"), forms=forms)
    assert (result.dtype, result.layout) == ("float32", "tile")


@pytest.mark.parametrize("width", [pytest.param(72, marks=pytest.mark.full), 24001])
def test_three_results_of_two_shapes(stack, width):
    check(stack, "x y + x y + mean x x max - y *", *noise((33, width), (width,)), rows=True, cores=1)


@pytest.mark.parametrize("form", [Form(), pytest.param(TILES, marks=pytest.mark.full)], ids=str)
@pytest.mark.parametrize("width", [72, pytest.param(24001, marks=pytest.mark.full)])
def test_in_place(stack, form, width):
    x, y = noise((33, width), (33, width))
    placed = stack.put(x, form)
    stack.check(
        "evaluate", placed, "y x x mean - +", stack.put(y, form), rows=True, in_place=True, cores=1,
        within=ARITHMETIC, golden=postfix.golden,
    )  # fmt: skip
    assert not torch.equal(stack.get(placed).values, x.bfloat16().float())


def test_padding_does_not_take_the_digits_of_a_shared_exponent(stack):
    x = offset_noise(5, 37).abs() + 100
    check(stack, "x reciprocal 100 *", x, form=Form("bfloat8_b", "tile", padding=0))


@pytest.mark.parametrize("width", [40, 24001])
def test_clang_compiles_the_kernels_too(width, monkeypatch):
    monkeypatch.setenv("SLUICE_CXX", "clang++")
    x, text = offset_noise(3, width).bfloat16().float(), "x x mean - x x max - tanh maximum"
    result = sluice_test_ops.evaluate(sluice.Tensor(x, sluice.Device(), dtype="bfloat16"), text, rows=True)
    torch.testing.assert_close(torch.from_numpy(result.numpy()), postfix.golden(x, text)[0], rtol=1e-2, atol=1e-2)


def test_a_new_number_compiles_nothing():
    def kernel(text):
        spec = ((5, 40), "bfloat16", "tile", plain_memory(sluice.MemoryConfig()))
        call = sluice._core.Call(sluice_test_ops.evaluate._op, [spec, text, None, None, False, False, "exact"], None, 1)
        plan = sluice._core.CallCache().plan(call, ("wormhole", (1,), (1,), 2**20, True, 12), 2**20)
        return plan["programs"][0]["kernels"][0]

    first, second = kernel("x 2 * 3 +"), kernel("x 5 * 7 +")
    assert {field for field in first if first[field] != second[field]} == {"args"}


@pytest.mark.parametrize(
    ("shapes", "text", "options", "message"),
    [
        (((4, 8), (3, 8)), "x y +", {}, r"cannot broadcast the shapes \[4, 8\] and \[3, 8\]"),
        (((), ()), "x y + sum", {"rows": True}, "at least one dimension"),
        (((8,), (4, 8)), "x y +", {"in_place": True}, r"result of shape \[4, 8\] into a tensor of shape \[8\]"),
        (((4, 8), (4, 8)), "x" + " y + tanh" * 50, {}, "more than 48 calls of vector functions: split it"),
        (((4, 8), (4, 8)), "x" + " y + tanh" * 50, {"precision": "fast"}, "more than 40 steps: split it"),
        (((4, 8), (4, 8)), "x" + "".join(f" {i + 2} + tanh" for i in range(17)), {}, "more than 16 numbers"),
    ],
)
def test_bad_calls_get_a_clear_error(shapes, text, options, message):
    x, y = noise(*shapes)
    with pytest.raises(ValueError, match=message):
        sluice_test_ops.evaluate(x, text, y, **options)


def test_integers_are_refused():
    with pytest.raises(ValueError, match="evaluate needs a floating-point input, not int32"):
        sluice_test_ops.evaluate(sluice.Tensor(torch.ones(4, 8, dtype=torch.int32), dtype="int32"), "x exp")


def random_form(draw):
    dtype = draw.choice(("bfloat16", "bfloat16", "float32"))
    return Form(dtype, draw.choice(("row_major", "tile")), draw.choice(("dram", "dram", "l1", "height", "block")))


def random_case(seed):
    draw = random.Random(seed)
    rows, count = draw.random() < 0.6, draw.randint(1, 3)
    width = draw.choice((1, 5, 40, 64, 300, 1100, 3000, 9000))
    shape = (*draw.choice(((), (2,), (2, 3)) if width < 1000 else ((),)), draw.choice((1, 3, 33, 64)), width)
    shapes = [shape] + [tuple(draw.choice((size, size, 1)) for size in shape) for _ in range(count - 1)]
    draw.shuffle(shapes)
    tensors = [each.bfloat16().float() for each in noise(*shapes)]
    forms = [random_form(draw) if width < 1000 else Form(layout=random_form(draw).layout) for _ in tensors]
    results = draw.choice((1, 1, 3))
    while True:
        text = " ".join(postfix.random_text(draw, count, rows, 3 if results == 1 else 2) for _ in range(results))
        if len(text.split()) <= 30 and postfix.is_well_conditioned(text, tensors):
            return text, tensors, {"form": forms[0], "forms": forms[1:], "rows": rows, "cores": draw.choice((1, 3))}


@pytest.mark.parametrize("seed", [pytest.param(seed, marks=[pytest.mark.full] * (seed >= 6)) for seed in range(300)])
def test_a_random_expression(stack, seed):
    precision = ("exact", "fast")[seed % 2]
    text, tensors, options = random_case(seed + 1000 * (stack.arch == "blackhole"))
    print(text, [list(tensor.shape) for tensor in tensors], options)
    check(stack, text, *tensors, rejects=(), precision=precision, **options)
