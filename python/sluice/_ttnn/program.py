"""A factory's program, in the form that host/serialise.hpp describes, as a `ttnn.ProgramDescriptor`."""

import atexit
import functools
import hashlib
import re
import shutil
import tempfile
from pathlib import Path
from typing import Any

import ttnn

from .. import _core
from .._errors import CompileError, DeviceError, Error
from .tensors import DTYPES, core_ranges, without_backtrace

Fields = dict[str, Any]
# For each core: its numbers, and a (position, tensor) pair wherever an address is to be added.
Unbound = list[tuple[Any, list[int], list[tuple[int, int]]]]

_FIDELITIES = (ttnn.MathFidelity.LoFi, ttnn.MathFidelity.HiFi2, ttnn.MathFidelity.HiFi3, ttnn.MathFidelity.HiFi4)
_CB_INDICES = 64
_INCLUDE = re.compile(rb'^[ \t]*#[ \t]*include[ \t]*[<"]([^>"\n]+)[>"]', re.MULTILINE)


def _fingerprint(kernel: Fields) -> str:
    """Covers the kernel and each header that it reaches outside tt-metal, and so changes when one is edited.

    tt-metal knows a binary that it has built in this process by its source and defines, without the include paths.
    """
    digest = hashlib.blake2b(digest_size=8)
    seen: set[Path] = set()
    first = kernel["file"]
    pending = [(first.read_bytes(), [first.parent]) if first else (kernel["source"].encode(), [])]
    while pending:
        text, beside = pending.pop()
        digest.update(text)
        for name in _INCLUDE.findall(text):
            places = (folder / name.decode(errors="surrogateescape") for folder in (*beside, *kernel["include_dirs"]))
            header = next((place.resolve() for place in places if place.is_file()), None)
            if header is not None and header not in seen:
                seen.add(header)
                pending.append((header.read_bytes(), [header.parent]))
    return digest.hexdigest()


@functools.cache
def _plainly_named(folder: Path) -> Path:
    """tt-metal splits an include path at its spaces and quotes, so such a folder is reached through a link."""
    if re.fullmatch(r"[\w/.+-]+", str(folder), re.ASCII):
        return folder
    link = Path(tempfile.mkdtemp(prefix="sluice-", dir="/tmp")) / "include"  # TMPDIR may have such a name itself
    link.symlink_to(folder)
    atexit.register(shutil.rmtree, link.parent, ignore_errors=True)
    return link


def _config(kernel: Fields, buffers: list[Fields]) -> Any:
    if kernel["processor"] != "compute":
        return ttnn.ReaderConfigDescriptor() if kernel["processor"] == "reader" else ttnn.WriterConfigDescriptor()
    compute = kernel["compute"]
    config = ttnn.ComputeConfigDescriptor(
        math_fidelity=_FIDELITIES[compute["fidelity"]],
        math_approx_mode=compute["approximate"],
        fp32_dest_acc_en=compute["fp32_dest"],
        dst_full_sync_en=compute["full_sync"],
    )
    cores = core_ranges(kernel["cores"])
    whole = {
        buffer["index"]
        for buffer in buffers
        if buffer["unpack_to_dest"] and cores.subtract(core_ranges(buffer["cores"])).num_cores() < cores.num_cores()
    }
    if whole:
        mode = ttnn.UnpackToDestMode
        config.unpack_to_dest_mode = [mode.UnpackToDestFp32 if i in whole else mode.Default for i in range(_CB_INDICES)]
    return config


def _kernel(kernel: Fields, buffers: list[Fields]) -> Any:
    source_type = ttnn.KernelDescriptor.SourceType
    return ttnn.KernelDescriptor(
        kernel_source=str(kernel["file"] or kernel["source"]),
        source_type=source_type.FILE_PATH if kernel["file"] else source_type.SOURCE_CODE,
        core_ranges=core_ranges(kernel["cores"]),
        compile_time_args=kernel["compile_args"],
        defines=list(kernel["defines"].items()),
        config=_config(kernel, buffers),
        compiler_include_paths=[_plainly_named(folder) for folder in kernel["include_dirs"]],
    )


