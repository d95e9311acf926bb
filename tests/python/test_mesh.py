"""Ops on a mesh of chips. They need --mesh: on ttsim, on cards, or under `sluice run --mesh`."""

import pytest
import sluice
import sluice_test_ops
import torch
from harness import ARITHMETIC, ATTENTION, EVERY_OP, EXACT, ROWS, SOFTMAX, Form, offset_noise, small_call
from harness.compare import compare

pytestmark = [pytest.mark.stacks("ttnn"), pytest.mark.mesh]
TILES = Form(layout="tile")
full = pytest.mark.full


def noise(*shape):
    return (offset_noise(*shape, seed=sum(shape)) / 2).bfloat16().float()


def spread(stack, values, dim, form=TILES):
    mapper = None if dim is None else stack.ttnn.ShardTensorToMesh(stack.device, dim)
    return stack.put(values, form, mapper)


def parts_of(stack, tensor):
    ttnn = stack.ttnn
    return [ttnn.to_torch(ttnn.from_device(part)).float() for part in ttnn.get_device_tensors(tensor)]


def cuts_of(tensor):
    return [getattr(placement, "dim", None) for placement in tensor.tensor_topology().placements()]


def assert_joins_to(stack, result, dim, reference, within):
    assert cuts_of(result) == [dim % reference.dim()]
    assert compare(torch.cat(parts_of(stack, result), dim), reference, within, "bfloat16").fault is None


@pytest.mark.parametrize("op", [pytest.param(op, marks=() if op == "layer_norm" else full) for op in EVERY_OP])
def test_every_op_on_replicated_tensors(stack, op):
    input, arguments, checks = small_call(op)
    stack.check(op, input, **arguments, **checks)  # the stack compares the chips with each other
    assert set(cuts_of(getattr(sluice, op)(stack.put(input), **arguments))) == {None}


@pytest.mark.parametrize("op", [pytest.param(op, marks=() if op == "max_pool2d" else full) for op in EVERY_OP])
def test_every_op_on_a_sharded_batch(stack, op):
    input, arguments, checks = small_call(op)
    chips = stack.device.get_num_devices()
    whole = noise(chips * input.shape[0], *input.shape[1:]) if input.dim() > 2 else noise(chips, *input.shape)
    placed = {name: value.bfloat16().float() if torch.is_tensor(value) else value for name, value in arguments.items()}
    plain = {name: value for name, value in placed.items() if name != "memory_config"}
    if plain.pop("seed", None):
        plain["random_samples"] = torch.rand(chips, whole.shape[-1], 2, generator=torch.Generator().manual_seed(0))
        placed = plain | {"random_samples": spread(stack, plain["random_samples"], 0, Form("float32"))}
    result = getattr(sluice, op)(spread(stack, whole, 0, Form()), **placed)
    assert_joins_to(stack, result, 0, getattr(sluice.golden, op)(whole, **plain), checks["within"])


QKV = {"query": ((1, 8, 32, 32), 1), "key": ((1, 4, 40, 32), 1), "value": ((1, 4, 40, 32), 1)}


