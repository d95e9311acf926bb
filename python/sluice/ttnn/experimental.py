"""`ttnn.experimental`, whose ops on heads keep a tensor's topology true."""

import typing as _typing

import ttnn as _stock

from . import _heads

nlp_create_qkv_heads = _heads.moving(_stock.experimental.nlp_create_qkv_heads, _heads.WIDTH, _heads.HEADS)
nlp_concat_heads = _heads.moving(_stock.experimental.nlp_concat_heads, _heads.HEADS, _heads.WIDTH)


def __getattr__(name: str) -> _typing.Any:
    return getattr(_stock.experimental, name)


def __dir__() -> list[str]:
    return dir(_stock.experimental)