def _unbound(kernel: Fields) -> Unbound:
    return [
        (
            ttnn.CoreCoord(*core),
            [value for value, _ in arguments],
            [(position, tensor) for position, (_, tensor) in enumerate(arguments) if tensor is not None],
        )
        for core, arguments in kernel["args"]
    ]


def _arguments(unbound: Unbound, addresses: list[int]) -> list[tuple[Any, list[int]]]:
    bound = []
    for core, numbers, places in unbound:
        values = numbers.copy()
        for position, tensor in places:
            values[position] = (values[position] + addresses[tensor]) & 0xFFFFFFFF
        bound.append((core, values))
    return bound


def _buffer(buffer: Fields, tensors: list[Any]) -> Any:
    size, cores = buffer["pages"] * buffer["page_bytes"], core_ranges(buffer["cores"])
    formats = [ttnn.CBFormatDescriptor(buffer["index"], DTYPES[buffer["dtype"]], buffer["page_bytes"])]
    if buffer["tensor"] is None:
        return ttnn.CBDescriptor(size, cores, formats)
    on_shard = ttnn.cb_descriptor_from_sharded_tensor(buffer["index"], tensors[buffer["tensor"]], 0, size, cores)
    on_shard.format_descriptors = formats
    return on_shard


class Program:
    """Built once for a call's shapes and options. A launch only fills in the addresses, if they have changed."""

    def __init__(self, fields: Fields) -> None:
        self._name = fields["name"] or "a program"
        self._buffers: list[Fields] = [buffer for buffer in fields["buffers"] if buffer["cores"]]
        self._kernels: list[Fields] = [kernel for kernel in fields["kernels"] if kernel["cores"]]
        self._arguments = [_unbound(kernel) for kernel in self._kernels]
        self._on_shards = any(buffer["tensor"] is not None for buffer in self._buffers)
        self._addresses: list[int] | None = None
        for kernel in self._kernels:
            kernel["defines"]["SLUICE_SOURCES_" + _fingerprint(kernel)] = "1"
        self._descriptor = ttnn.ProgramDescriptor(
            kernels=[_kernel(kernel, self._buffers) for kernel in self._kernels],
            semaphores=[
                ttnn.SemaphoreDescriptor(
                    id=index, core_ranges=core_ranges(each["cores"]), initial_value=each["initial_value"]
                )
                for index, each in enumerate(fields["semaphores"])
            ],
        )
        # generic_op's own key leaves out which cores have arguments and how many, which a hit cannot change.
        digest = hashlib.blake2b(repr(fields).encode(), digest_size=8).digest()
        self._descriptor.custom_program_hash = int.from_bytes(digest, "little")

    def launch(self, tensors: list[Any], addresses: list[int]) -> None:
        try:
            # A CB on a shard points at that very tensor's buffer, and not only at its address.
            if self._on_shards or self._addresses is None:
                self._descriptor.cbs = [_buffer(buffer, tensors) for buffer in self._buffers]
            if addresses != self._addresses:
                self._addresses = None
                for unbound, descriptor in zip(self._arguments, self._descriptor.kernels, strict=True):
                    descriptor.runtime_args = _arguments(unbound, addresses)
                self._addresses = addresses
            ttnn.generic_op(tensors, self._descriptor)
        except Error:  # under `sluice run`, the emulator raises its own
            raise
        except RuntimeError as error:
            message = without_backtrace(error)
            if re.search("build failed|Failed to generate binaries|(compile|link) failure", message):
                raise CompileError(
                    _core.with_refusal_first(f"tt-metal cannot compile {self._name}: {message}")
                ) from None
            raise DeviceError(f"tt-metal cannot run {self._name}: {message}") from None
