"""sluice.ttnn, which has TT-NN's signatures, and what a model does around its ops: traces and sub-devices."""

import inspect
import re

import pytest
import sluice
import torch
import torch.nn.functional as F
from harness import ARITHMETIC, ATTENTION, ROWS, SOFTMAX, Form, offset_noise
from harness.compare import compare

pytestmark = pytest.mark.stacks("ttnn")
TILES = Form(layout="tile")
full = pytest.mark.full


@pytest.fixture
def ttnn(stack):
    return sluice.ttnn


def noise(*shape, seed=0):
    return (offset_noise(*shape, seed=seed + sum(shape)) / 2).bfloat16().float()


def assert_matches(stack, tensor, reference, within):
    got = stack.get(tensor)
    assert compare(got.values, reference, within, got.dtype).fault is None


@pytest.mark.small
@pytest.mark.parametrize(
    "name",
    [
        *("linear", "matmul", "layer_norm", "rms_norm", "softmax", "softmax_in_place", "scale_mask_softmax"),
        *("scale_mask_softmax_in_place", "transformer.scaled_dot_product_attention"),
    ],
)
def test_the_signatures_are_ttnns(stack, ttnn, name):
    ours, theirs = ttnn, stack.ttnn
    for part in name.split("."):
        ours, theirs = getattr(ours, part), getattr(theirs, part)
    with pytest.raises(TypeError) as listed:
        theirs(*range(9))
    text = str(listed.value).partition("Available signatures:")[2]
    found = re.findall(r"[( ](\w+): [^=]*?(?: = ([^,]*?))?(?=, \*|, \w+: |\)\s*$)", text)
    parameters = inspect.signature(ours).parameters
    assert [each for each, _ in found] == list(parameters)
    for each, default in found:
        if default and default[0] not in "<[":
            assert repr(parameters[each].default) == default, each
    assert text.partition("*")[0].count(": ") == sum(each.kind != each.KEYWORD_ONLY for each in parameters.values())


@pytest.mark.small
def test_every_other_name_is_ttnns_own(stack, ttnn):
    assert ttnn.add is stack.ttnn.add and ttnn.experimental.rotary_embedding is stack.ttnn.experimental.rotary_embedding
    assert ttnn.transformer.attention_softmax is stack.ttnn.transformer.attention_softmax
    assert ttnn.linear is not stack.ttnn.linear


@pytest.mark.parametrize(
    ("op", "shape", "form"),
    [
        pytest.param("rms_norm", (1, 1, 3, 32), Form(), marks=pytest.mark.small),
        ("layer_norm", (1, 1, 32, 96), TILES),
        pytest.param("layer_norm", (1, 1, 3, 32), Form("float32", memory="l1"), marks=full),
        pytest.param("rms_norm", (96,), TILES, marks=full),
    ],
)
def test_norms_with_a_residual_and_each_form_of_weight(stack, ttnn, op, shape, form):
    x, residual, weight, bias = noise(2, 96), noise(2, 96, seed=1), noise(*shape), noise(*shape, seed=1)
    result = getattr(ttnn, op)(
        stack.put(x, TILES),
        epsilon=0.5,
        weight=stack.put(weight, form),
        bias=stack.put(bias, form),
        residual_input_tensor=stack.put(residual, TILES),
    )
    reference = getattr(F, op)(x + residual, (96,), weight.flatten()[:96], eps=0.5) + bias.flatten()[:96]
    assert_matches(stack, result, reference, ROWS)


@pytest.mark.parametrize("approximate", [pytest.param(False, marks=full), True])
def test_the_default_epsilon_and_a_compute_config(stack, ttnn, approximate):
    x = (noise(2, 40) / 4096).bfloat16().float()
    config = ttnn.WormholeComputeKernelConfig(math_approx_mode=approximate, fp32_dest_acc_en=True)
    result = ttnn.rms_norm(stack.put(x, TILES), compute_kernel_config=config)
    assert_matches(stack, result, F.rms_norm(x, (40,), eps=1e-12), ROWS)


