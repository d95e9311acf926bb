"""Runs an op by its name on one open device, and checks the result against its golden."""

import inspect
import math
import time

import pytest
import sluice
import sluice_test_ops
import torch
from sluice._formats import FORMATS

from .compare import compare, cut_to_tf32
from .forms import Form, Values

DEFAULT_FORM = Form()


class Stack:
    """Tensors are given as torch tensors, or as what `put` returned. `form` applies to the input."""

    def __init__(self, name, simulator):
        self.name = name  # emulator, metalium or ttnn
        self.simulator = simulator  # wolfpine, ttsim or None
        self.lines = []  # one for each check, for the report

    def run(self, op, input, *args, form=DEFAULT_FORM, **kwargs):
        """Returns the result's `Values`, or a tuple of them if the op has several results.

        `op` is a function, or the name of one in sluice or sluice_test_ops.
        """
        return self._values(_function(op)(self._placed(input, form), *args, **kwargs))

    def check(self, op, input, *args, within, form=DEFAULT_FORM, golden=None, rejects=("zeros", "input"), **kwargs):
        """As `run`, and fails unless the result matches `golden`, by default the op's own in sluice.golden.

        It also fails if zeros or the unchanged input would match. Where one of those is right, drop it from `rejects`.
        Several results are each held against the golden's, and `within` may then be a tuple too.
        """
        __tracebackhide__ = True
        function = _function(op)
        golden = golden or getattr(sluice.golden, function.__name__)
        placed = self._placed(input, form)
        # The golden's arguments are copied first, since the op may write in place.
        dtype, rounded = self._as_rounded(input, placed, form)
        call = inspect.signature(function).bind(rounded, *args, **kwargs)
        tensors = [parameter for parameter in function._parameters if parameter.kind == "tensor"]
        for parameter in tensors[1:]:
            if (given := call.arguments.get(parameter.name)) is not None:
                call.arguments[parameter.name] = self._secondary(given, parameter.secondary_dtype(dtype))
        for name in ("memory_config", "cores"):
            call.arguments.pop(name, None)

        started = time.perf_counter()
        returned = self._values(function(placed, *args, **kwargs))
        seconds = time.perf_counter() - started

        def golden_of(values):
            call.arguments[tensors[0].name] = values
            return _several(golden(*map(_copied, call.args), **{k: _copied(v) for k, v in call.kwargs.items()}))

        options = [_brief(value) for value in args] + [f"{name}={_brief(value)}" for name, value in kwargs.items()]
        whole = " ".join([function.__name__, _brief(rounded), str(form) if placed is not input else dtype, *options])
        results, references = _several(returned), golden_of(rounded)
        assert len(results) == len(references), f"{whole}: {len(results)} results, and the golden has {len(references)}"
        tolerances = within if isinstance(within, tuple) else (within,) * len(results)
        for index, (result, reference, tolerance) in enumerate(zip(results, references, tolerances, strict=True)):
            if result.dtype == "float32" and self.is_exact(kwargs.get("precision", "exact")):
                tolerance = tolerance.float32 or tolerance
            outcome = compare(result.values, reference, tolerance, result.dtype)
            if outcome.fault and tolerance.tf32 and dtype == "float32":
                second = compare(result.values, golden_of(cut_to_tf32(rounded))[index], tolerance, result.dtype)
                outcome = outcome if second.fault else second
            case = f"{whole}, result {index}" if len(results) > 1 else whole
            self.lines.append(f"error {outcome.error:<9.3g} PCC {outcome.pcc:<9.6f} {seconds:7.3f} s  {case}")
            assert outcome.fault is None, f"{case}: {outcome.fault}"
            for name in rejects:
                wrong = {"zeros": torch.zeros_like(reference), "input": rounded}[name]
                fault = compare(wrong, reference, tolerance, result.dtype).fault
                assert fault, f"{case} cannot fail: {name} would pass too"
        return returned

    def _values(self, returned):
        if isinstance(returned, tuple):
            return tuple(map(self._values, returned))
        if isinstance(returned, torch.Tensor):  # a further tensor, written in place
            dtype = "float32" if returned.is_floating_point() else str(returned.dtype).removeprefix("torch.")
            return Values(_rounded(returned, dtype).clone(), dtype, "row_major", sluice.MemoryConfig())
        return self.get(returned)

    def is_exact(self, precision="exact"):
        """Whether float32 keeps its digits. On ttsim's Wormhole it takes the fast path."""
        return precision == "exact" and (self.simulator, self.arch) != ("ttsim", "wormhole")

    def skip_unless_it_is_exact(self):
        if not self.is_exact():
            pytest.skip("ttsim's Wormhole cannot unpack to DEST, so float32 is cut to TF32 there")

    def skip_unless_it_unpacks(self, dtype):
        """The simulator would end, and take the rest of the run with it. docs/metalium.md has the reasons."""
        if dtype == "bfloat4_b" and self.simulator and (self.name, self.simulator) != ("ttnn", "ttsim"):
            pytest.skip(f"{self.simulator} cannot unpack bfloat4_b under {self.name}")

    def _placed(self, input, form):
        return self.put(input, form) if isinstance(input, torch.Tensor) else input

    def _as_rounded(self, input, placed, form):
        if placed is input or FORMATS[form.dtype].shares_exponent:
            held = self.get(placed)
            return held.dtype, held.values
        return form.dtype, _rounded(input, form.dtype)

    def _secondary(self, given, dtype):
        return _rounded(given, dtype).clone() if isinstance(given, torch.Tensor) else self.get(given).values


