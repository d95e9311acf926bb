"""One call of an op on TT-NN's tensors: planned by the op's C++ factory, cached, and launched by `generic_op`."""

import threading
from collections import OrderedDict
from typing import Any

import ttnn

from .. import _arrays, _core
from .._parameters import Parameter
from .._tensor import Tensor
from .._types import DataType, Memory
from .program import Program
from .tensors import allocator, describe, describe_chip, upload

_CAPACITY = 256


class _PlannedCall:
    def __init__(self, plan: dict[str, Any], inputs: int) -> None:
        self._allocators = [allocator(spec) for spec in plan["tensors"][inputs:]]
        self._programs = [Program(program) for program in plan["programs"]]
        self._result: int = plan["result"]

    def run(self, device: Any, inputs: list[Any]) -> Any:
        tensors = inputs + [allocate(device) for allocate in self._allocators]
        addresses = [tensor.buffer_address() for tensor in tensors]
        for program in self._programs:
            program.launch(tensors, addresses)
        return tensors[self._result]


_lock = threading.RLock()
_planned: OrderedDict[tuple[int, str], _PlannedCall] = OrderedDict()


def _secondary(parameter: Parameter, value: Any, device: Any, input_dtype: DataType) -> Any:
    if isinstance(value, Tensor):
        raise ValueError(f"{parameter.name} is a sluice.Tensor on another device than the input")
    if isinstance(value, ttnn.Tensor):
        return value
    bits, source = _arrays.bits_of(parameter.name, value)
    dtype = source if source == "uint32" else parameter.secondary_dtype(input_dtype)
    return upload(device, _arrays.convert(bits, source, dtype), dtype)


def run(op: _core.Op, parameters: list[Parameter], values: list[Any], memory: Memory | None, cores: int) -> Any:
    tensors = [values[0]]
    values[0] = describe(parameters[0].name, values[0])
    device = tensors[0].device()
    for index, parameter in enumerate(parameters):
        if index and parameter.kind == "tensor" and not (parameter.nullable and values[index] is None):
            tensors.append(_secondary(parameter, values[index], device, values[0][1]))
            values[index] = describe(parameter.name, tensors[-1])
            if tensors[-1].device().id() != device.id():
                raise ValueError(f"{parameter.name} is on another device than the input")
    call = _core.Call(op, values, memory, cores)
    key = (device.id(), call.key())  # a device gets a new id each time that it is opened
    with _lock:
        # A call that fails stays out of the cache, so that its kernels are read again once they are mended.
        planned = _planned.pop(key, None) or _PlannedCall(call.plan(describe_chip(device)), len(tensors))
        result = planned.run(device, tensors)
        _planned[key] = planned
        if len(_planned) > _CAPACITY:
            _planned.popitem(last=False)
    return result