@pytest.mark.parametrize(
    ("shape", "form", "causal", "meant"),
    [
        ((2, 1, 32, 64), TILES, False, lambda mask: mask[:, :, :1]),
        ((1, 1, 32, 64), TILES, True, lambda mask: mask),
        pytest.param((2, 1, 1, 64), TILES, False, lambda mask: mask, marks=full),
        pytest.param((2, 1, 2, 32), Form(), False, lambda mask: mask.reshape(2, 1, 1, 64), marks=full),
    ],
    ids=["padded", "causal", "row", "folded"],
)
def test_softmax_with_a_scale_and_a_mask(stack, ttnn, shape, form, causal, meant):
    x, mask = noise(2, 2, 32, 64) * 4, noise(*shape)
    mask[..., 5:9] = -torch.inf
    placed, reference = stack.put(x, TILES), (x * 0.25 + meant(mask)).softmax(-1)
    function = ttnn.scale_mask_softmax_in_place if causal else ttnn.scale_mask_softmax
    result = function(placed, 0.25, stack.put(mask, form), is_causal_mask=causal)
    assert (result is placed) == causal
    assert_matches(stack, result, reference, SOFTMAX)


@full
def test_plain_softmax(stack, ttnn):
    x = noise(4, 40)
    assert_matches(stack, ttnn.softmax(stack.put(x, TILES), 0), x.softmax(0), SOFTMAX)
    assert_matches(stack, ttnn.softmax_in_place(stack.put(x, TILES)), x.softmax(-1), SOFTMAX)


def test_linear_takes_a_weight_of_k_by_n(stack, ttnn):
    x, weight, bias = noise(2, 33, 40), noise(40, 48), noise(1, 48)
    placed = stack.put(x, Form(layout="tile", memory="l1"))
    result = ttnn.linear(placed, stack.put(weight, TILES), bias=stack.put(bias, TILES), activation="relu")
    assert result.memory_config() == ttnn.DRAM_MEMORY_CONFIG
    assert_matches(stack, result, (x @ weight + bias).relu(), ARITHMETIC)


@full
def test_matmul_with_transposes_a_dtype_and_an_output(stack, ttnn):
    a, b = noise(2, 40, 33), noise(2, 48, 40)
    placed, reference = (stack.put(a, TILES), stack.put(b, TILES)), a.mT @ b.mT
    result = ttnn.matmul(*placed, transpose_a=True, transpose_b=True, dtype=ttnn.bfloat8_b)
    assert result.dtype == ttnn.bfloat8_b
    assert_matches(stack, result, reference, ARITHMETIC)
    output = stack.put(torch.zeros_like(reference), Form("float32", "tile"))
    assert ttnn.matmul(*placed, transpose_a=True, transpose_b=True, optional_output_tensor=output) is output
    assert_matches(stack, output, reference, ARITHMETIC)


def test_a_program_config_gives_its_activation_and_its_shards(stack, ttnn):
    a, b = noise(32, 64), noise(64, 128)
    config = ttnn.MatmulMultiCoreReuseMultiCast1DProgramConfig(
        compute_with_storage_grid_size=(2, 1),
        in0_block_w=1,
        out_subblock_h=1,
        out_subblock_w=1,
        per_core_M=1,
        per_core_N=2,
        fuse_batch=True,
        fused_activation=ttnn.UnaryWithParam(ttnn.UnaryOpType.SILU),
        mcast_in0=True,
    )
    placed, shards = (stack.put(a, TILES), stack.put(b, TILES)), ttnn.L1_WIDTH_SHARDED_MEMORY_CONFIG
    result = ttnn.linear(*placed, program_config=config, memory_config=shards)
    assert list(result.memory_config().shard_spec.shape) == [32, 64]
    assert_matches(stack, result, F.silu(a @ b), ARITHMETIC)


def test_attention_is_causal_and_grouped_by_default(stack, ttnn):
    q, k, v = noise(1, 4, 32, 32), noise(1, 2, 32, 32), noise(1, 2, 32, 32, seed=1)
    attention, placed = ttnn.transformer.scaled_dot_product_attention, [stack.put(x, TILES) for x in (q, k, v)]
    reference = F.scaled_dot_product_attention(q, k, v, is_causal=True, enable_gqa=True)
    assert_matches(stack, attention(*placed), reference, ATTENTION)
    with pytest.raises(ValueError, match="set is_causal=False"):
        attention(*placed, attn_mask=placed[0])
    with pytest.raises(ValueError, match="does not take sliding_window_size"):
        attention(*placed, sliding_window_size=8)


