"""One call of an op on TT-NN's tensors: planned by the op's C++ factory, cached, and launched by `generic_op`."""

import atexit
import threading
from typing import Any

import ttnn

from .. import _arrays, _core
from .._in_place import check_writable, write_back
from .._parameters import Parameter, further_tensors
from .._tensor import Tensor
from .._types import Cores, Memory, Spec
from .mesh import Splits, Spread, about_local_shapes, spread_of, topology_like
from .program import Program
from .tensors import allocator, describe, describe_chip, download, free_l1, upload


class _PlannedCall:
    def __init__(self, op: _core.Op, plan: dict[str, Any], names: list[str]) -> None:
        self.specs: list[Spec] = plan["tensors"][len(names) :]
        self.allocators = [allocator(spec) for spec in self.specs]
        self.in_l1 = [index for index, spec in enumerate(self.specs) if spec[3][1] == "l1"]
        self.programs = [Program(program, len(plan["tensors"])) for program in plan["programs"]]
        self.l1_bytes: int = plan["l1_bytes"]
        self.results: list[int] = plan["results"]
        self.warning: str = plan["warning"]
        self.splits = Splits(op.names()[0], plan["splits"], names, plan["tensors"][: len(names)])
        self._in_place = [position for position in self.results if position < len(names)]

    def run(self, tensors: list[Any], per_call: list[int]) -> list[Any]:
        written = [tensors[position] for position in self._in_place]
        if len({(each.memory_config().buffer_type, each.buffer_address()) for each in written}) < len(written):
            raise ValueError("one tensor was given for two arguments that are both written in place")
        words = [tensor.buffer_address() for tensor in tensors] + per_call
        results = [tensors[position] for position in self.results]
        for program in self.programs:
            program.launch([*tensors, results[0]], words)  # TT-NN gives the last of them a topology of its choice
        return results


_lock = threading.RLock()
_cache = _core.CallCache()
atexit.register(_cache.clear)  # Python's collector cannot see into it, and TT-NN reports what outlives it


def _choose(op: _core.Op, call: _core.Call, device: Any, names: list[str]) -> tuple[_PlannedCall, dict[int, Any]]:
    """A plan that fits the free L1, and its new tensors in L1. host/prepared_call.hpp tells why those come first."""
    room = free_l1(device)
    allocated: dict[int, Any] = {}
    specs: list[Spec] = []
    while True:
        found = _cache.find(call, room)
        planned = found or _PlannedCall(op, _cache.plan(call, describe_chip(device), room), names)
        if planned.in_l1 and planned.specs != specs:
            allocated.clear()
            allocated = {index: planned.allocators[index](device) for index in planned.in_l1}
            specs, room = planned.specs, free_l1(device)
        if planned.l1_bytes <= room:
            if not found:
                _cache.add(call, planned.l1_bytes, len(planned.programs), planned)
            return planned, allocated if planned.in_l1 else {}


def _topologies(planned: _PlannedCall, names: list[str], tensors: list[Any], spreads: list[Spread | None]) -> list[Any]:
    """One for each result."""
    if not any(spreads):
        return [topology_like(tensors[0], ())] * len(planned.results)
    sharded = next(each for each, spread in zip(tensors, spreads, strict=True) if spread)
    cuts = planned.splits.results(spreads, planned.results)
    for position, each in zip(planned.results, cuts, strict=True):
        if position < len(tensors) and not spreads[position] and any(cut is not None for cut in each):
            raise ValueError(f"{names[position]} is written in place, and so must be sharded as the result is")
    return [topology_like(sharded, each) for each in cuts]


def _gather(parameters: list[Parameter], values: list[Any]) -> tuple[list[str], list[Any]]:
    """The names and the tensors of a call's inputs. In `values`, it replaces each by its description."""
    tensors, names = [values[0]], [parameters[0].name]
    values[0] = describe(parameters[0].name, values[0])
    device = tensors[0].device()
    for index in further_tensors(parameters, values):
        name, value = parameters[index].name, values[index]
        if isinstance(value, Tensor):
            raise ValueError(f"{name} is a sluice.Tensor on another device than the input")
        if isinstance(value, ttnn.Tensor):
            values[index] = describe(name, value)
            if value.device().id() != device.id():
                raise ValueError(f"{name} is on another device than the input")
        else:
            value = parameters[index].upload(value, values[0][1])
            values[index] = value.spec()
        tensors.append(value)
        names.append(name)
    return names, tensors


def run(
    op: _core.Op, parameters: list[Parameter], values: list[Any], memory: Memory | None, cores: int | Cores
) -> tuple[list[Any], str]:
    names, tensors = _gather(parameters, values)
    device = tensors[0].device()
    chips = device.get_num_devices()
    call = _core.Call(op, values, memory, cores, device.id())  # a device gets a new id each time that it is opened
    spreads = [
        spread_of(name, each, chips) if chips > 1 and type(each) is not _arrays.Upload else None
        for name, each in zip(names, tensors, strict=True)
    ]
    with _lock:
        try:
            planned, allocated = _choose(op, call, device, names)
        except ValueError as error:
            raise ValueError(f"{error}{about_local_shapes(names, spreads) if '[' in str(error) else ''}") from None
        topologies = _topologies(planned, names, tensors, spreads) if chips > 1 else []
        placed = tensors
        if _arrays.Upload in map(type, tensors):  # arrays are copied only now that the call is known to be good
            check_writable(names, tensors, planned.results)
            placed = [
                upload(device, name, each) if type(each) is _arrays.Upload else each
                for name, each in zip(names, tensors, strict=True)
            ]
        new = [allocated[i] if i in allocated else allocate(device) for i, allocate in enumerate(planned.allocators)]
        try:
            results = planned.run(placed + new, call.per_call())
        except BaseException:
            _cache.drop(call)  # so that its kernels are read again once they are mended
            raise
    for result, topology in zip(results, topologies, strict=False):
        result.update_tensor_topology(topology)
    for index, position in enumerate(planned.results):
        if position < len(tensors) and type(target := tensors[position]) is _arrays.Upload:
            bits = download(results[index], target.dtype).reshape(target.array.shape)
            results[index] = write_back(target, bits, target.dtype)
    return results, planned.warning
