"""One call of an op on TT-NN's tensors: planned by the op's C++ factory, cached, and launched by `generic_op`."""

import threading
from collections import OrderedDict
from typing import Any

import ttnn

from .. import _arrays, _core
from .._in_place import check_writable, write_back
from .._parameters import Parameter, further_tensors
from .._tensor import Tensor
from .._types import Memory
from .program import Program
from .tensors import allocator, describe, describe_chip, download, upload

_CAPACITY = 256  # calls
_PROGRAM_CAPACITY = 1024


class _PlannedCall:
    def __init__(self, plan: dict[str, Any], inputs: int) -> None:
        self._allocators = [allocator(spec) for spec in plan["tensors"][inputs:]]
        self.programs = [Program(program) for program in plan["programs"]]
        self.results: list[int] = plan["results"]
        self.warning: str = plan["warning"]
        self._in_place = [position for position in self.results if position < inputs]

    def run(self, device: Any, inputs: list[Any]) -> list[Any]:
        written = [inputs[position] for position in self._in_place]
        if len({(each.memory_config().buffer_type, each.buffer_address()) for each in written}) < len(written):
            raise ValueError("one tensor was given for two arguments that are both written in place")
        tensors = inputs + [allocate(device) for allocate in self._allocators]
        addresses = [tensor.buffer_address() for tensor in tensors]
        for program in self.programs:
            program.launch(tensors, addresses)
        return [tensors[position] for position in self.results]


_lock = threading.RLock()
_planned: OrderedDict[tuple[int, str], _PlannedCall] = OrderedDict()


def _plan(call: _core.Call, device: Any, inputs: int) -> _PlannedCall:
    planned = _PlannedCall(call.plan(describe_chip(device)), inputs)
    programs = len(planned.programs) + sum(len(each.programs) for each in _planned.values())
    while _planned and (len(_planned) >= _CAPACITY or programs > _PROGRAM_CAPACITY):
        programs -= len(_planned.popitem(last=False)[1].programs)
    return planned


def run(
    op: _core.Op, parameters: list[Parameter], values: list[Any], memory: Memory | None, cores: int
) -> tuple[list[Any], str]:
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
    call = _core.Call(op, values, memory, cores)
    key = (device.id(), call.key())  # a device gets a new id each time that it is opened
    with _lock:
        # A call that fails stays out of the cache, so that its kernels are read again once they are mended.
        planned = _planned.pop(key, None) or _plan(call, device, len(tensors))
        check_writable(names, tensors, planned.results)
        # Arrays are copied only now that the call is known to be good.
        results = planned.run(
            device, [upload(device, each) if type(each) is _arrays.Upload else each for each in tensors]
        )
        _planned[key] = planned
    for index, position in enumerate(planned.results):
        if position < len(tensors) and type(target := tensors[position]) is _arrays.Upload:
            bits = download(results[index], target.dtype).reshape(target.array.shape)
            results[index] = write_back(target, bits, target.dtype)
    return results, planned.warning
