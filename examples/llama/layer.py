"""One decoder layer of SmolLM2-135M-Instruct in Sluice's ops, beside Hugging Face's own.

It reads a prompt in one pass, and then one more token against the cache of keys and values.
The model is Hugging Face's, under the Apache 2.0 licence, and the first run downloads its 270 MB.
"""

# The stubs of the ops are made by the build.
# mypy: disable-error-code="attr-defined"

import argparse
import copy
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import sluice
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

HERE = Path(__file__).resolve().parent
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TEXT = (
    "A sluice is a channel for water, with a gate at its head. When the gate is raised, the water runs down to the "
    "mill and turns the wheel. When it is lowered again, the pond behind it slowly fills."
)
CACHE_ROWS = 512
TOLERANCE = 0.02  # of an element's own size plus its row's root mean square

Put = Callable[[Any], Any]  # copies a PyTorch tensor to the device, as bfloat16 tiles


def load_ops() -> Any:
    """The ops that this example brings. Sluice itself has the others."""
    return SimpleNamespace(
        swiglu=sluice.load(HERE.parent / "swiglu/swiglu.hpp"),
        add_rms_norm=sluice.load(HERE.parent / "add_rms_norm/add_rms_norm.hpp"),
        rotary=sluice.load(HERE / "rotary.hpp"),
        store_rows=sluice.load(HERE / "heads.hpp", "store_rows"),
        merge_heads=sluice.load(HERE / "heads.hpp", "merge_heads"),
    )


class Layer:
    """It takes the weights of layer `index` of the model's `body`, and the norm that follows that layer."""

    def __init__(self, body: Any, index: int, ops: Any, put: Put) -> None:
        source, config = body.layers[index], body.config
        attention, mlp = source.self_attn, source.mlp
        norms = [*(layer.input_layernorm for layer in body.layers), body.norm]
        self.ops, self.eps = ops, config.rms_norm_eps
        self.first_norm, self.next_norm = put(norms[index].weight), put(norms[index + 1].weight)
        self.second_norm = put(source.post_attention_layernorm.weight)
        # With a matrix for each head, the product is already [heads, rows, width].
        self.q, self.k, self.v = (
            put(each.weight.unflatten(0, (-1, config.head_dim)).mT)
            for each in (attention.q_proj, attention.k_proj, attention.v_proj)
        )
        self.out, self.gate, self.up, self.down = (
            put(each.weight) for each in (attention.o_proj, mlp.gate_proj, mlp.up_proj, mlp.down_proj)
        )
        empty = torch.zeros(config.num_key_value_heads, CACHE_ROWS, config.head_dim)
        self.keys, self.values, self.length = put(empty), put(empty), 0

    def __call__(self, x: Any, cos: Any, sin: Any) -> Any:
        """Takes a whole prompt, and after that one token at a time. Returns the next layer's input, normed and not."""
        ops, position = self.ops, self.length
        if position != 0 and x.shape[0] != 1:
            raise ValueError(f"after the prompt the layer takes one token at a time, not {x.shape[0]}")
        # [layer]
        normed = sluice.rms_norm(x, weight=self.first_norm, eps=self.eps)
        q, k = (ops.rotary(sluice.matmul(normed, weight), cos, sin) for weight in (self.q, self.k))
        ops.store_rows(k, self.keys, position)
        ops.store_rows(sluice.matmul(normed, self.v), self.values, position)
        self.length += x.shape[0]
        attended = sluice.scaled_dot_product_attention(
            q, self.keys, self.values, is_causal=position == 0, enable_gqa=True, key_count=self.length
        )
        normed, x = ops.add_rms_norm(sluice.linear(ops.merge_heads(attended), self.out), x, self.second_norm, self.eps)
        gated = ops.swiglu(sluice.linear(normed, self.gate), sluice.linear(normed, self.up))
        return ops.add_rms_norm(sluice.linear(gated, self.down), x, self.next_norm, self.eps)
        # [/layer]


def error_of(values: Any, expected: Any) -> float:
    size = expected.abs() + expected.square().mean(-1, keepdim=True).sqrt()
    return float(((values - expected).abs() / size).max())


def errors(text: str, index: int, ops: Any, put: Put, get: Put) -> Iterator[tuple[str, float, float]]:
    """For the prompt and for its last token: our largest error, and that of PyTorch in bfloat16."""
    tokens = AutoTokenizer.from_pretrained(MODEL)(text, return_tensors="pt").input_ids
    if not 2 <= tokens.shape[1] <= CACHE_ROWS:
        raise ValueError(f"the text needs from 2 to {CACHE_ROWS} tokens, and has {tokens.shape[1]}")
    body = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32).model.requires_grad_(False)
    if not 0 <= index < len(body.layers):
        raise ValueError(f"the layers are numbered from 0 to {len(body.layers) - 1}, so there is no layer {index}")
    x = body(tokens, output_hidden_states=True).hidden_states[index].bfloat16().float()
    angles = body.rotary_emb(x, torch.arange(tokens.shape[1])[None])

    def theirs(dtype: Any) -> Any:
        future = torch.full((1, 1, tokens.shape[1], tokens.shape[1]), -torch.inf, dtype=dtype).triu(1)
        layer = copy.deepcopy(body.layers[index]).to(dtype)
        return layer(x.to(dtype), future, position_embeddings=tuple(each.to(dtype) for each in angles))[0].float()

    layer, expected, rounded = Layer(body, index, ops, put), theirs(torch.float32), theirs(torch.bfloat16)
    for name, rows in ((f"a prompt of {tokens.shape[1] - 1} tokens", slice(-1)), ("one more token", slice(-1, None))):
        cos, sin = (put(each[0, rows, : body.config.head_dim // 2]) for each in angles)
        result = get(layer(put(x[0, rows]), cos, sin)[1])
        yield name, error_of(result, expected[rows]), error_of(rounded[rows], expected[rows])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", nargs="?", default=TEXT, help="its last token is the one that is decoded")
    parser.add_argument("--layer", type=int, default=0)
    parser.add_argument("--device", choices=("emulator", "metalium"), default="emulator")
    options = parser.parse_args()
    device = sluice.Device(options.device)

    def put(values: Any) -> Any:
        return sluice.Tensor(values, device, dtype="bfloat16", layout="tile")

    try:
        found = list(errors(options.text, options.layer, load_ops(), put, lambda x: torch.from_numpy(x.numpy())))
    except ValueError as error:
        parser.error(str(error))
    for name, ours, theirs in found:
        print(f"{name}: the largest error is {ours:.2%}, and that of PyTorch in bfloat16 {theirs:.2%}")
    return 0 if all(ours <= max(TOLERANCE, 2 * theirs) for _, ours, theirs in found) else 1


if __name__ == "__main__":
    sys.exit(main())
