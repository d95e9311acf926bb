"""The norms, softmax and SwiGLU against TT-NN's, on bfloat16 tiles in DRAM, which is what TT-NN prefers."""

# The stubs of the ops are made by the build.
# mypy: disable-error-code="attr-defined"

from functools import partial
from typing import Any

import sluice
import sluice.golden
import torch
import torch.nn.functional as F
import ttnn
from contests import Contest, Op
from one_core import HERE
from products import PRECISE

NARROW, WIDE = 256, 4096
SIZES = {NARROW: (8, 12), WIDE: (2, 3)}  # tile rows: whole passes, and enough of them that the buffers have filled
EPS = 1e-5


def noise(tile_rows: int, width: int = NARROW, tensors: int = 1, vectors: int = 0) -> list[torch.Tensor]:
    """Unit noise on a mean of up to 2 for each row, and then vectors of unit noise."""
    torch.manual_seed(0)
    rows = 32 * tile_rows
    values = [torch.randn(rows, width) + 4 * torch.rand(rows, 1) - 2 for _ in range(tensors)]
    return [each.bfloat16() for each in values + [torch.randn(1, width) for _ in range(vectors)]]


def with_vectors(op: Op, **options: Any) -> Op:
    return lambda x, *vectors: op(x, **dict(zip(("weight", "bias"), vectors, strict=False)), **options)


def norm(op: str, vectors: int, target: float, width: int, precision: str) -> Contest:
    return Contest(
        f"{op}, {width} wide, {precision} / TT-NN's",
        target,
        ours=with_vectors(getattr(sluice, op), eps=EPS, precision=precision),
        theirs=with_vectors(getattr(ttnn, op), epsilon=EPS),
        golden=with_vectors(getattr(sluice.golden, op), eps=EPS),
        inputs=partial(noise, width=width, vectors=vectors),
        sizes=SIZES[width],
    )


def softmax(precision: str, target: float, peer: str, **options: Any) -> Contest:
    return Contest(
        f"softmax, {precision} / TT-NN's{peer}",
        target,
        ours=partial(sluice.softmax, precision=precision),
        theirs=lambda x: ttnn.softmax(x, -1, **options),
        golden=sluice.golden.softmax,
        inputs=noise,
        sizes=SIZES[NARROW],
        tolerance=5e-2,
        offset=0,
    )


CONTESTS = (
    *(
        norm(op, vectors, target, width, precision)
        for precision in ("fast", "exact")
        for op, vectors, target in (("layer_norm", 2, 0.6), ("rms_norm", 1, 0.5))
        for width in SIZES
    ),
    softmax("fast", 0.75, ""),
    softmax("exact", 0.9, " with approximation off", compute_kernel_config=PRECISE),
    Contest(
        "swiglu / TT-NN's multiply with SiLU",
        1,
        ours=lambda gate, up: sluice.load(HERE.parents[1] / "examples/swiglu/swiglu.hpp")(gate, up),
        theirs=partial(ttnn.multiply, input_tensor_a_activations=[ttnn.UnaryOpType.SILU]),
        golden=lambda gate, up: F.silu(gate) * up,
        inputs=partial(noise, tensors=2),
        sizes=SIZES[NARROW],
    ),
)
