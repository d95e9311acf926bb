"""The sweep's cases. A name is the op's, and after a dash the variant's."""

from . import attention, convolution, elementwise, matrices, movement, normalization, reductions  # noqa: F401
from .common import CASES as CASES
