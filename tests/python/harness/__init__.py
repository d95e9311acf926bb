"""What op tests import. They get the `stack` fixture from stack_plugin."""

from .compare import ARITHMETIC, ATTENTION, EXACT, ROWS, SELECTION, SOFTMAX, Tolerance, offset_noise
from .forms import Form, Values

__all__ = [
    "ARITHMETIC",
    "ATTENTION",
    "EXACT",
    "ROWS",
    "SELECTION",
    "SOFTMAX",
    "Form",
    "Tolerance",
    "Values",
    "offset_noise",
]
