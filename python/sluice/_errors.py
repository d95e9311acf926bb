"""The exceptions of host/error.hpp. Its InvalidArgument is Python's own ValueError."""


class Error(RuntimeError):
    """The base of Sluice's exceptions."""


class CompileError(Error):
    """A kernel, or the header given to `load`, did not compile. The message starts with the checker's, if any."""


class DeviceError(Error):
    """The device could not be opened, ran out of memory, died or timed out."""


class KernelFault(Error):
    """The emulator stopped a kernel that broke a rule. The device stays usable."""

    rule: str
