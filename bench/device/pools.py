"""max_pool2d and avg_pool2d against TT-NN's, in bfloat16, with the default options on both sides.

Both get the same row-major input, and all launches count: TT-NN shards an input in DRAM, copies it with a halo, and
then pools.
"""

from itertools import product
from typing import Any

import sluice
import sluice.golden
import torch
import ttnn
from contests import Contest

STRIDE = 2
ROW = 2048  # elements in a row of the image. More channels get a narrower one, which is as quick to simulate.
ROWS_A_TILE = 1024 * STRIDE**2 // ROW  # of the image, for a tile's worth of results


def pool(op: str, kernel: int, padding: int, channels: int, is_sharded: bool) -> Contest:
    width = ROW // channels

    def inputs(tiles: int) -> list[torch.Tensor]:
        """Unit noise on a mean for each channel."""
        torch.manual_seed(0)
        return [(torch.randn(1, tiles * ROWS_A_TILE, width, channels) + 4 * torch.rand(channels) - 2).bfloat16()]

    def put(device: Any, image: torch.Tensor) -> Any:
        """Both sides take TT-NN's flattened form."""
        flat = image.reshape(1, 1, -1, channels)
        place = ttnn.DRAM_MEMORY_CONFIG
        if is_sharded:
            place = ttnn.create_sharded_memory_config(flat.shape, ttnn.CoreGrid(y=1, x=1), ttnn.ShardStrategy.HEIGHT)
        return ttnn.to_device(ttnn.from_torch(flat), device, memory_config=place)

    def ours(x: Any) -> Any:
        return getattr(sluice, op)(x, kernel, STRIDE, padding, batch_size=1, input_h=x.shape[2] // width, input_w=width)

    def theirs(x: Any) -> Any:
        window = [[kernel] * 2, [STRIDE] * 2, [padding] * 2] + [[1, 1]] * (op == "max_pool2d")
        return getattr(ttnn, op)(x, 1, x.shape[2] // width, width, channels, *window)

    return Contest(
        f"{op} {kernel}x{kernel}, {channels} channels, {'sharded' if is_sharded else 'DRAM'} / TT-NN's",
        1,
        ours,
        theirs,
        golden=lambda image: getattr(sluice.golden, op)(image, kernel, STRIDE, padding),
        inputs=inputs,
        sizes=(8, 16),
        unit="a tile of results",
        put=put,
        tolerance=0 if op == "max_pool2d" else 1e-2,
    )


CONTESTS = tuple(
    pool(op, *window, channels, is_sharded)
    for op, window, channels, is_sharded in product(
        ("max_pool2d", "avg_pool2d"), ((2, 0), (3, 1)), (64, 256), (True, False)
    )
)
