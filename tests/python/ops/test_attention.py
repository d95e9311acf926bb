"""scaled_dot_product_attention against PyTorch."""

import math
import random

import pytest
import sluice
import torch
from harness import ATTENTION, Form, offset_noise

OP = "scaled_dot_product_attention"
TILES = Form(layout="tile")


def noise(*shape, seed):
    return torch.randn(shape, generator=torch.Generator().manual_seed(seed))


def tensors(query, key, width=None):
    """The scores are peaked and the values differ along the keys, so that no mean of them would pass."""
    values = offset_noise(*key[:-1], width or key[-1], seed=2) + torch.linspace(-1, 3, key[-2])[:, None]
    return 2 * noise(*query, seed=0), noise(*key, seed=1), values


def check(stack, query, key, width=None, form=TILES, others=TILES, **options):
    q, k, v = tensors(query, key, width)
    return stack.check(OP, q, stack.put(k, others), stack.put(v, others), form=form, within=ATTENTION, **options)


def hiding(*shape):
    return torch.zeros(shape).masked_fill(noise(*shape, seed=3) > 0, -math.inf)


@pytest.mark.small
def test_a_few_causal_rows(stack):
    check(stack, (1, 35, 24), (1, 35, 24), is_causal=True, cores=1)


@pytest.mark.small
@pytest.mark.stacks("ttnn")
def test_two_cores_split_the_keys_of_a_token(stack):
    check(stack, (1, 1, 8), (1, 130, 8), cores=2)


@pytest.mark.parametrize(
    ("query", "key", "options"),
    [
        ((2, 4, 300, 40), (2, 2, 300, 40), {"is_causal": True, "enable_gqa": True, "width": 70}),
        ((1, 2, 70, 64), (1, 2, 4096, 64), {"cores": 2}),
        ((1, 9, 1, 64), (1, 3, 4096, 64), {"enable_gqa": True, "key_count": 4001}),
    ],
)
def test_ragged_shapes_with_nan_in_the_padding(stack, query, key, options):
    check(stack, query, key, **options)


def test_a_mask_that_hides_whole_blocks_and_whole_rows(stack):
    mask = hiding(2, 1, 70, 900) + noise(2, 1, 70, 900, seed=4)
    mask[0, 0, :5, :700] = mask[1, 0, 7] = -math.inf
    mask[1, 0, 9] = torch.finfo(torch.bfloat16).min
    result = check(stack, (2, 2, 70, 40), (2, 2, 900, 40), attn_mask=stack.put(mask, TILES), cores=3)
    assert not result.values[1, :, 7].any()


def test_a_mask_of_booleans():
    q, k, v = (each.bfloat16() for each in tensors((2, 2, 3, 16), (2, 1, 200, 16)))
    for mask in (hiding(2, 1, 1, 200) == 0, (hiding(2, 1, 1, 200) == 0).numpy()):
        expected = sluice.golden.scaled_dot_product_attention(q, k, v, mask)
        torch.testing.assert_close(getattr(sluice, OP)(q, k, v, mask).float(), expected, rtol=2e-2, atol=2e-2)


def test_one_token_after_another(stack):
    for keys in (1, 2, 31, 32, 33, 128, 129, 1000, 2049):
        check(stack, (2, 4, 1, 64), (2, 2, keys, 64), attn_mask=noise(2, 1, 1, keys, seed=4), enable_gqa=True)


@pytest.mark.full
@pytest.mark.parametrize(
    ("query", "key", "options"),
    [
        ((1, 1), (1, 1), {"rejects": ("zeros",)}),
        ((1, 64), (4096, 64), {}),
        ((1, 64), (4096, 64), {"cores": 1}),
        ((1, 2, 1, 64), (1, 2, 50, 64), {"is_causal": True}),
        ((1, 2, 300, 64), (1, 2, 45, 64), {"is_causal": True}),
        ((1, 2, 45, 64), (1, 2, 300, 64), {"is_causal": True}),
        ((1, 1, 4096, 64), (1, 1, 4096, 64), {"is_causal": True}),
        ((1, 1, 1000, 128), (1, 1, 1000, 128), {"is_causal": True, "cores": 2}),
        ((1, 2, 256, 64), (1, 2, 256, 64), {}),
        ((1, 1, 100, 64), (1, 1, 3000, 64), {}),
        ((3, 1, 2, 40, 8), (2, 1, 50, 8), {}),
        ((2, 8, 5, 80), (2, 2, 333, 80), {"enable_gqa": True}),
        ((80, 2, 1, 32), (80, 1, 300, 32), {}),
        ((1, 1, 70, 576), (1, 1, 300, 576), {"width": 512}),
        *(((2, 70, 40), (2, 300, 40), {"scale": scale}) for scale in (0, -0.1, 0.3, 1e-30)),
    ],
)
def test_every_kind_of_shape(stack, query, key, options):
    check(stack, query, key, **options)


@pytest.mark.full
@pytest.mark.parametrize("shape", [(300,), (70, 300), (70, 1), (1, 1), (2, 1, 1, 300), (3, 70, 300), (2, 3, 70, 300)])
@pytest.mark.parametrize("is_causal", [False, True])
def test_every_kind_of_mask(stack, shape, is_causal):
    mask = noise(*shape, seed=4) + (hiding(*shape) if shape[-1] > 1 else 0)
    check(stack, (2, 3, 70, 40), (2, 3, 300, 40), attn_mask=mask, is_causal=is_causal, cores=5)


