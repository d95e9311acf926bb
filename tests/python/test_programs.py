"""Each part of a program, and each placement of a tensor, on every stack."""

import pytest
import sluice
import sluice_test_ops
import torch
from harness import Form, offset_noise

WORDS = Form("float32", memory="height", grid=(2, 1))
SCATTERED = (((3, 1), (4, 1)), ((0, 2), (1, 2)))


def plus(values, number):
    return (values.view(torch.int32) + number).view(torch.float32)


@pytest.mark.small
def test_a_plan_with_two_programs_scratch_semaphores_and_buffers_on_shards(stack):
    first, second = offset_noise(4, 16, seed=1), offset_noise(4, 16, seed=2)
    placed = [stack.put(first, WORDS), stack.put(second, WORDS)]
    results = [sluice_test_ops.relay(each, 3, 40) for each in placed]  # the second is a cache hit at new addresses
    assert torch.equal(stack.get(results[0]).values, plus(first, 43))
    assert torch.equal(stack.get(results[1]).values, plus(second, 43))
    assert torch.equal(stack.run("relay", placed[0], 5, 60).values, plus(first, 65))


def test_an_edited_header_is_compiled_again_wherever_it_lies(stack, tmp_path):
    values = offset_noise(4, 16)
    for number, folder in enumerate(("plain", "plain", "it's a $dir"), start=1):
        header = tmp_path / folder / "probe.hpp"
        header.parent.mkdir(exist_ok=True)
        header.write_text('#include "nested.hpp"\n')
        header.with_name("nested.hpp").write_text(f"#define PROBE {number * 100}\n")
        result = stack.run("relay", values, 0, number, header=str(header), form=WORDS)
        assert torch.equal(result.values, plus(values, number * 101))


def test_a_kernel_that_does_not_compile_raises_and_can_be_mended(stack, tmp_path):
    values, header = offset_noise(4, 16), tmp_path / "mended.hpp"
    header.write_text('static_assert(false, "the probe is missing");\n#define PROBE 7\n')
    with pytest.raises(sluice.CompileError, match="the probe is missing"):
        stack.run("relay", values, header=str(header), form=WORDS)
    header.write_text("#define PROBE 7\n")
    assert torch.equal(stack.run("relay", values, header=str(header), form=WORDS).values, plus(values, 7))


def placements():
    scattered = sluice.MemoryConfig("height", cores=SCATTERED, shard_shape=(64, 96))
    for layout, dtypes in (("row_major", ("bfloat16", "float32")), ("tile", ("bfloat16", "float32", "bfloat8_b"))):
        for dtype in dtypes:
            forms = [Form(dtype, layout, memory) for memory in ("dram", "l1", "height", "width", "block", scattered)]
            forms += [Form(dtype, layout, memory, (3, 2), "col_major") for memory in ("height", "width", "block")]
            for form in forms:
                quick = dtype == "bfloat16" or form.memory == "block"
                yield pytest.param(form, marks=() if quick else pytest.mark.full)


@pytest.mark.parametrize("form", list(placements()))
def test_kernels_find_the_pages_of_every_placement(stack, form):
    """The result is interleaved, so that two mistakes about the shards cannot cancel."""
    values = torch.randint(-64, 64, (3, 37, 72), generator=torch.Generator().manual_seed(0)).float()
    placed = stack.put(values, form)
    back = stack.get(placed)
    assert (back.dtype, back.layout, back.memory_config) == (form.dtype, form.layout, form.memory_config(values.shape))
    assert torch.equal(back.values, values)
    assert torch.equal(stack.run("duplicate", placed, memory_config=sluice.MemoryConfig()).values, values)


@pytest.mark.parametrize("layout", ["row_major", "tile"])
def test_a_result_is_placed_like_the_input_or_as_asked(stack, layout):
    values, form = offset_noise(64, 128).bfloat16().float(), Form(layout=layout, memory="block")
    alike = stack.run("duplicate", values, form=form)
    assert alike.memory_config == form.memory_config(values.shape)
    asked = stack.run("duplicate", values, form=form, memory_config=sluice.MemoryConfig("width"))
    assert asked.memory_config == sluice.MemoryConfig("width", cores=(2, 2), shard_shape=(64, 32))
    assert torch.equal(alike.values, values) and torch.equal(asked.values, values)


@pytest.mark.parametrize("shape", [(), (5,), (2, 1, 2, 3, 8)], ids=str)
@pytest.mark.parametrize("layout", ["row_major", "tile"])
def test_any_rank_reaches_the_kernels(stack, shape, layout):
    values = torch.arange(1.0, torch.Size(shape).numel() + 1).reshape(shape)
    assert torch.equal(stack.run("duplicate", values, form=Form(layout=layout)).values, values)


def test_secondary_arrays_go_to_dram_in_the_dtype_of_the_input(stack):
    weight = torch.ones(8, dtype=torch.float64)
    for dtype, expected in (("bfloat16", "bfloat16"), ("float32", "float32"), ("bfloat8_b", "bfloat16")):
        with pytest.raises(ValueError) as raised:
            stack.run("echo", torch.ones(32, 32), 1, weight, weight, form=Form(dtype, "tile", "l1"))
        assert f"weight = ([8] {expected} row_major, interleaved in dram)" in str(raised.value)
        assert "table = ([8] float32 row_major, interleaved in dram)" in str(raised.value)


def test_a_result_too_large_for_l1_raises(stack):
    one_core = sluice.MemoryConfig("height", cores=(1, 1))
    with pytest.raises(sluice.DeviceError):
        stack.run("run_kernel", torch.ones(1024, 1024), "void kernel_main() {}", memory_config=one_core)