# The op, each tensor's shape and sharded dim, the other arguments, and the result's sharded dim.
@pytest.mark.parametrize(
    ("op", "tensors", "options", "dim"),
    [
        ("rms_norm", {"input": ((2, 64, 40), -2), "weight": ((40,), None)}, {}, 1),
        ("linear", {"input": ((32, 64), None), "weight": ((128, 64), 0), "bias": ((128,), 0)}, {}, 1),
        ("matmul", {"input": ((2, 32, 64), None), "other": ((64, 128), 1)}, {"activation": "relu"}, 2),
        ("scaled_dot_product_attention", QKV, {"is_causal": True, "enable_gqa": True}, 1),
        *(
            pytest.param(*case, marks=full)
            for case in [
                ("softmax", {"input": ((4, 6, 8), 2)}, {"dim": 1}, 2),
                ("row_variance", {"input": ((4, 6, 8), 1)}, {"dim": (0, 2)}, 1),
                ("to_layout", {"input": ((4, 64), 1)}, {"layout": "row_major"}, 1),
                ("matmul", {"input": ((64, 64), 0), "other": ((64,), None)}, {}, 0),
                ("matmul", {"input": ((1, 8, 64), None), "other": ((4, 64, 8), 0)}, {}, 0),
                ("avg_pool2d", {"input": ((1, 4, 4, 16), 3)}, {"kernel_size": 2}, 3),
                ("multi_scale_pool2d", {"input": ((16, 4, 4), 0)}, {"scales": (1, 2), "channels_first": True}, 0),
                ("interpolate", {"input": ((1, 8, 3, 3), 1)}, {"scale_factor": 2, "channels_first": True}, 1),
                ("depthwise_conv2d", {"input": ((1, 4, 4, 16), 3), "weight": ((32, 1, 2, 2), 0)}, {}, 3),
                (
                    "separable_conv2d",
                    {
                        "input": ((1, 4, 4, 8), None),
                        "depthwise_weight": ((8, 1, 2, 2), None),
                        "pointwise_weight": ((8, 8, 1, 1), 0),
                    },
                    {},
                    3,
                ),
                (
                    "scaled_dot_product_attention",
                    {"query": ((64, 32), 0), "key": ((40, 32), None), "value": ((40, 32), None)},
                    {},
                    0,
                ),
            ]
        ),
    ],
)
def test_the_parts_join_to_pytorchs_result(stack, op, tensors, options, dim):
    whole = {name: noise(*shape) + index / 4 for index, (name, (shape, _)) in enumerate(tensors.items())}
    whole = {name: values.bfloat16().float() for name, values in whole.items()}
    placed = {name: spread(stack, whole[name], cut) for name, (_, cut) in tensors.items()}
    within = {"softmax": SOFTMAX, "scaled_dot_product_attention": ATTENTION, "to_layout": EXACT}.get(op, ARITHMETIC)
    result = getattr(sluice, op)(**placed, **options)
    assert_joins_to(stack, result, dim, getattr(sluice.golden, op)(**whole, **options), within)
    assert [cuts_of(placed[name]) for name in tensors] == [[cut] for _, cut in tensors.values()]


def test_a_weight_that_is_split_by_rows_gives_parts_of_the_sum(stack):
    """TT-NN's all_reduce needs the fabric, so the host adds them."""
    a, b = noise(32, 128), noise(128, 64) / 8
    parts = sluice.matmul(spread(stack, a, 1, Form("float32", "tile")), spread(stack, b, 0))
    assert compare(sum(parts_of(stack, parts)), a @ b, ARITHMETIC, "float32").fault is None
    with pytest.raises(ValueError, match=r"ttnn\.all_reduce\(input\)"):
        sluice.layer_norm(parts)


@pytest.mark.parametrize("family", ["experimental", pytest.param("transformer", marks=full)])
def test_tensor_parallel_attention_needs_only_the_import(stack, family):
    """Each chip has two heads. The fused weight holds each chip's queries, keys and values side by side."""
    ttnn, chips = sluice.ttnn, stack.device.get_num_devices()
    x, fused, out = noise(1, 32, 64) / 2, noise(64, chips * 192) / 4, noise(chips * 64, 64) / 8
    placed = spread(stack, x[None] if family == "experimental" else x, None)
    projected = ttnn.linear(placed, spread(stack, fused, 1))
    if family == "experimental":
        heads = ttnn.experimental.nlp_create_qkv_heads(projected, num_heads=2, transpose_k_heads=False)
    else:
        heads = ttnn.transformer.split_query_key_value_and_split_heads(projected, num_heads=2, transpose_key=False)
    join = ttnn.experimental.nlp_concat_heads if family == "experimental" else ttnn.transformer.concatenate_heads
    parts = ttnn.linear(join(ttnn.transformer.scaled_dot_product_attention(*heads)), spread(stack, out, 0))
    q, k, v = (x @ fused).reshape(32, chips, 3, 2, 32).permute(2, 1, 3, 0, 4)
    attended = torch.nn.functional.scaled_dot_product_attention(q, k, v, is_causal=True)
    reference = attended.permute(2, 0, 1, 3).flatten(1) @ out
    assert compare(sum(parts_of(stack, parts)).reshape(32, 64), reference, ATTENTION, "bfloat16").fault is None


