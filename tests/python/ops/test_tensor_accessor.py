"""TensorAccessor finds each page where the device's own runtime put it."""

import pytest
import sluice
import torch
from harness import ARITHMETIC, Form, offset_noise

DRAM = sluice.MemoryConfig()
SCATTERED = (((3, 1), (4, 1)), ((0, 2), (1, 2)))
BACKWARDS = SCATTERED[::-1]
OFF_ORIGIN = (((1, 1), (3, 2)),)
FULL = pytest.mark.full


def shards(placement, cores, shape, orientation="row_major"):
    return sluice.MemoryConfig(placement, cores=cores, shard_shape=shape, orientation=orientation)


def case(shape, dtype, layout, memory, *marks):
    form = Form(dtype, layout, memory)
    turned = "-col_major" * (getattr(memory, "orientation", None) == "col_major")
    return pytest.param(shape, form, marks=marks, id=f"{'x'.join(map(str, shape))}-{form}{turned}")


CASES = [
    case((29, 17), "bfloat16", "row_major", "dram", FULL),
    case((300, 3), "bfloat16", "row_major", "l1"),
    case((2, 70, 100), "float32", "tile", "dram", FULL),
    case((400, 400), "bfloat16", "tile", "l1", FULL),
    # Uneven last shards, and empty cores.
    case((13, 13, 128), "bfloat16", "row_major", shards("height", (8, 8), (3, 128)), FULL),
    case((10, 17), "bfloat16", "row_major", shards("height", (3, 2), (3, 17), "col_major")),
    case((7, 3), "float32", "row_major", shards("height", SCATTERED, (2, 3)), FULL),
    case((7, 3), "float32", "row_major", shards("height", BACKWARDS, (2, 3), "col_major"), FULL),
    case((7, 20), "float32", "row_major", shards("height", (2, 1), (4, 32)), FULL),
    case((5, 20), "float32", "row_major", shards("width", (2, 2), (5, 8)), FULL),
    case((5, 20), "bfloat16", "row_major", shards("width", OFF_ORIGIN, (5, 6), "col_major"), FULL),
    case((5, 20), "bfloat16", "row_major", shards("block", (3, 2), (3, 8)), FULL),
    case((5, 12), "float32", "row_major", shards("block", OFF_ORIGIN, (2, 8), "col_major"), FULL),
    case((5, 12), "float32", "row_major", shards("block", (3, 3), (3, 8)), FULL),
    case((5, 12), "float32", "row_major", shards("block", (4, 3), (2, 8), "col_major"), FULL),
    case((3, 33, 40), "bfloat16", "tile", shards("height", (2, 2), (128, 64)), FULL),
    case((3, 33, 40), "float32", "tile", shards("height", (2, 2), (64, 64), "col_major"), FULL),
    case((40, 150), "float32", "tile", shards("width", (2, 2), (64, 64), "col_major")),
    case((40, 150), "bfloat16", "tile", shards("width", SCATTERED, (64, 64)), FULL),
    case((140, 150), "float32", "tile", shards("block", (3, 2), (96, 64)), FULL),
    case((140, 150), "bfloat16", "tile", shards("block", (3, 4), (96, 64), "col_major")),
]


def pages_of(values, form):
    """One row for each page, with NaN for padding."""
    shard = getattr(form.memory, "shard_shape", None)
    if form.layout == "row_major":
        width = shard[1] if shard else values.shape[-1]
        return torch.nn.functional.pad(values, (0, -values.shape[-1] % width), value=torch.nan).reshape(-1, width)
    padded = torch.nn.functional.pad(values, (0, -values.shape[-1] % 32, 0, -values.shape[-2] % 32), value=torch.nan)
    faces = padded.reshape(-1, 2, 16, padded.shape[-1] // 32, 2, 16)
    return faces.permute(0, 3, 1, 4, 2, 5).reshape(-1, 1024)


@pytest.mark.parametrize(("shape", "form"), CASES)
def test_each_page_is_found_by_its_address_and_by_its_own_core(stack, shape, form):
    values = offset_noise(*shape).bfloat16().float()
    expected = pages_of(values, form)
    real = ~expected.isnan()
    listings = stack.run("list_pages", values, form=form, memory_config=DRAM).values
    assert len(listings) == (1 if isinstance(form.memory, str) else 2)
    for listing in listings:
        assert torch.equal(listing[real], expected[real])


@pytest.mark.small
def test_the_writer_finds_the_same_cores_as_the_reader(stack):
    values, memory = offset_noise(5, 12), shards("block", (3, 3), (3, 8))
    placed = stack.put(values, Form("float32", memory=memory))
    target = shards("height", OFF_ORIGIN, (4, 8), "col_major")
    by_reader, by_writer = stack.run("list_pages", placed, memory_config=target).values
    assert torch.equal(by_reader.reshape(5, 16)[:, :12], values)
    assert torch.equal(by_writer.reshape(5, 16)[:, :12], values)


@pytest.mark.parametrize("memory", [pytest.param("height", marks=FULL), pytest.param("width", marks=FULL), "block"])
def test_compute_works_on_buffers_that_lie_on_shards(stack, memory):
    form = Form(layout="tile", memory=memory)
    stack.check("square_shards", offset_noise(90, 70), form=form, golden=torch.square, within=ARITHMETIC)
