"""What op tests import. They get the `stack` fixture from stack_plugin."""

from .compare import ARITHMETIC, ATTENTION, EXACT, ROWS, SELECTION, SOFTMAX, Tolerance, offset_noise
from .every_op import EVERY_OP, small_call
from .forms import Form, Values

__all__ = [
    "ARITHMETIC",
    "ATTENTION",
    "EVERY_OP",
    "EXACT",
    "ROWS",
    "SELECTION",
    "SOFTMAX",
    "Form",
    "Tolerance",
    "Values",
    "offset_noise",
    "small_call",
]
