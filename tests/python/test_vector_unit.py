"""Each raw call of the vector unit that the emulator covers, against PyTorch."""

import math
import re
import struct
from pathlib import Path

import pytest
import sluice
import torch
import torch.nn.functional as F
from harness import Form, Tolerance
from harness.compare import compare

pytestmark = pytest.mark.stacks("emulator")
API = Path(sluice.include_dir()) / "sluice/emulator/tt_metal"
HEADERS = sorted(path for path in (API / "api/compute").rglob("*.h") if "sluice_vector.h" in path.read_text())
P = 0.75


def bits(number):
    return struct.unpack("I", struct.pack("f", number))[0]


def plain(name, golden, *more):
    """A call on the tile `x`, with an init of the same name."""
    return f"{name}_tile_init(); {name}_tile({', '.join(map(str, (0, *more)))});", lambda x, y, z: golden(x)


def binary(name, golden):
    return f"{name}_tile_init(); {name}_tile(0, 1, 0);", lambda x, y, z: golden(x, y)


def with_scalar(name, golden):
    return f"binop_with_scalar_tile_init(); {name}_unary_tile(0, {bits(P)});", lambda x, y, z: golden(x)


SAME_NAME = "abs square log exp exp2 expm1 log1p tanh sigmoid sign sqrt rsqrt erf erfc negative relu"
CIRCULAR = "sin cos tan asin acos atan sinh cosh"
COMPARISONS = ("eq", "ne", "lt", "le", "gt", "ge")
STEPS = [
    *(plain(name, getattr(torch, name)) for name in f"{SAME_NAME} {CIRCULAR}".split()),
    *(plain(f"{name}z", lambda x, name=name: getattr(x, name)(0)) for name in COMPARISONS),
    *(plain(f"unary_{name}", lambda x, name=name: getattr(x, name)(P), bits(P)) for name in COMPARISONS),
    plain("recip", torch.reciprocal),
    plain("silu", F.silu),
    plain("gelu", F.gelu),
    plain("identity", torch.clone),
    plain("power", lambda x: x**P, bits(P)),
    plain("power_iterative", lambda x: x**3, 3),
    plain("rpow", lambda x: P**x, bits(P)),
    plain("rdiv", lambda x: P / x, bits(P)),
    plain("heaviside", lambda x: torch.heaviside(x, torch.tensor(P)), bits(P)),
    plain("unary_max", lambda x: x.clamp(min=P), bits(P)),
    plain("unary_min", lambda x: x.clamp(max=P), bits(P)),
    plain("relu_min", lambda x: x.clamp(min=P), bits(P)),
    plain("relu_max", lambda x: x.clamp(0, P), bits(P)),
    plain("leaky_relu", lambda x: F.leaky_relu(x, P), bits(P)),
    plain("clamp", lambda x: x.clamp(-1, P), bits(-1), bits(P)),
    plain("fill", lambda x: torch.full_like(x, P), P),
    *(binary(f"{name}_binary", getattr(torch, name)) for name in ("add", "sub", "rsub", "mul", "div", *COMPARISONS)),
    binary("binary_max", torch.maximum),
    binary("binary_min", torch.minimum),
    *(with_scalar(name, lambda x, name=name: getattr(torch, name)(x, P)) for name in ("add", "sub", "rsub", "mul")),
    with_scalar("div", lambda x: x * P),  # tt-metal's host passes the reciprocal
    ("where_tile_init(); where_tile<DataFormat::Float16_b>(0, 1, 2, 0);", lambda x, y, z: torch.where(x != 0, y, z)),
    ("mask_tile_init(); mask_tile(0, 1);", lambda x, y, z: torch.where(y != 0, x, 0)),
    ("mask_tile_init(); mask_posinf_tile(0, 1);", lambda x, y, z: torch.where(y != 0, x, math.inf)),
    ("copy_dest_values_init(); copy_dest_values<DataFormat::Float16_b>(1, 0);", lambda x, y, z: y),
    (
        f"binop_with_scalar_tile_init(); mul_unary_tile(0, {bits(1.25)}); "
        "typecast_tile_init<0, 5>(); typecast_tile<0, 5>(0);",
        lambda x, y, z: (x * 1.25).bfloat16(),
    ),
]


def test_every_call_of_the_emulator_is_listed_here():
    defined = re.findall(r"(?m)^SLUICE_VECTOR_\w+\((\w+)", "".join(header.read_text() for header in HEADERS))
    calls = " ".join(call for call, _ in STEPS)
    assert len(defined) > 60
    assert [name for name in defined if not re.search(rf"\b{name}(_binary)?(_tile)?_init\b", calls)] == []


@pytest.mark.parametrize(
    ("fp32_dest", "within"),
    [(True, Tolerance(1e-6, 1e-5, False)), (False, Tolerance(1e-6, 2**-7, False))],
    ids=["32", "16"],
)
def test_each_call_gives_what_pytorch_gives(stack, fp32_dest, within):
    tiles = (torch.randn(3, 32, 32, generator=torch.Generator().manual_seed(0)) * 1.5).bfloat16().float()
    tiles[0, 0, :4], tiles[1, 1, :4] = torch.tensor([0, P, 1, -1]), 0
    source = "".join(f'#include "{header.relative_to(API)}"\n' for header in HEADERS)
    cases = "".join(f"case {index}: {call} break;\n" for index, (call, _) in enumerate(STEPS))
    source += f"void step(uint32_t which) {{ switch (which) {{\n{cases} }} }}\n"
    results = stack.run("vector_calls", tiles, source, len(STEPS), fp32_dest, form=Form(layout="tile")).values
    faults = []
    for (call, golden), actual in zip(STEPS, results, strict=True):
        expected = golden(*tiles).float()
        defined = ~expected.isnan()  # outside a function's domain the chip does not follow IEEE
        if fault := compare(actual[defined], expected[defined], within, "float32").fault:
            faults.append(f"{call} {fault}")
    assert not faults, "\n".join(faults)
