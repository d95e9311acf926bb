"""Reductions, scans and selections."""

import torch
import ttnn

from .common import EXACT, ULP, group, uniform

case = group("Reductions")
SHAPE = (2, 3, 50, 96)


def add_reduction(name, reference, dim, low=-1.0, **bounds):
    @case(name, **bounds)
    def _(on):
        x = uniform(*SHAPE, low=low)
        return getattr(ttnn, name.split("-")[0])(on.tiles(x), dim=dim), reference(x, dim)


add_reduction("sum", torch.sum, -1, atol=0.05, marks="sample")
add_reduction("sum-columns", torch.sum, -2, atol=0.05, marks="sample")
add_reduction("sum-batch", torch.sum, 1, atol=ULP)
add_reduction("sum-all", torch.sum, (-2, -1), low=0.0)
add_reduction("mean", torch.mean, -1, atol=2**-9)
add_reduction("max", torch.amax, -1, **EXACT, marks="sample")
add_reduction("max-columns", torch.amax, -2, **EXACT)
add_reduction("min", torch.amin, -1, **EXACT)
add_reduction("var", torch.var, -1, marks="sample")
add_reduction("std", torch.std, -2)
add_reduction("prod", torch.prod, 1, low=0.5, rtol=3 * ULP, marks="sample")  # each of three factors is cut
add_reduction("cumsum", torch.cumsum, -1, atol=0.05, marks="sample")
add_reduction("cumsum-batch", torch.cumsum, 1, atol=ULP)
add_reduction("cumprod", torch.cumprod, 1, low=0.5)


def distinct(rows, width):
    """No two values of a row are equal, so their order is certain."""
    return torch.rand(rows, width).argsort(-1).float().reshape(1, 1, rows, width) - width // 2


@case("argmax", **EXACT)
def _(on):
    x = distinct(32, 256)
    return ttnn.argmax(on.rows(x), dim=-1), x.argmax(-1)


@case("argmax-tiles", **EXACT)
def _(on):
    x = distinct(64, 96)
    return ttnn.argmax(on.tiles(x), dim=-1), x.argmax(-1)


@case("topk", **EXACT, marks="sample")
def _(on):
    x = distinct(32, 256)
    return ttnn.topk(on.tiles(x), 32), x.topk(32)


@case("topk-multicast", **EXACT)
def _(on):
    x = uniform(1, 1, 32, 8192)
    return ttnn.topk(on.tiles(x), 32)[0], x.topk(32).values


@case("sort", **EXACT)
def _(on):
    x = distinct(32, 128)
    return ttnn.sort(on.tiles(x)), x.sort()
