"""Which releases of ttnn Sluice runs on."""

import importlib.metadata
import re

OLDEST_TTNN = (0, 78)


def installed(distribution: str) -> str | None:
    try:
        return importlib.metadata.version(distribution)
    except importlib.metadata.PackageNotFoundError:
        return None


def refusal_of_ttnn(version: str | None) -> str | None:
    """A build from source may have no version, or 0.0 or 0.1 for want of a tag. It gets the benefit of the doubt."""
    numbers = tuple(map(int, re.findall(r"\d+", version or "")[:2]))
    if (0, 1) < numbers < OLDEST_TTNN:
        oldest = ".".join(map(str, OLDEST_TTNN))
        return f"Sluice needs ttnn {oldest} or later, and this is {version}: run `pip install --upgrade ttnn`."
    return None
