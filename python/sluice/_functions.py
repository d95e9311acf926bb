"""Makes an op's function from its declaration, and sends each call to where its input lives."""

import inspect
import math
import os
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

from . import _arrays, _core
from ._memory import plain_memory
from ._parameters import Parameter, python_name, signature_of
from ._paths import include_dir
from ._tensor import Device, Tensor, default_device, read_bits
from ._types import DRAM, DataType, Memory, integer, type_name


def _is_ttnn(value: object) -> bool:
    ttnn = sys.modules.get("ttnn")
    return ttnn is not None and isinstance(value, ttnn.Tensor)


def _upload(device: Device, bits: _arrays.Bits, dtype: DataType) -> _core.Tensor:
    return _core.Tensor(device._handle, (bits.shape, dtype, "row_major", DRAM), bits, math.nan)


def _secondary(parameter: Parameter, value: object, device: Device, input_dtype: DataType) -> _core.Tensor:
    if isinstance(value, Tensor) and value.device is device:
        return value._handle
    if isinstance(value, Tensor) or _is_ttnn(value):
        raise ValueError(f"{parameter.name} is a {type_name(value)} on another device than the input")
    bits, source = _arrays.bits_of(parameter.name, value)
    dtype = source if source == "uint32" else parameter.secondary_dtype(input_dtype)
    return _upload(device, _arrays.convert(bits, source, dtype), dtype)


def _run(op: _core.Op, parameters: list[Parameter], values: list[Any], memory: Memory | None, cores: int) -> Any:
    given = values[0]
    if _is_ttnn(given):
        from ._ttnn.calls import run

        return run(op, parameters, values, memory, cores)
    if isinstance(given, Tensor):
        device, dtype, values[0] = given.device, given.dtype, given._handle
    else:
        bits, dtype = _arrays.bits_of(parameters[0].name, given)
        device = default_device()
        values[0] = _upload(device, bits, dtype)
        del bits
    for index, parameter in enumerate(parameters):
        if index and parameter.kind == "tensor" and not (parameter.nullable and values[index] is None):
            values[index] = _secondary(parameter, values[index], device, dtype)
    result = _core.run(op, values, memory, cores)
    values.clear()  # the inputs leave the device before the result is copied
    return Tensor._of(device, result) if isinstance(given, Tensor) else _arrays.like(given, dtype, *read_bits(result))


def _function(op: _core.Op, name: str, module: str) -> Callable[..., Any]:
    parameters = [Parameter(python_name(field), *rest) for field, *rest in op.parameters()]  # type: ignore[arg-type]
    if not parameters or parameters[0].kind != "tensor" or not parameters[0].required:
        raise ImportError(f"the first field of {name} must be its input, an Operand")
    signature = signature_of(parameters)

    def function(*args: Any, **kwargs: Any) -> Any:
        try:
            given = signature.bind(*args, **kwargs).arguments
        except TypeError as error:
            raise TypeError(f"{name}(): {error}") from None
        values = [parameter.checked(given.get(parameter.name, parameter.default)) for parameter in parameters]
        config, cores = given.get("memory_config"), given.get("cores")
        memory = None if config is None else plain_memory(config)
        return _run(op, parameters, values, memory, 0 if cores is None else integer("cores", cores, 1, 2**32 - 1))

    function.__name__ = function.__qualname__ = name
    function.__module__ = module
    function.__doc__ = inspect.cleandoc(op.doc())
    function.__annotations__ = {}
    vars(function).update(__signature__=signature, _parameters=parameters)
    return function


def add(module: ModuleType, capsule: object) -> bytes:
    """What python/module.hpp calls for each op. It returns where that module's kernels find the headers."""
    op = _core.Op(capsule)
    for name in filter(None, op.names()):
        if hasattr(module, name):
            raise ImportError(f"{module.__name__} has two functions called {name}")
        setattr(module, name, _function(op, name, module.__name__.replace("sluice._ops", "sluice")))
    return os.fsencode(include_dir())
