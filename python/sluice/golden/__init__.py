"""What each op must compute, as a call of PyTorch. Each function has its op's signature and returns float32.

There is one module for each family of ops, and all that a module lists in `__all__` appears here.
"""

from .layout import *  # noqa: F403
from .products import *  # noqa: F403
from .resize import *  # noqa: F403
from .rows import *  # noqa: F403
from .windows import *  # noqa: F403
