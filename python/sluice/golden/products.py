"""The references of the ops that multiply matrices. A `fidelity` changes no reference."""

import torch
import torch.nn.functional as F

from ._reference import reference

__all__ = ["linear", "matmul", "scaled_dot_product_attention"]


def _activated(values: torch.Tensor, activation: str | None) -> torch.Tensor:
    return values if activation is None else getattr(F, activation)(values)


@reference
def matmul(
    input: torch.Tensor, other: torch.Tensor, activation: str | None = None, fidelity: str | None = None
) -> torch.Tensor:
    return _activated(torch.matmul(input, other), activation)


@reference
def linear(
    input: torch.Tensor,
    weight: torch.Tensor,
    bias: torch.Tensor | None = None,
    activation: str | None = None,
    fidelity: str | None = None,
) -> torch.Tensor:
    matrix = weight.flatten(0, -2) if weight.dim() > 2 else weight
    vector = bias if bias is None or bias.dim() == 0 else bias.flatten().squeeze(0)
    return _activated(F.linear(input, matrix, vector), activation)


@reference
def scaled_dot_product_attention(
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attn_mask: torch.Tensor | None = None,
    is_causal: bool = False,
    scale: float | None = None,
    enable_gqa: bool = False,
    key_count: int | None = None,
    fidelity: str | None = None,
    dropout_p: float = 0.0,
) -> torch.Tensor:
    key, value = key[..., :key_count, :], value[..., :key_count, :]
    if attn_mask is not None:
        attn_mask = torch.atleast_2d(attn_mask)[..., :key_count]
    if attn_mask is not None and is_causal:  # PyTorch takes only one of the two
        seen = torch.ones(query.shape[-2], key.shape[-2], dtype=torch.bool).tril()
        attn_mask, is_causal = attn_mask.where(seen, False if attn_mask.dtype is torch.bool else -torch.inf), False
    return F.scaled_dot_product_attention(
        query, key, value, attn_mask, dropout_p, is_causal=is_causal, scale=scale, enable_gqa=enable_gqa
    )