@pytest.mark.full
@pytest.mark.parametrize("memory", ["dram", "width"])
def test_a_cache_whose_unused_end_holds_nan(stack, memory):
    q, k, v = tensors((1, 4, 1, 64), (1, 2, 1024, 64))
    mask = hiding(1, 4, 1, 1024)
    mask[..., :300] = -math.inf
    k[..., 555:, :] = v[..., 555:, :] = mask[..., 555:] = math.nan
    mask = stack.put(mask, Form(layout="tile", memory=memory))
    stack.check(OP, q, k, v, mask, enable_gqa=True, key_count=555, form=TILES, within=ATTENTION)


@pytest.mark.full
@pytest.mark.parametrize(
    ("form", "others"),
    [
        (Form(), Form()),
        (Form("float32", "tile"), Form("float32", "tile")),
        (Form("bfloat8_b", "tile", padding=0), Form("bfloat8_b", "tile", padding=0)),
        (TILES, Form("bfloat4_b", "tile", padding=0)),
        (Form(layout="tile", memory="height"), Form(layout="tile", memory="block")),
        (Form(memory="width"), Form(layout="tile", memory="l1")),
    ],
)
@pytest.mark.parametrize("rows", [1, 70])
def test_every_form(stack, form, others, rows):
    result = check(stack, (1, 4, rows, 40), (1, 2, 300, 40), form=form, others=others, enable_gqa=True)
    assert (result.dtype, result.layout) == (form.dtype, form.layout)


@pytest.mark.full
@pytest.mark.parametrize(
    ("rows", "keys"),
    [
        (1, 2**17),
        *(pytest.param(*case, marks=pytest.mark.stacks("emulator")) for case in ((40, 2**17), (40, 2**19), (1, 2**19))),
    ],
)
def test_old_keys_do_not_fade_on_a_core_that_meets_many(stack, rows, keys):
    check(stack, (rows, 32), (keys, 32), cores=1)


@pytest.mark.full
@pytest.mark.parametrize("seed", range(20))
def test_random_shapes(stack, seed):
    draw = random.Random(seed)
    rows, keys, width = (max(1, int(2 ** draw.uniform(-1, most))) for most in (9, 11, 7))
    heads, group = draw.randint(1, 3), draw.randint(1, 3)
    options = {"is_causal": draw.random() < 0.4, "cores": draw.choice([None, draw.randint(1, 60)])}
    mask = hiding(rows, keys) if draw.random() < 0.3 and keys > 8 else None
    query, key = (heads * group, rows, width), (heads, keys, width)
    check(stack, query, key, attn_mask=mask, enable_gqa=True, rejects=("zeros",), **options)


QUERY, KEY = (2, 4, 5, 8), (2, 4, 7, 8)


@pytest.mark.parametrize(
    ("shapes", "options", "message"),
    [
        ([(8,), KEY, KEY], {}, r"at least two dimensions, and got query \[8\]"),
        ([QUERY, (2, 4, 7, 9), KEY], {}, "a query has 8 elements, and a key 9"),
        ([QUERY, KEY, (2, 4, 6, 8)], {}, "there are 7 keys and 6 values"),
        ([QUERY, (3, 4, 7, 8), KEY], {}, r"query \[2, 4, 5, 8\], key \[3, 4, 7, 8\] .* do not broadcast$"),
        ([QUERY, (2, 2, 7, 8), (2, 2, 7, 8)], {}, "For grouped heads, set enable_gqa"),
        ([QUERY, (2, 3, 7, 8), KEY], {"enable_gqa": True}, "3 heads do not divide the 4 of the query"),
        ([QUERY, KEY, KEY, (7, 5)], {}, r"attn_mask that broadcasts to .* \[2, 4, 5, 7\], not \[7, 5\]"),
        ([QUERY, KEY, KEY, (3, 2, 4, 5, 7)], {}, r"\[2, 4, 5, 7\], not \[3, 2, 4, 5, 7\]"),
        ([QUERY, KEY, KEY], {"attn_mask": torch.ones(5, 7, dtype=torch.int32)}, "floating-point numbers, not int32"),
        ([QUERY, KEY, KEY], {"key_count": 8}, "key_count from 1 to the 7 keys, not 8"),
        ([QUERY, KEY, KEY], {"scale": math.nan}, "finite scale, not nan"),
        ([QUERY, KEY, KEY], {"dropout_p": 0.1}, "dropout_p must be 0, not 0.1"),
        ([(1, 2**15)] * 3, {}, "bytes of each core's L1 for heads of 32768 and 32768 elements"),
    ],
)
def test_bad_arguments_get_a_clear_error(shapes, options, message):
    with pytest.raises(ValueError, match=message):
        getattr(sluice, OP)(*map(torch.ones, shapes), **options)


def test_the_manual():
    # [manual]
    query = torch.randn(1, 4, 35, 24, dtype=torch.bfloat16)
    key, value = torch.randn(2, 1, 2, 35, 24, dtype=torch.bfloat16)
    attended = sluice.scaled_dot_product_attention(query, key, value, is_causal=True, enable_gqa=True)
    # [/manual]
    expected = sluice.golden.scaled_dot_product_attention(query, key, value, is_causal=True, enable_gqa=True)
    torch.testing.assert_close(attended.float(), expected, rtol=2e-2, atol=2e-2)
