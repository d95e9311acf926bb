"""TT-NN with Sluice's norms, softmax, matmuls and attention in place of its own: `import sluice.ttnn as ttnn`.

They have TT-NN's signatures and defaults. Every other name is TT-NN's own.
"""

import typing as _typing

import ttnn as _stock

from . import experimental as experimental
from . import transformer as transformer
from ._products import linear as linear
from ._products import matmul as matmul
from ._rows import layer_norm as layer_norm
from ._rows import rms_norm as rms_norm
from ._rows import scale_mask_softmax as scale_mask_softmax
from ._rows import scale_mask_softmax_in_place as scale_mask_softmax_in_place
from ._rows import softmax as softmax
from ._rows import softmax_in_place as softmax_in_place


def __getattr__(name: str) -> _typing.Any:
    return getattr(_stock, name)


def __dir__() -> list[str]:
    return dir(_stock)
