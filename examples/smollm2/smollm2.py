"""SmolLM2-135M-Instruct in TT-NN's own ops. It knows nothing of Sluice: `sluice run smollm2.py`.

It reads a text in one pass, and compares its choice of the next token at each position with PyTorch's.
The model is Hugging Face's, under the Apache 2.0 licence, and the first run downloads its 270 MB.
"""

import argparse
import sys
from typing import Any

import torch
import ttnn
from transformers import AutoModelForCausalLM, AutoTokenizer

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TEXT = (
    "A sluice is a channel for water, with a gate at its head. When the gate is raised, the water runs down to the "
    "mill and turns the wheel. When it is lowered again, the pond behind it slowly fills, and the miller goes home "
    "to eat his supper and to wait for the morning."
)
POSITIONS = 50
PADDED = 64  # attention is causal, so what follows the text changes nothing in it
PRECISE = ttnn.WormholeComputeKernelConfig(
    math_fidelity=ttnn.MathFidelity.HiFi4, math_approx_mode=False, fp32_dest_acc_en=True, packer_l1_acc=True
)


def tiles(values: Any, device: Any) -> Any:
    return ttnn.to_device(ttnn.from_torch(values.detach().bfloat16(), layout=ttnn.TILE_LAYOUT), device)


def linear(x: Any, weight: Any) -> Any:
    return ttnn.linear(x, weight, compute_kernel_config=PRECISE)


class Norm:
    def __init__(self, source: Any, device: Any) -> None:
        self.weight, self.epsilon = tiles(source.weight, device), source.variance_epsilon

    def __call__(self, x: Any) -> Any:
        return ttnn.rms_norm(x, weight=self.weight, epsilon=self.epsilon, compute_kernel_config=PRECISE)


class Layer:
    def __init__(self, source: Any, device: Any) -> None:
        attention, mlp = source.self_attn, source.mlp
        self.heads, self.kv_heads = attention.config.num_attention_heads, attention.config.num_key_value_heads
        self.first_norm = Norm(source.input_layernorm, device)
        self.second_norm = Norm(source.post_attention_layernorm, device)
        qkv = torch.cat([attention.q_proj.weight, attention.k_proj.weight, attention.v_proj.weight])
        weights = qkv, attention.o_proj.weight, mlp.gate_proj.weight, mlp.up_proj.weight, mlp.down_proj.weight
        self.qkv, self.out, self.gate, self.up, self.down = (tiles(weight.T, device) for weight in weights)

    def __call__(self, x: Any, cos: Any, sin: Any) -> Any:
        q, k, v = ttnn.experimental.nlp_create_qkv_heads(
            linear(self.first_norm(x), self.qkv),
            num_heads=self.heads,
            num_kv_heads=self.kv_heads,
            transpose_k_heads=False,
        )
        q, k = (ttnn.experimental.rotary_embedding(heads, cos, sin) for heads in (q, k))
        attended = ttnn.transformer.scaled_dot_product_attention(q, k, v, compute_kernel_config=PRECISE)
        x = ttnn.add(x, linear(ttnn.experimental.nlp_concat_heads(attended), self.out))
        normed = self.second_norm(x)
        gated = ttnn.multiply(ttnn.silu(linear(normed, self.gate)), linear(normed, self.up))
        return ttnn.add(x, linear(gated, self.down))


def rotations(model: Any, device: Any) -> list[Any]:
    """The cosines and the sines of the positions."""
    both = model.model.rotary_emb(torch.zeros(1), torch.arange(PADDED)[None])
    return [tiles(values[None], device) for values in both]


def next_tokens(model: Any, tokens: Any, device: Any) -> Any:
    body, padded = model.model, torch.nn.functional.pad(tokens, (0, PADDED - tokens.shape[1]))
    table = ttnn.from_torch(body.embed_tokens.weight.detach().bfloat16(), device=device)
    x = ttnn.embedding(ttnn.from_torch(padded.int(), dtype=ttnn.uint32, device=device), table, layout=ttnn.TILE_LAYOUT)
    x = ttnn.unsqueeze_to_4D(x)
    cos, sin = rotations(model, device)
    for layer in body.layers:
        x = Layer(layer, device)(x, cos, sin)
    logits = linear(Norm(body.norm, device)(x), tiles(model.lm_head.weight.T, device))
    return ttnn.to_torch(ttnn.argmax(ttnn.untilize(logits), dim=-1)).flatten()[: tokens.shape[1]].long()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", nargs="?", default=TEXT, help=f"its first {POSITIONS} tokens are read")
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    tokens = tokenizer(parser.parse_args().text, return_tensors="pt").input_ids[:, :POSITIONS]
    if tokens.numel() == 0:
        parser.error("the text is empty")
    model = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32)
    with torch.no_grad():
        expected = model(tokens).logits[0].argmax(-1)
    device = ttnn.open_device(device_id=0)
    chosen = next_tokens(model, tokens, device)
    ttnn.close_device(device)
    agreed = int((chosen == expected).sum())
    print(f"{tokenizer.decode(tokens[0])!r} goes on with {tokenizer.decode(chosen[-1:])!r}")
    print(f"PyTorch's top token at {agreed} of {len(expected)} positions")
    return 0 if agreed >= 0.85 * len(expected) else 1


if __name__ == "__main__":
    sys.exit(main())
