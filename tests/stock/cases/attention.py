"""Attention, and the ops around it in a transformer."""

import torch
import torch.nn.functional as F
import ttnn

from .common import EXACT, ULP, grid, group, sharded, uniform

case = group("Attention, rotary, heads and the KV cache")
MIXED = {"atol": 0.04}  # a weighted mean of values up to 1, with approximate weights


def chunks(**more):
    return ttnn.SDPAProgramConfig(compute_with_storage_grid_size=(4, 2), q_chunk_size=32, k_chunk_size=64, **more)


@case("scaled_dot_product_attention", **MIXED, marks="sample")
def _(on):
    q, k, v = uniform(1, 4, 128, 64, low=-2, high=2), uniform(1, 2, 128, 64, low=-2, high=2), uniform(1, 2, 128, 64)
    actual = ttnn.transformer.scaled_dot_product_attention(*map(on.tiles, (q, k, v)), program_config=chunks())
    return actual, F.scaled_dot_product_attention(q, k, v, is_causal=True, enable_gqa=True)


@case("scaled_dot_product_attention-masked", **MIXED)
def _(on):
    q, k, v, mask = (uniform(1, heads, 64, 64, low=-2) for heads in (2, 2, 2, 1))
    options = {"attn_mask": on.tiles(mask), "is_causal": False}
    actual = ttnn.transformer.scaled_dot_product_attention(*map(on.tiles, (q, k, v)), **options)
    return actual, F.scaled_dot_product_attention(q, k, v, mask)


def decoded(q, k, v, positions):
    seen = torch.arange(k.shape[2]) <= torch.tensor(positions).reshape(-1, 1, 1, 1)
    return F.scaled_dot_product_attention(q.permute(1, 2, 0, 3), k, v, seen, enable_gqa=True).permute(2, 0, 1, 3)


@case("scaled_dot_product_attention_decode", **MIXED, marks="sample")
def _(on):
    q, k, v = uniform(1, 2, 8, 64, low=-2, high=2), uniform(2, 2, 256, 64, low=-2, high=2), uniform(2, 2, 256, 64)
    options = {"cur_pos_tensor": on.rows(torch.tensor([200, 70]), ttnn.int32), "program_config": chunks()}
    actual = ttnn.transformer.scaled_dot_product_attention_decode(*map(on.tiles, (q, k, v)), **options)
    return actual, decoded(q, k, v, [200, 70])


@case("paged_scaled_dot_product_attention_decode", **MIXED)
def _(on):
    q, k, v, table = uniform(1, 2, 8, 64), uniform(4, 1, 64, 64), uniform(4, 1, 64, 64), torch.tensor([[2, 0], [1, 3]])
    actual = ttnn.transformer.paged_scaled_dot_product_attention_decode(
        *map(on.tiles, (q, k, v)),
        page_table_tensor=on.rows(table, ttnn.int32),
        cur_pos_tensor=on.rows(torch.tensor([100, 40]), ttnn.int32),
        program_config=chunks(),
    )
    return actual, decoded(q, k[table].reshape(2, 1, 128, 64), v[table].reshape(2, 1, 128, 64), [100, 40])


@case("rotary_embedding", atol=2 * ULP, marks="sample")
def _(on):
    x, cos, sin = uniform(1, 2, 64, 64), uniform(1, 1, 64, 64), uniform(1, 1, 64, 64)
    turned = torch.cat((-x[..., 32:], x[..., :32]), -1)
    return ttnn.experimental.rotary_embedding(*map(on.tiles, (x, cos, sin))), x * cos + turned * sin


@case("rotary_embedding_llama", atol=2 * ULP)
def _(on):
    x, cos, sin = uniform(1, 2, 64, 64), uniform(1, 1, 64, 64), uniform(1, 1, 64, 64)
    turn = torch.block_diag(*[torch.tensor([[0.0, 1], [-1, 0]])] * 16)
    actual = ttnn.experimental.rotary_embedding_llama(*map(on.tiles, (x, cos, sin, turn[None, None])))
    return actual, x * cos + x @ torch.block_diag(turn, turn) * sin


@case("nlp_create_qkv_heads", **EXACT)
def _(on):
    x = uniform(1, 1, 64, 512)
    q, k, v = x.reshape(1, 64, 8, 64).transpose(1, 2).split((4, 2, 2), 1)
    return ttnn.experimental.nlp_create_qkv_heads(on.tiles(x), num_heads=4, num_kv_heads=2), (q, k.mT, v)


@case("nlp_create_qkv_heads_decode", **EXACT)
def _(on):
    x = uniform(1, 1, 8, 512)
    options = {"num_heads": 4, "num_kv_heads": 2, "memory_config": ttnn.L1_HEIGHT_SHARDED_MEMORY_CONFIG}
    actual = ttnn.experimental.nlp_create_qkv_heads_decode(on.tiles(x, memory=ttnn.L1_MEMORY_CONFIG), **options)
    return actual, x.reshape(1, 8, 8, 64).split((4, 2, 2), 2)


@case("nlp_concat_heads", **EXACT)
def _(on):
    x = uniform(1, 4, 64, 64)
    return ttnn.experimental.nlp_concat_heads(on.tiles(x)), x.transpose(1, 2).reshape(1, 1, 64, 256)


@case("split_query_key_value_and_split_heads", **EXACT)
def _(on):
    x = uniform(2, 64, 384)
    q, k, v = x.reshape(2, 64, 6, 64).transpose(1, 2).split(2, 1)
    return ttnn.transformer.split_query_key_value_and_split_heads(on.tiles(x), num_heads=2), (q, k.mT, v)


@case("concatenate_heads", **EXACT)
def _(on):
    x = uniform(2, 2, 64, 64)
    return ttnn.transformer.concatenate_heads(on.tiles(x)), x.transpose(1, 2).reshape(2, 64, 128)


@case("fill_cache", **EXACT)
def _(on):
    cache, new = uniform(2, 2, 128, 64), uniform(1, 2, 64, 64)
    held = on.tiles(cache)
    ttnn.fill_cache(held, on.tiles(new), 1)
    cache[1, :, :64] = new
    return held, cache


@case("update_cache", **EXACT, marks="sample")
def _(on):
    cache, new = uniform(32, 1, 64, 64), uniform(1, 1, 32, 64)
    held = on.tiles(cache)
    ttnn.update_cache(held, on.tiles(new), 37)
    cache[:, 0, 37] = new[0, 0]
    return held, cache


@case("paged_update_cache", **EXACT)
def _(on):
    cache, new, positions = uniform(2, 2, 64, 64), uniform(1, 2, 2, 64), torch.tensor([37, 5])
    held, on_shards = on.tiles(cache), on.tiles(new, memory=sharded("height", grid(2, 1), (32, 64)))
    ttnn.experimental.paged_update_cache(held, on_shards, update_idxs_tensor=on.rows(positions, ttnn.int32))
    cache[torch.arange(2), :, positions] = new[0]
    return held, cache


@case("embedding", **EXACT)
def _(on):
    table, tokens = uniform(100, 96), torch.randint(100, (2, 20))
    return ttnn.embedding(on.rows(tokens, ttnn.uint32), on.rows(table)), table[tokens]


@case("embedding-tiles", **EXACT)
def _(on):
    table, tokens = uniform(100, 96), torch.randint(100, (2, 32))
    return ttnn.embedding(on.rows(tokens, ttnn.uint32), on.rows(table), layout=ttnn.TILE_LAYOUT), table[tokens]
