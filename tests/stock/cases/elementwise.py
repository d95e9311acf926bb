"""Unary, binary and ternary ops, and typecasts."""

import torch
import torch.nn.functional as F
import ttnn

from .common import EXACT, TORCH_TYPES, ULP, grid, group, sharded, uniform

SHAPE = (2, 64, 96)
WIDE, POSITIVE, UNIT = (-4, 4), (0.1, 8), (-0.95, 0.95)
NEAR_ZERO = {"atol": ULP}

unary = group("Unary")


def add_unary(name, reference=None, span=WIDE, arguments=(), **bounds):
    @unary(name, **bounds)
    def _(on):
        x = uniform(*SHAPE, low=span[0], high=span[1])
        expected = (reference or getattr(torch, name, None) or getattr(F, name))(x, *arguments)
        return getattr(ttnn, name)(on.tiles(x), *arguments), expected


for name in ("abs", "neg", "sign", "signbit", "floor", "ceil", "trunc", "frac", "round", "relu", "relu6", "hardtanh"):
    add_unary(name, **EXACT)
for name in ("square", "exp2", "expm1", "atan", "sinh", "cosh", "asinh", "deg2rad", "rad2deg", "softsign", "i0"):
    add_unary(name)
for name in ("sin", "cos", "erf", "erfc", "elu", "selu", "celu", "mish", "hardswish", "hardsigmoid", "softplus"):
    add_unary(name, **NEAR_ZERO)
for name in ("sqrt", "rsqrt", "reciprocal"):
    add_unary(name, span=POSITIVE, marks="sample")
for name in ("log", "log2", "log10", "log1p", "lgamma", "digamma"):
    add_unary(name, span=POSITIVE, **NEAR_ZERO)
for name in ("asin", "acos", "atanh", "tan", "erfinv"):
    add_unary(name, span=UNIT, **NEAR_ZERO)
for name in ("isnan", "isinf", "isfinite", "logical_not"):
    add_unary(name, **EXACT)
add_unary("exp", marks="sample")
add_unary("tanh", marks="sample")
add_unary("sigmoid")
add_unary("silu")
add_unary("gelu", **NEAR_ZERO, marks="quick sample")
add_unary("acosh", span=(1.1, 8))
add_unary("cbrt", lambda x: x.sign() * x.abs() ** (1 / 3))
add_unary("log_sigmoid", F.logsigmoid, **NEAR_ZERO)
add_unary("tanhshrink", **NEAR_ZERO)
add_unary("leaky_relu", arguments=(0.125,), **EXACT)
add_unary("clamp", arguments=(-1.0, 2.0), **EXACT)
add_unary("threshold", F.threshold, arguments=(0.5, -2.0), **EXACT)
add_unary("heaviside", lambda x, at_zero: torch.heaviside(x, torch.tensor(at_zero)), arguments=(0.5,), **EXACT)
add_unary("fill", lambda x, value: torch.full_like(x, value), arguments=(1.5,), **EXACT)
for name, compare in {"eqz": torch.eq, "nez": torch.ne, "gtz": torch.gt, "ltz": torch.lt, "gez": torch.ge}.items():
    add_unary(name, lambda x, compare=compare: compare(x, 0), **EXACT)


@unary("exp-float32", rtol=1e-6)
def _(on):
    x = torch.rand(SHAPE) * 20 - 10
    return ttnn.exp(on.tiles(x, ttnn.float32)), x.exp()


@unary("exp-approximate", rtol=0.05, marks="sample")
def _(on):
    x = uniform(*SHAPE, low=-4, high=4)
    return ttnn.exp(on.tiles(x), fast_and_approximate_mode=True), x.exp()


@unary("gelu-approximate", atol=0.03, marks="sample")
def _(on):
    x = uniform(*SHAPE, low=-4, high=4)
    return ttnn.gelu(on.tiles(x), fast_and_approximate_mode=True), F.gelu(x)


@unary("bitwise_not", **EXACT)
def _(on):
    x = torch.randint(-1000, 1000, SHAPE)
    return ttnn.bitwise_not(on.tiles(x, ttnn.int32)), ~x


binary = group("Binary")


def add_binary(name, reference=None, span=WIDE, other=SHAPE, **bounds):
    op = name.split("-")[0]

    @binary(name, **bounds)
    def _(on):
        a, b = (uniform(*shape, low=span[0], high=span[1]) for shape in (SHAPE, other))
        return getattr(ttnn, op)(on.tiles(a), on.tiles(b)), (reference or getattr(torch, op))(a, b)


