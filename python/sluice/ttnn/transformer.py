"""`ttnn.transformer`, with Sluice's attention in place of its own."""

import typing as _typing

import ttnn as _stock

from . import _heads
from ._products import scaled_dot_product_attention as scaled_dot_product_attention

split_query_key_value_and_split_heads = _heads.moving(
    _stock.transformer.split_query_key_value_and_split_heads, _heads.WIDTH, _heads.HEADS
)
concatenate_heads = _heads.moving(_stock.transformer.concatenate_heads, _heads.HEADS, _heads.WIDTH)


def __getattr__(name: str) -> _typing.Any:
    return getattr(_stock.transformer, name)


def __dir__() -> list[str]:
    return dir(_stock.transformer)
