"""The row ops and the pools, each with TT-NN's own under its default options, and inputs for both."""

# The stubs of the ops are made by the build.
# mypy: disable-error-code="attr-defined"

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import sluice
import torch
import ttnn

WIDTH = 256
IMAGE_WIDTH, CHANNELS = 16, 64

Op = Callable[..., Any]


@dataclass(frozen=True)
class Case:
    op: str
    peer: Op
    vectors: tuple[str, ...] = ()

    @property
    def is_pool(self) -> bool:
        return "pool" in self.op

    def function(self, module: Any = sluice, **options: Any) -> Op:
        return partial(getattr(module, self.op), **options, **({"kernel_size": 2} if self.is_pool else {}))

    def inputs(self, dtype: torch.dtype, rows: int, mean: float) -> tuple[torch.Tensor, dict[str, torch.Tensor]]:
        """Unit noise on a mean of up to `mean` for each row, and vectors of unit noise. A pool gets as much."""
        torch.manual_seed(0)
        vectors = {name: torch.randn(1, WIDTH).to(dtype) for name in self.vectors}
        x = (torch.randn(rows, WIDTH) + mean * (2 * torch.rand(rows, 1) - 1)).to(dtype)
        return x.reshape(1, -1, IMAGE_WIDTH, CHANNELS) if self.is_pool else x, vectors

    def call(self, device: Any, op: Op, x: torch.Tensor, vectors: dict[str, torch.Tensor]) -> Callable[[], Any]:
        """Each side prefers tiles for the row ops, and rows for the pools."""

        def put(values: torch.Tensor) -> Any:
            layout = ttnn.ROW_MAJOR_LAYOUT if self.is_pool else ttnn.TILE_LAYOUT
            return ttnn.to_device(ttnn.from_torch(values, layout=layout), device)

        return partial(op, put(x), **{name: put(values) for name, values in vectors.items()})


def halved(pool: Op, x: Any, *dilation: list[int]) -> Any:
    images, height, width, channels = x.shape
    flat = ttnn.reshape(x, (1, 1, images * height * width, channels))
    return pool(flat, images, height, width, channels, [2, 2], [2, 2], [0, 0], *dilation)


CASES = (
    Case("centralize_w", lambda x: ttnn.subtract(x, ttnn.mean(x, -1, keepdim=True))),
    Case("row_variance", lambda x: ttnn.var(x, -1, keepdim=True, correction=False)),
    Case("layer_norm", partial(ttnn.layer_norm, epsilon=1e-5), ("weight", "bias")),
    Case("rms_norm", partial(ttnn.rms_norm, epsilon=2**-23), ("weight",)),
    Case("softmax", lambda x: ttnn.softmax(x, -1)),
    Case("max_pool2d", lambda x: halved(ttnn.max_pool2d, x, [1, 1])),
    Case("avg_pool2d", lambda x: halved(ttnn.avg_pool2d, x)),
)