def add_integer(name, reference, low=-30000, high=30000):
    @binary(name, **EXACT)
    def _(on):
        a, b = torch.randint(-30000, 30000, SHAPE), torch.randint(low, high, SHAPE)
        return getattr(ttnn, name.split("-")[0])(on.tiles(a, ttnn.int32), on.tiles(b, ttnn.int32)), reference(a, b)


add_binary("add", atol=2**-9, marks="sample")
add_binary("subtract", atol=2**-9)
add_binary("multiply", marks="sample")
add_binary("rsub", atol=2**-9)
add_binary("add-row", other=(1, 1, 96), atol=2**-9)
add_binary("subtract-column", other=(2, 64, 1), atol=2**-9, marks="sample")
add_binary("multiply-scalar", other=(1, 1, 1))
add_binary("squared_difference", lambda a, b: (a - b) ** 2, atol=2**-9)
add_binary("logaddexp", atol=4 * ULP)
add_binary("atan2", atol=ULP)
for name in ("divide", "hypot"):
    add_binary(name, span=POSITIVE)
add_binary("pow", span=(0.5, 3))
add_binary("xlogy", span=POSITIVE, atol=4 * ULP)
for name in ("maximum", "minimum", "eq", "ne", "lt", "le", "gt", "ge", "logical_and", "logical_or", "logical_xor"):
    add_binary(name, **EXACT)
for name in ("bitwise_and", "bitwise_or", "bitwise_xor"):
    add_integer(name, getattr(torch, name))
add_integer("bitwise_left_shift", torch.bitwise_left_shift, 0, 12)
add_integer("bitwise_right_shift", torch.bitwise_right_shift, 0, 12)
add_integer("add-int32", torch.add)
add_integer("multiply-int32", torch.mul)
add_integer("gcd", torch.gcd)


@binary("add-float32", rtol=2**-23)
def _(on):
    a, b = torch.randn(SHAPE), torch.randn(SHAPE)
    return ttnn.add(on.tiles(a, ttnn.float32), on.tiles(b, ttnn.float32)), a + b


@binary("add-sharded", atol=2**-9)
def _(on):
    a, b, memory = uniform(128, 64), uniform(128, 64), sharded("height", grid(4, 1), (32, 64))
    return ttnn.add(on.tiles(a, memory=memory), on.tiles(b, memory=memory)), a + b


ternary = group("Ternary")


def add_ternary(name, reference, **bounds):
    @ternary(name, **bounds)
    def _(on):
        inputs = uniform(*SHAPE).relu(), uniform(*SHAPE), uniform(*SHAPE, low=0.25)
        return getattr(ttnn, name)(*map(on.tiles, inputs)), reference(*inputs)


add_ternary("where", lambda a, b, c: torch.where(a != 0, b, c), **EXACT, marks="sample")
add_ternary("lerp", torch.lerp, **NEAR_ZERO)
add_ternary("mac", lambda a, b, c: a * b + c, uncovered="SFPI code in a replay buffer")
add_ternary("addcmul", torch.addcmul, **NEAR_ZERO)
add_ternary("addcdiv", torch.addcdiv, **NEAR_ZERO)

typecast = group("Typecasts")


def add_typecast(source, target, high=200, **bounds):
    @typecast(f"typecast-{source}-to-{target}", **(bounds or EXACT))
    def _(on):
        before, after = getattr(ttnn, source), getattr(ttnn, target)
        x = uniform(*SHAPE, low=0 if "uint" in source + target else -high, high=high)
        x = x.trunc() if "int" in source + target else x
        return ttnn.typecast(on.tiles(x, before), after), x.to(TORCH_TYPES.get(after, torch.float32))


for pair in "bfloat16 float32", "float32 bfloat16", "bfloat16 int32", "int32 float32", "bfloat16 uint16":
    add_typecast(*pair.split())
for pair in "uint16 bfloat16", "float32 uint32", "uint16 uint32", "bfloat16 uint8", "uint8 float32":
    add_typecast(*pair.split())
add_typecast("bfloat16", "bfloat8_b", 1, rtol=0, atol=2**-6, marks="sample")
add_typecast("bfloat8_b", "bfloat16", 1, rtol=0, atol=2**-6)
add_typecast("bfloat16", "bfloat4_b", 1, rtol=0, atol=2**-2)