@pytest.fixture
def fast(stack):
    if not stack.fast_dispatch:
        pytest.skip("traces and sub-devices need --fast-dispatch")


def test_the_ops_of_a_layer_replay_from_a_trace(stack, ttnn, fast):
    shapes = {"norm": (1, 1, 2, 32), "q": (64, 64), "k": (64, 64), "v": (64, 64), "up": (64, 96), "down": (96, 64)}
    plain = {name: noise(*shape, seed=seed) / 4 for seed, (name, shape) in enumerate(shapes.items())}
    weights = {name: stack.put(values, Form() if name == "norm" else TILES) for name, values in plain.items()}

    def layer(x):
        normed = ttnn.rms_norm(x, weight=weights["norm"], epsilon=1e-5)
        heads = (ttnn.linear(normed, weights[name], memory_config=ttnn.L1_MEMORY_CONFIG) for name in "qkv")
        attended = ttnn.transformer.scaled_dot_product_attention(*heads)
        normed = ttnn.rms_norm(attended, epsilon=0.25, residual_input_tensor=x)
        gated = ttnn.linear(
            ttnn.rms_norm(normed, epsilon=2.0, residual_input_tensor=x), weights["up"], activation="silu"
        )
        return ttnn.linear(gated, weights["down"])

    def reference(x):
        normed = F.rms_norm(x, (64,), plain["norm"].flatten(), 1e-5)
        attended = F.scaled_dot_product_attention(*(normed @ plain[name] for name in "qkv"), is_causal=True)
        normed = F.rms_norm(F.rms_norm(attended + x, (64,), eps=0.25) + x, (64,), eps=2.0)
        return F.silu(normed @ plain["up"]) @ plain["down"]

    x = stack.put(noise(1, 1, 64, 64), TILES)
    layer(x)  # tt-metal cannot compile during a capture
    trace = ttnn.begin_trace_capture(stack.device)
    with pytest.raises(ValueError, match="weight is an array, which needs an upload, and a trace cannot"):
        sluice.rms_norm(x, weight=torch.ones(64))
    result = layer(x)
    ttnn.end_trace_capture(stack.device, trace)
    for seed in (1, 2):
        values = noise(1, 1, 64, 64, seed=seed)
        ttnn.copy_host_to_device_tensor(ttnn.from_torch(values, ttnn.bfloat16, layout=ttnn.TILE_LAYOUT), x)
        ttnn.execute_trace(stack.device, trace)
        replayed = stack.get(result).values
        assert compare(replayed, reference(values), ATTENTION, "bfloat16").fault is None
        assert torch.equal(replayed, stack.get(layer(x)).values)
    ttnn.release_trace(stack.device, trace)


def test_ops_on_each_of_two_sub_devices(stack, ttnn, fast):
    halves = [ttnn.CoreRangeSet([ttnn.CoreRange(ttnn.CoreCoord(x, 1), ttnn.CoreCoord(x + 2, 3))]) for x in (0, 3)]
    a, b = noise(96, 1024), noise(1024, 96) / 8
    placed = stack.put(a, TILES), stack.put(b, TILES)
    manager = stack.device.create_sub_device_manager([ttnn.SubDevice([half]) for half in halves], 4096)
    stack.device.load_sub_device_manager(manager)
    try:
        results = sluice.matmul(*placed, cores=halves[0]), sluice.softmax(placed[0], cores=halves[1])
        ttnn.synchronize_device(stack.device)
        with pytest.raises(sluice.DeviceError, match="cores of one sub-device"):
            sluice.softmax(placed[0])
    finally:
        stack.device.clear_loaded_sub_device_manager()
        stack.device.remove_sub_device_manager(manager)
    assert_matches(stack, results[0], a @ b, ARITHMETIC)
    assert_matches(stack, results[1], a.softmax(-1), SOFTMAX)
