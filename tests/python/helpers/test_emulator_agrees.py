"""The emulator against ttsim, on the same programs. The report gives the share of identical bits for each helper."""

import itertools

import pytest
import torch
from harness import Form, offset_noise
from harness.helper_cases import AXES, BROADCASTS, COMBINES, OPS, POSTS, TILES, Case, batches, reduce_case
from harness.stacks import SluiceStack
from sluice._formats import FORMATS

pytestmark = [pytest.mark.full, pytest.mark.stacks("metalium", "ttnn")]
EACH_DEST = pytest.mark.parametrize("fp32_dest", [True, False], ids=["dest32", "dest16"])
BLOCK_FORMATS = [dtype for dtype, format in FORMATS.items() if format.shares_exponent]
A, B = offset_noise(128, 128), offset_noise(128, 128, seed=1)


@pytest.fixture(scope="module")
def devices(stack):
    if stack.simulator != "ttsim":
        pytest.skip("only ttsim is bit-exact: pass --simulator ttsim")
    return stack, SluiceStack("emulator", None, stack.arch, races=False)


def steps_apart(ours, theirs):
    """In units of the last place of a bfloat16."""
    step = torch.ldexp(torch.ones_like(ours), torch.maximum(ours.abs(), theirs.abs()).frexp().exponent - 8)
    return torch.where(ours == theirs, 0, (ours - theirs).abs() / step)


def report(stack, name, ours, theirs):
    """Returns the largest distance."""
    same = (ours.contiguous().view(torch.int32) == theirs.contiguous().view(torch.int32)).float().mean()
    worst = steps_apart(ours, theirs).max().item()
    stack.lines.append(f"identical {same:8.3%} of {ours.numel():<6} at most {worst:<8.3g} steps apart  {name}")
    return worst


def agree(devices, cases, *, form=TILES, a=A, reduce=None, **options):
    rows, columns = a.shape
    if reduce:
        rows, columns = rows if reduce[1] == "ROW" else 1, columns if reduce[1] == "COL" else 1
        options["reduce"] = [OPS.index(reduce[0]), AXES.index(reduce[1])]
    encoded = [byte for case in cases.values() for byte in case.encoded()]
    shape = [rows, columns]
    theirs, ours = (
        device.run("helper_cases", device.put(a, form), device.put(B, TILES), encoded, shape, **options).values
        for device in devices
    )
    suffix = f", {form.dtype}, {32 if options.get('fp32_dest', True) else 16}-bit DEST"
    distances = {
        name: report(devices[0], name + suffix, mine, other)
        for name, mine, other in zip(cases, ours, theirs, strict=True)
    }
    assert not {name: steps for name, steps in distances.items() if not steps <= 1}


@EACH_DEST
@pytest.mark.parametrize("dtype", ["bfloat16", "float32"])
@pytest.mark.parametrize("helper", ["add", "sub", "mul"])
def test_binary(devices, helper, dtype, fp32_dest):
    cases = {f"{helper} {kind}": Case(helper, kind) for kind in BROADCASTS}
    agree(devices, cases, form=Form(dtype, "tile"), fp32_dest=fp32_dest)


@EACH_DEST
@pytest.mark.parametrize("dtype", [dtype for dtype, format in FORMATS.items() if format.is_float])
def test_square_copy_and_matmul(devices, dtype, fp32_dest):
    form = Form(dtype, "tile")
    agree(devices, {name: Case(name) for name in ("square", "copy")}, form=form, fp32_dest=fp32_dest)
    agree(devices, {"matmul": Case("matmul", "NONE", "Upfront", "Never")}, form=form, fp32_dest=fp32_dest)


@EACH_DEST
@pytest.mark.parametrize("reduce", list(itertools.product(OPS, AXES)), ids="-".join)
def test_reduce(devices, reduce, fp32_dest):
    cases = {"reduce " + " ".join(reduce): reduce_case("PERSISTENT")}
    agree(devices, cases, a=A[:, :120], reduce=reduce, fp32_dest=fp32_dest)


@EACH_DEST
@pytest.mark.parametrize(
    "posts", [*batches([p for p in POSTS if p not in ("none", "log", "power")], 5), ["log", "power"]], ids="-".join
)
def test_post_ops(devices, posts, fp32_dest):
    agree(devices, {f"post-op {post}": Case("copy", post=post) for post in posts}, fp32_dest=fp32_dest)


@EACH_DEST
def test_in_dest(devices, fp32_dest):
    cases = {f"in_dest {how}": Case("in_dest", how, "CallerManaged", "Never", "CallerManaged") for how in COMBINES}
    agree(devices, cases, a=A[:32], fp32_dest=fp32_dest)


@EACH_DEST
@pytest.mark.parametrize("dtype", BLOCK_FORMATS)
def test_packing_under_a_shared_exponent(devices, dtype, fp32_dest):
    cases = {f"{name} into {dtype}": Case(name) for name in ("square", "copy")}
    agree(devices, cases, form=Form("float32", "tile"), fp32_dest=fp32_dest, out_dtype=dtype)


@pytest.mark.parametrize(
    ("dtype", "tiled"), [("bfloat16",) * 2, ("float32",) * 2, *(("bfloat16", each) for each in BLOCK_FORMATS)]
)
def test_tilize_and_untilize(devices, dtype, tiled):
    devices[0].skip_unless_it_unpacks(tiled)
    options = {"tiled_dtype": tiled, "out_layout": "row_major", "out_dtype": dtype}
    agree(devices, {f"tilize to {tiled} and untilize": Case("copy", output="RowMajor")}, form=Form(dtype), **options)


@pytest.mark.parametrize("memory", ["dram", "l1", "height", "width", "block"])
def test_data_movement_keeps_every_bit(devices, memory):
    bits = torch.randint(-(2**31), 2**31, (70, 96), generator=torch.Generator().manual_seed(0), dtype=torch.int32)
    x, form = bits.view(torch.float32), Form("float32", memory=memory)
    theirs, ours = (device.run("to_layout", x, "tile", form=form).values for device in devices)
    assert torch.equal(ours.view(torch.int32), theirs.view(torch.int32))
    assert torch.equal(ours.view(torch.int32), bits)
    devices[0].lines.append(f"identical 100.000% of {bits.numel():<6} to_layout from {memory}")
