"""Makes an op's function from its declaration, and sends each call to where its input lives."""

import inspect
import sys
import warnings
from collections.abc import Callable
from types import ModuleType
from typing import Any

from . import _arrays, _core
from ._in_place import check_writable, write_back
from ._memory import plain_cores, plain_memory
from ._parameters import Parameter, further_tensors, move_flags, python_name, signature_of, with_epsilons
from ._tensor import Device, Tensor, default_device, place, read_bits
from ._types import Cores, DataType, Memory, type_name


def _is_ttnn(value: object) -> bool:
    ttnn = sys.modules.get("ttnn")
    return ttnn is not None and isinstance(value, ttnn.Tensor)


def _secondary(parameter: Parameter, value: object, device: Device, dtype: DataType) -> _core.Tensor | _arrays.Upload:
    if isinstance(value, Tensor) and value.device is device:
        return value._handle
    if isinstance(value, Tensor) or _is_ttnn(value):
        raise ValueError(f"{parameter.name} is a {type_name(value)} on another device than the input")
    return parameter.upload(value, dtype)


def _run(
    op: _core.Op, parameters: list[Parameter], values: list[Any], memory: Memory | None, cores: int | Cores
) -> tuple[list[Any], str]:
    """The results, and the plan's warning."""
    given = values[0]
    if _is_ttnn(given):
        from ._ttnn.calls import run

        return run(op, parameters, values, memory, cores)
    indices = [0, *further_tensors(parameters, values)]
    originals = [values[index] for index in indices]
    if isinstance(given, Tensor):
        device, dtype, values[0] = given.device, given.dtype, given._handle
    else:
        values[0] = parameters[0].in_own_dtype(given)
        device, dtype = default_device(), values[0].dtype
    for index in indices[1:]:
        values[index] = _secondary(parameters[index], values[index], device, dtype)
    tensors = [values[index] for index in indices]
    call = _core.Call(op, [each.spec() if type(each) is _arrays.Upload else each for each in values], memory, cores)
    if any(type(each) is _arrays.Upload for each in tensors):  # a bad call is refused before any array is copied
        check_writable([parameters[index].name for index in indices], tensors, call.prepare(device._handle))

    def returned(position: int, result: _core.Tensor) -> Any:
        if position < len(tensors):
            target = tensors[position]
            return write_back(target, *read_bits(result)) if type(target) is _arrays.Upload else originals[position]
        if isinstance(given, Tensor):
            return Tensor._of(device, result)
        chosen = any(each.kind == "dtype" and value for each, value in zip(parameters, values, strict=True))
        return _arrays.like(given, None if chosen else dtype, *read_bits(result))

    placed = [place(device, each.spec(), each) if type(each) is _arrays.Upload else each for each in tensors]
    results, warning = call.run(placed)
    return [returned(*each) for each in results], warning


def function_of(op: _core.Op, name: str, module: str) -> Callable[..., Any]:
    parameters = [Parameter(python_name(field), *rest) for field, *rest in op.parameters()]  # type: ignore[arg-type]
    if not parameters or parameters[0].kind != "tensor" or not parameters[0].required:
        raise ImportError(f"the first field of {name} must be its input, an Operand")
    signature = signature_of(parameters, op.results())
    flags = {each.name: each.flag for each in parameters if each.flag}

    def function(*args: Any, **kwargs: Any) -> Any:
        try:
            given = signature.bind(*args, **kwargs).arguments
        except TypeError as error:
            raise TypeError(f"{name}(): {error}") from None
        move_flags(flags, given)
        values = [parameter.checked(given.get(parameter.name, parameter.default)) for parameter in parameters]
        config, cores = given.get("memory_config"), plain_cores(given.get("cores"))
        memory = None if config is None else plain_memory(config)
        results, warning = _run(op, parameters, with_epsilons(parameters, values), memory, cores)
        if warning:
            warnings.warn(warning, RuntimeWarning, stacklevel=2)
        return results[0] if len(results) == 1 else tuple(results)

    function.__name__ = function.__qualname__ = name
    function.__module__ = module
    function.__doc__ = inspect.cleandoc(op.doc())
    function.__annotations__ = {}
    vars(function).update(__signature__=signature, _parameters=parameters, _op=op)
    return function


def add(module: ModuleType, capsule: object) -> None:
    """What python/module.hpp calls for each op. One with a dot in its name is for another module to wrap."""
    op = _core.Op(capsule)
    for name in filter(None, op.names()):
        functions = vars(module).setdefault("_elsewhere", {}) if "." in name else vars(module)
        if name in functions:
            raise ImportError(f"{module.__name__} has two functions called {name}")
        functions[name] = function_of(op, name, module.__name__.replace("sluice._ops", "sluice"))
