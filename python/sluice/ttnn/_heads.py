"""TT-NN's ops that split and join heads, with a true topology for their results.

In a tensor-parallel model each chip has some of the heads. TT-NN copies the input's sharded dim to the result even
though the heads move to another, and Sluice's next op would then refuse a split that is right.
"""

import functools
from collections.abc import Callable
from typing import Any

import ttnn

HEADS, WIDTH = 1, -1


def moving(function: Callable[..., Any], source: int, target: int) -> Callable[..., Any]:
    """`function`, whose results are sharded along `target` where its input is along `source`."""

    @functools.wraps(function, updated=())
    def call(*args: Any, **kwargs: Any) -> Any:
        returned = function(*args, **kwargs)
        given = next(each for each in (*args, *kwargs.values()) if isinstance(each, ttnn.Tensor))
        topology, rank = given.tensor_topology(), len(given.shape)
        moved = [getattr(each, "dim", None) in (source % rank, source % rank - rank) for each in topology.placements()]
        for result in (returned if isinstance(returned, tuple | list) else [returned]) if any(moved) else []:
            cut = ttnn.PlacementShard(target % len(result.shape))
            placements = [cut if moves else each for each, moves in zip(topology.placements(), moved, strict=True)]
            result.update_tensor_topology(
                ttnn.TensorTopology(topology.distribution_shape(), placements, topology.mesh_coords())
            )
        return returned

    return call
