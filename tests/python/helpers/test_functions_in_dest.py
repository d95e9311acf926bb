"""The members of `DestTile`, a user's own function, and the transposes."""

import pytest
import torch
from harness import ARITHMETIC, EXACT, Form, Tolerance, offset_noise, postfix

TILES = Form(layout="tile")
COMPARISONS = list(postfix.COMPARISONS)
# In the order of MemberKernels::each.
MEMBERS = [
    *(f"x {name}" for name in ("exp", "gelu", "silu", "sigmoid", "tanh", "erf", "relu", "neg")),
    *("x 4 /", "x 0.75 minimum", "x -0.5 maximum 0.75 minimum"),
    *(f"x 0.75 {word}" for word in COMPARISONS),
    *(f"x y {word}" for word in (*COMPARISONS, "minimum", "maximum", "/", "-")),
    *("x y z where", "x relu 0.75 minimum"),
]
CLOSE = Tolerance(1e-5, 1e-3, tf32=False)


def check_members(stack, tiles, first, count, fp32_dest=True):
    def golden(x, *_):
        return torch.stack(postfix.values_of(" ".join(MEMBERS[first : first + count]), x)).float()

    within = CLOSE if fp32_dest else ARITHMETIC
    stack.check("members", tiles, first, count, fp32_dest, form=TILES, within=within, golden=golden, rejects=("zeros",))


def three_tiles():
    """Many elements of the first equal 0, 0.75 or their partner in the second, which is never zero."""
    tiles = offset_noise(3, 32, 32) * 2
    tiles[:2, :8] = (tiles[:2, :8] * 2).round() / 4
    tiles[1] = torch.where(tiles[1] == 0, 0.25, tiles[1])
    return tiles


@pytest.mark.parametrize("fp32_dest", [True, False])
@pytest.mark.parametrize(("first", "count"), [(0, 6), (6, 11), (17, 12)])
def test_members(stack, first, count, fp32_dest):
    check_members(stack, three_tiles(), first, count, fp32_dest)


@pytest.mark.small
def test_a_few_members(stack):
    check_members(stack, three_tiles(), 25, 4)


def test_activations_far_from_zero(stack):
    far = torch.tensor([0.0, 1e-30, 1e-6, 1e-3, 0.1, 1, 3, 5, 9, 20, 60, 88, 100, 1e4, 1e20, 3e38])
    check_members(stack, torch.cat([far, -far]).expand(3, 32, 32), 1, 5)


def test_the_fast_exponential_over_its_whole_range(stack):
    powers = torch.cat([torch.linspace(-170, 168, 1020), torch.tensor([0, -1e30, -3e38, -torch.inf])]).reshape(32, 32)
    options = {"form": TILES, "within": Tolerance(2**-122, 5e-3, tf32=False), "rejects": ("zeros",)}
    stack.check("members", powers.expand(3, 32, 32), 29, 1, True, golden=lambda x, *_: (0.75 * x[:1]).exp2(), **options)


def check_one(stack, member, tiles, golden, within):
    options = {"form": TILES, "within": within, "rejects": ("zeros",)}
    stack.check("members", tiles, member, 1, True, golden=lambda x, *_: golden(x[:1], x[1:2]), **options)


@pytest.mark.parametrize(("member", "error"), [(0, 5e-6), (30, 2**-12)], ids=["Exp", "ShortExp"])
def test_the_exponentials_over_their_whole_range(stack, member, error):
    powers = torch.cat([torch.linspace(-100, 88, 1019), torch.tensor([0, 89, 3e38, -3e38, -torch.inf])]).reshape(32, 32)
    check_one(stack, member, powers.expand(3, 32, 32), lambda x, _: x.exp(), Tolerance(2**-124, error, tf32=False))


@pytest.mark.parametrize(("member", "golden"), [(31, lambda x, _: 1 / x), (25, torch.div)], ids=["reciprocal", "div"])
def test_quotients_of_every_size(stack, member, golden):
    sizes = torch.logspace(-18, 18, 510)
    x = torch.cat([sizes, -sizes, torch.tensor([0, torch.inf, -torch.inf, 1])])
    tiles = torch.stack([x, x.roll(300), x]).reshape(3, 32, 32)
    check_one(stack, member, tiles, golden, Tolerance(0, 5e-7, tf32=False))


def test_a_maximum_keeps_a_nan_of_either_sign_in_any_place(stack):
    tiles = three_tiles().bfloat16()
    bits = tiles.view(torch.int16)[1].flatten()
    bits[::5], bits[::7] = 0x7FC0, -0x40
    check_one(stack, 32, tiles, torch.maximum, EXACT)


@pytest.mark.parametrize("rows_are_even", [False, True], ids=["column 0", "all columns"])
def test_functions_of_one_value_a_row(stack, rows_are_even):
    tiles = three_tiles().bfloat16().float()
    columns = 32 if rows_are_even else 1
    x, y, _ = tiles = tiles[..., :1].expand(3, 32, 32) if rows_are_even else tiles
    larger = (x + y).maximum(y)
    expected = [(x.abs() + 0.75).rsqrt().log(), -2 / x.clamp(min=0.75).sqrt(), (-larger / 2).exp2(), x + x.maximum(y)]
    actual = stack.run("members", tiles, 33, 4, True, form=TILES).values
    torch.testing.assert_close(actual[..., :columns], torch.stack(expected)[..., :columns], rtol=5e-3, atol=1e-5)


def check_transposes(stack, rows, inner, cols, layout):
    a, b = offset_noise(rows, inner), stack.put(offset_noise(cols, inner, seed=1) / 8, TILES)
    within = (EXACT, ARITHMETIC)
    stack.check("transposes", a, b, layout, form=TILES, within=within, golden=lambda a, b, _: (b.T, a @ b.T))


@pytest.mark.small
def test_transposes(stack):
    check_transposes(stack, 32, 64, 64, "tile")


@pytest.mark.parametrize("layout", ["tile", "row_major"])
def test_transposes_of_more_tiles_than_dest_holds(stack, layout):
    check_transposes(stack, 64, 96, 192, layout)
