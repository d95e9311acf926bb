"""How the inputs of a call are spread over a mesh, whether the op allows that, and how its results are then spread."""

from typing import Any, NamedTuple

import ttnn

from .._types import Spec

# For each axis of the mesh, the axis of the tensor that is cut along it, or None where the tensor is replicated.
Cuts = tuple[int | None, ...]
_STALE = "TT-NN's reshapes and transposes can leave a topology stale: correct it with update_tensor_topology."


class Spread(NamedTuple):
    """A tensor's topology, without the axes of the mesh that have one chip."""

    sizes: tuple[int, ...]
    cuts: Cuts


def spread_of(name: str, tensor: Any, chips: int) -> Spread | None:
    """None for a replicated tensor."""
    if len(tensor.device_coords()) != chips:
        raise ValueError(
            f"{name} lies on {len(tensor.device_coords())} of the mesh's {chips} chips: "
            "spread it over all of them, or over a submesh from create_submesh"
        )
    topology = tensor.tensor_topology()
    placements = topology.placements()
    if not any(isinstance(each, ttnn.PlacementShard) for each in placements):
        return None
    shape, rank = topology.distribution_shape(), len(tensor.shape)
    axes = [axis for axis in range(len(placements)) if shape[axis] > 1]
    dims = [placements[axis].dim if isinstance(placements[axis], ttnn.PlacementShard) else None for axis in axes]
    for dim in dims:
        if dim is not None and not -rank <= dim < rank:
            raise ValueError(f"{name} has {rank} dimensions, and its topology says that dim {dim} is sharded. {_STALE}")
    cuts = tuple(None if dim is None else dim % rank for dim in dims)
    return Spread(tuple(shape[axis] for axis in axes), cuts) if any(cut is not None for cut in cuts) else None


def about_local_shapes(names: list[str], spreads: list[Spread | None]) -> str:
    """A plan sees one chip's part of each tensor, so this follows an error of its that shows a shape."""
    cuts = [(name, cut) for name, each in zip(names, spreads, strict=True) if each for cut in each.cuts]
    calls = " and ".join(f"ttnn.all_gather({name}, dim={cut})" for name, cut in cuts if cut is not None)
    return calls and f". These are the shapes on one chip: shard the other tensors to match, or call {calls} first."


class Splits:
    """The ways in which one plan may be cut across chips. `specs` describe one chip's part of each input."""

    def __init__(self, op: str, splits: list[dict[str, Any]], names: list[str], specs: list[Spec]) -> None:
        self._op, self._names, self._shapes = op, names, [spec[0] for spec in specs]
        self._splits = [({cut["tensor"]: cut["axis"] for cut in each["cuts"]}, each["refusal"]) for each in splits]

    def results(self, spreads: list[Spread | None], results: list[int]) -> list[Cuts]:
        """The cuts of each result. At least one input is sharded."""
        sizes = {each.sizes for each in spreads if each}
        if len(sizes) > 1:
            grids = (f"{name} over {list(each.sizes)}" for name, each in zip(self._names, spreads, strict=True) if each)
            raise ValueError(f"{self._op} needs tensors that are sharded over one grid, and got {' and '.join(grids)}")
        chosen = [
            self._split_for([each.cuts[axis] if each else None for each in spreads]) for axis in range(len(sizes.pop()))
        ]
        return [tuple(split.get(result) for split in chosen) for result in results]

    def _misfits(self, split: dict[int, int], cuts: list[int | None]) -> list[int]:
        """An input that is broadcast along its axis may be replicated."""
        return [
            tensor
            for tensor, cut in enumerate(cuts)
            if cut != split.get(tensor) and (cut is not None or self._shapes[tensor][split[tensor]] != 1)
        ]

    def _split_for(self, cuts: list[int | None]) -> dict[int, int]:
        sharded = [tensor for tensor, cut in enumerate(cuts) if cut is not None]
        if not sharded:
            return {}
        advice = ""
        for split, refusal in self._splits:
            if not self._misfits(split, cuts):
                if not refusal:
                    return split
                advice = refusal
        found = " and ".join(f"{self._names[tensor]} along dim {cuts[tensor]}" for tensor in sharded)
        raise ValueError(
            f"{self._op} would be wrong with {found} sharded across chips. {advice or self._advice(cuts, sharded)}"
        )

    def _advice(self, cuts: list[int | None], sharded: list[int]) -> str:
        """The fewest collectives that leave the first sharded input as it is, or else a gather of each."""
        kept = [split for split, refusal in self._splits if not refusal and split.get(sharded[0]) == cuts[sharded[0]]]
        split = min(kept, key=lambda each: len(self._misfits(each, cuts)), default={})
        calls = []
        for tensor in self._misfits(split, cuts):
            name = self._names[tensor]
            calls += [f"ttnn.all_gather({name}, dim={cuts[tensor]})"] * (cuts[tensor] is not None)
            calls += [f"ttnn.mesh_partition({name}, dim={split.get(tensor)})"] * (tensor in split)
        text = f"Call {' and '.join(calls)} first"
        if cuts[0] == len(self._shapes[0]) - 1 and 0 not in split:
            text += f", or ttnn.all_reduce({self._names[0]}) if each chip holds a part of a sum"
        hint = _STALE if self._splits else "The op's plan allows no split: see Plan::may_split."
        return f"{text}. {hint}"


def joined(tensor: Any) -> Any:
    """The whole of a tensor, as PyTorch's. Of the chips that hold the same part, the first counts."""
    import torch

    parts = [part.cpu().to_torch() for part in ttnn.get_device_tensors(tensor)]
    spread = spread_of("the tensor", tensor, len(parts)) if len(parts) > 1 else None
    for size, cut in reversed(list(zip(*spread, strict=True)) if spread else []):
        groups = [parts[first : first + size] for first in range(0, len(parts), size)]
        parts = [group[0] if cut is None else torch.cat(group, cut) for group in groups]
    return parts[0]


def topology_like(tensor: Any, cuts: Cuts) -> Any:
    """The topology of `tensor`, with these cuts in place of its own. With none, it is replicated."""
    given = tensor.tensor_topology()
    shape, rest = given.distribution_shape(), iter(cuts)
    dims = [next(rest, None) if shape[axis] > 1 else None for axis in range(len(given.placements()))]
    placements = [ttnn.PlacementReplicate() if dim is None else ttnn.PlacementShard(dim) for dim in dims]
    return ttnn.TensorTopology(shape, placements, given.mesh_coords())
