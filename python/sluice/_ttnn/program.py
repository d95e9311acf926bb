"""A factory's program, in the form that host/serialise.hpp describes, as a `ttnn.ProgramDescriptor`."""

import atexit
import functools
import hashlib
import os
import re
import shutil
import tempfile
from pathlib import Path
from typing import Any

import ttnn

from .. import _core
from .._errors import CompileError, DeviceError, Error
from .arguments import Arguments
from .tensors import DTYPES, core_ranges, without_backtrace

Fields = dict[str, Any]

_FIDELITIES = (ttnn.MathFidelity.LoFi, ttnn.MathFidelity.HiFi2, ttnn.MathFidelity.HiFi3, ttnn.MathFidelity.HiFi4)
_CB_INDICES = 64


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


def _names(buffers: list[Fields]) -> list[tuple[str, int]]:
    """`sluice run` takes the CBs' names for its reports from these, and learns which may keep their pages."""
    names = {
        "cb_" + re.sub(r"\W", "_", each["name"], flags=re.ASCII) + "_constant" * each["constant"]: each["index"]
        for each in buffers
        if each["name"] or each["constant"]
    }
    return list(names.items()) if "SLUICE_RUN" in os.environ else []


def _kernel(kernel: Fields, buffers: list[Fields]) -> Any:
    source_type = ttnn.KernelDescriptor.SourceType
    return ttnn.KernelDescriptor(
        kernel_source=str(kernel["file"] or kernel["source"]),
        source_type=source_type.FILE_PATH if kernel["file"] else source_type.SOURCE_CODE,
        core_ranges=core_ranges(kernel["cores"]),
        compile_time_args=kernel["compile_args"],
        named_compile_time_args=_names(buffers),
        defines=list(kernel["defines"].items()),
        config=_config(kernel, buffers),
        compiler_include_paths=[_plainly_named(folder) for folder in kernel["include_dirs"]],
    )


def _buffer(buffer: Fields, tensors: list[Any]) -> Any:
    size, cores = buffer["pages"] * buffer["page_bytes"], core_ranges(buffer["cores"])
    formats = [ttnn.CBFormatDescriptor(buffer["index"], DTYPES[buffer["dtype"]], buffer["page_bytes"])]
    if buffer["tensor"] is None:
        return ttnn.CBDescriptor(size, cores, formats)
    on_shard = ttnn.cb_descriptor_from_sharded_tensor(buffer["index"], tensors[buffer["tensor"]], 0, size, cores)
    on_shard.format_descriptors = formats
    return on_shard


class Program:
    """Built once for a call's shapes and options. A launch only fills in the words that have changed."""

    def __init__(self, fields: Fields, tensors: int) -> None:
        self._name = fields["name"] or "a program"
        self._buffers: list[Fields] = [buffer for buffer in fields["buffers"] if buffer["cores"]]
        self._kernels: list[Fields] = [kernel for kernel in fields["kernels"] if kernel["cores"]]
        self._arguments = [Arguments(kernel, tensors) for kernel in self._kernels]
        self._on_shards = any(buffer["tensor"] is not None for buffer in self._buffers)
        self._words: list[int] | None = None
        for kernel, arguments in zip(self._kernels, self._arguments, strict=True):
            kernel["source"] = arguments.preamble + kernel["source"]
            kernel["args"] = arguments.outline
        self._descriptor = ttnn.ProgramDescriptor(
            kernels=[_kernel(kernel, self._buffers) for kernel in self._kernels],
            semaphores=[
                ttnn.SemaphoreDescriptor(
                    id=index, core_ranges=core_ranges(each["cores"]), initial_value=each["initial_value"]
                )
                for index, each in enumerate(fields["semaphores"])
            ],
        )
        for arguments, descriptor in zip(self._arguments, self._descriptor.kernels, strict=True):
            arguments.start(descriptor)
        # generic_op's own key leaves out which cores have arguments and how many, which a hit cannot change. Plans that
        # differ only in the arguments' values share one of TT-NN's programs.
        digest = hashlib.blake2b(repr(fields).encode(), digest_size=8).digest()
        self._descriptor.custom_program_hash = int.from_bytes(digest, "little")

    def launch(self, tensors: list[Any], words: list[int]) -> None:
        """`words` are the tensors' addresses, and then the numbers that each call sets."""
        try:
            # A CB on a shard points at that very tensor's buffer, and not only at its address.
            if self._on_shards or self._words is None:
                self._descriptor.cbs = [_buffer(buffer, tensors) for buffer in self._buffers]
            if words != self._words:
                self._words = None
                for arguments, descriptor in zip(self._arguments, self._descriptor.kernels, strict=True):
                    arguments.bind(descriptor, words)
                self._words = words
            ttnn.generic_op(tensors, self._descriptor)
        except Error:  # under `sluice run`, the emulator raises its own
            raise
        except RuntimeError as error:
            message = without_backtrace(error)
            if re.search("build failed|Failed to generate binaries|(compile|link) failure", message):
                raise CompileError(
                    _core.with_refusal_first(f"tt-metal cannot compile {self._name}: {message}")
                ) from None
            if re.search("sub.?device", message, re.IGNORECASE):
                message += "\nFix: give the op the cores of one sub-device, as `cores=`."
            raise DeviceError(f"tt-metal cannot run {self._name}: {message}") from None
