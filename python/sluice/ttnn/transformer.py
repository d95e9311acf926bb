"""`ttnn.transformer`, with Sluice's attention in place of its own."""

import typing as _typing

import ttnn as _stock

from ._products import scaled_dot_product_attention as scaled_dot_product_attention


def __getattr__(name: str) -> _typing.Any:
    return getattr(_stock.transformer, name)


def __dir__() -> list[str]:
    return dir(_stock.transformer)