class SluiceStack(Stack):
    """The emulator, or tt-metal 0.59 through the Metalium device."""

    def __init__(self, name, simulator, arch, races):
        super().__init__(name, simulator)
        self.device = sluice.Device(name, arch=arch if name == "emulator" else None, races=races)
        self.arch, self.grid = self.device.arch, self.device.grid

    def put(self, values, form=DEFAULT_FORM):
        self.skip_unless_it_unpacks(form.dtype)
        memory = form.memory_config(values.shape)
        return sluice.Tensor(
            values, self.device, dtype=form.dtype, layout=form.layout, memory_config=memory, padding=form.padding
        )

    def get(self, tensor):
        return Values(torch.from_numpy(tensor.numpy()), tensor.dtype, tensor.layout, tensor.memory_config)

    def close(self):
        self.device = None


class TtnnStack(Stack):
    """Current tt-metal. Tensors are laid out on the host, since TT-NN's own kernels for that are slow to simulate.

    On a mesh they are replicated, unless `put` gets a mapper.
    """

    def __init__(self, simulator, mesh, fast_dispatch):
        super().__init__("ttnn", simulator)
        import ttnn
        from sluice._ttnn import tensors

        self.ttnn, self._tensors = ttnn, tensors
        self.mesh, self.fast_dispatch = mesh, fast_dispatch
        traces = {"trace_region_size": 8 << 20} if fast_dispatch else {}
        self.device = ttnn.open_mesh_device(**traces) if mesh else ttnn.open_device(device_id=0, **traces)
        self.arch, columns, rows, *_ = tensors.describe_chip(self.device)
        self.grid = (len(columns), len(rows))

    def put(self, values, form=DEFAULT_FORM, mapper=None):
        from sluice._memory import plain_memory

        self.skip_unless_it_unpacks(form.dtype)
        format = FORMATS[form.dtype]
        if format.shares_exponent and form.layout != "tile":
            raise ValueError(f"{form.dtype} needs the tile layout")
        # NaN would take over the exponent that it shares with real elements.
        holds_nan = format.is_float and not format.shares_exponent
        padding = form.padding if holds_nan or math.isfinite(form.padding) else 0.0
        memory = self._tensors.memory_config(plain_memory(form.memory_config(values.shape)))
        host = self.ttnn.from_torch(
            (
                values if values.dtype is torch.bfloat16 and form.dtype == "bfloat16" else _rounded(values, form.dtype)
            ).contiguous(),
            self._tensors.DTYPES[form.dtype],
            layout=self._tensors.LAYOUTS[form.layout],
            pad_value=padding if form.layout == "tile" else None,
            memory_config=memory,
            mesh_mapper=mapper,
        )
        return self.ttnn.to_device(host, self.device, memory)

    def get(self, tensor):
        shape, dtype, layout, memory = self._tensors.describe("the result", tensor)
        parts = self.ttnn.get_device_tensors(tensor) if self.mesh else [tensor]
        values, *others = (
            self.ttnn.to_torch(self.ttnn.from_device(part)).as_subclass(torch.Tensor).reshape(shape) for part in parts
        )
        for other in others:
            torch.testing.assert_close(other, values, rtol=0, atol=0, equal_nan=True)
        values = values.float() if FORMATS[dtype].is_float else values.to(getattr(torch, dtype))
        return Values(values, dtype, layout, sluice.MemoryConfig(*memory))

    def close(self):
        (self.ttnn.close_mesh_device if self.mesh else self.ttnn.close_device)(self.device)


def _function(op):
    return op if callable(op) else getattr(sluice, op, None) or getattr(sluice_test_ops, op)


def _several(value):
    return tuple(value) if isinstance(value, tuple) and not isinstance(value, Values) else (value,)


def _copied(value):
    return value.clone() if isinstance(value, torch.Tensor) else value


def _rounded(values, dtype):
    if not values.is_floating_point():
        return values
    return values.float().bfloat16().float() if dtype == "bfloat16" else values.float()


def _brief(value):
    if isinstance(value, sluice.MemoryConfig):
        return f"{value.placement}/{value.buffer_type}"
    return "x".join(map(str, value.shape)) if hasattr(value, "shape") else repr(value)[:40]