def test_a_pattern_needs_no_word_from_its_author(stack):
    """Each axis of the mesh is split by itself, and a result in place keeps its topology."""
    ttnn, rows, columns = stack.ttnn, *stack.device.shape
    x, residual, weight = noise(2 * rows, 32 * columns, 40), noise(2 * rows, 32 * columns, 40) / 2, noise(40)
    mapper = ttnn.ShardTensor2dMesh(stack.device, (rows, columns), (0, 1))
    placed = [stack.put(each, TILES, mapper) for each in (x, residual)]
    normed, total = sluice_test_ops.add_rms_norm(*placed, weight, inplace=True)
    assert total is placed[1]
    assert cuts_of(normed) == cuts_of(total) == [0 if rows > 1 else None, 1 if columns > 1 else None]
    joined = ttnn.to_torch(normed, mesh_composer=ttnn.ConcatMesh2dToTensor(stack.device, (rows, columns), (0, 1)))
    assert torch.equal(sluice.golden.to_memory_config(normed), joined.float())
    reference = sluice.golden.rms_norm(x + residual, weight=weight, eps=1e-6)
    assert compare(joined.float(), reference, ROWS, "bfloat16").fault is None


@pytest.mark.parametrize(
    ("op", "tensors", "options", "advice"),
    [
        ("softmax", [((32, 64), -1)], {}, r"input along dim 1 .* ttnn\.all_gather\(input, dim=1\)"),
        ("softmax", [((8, 64), 0)], {"dim": 0}, r"all_gather\(input, dim=0\)"),
        ("layer_norm", [((8, 32), 0)], {"normalized_shape": (4, 32)}, r"all_gather\(input, dim=0\)"),
        ("rms_norm", [((8, 64), 1)], {"weight": torch.ones(64)}, r"on one chip.* ttnn\.all_gather\(input, dim=1\)"),
        ("layer_norm", [((8, 64), 1)], {"normalized_shape": 64}, r"on one chip.* ttnn\.all_gather\(input, dim=1\)"),
        ("matmul", [((8, 64), 1), ((64, 8), None)], {}, r"on one chip.* ttnn\.all_gather\(input, dim=1\)"),
        ("max_pool2d", [((1, 8, 8, 8), 1)], {"kernel_size": 2}, r"all_gather\(input, dim=1\)"),
        ("interpolate", [((1, 8, 8, 8), 2)], {"scale_factor": 1.5}, r"all_gather\(input, dim=2\)"),
        ("fractional_max_pool2d", [((4, 8, 8, 8), 0)], {"kernel_size": 2, "output_size": 3}, "random_samples"),
        ("matmul", [((64, 32), 0), ((32, 64), 1)], {}, r"Call ttnn\.all_gather\(other, dim=1\) first"),
        ("matmul", [((4, 8, 32), 0), ((2, 32, 8), None)], {}, r"mesh_partition\(other, dim=0\)"),
        ("matmul", [((32, 64), 1), ((64, 32), 0)], {"activation": "relu"}, r"no activation.* ttnn\.all_reduce"),
        ("linear", [((32, 64), 1), ((32, 64), 1), ((32,), None)], {}, r"no bias.* ttnn\.all_reduce"),
        ("scaled_dot_product_attention", [((32, 32), None), ((64, 32), 0), ((64, 32), 0)], {}, r"all_gather\(key"),
        (
            "scaled_dot_product_attention",
            [((64, 32), 0), ((64, 32), None), ((64, 32), None)],
            {"is_causal": True},
            r"all_gather\(query",
        ),
        ("duplicate", [((64, 32), 0)], {}, "may_split"),
    ],
)
def test_a_split_that_would_be_wrong_is_refused_with_the_collective(stack, op, tensors, options, advice):
    if stack.device.get_num_devices() != 2:
        pytest.skip("the shapes are those of two chips")
    with pytest.raises(ValueError, match=advice):
        stack.run(op, *(spread(stack, noise(*shape), dim) for shape, dim in tensors), **options)


def test_a_tensor_on_only_some_chips_is_refused(stack):
    with pytest.raises(ValueError, match="lies on 1 of the mesh's"):
        sluice.softmax(stack.ttnn.get_device_tensors(stack.put(noise(32, 32)))[1])
