"""Expressions as words in postfix order, evaluated with PyTorch. tests/ops/expressions.hpp runs the same words."""

import operator

import torch
from torch.nn import functional

OF_ONE = {
    **{name: getattr(torch, name) for name in ("exp", "log", "reciprocal", "sqrt", "rsqrt", "abs", "square")},
    **{name: getattr(torch, name) for name in ("sigmoid", "tanh", "erf", "relu", "neg")},
    "gelu": functional.gelu,
    "silu": functional.silu,
    "cube": lambda x: x**3,
    "pow-2": lambda x: x**-2,
    "pow0.75": lambda x: x**0.75,
    "clamp": lambda x: x.clamp(-0.5, 1),
    "own": lambda x: x.clamp(0, 0.25),
}
ALONG = {
    "sum": lambda x: x.sum(-1, keepdim=True),
    "mean": lambda x: x.mean(-1, keepdim=True),
    "max": lambda x: x.amax(-1, keepdim=True),
    "min": lambda x: x.amin(-1, keepdim=True),
}
COMPARISONS = {"<": torch.lt, "<=": torch.le, ">": torch.gt, ">=": torch.ge, "==": torch.eq, "!=": torch.ne}
OF_TWO = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "maximum": torch.maximum,
    "minimum": torch.minimum,
    **COMPARISONS,
}


def values_of(text, tensors, after_each=lambda value: value):
    """What is left on the stack, in float64. `tensors` are x, y and z."""
    stack = []
    for word in text.split():
        if word in "xyz":
            stack.append(tensors["xyz".index(word)].double())
            continue
        if word == "where":
            b, a = stack.pop(), stack.pop()
            value = torch.where(stack.pop() != 0, a, b)
        elif word in OF_TWO:
            b = stack.pop()
            value = OF_TWO[word](stack.pop(), b)
        elif word in OF_ONE or word in ALONG:
            value = (OF_ONE | ALONG)[word](stack.pop())
        else:
            value = torch.tensor(float(word))
        stack.append(after_each(value.double()))
    return stack


def golden(input, text, y=None, z=None, rows=False, in_place=False, precision="exact"):
    """Each result has the tensors' common shape, except that one of `RowWise` may be one element wide."""
    tensors = [tensor for tensor in (input, y, z) if tensor is not None]
    shape = torch.broadcast_shapes(*(tensor.shape for tensor in tensors))
    return tuple(
        value.expand((*shape[:-1], 1) if rows and value.shape[-1:] in ((), (1,)) else shape).float()
        for value in values_of(text, tensors)
    )


def random_text(random, inputs, rows, depth):
    """Steps that jump, or that are undefined somewhere, get operands on which they are harmless."""

    def part(less=1):
        return random_text(random, inputs, rows, depth - less)

    if depth <= 0:
        return random.choice("xyz"[:inputs])
    number = random.choice(("0.5", "-1.5", "2", "1"))
    smooth = ("abs", "square", "sigmoid", "tanh", "erf", "relu", "neg", "gelu", "silu", "clamp", "own")
    forms = [
        lambda: f"{part()} {part(random.randint(1, 2))} {random.choice('+-*')}",
        lambda: f"{part(random.randint(1, 2))} {part()} {random.choice(('+', '-', '*', 'maximum', 'minimum'))}",
        lambda: f"{part()} {number} {random.choice(('+', '-', '*', '/', 'maximum'))}",
        lambda: f"{number} {part()} {random.choice(('+', '-', '*', 'minimum'))}",
        lambda: f"{part()} {random.choice(smooth)}",
        lambda: f"{part(2)} abs 1 + {random.choice(('sqrt', 'rsqrt', 'reciprocal'))}",
        lambda: f"{part()} {part(2)} square 1 + /",
        lambda: f"{part(2)} tanh exp",
        lambda: f"{part(depth)} {part(depth)} {random.choice(list(COMPARISONS))} {part()} {part(2)} where",
    ]
    if rows:
        forms += [
            lambda: f"{part()} {random.choice(list(ALONG))}",
            lambda: f"{part()} {part(2)} {random.choice(('mean', 'max'))} {random.choice('+-*')}",
            lambda: f"{part()} {part(2)} square mean 1 + rsqrt *",
        ] * 2
    return random.choice(forms)()


def is_well_conditioned(text, tensors):
    """Whether the results stay close if each input and step loses up to the last bit that a source register keeps."""
    generator = torch.Generator().manual_seed(0)

    def cut(value):
        return value * (1 - 2**-10 * torch.rand(value.shape, generator=generator))

    return all(
        torch.allclose(rough, exact, rtol=2e-3, atol=2e-3)
        for rough, exact in zip(values_of(text, tensors, cut), values_of(text, tensors), strict=True)
    )
