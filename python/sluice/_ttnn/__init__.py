"""Runs ops on tensors that TT-NN owns. Nothing imports this until one is passed."""

from .._errors import DeviceError
from .._versions import installed, refusal_of_ttnn

if _refusal := refusal_of_ttnn(installed("ttnn")):
    raise DeviceError(_refusal)
