"""An op from outside Sluice's namespace and in a module of its own, on every stack."""

import re
from pathlib import Path

import pytest
import sluice
from harness import ARITHMETIC, offset_noise
from harness.kernel_lib import compute_source, golden

KERNELS = Path(__file__).parents[1] / "ops/user_ops_kernels.hpp"


@pytest.mark.small
def test_it_compiles_unchanged_and_matches(stack):
    stack.check("centre", offset_noise(32, 64), within=ARITHMETIC, golden=golden)


@pytest.mark.small
def test_a_missing_pop_is_refused_with_the_buffer_and_the_line(stack):
    with pytest.raises(sluice.CompileError) as raised:
        stack.run("centre", offset_noise(64, 64), forget_pop=True)
    message = str(raised.value)
    assert message.startswith("sluice [imbalance]: "), message
    assert re.search(r"error: .*sluice \[imbalance\]", message), message
    assert "tiled" in message
    assert re.search(rf"{KERNELS.name}:\d+", message)


@pytest.mark.stacks("ttnn")
@pytest.mark.parametrize(
    "ours", [pytest.param(("reduce", "untilize"), marks=pytest.mark.small), ("tilize", "sub")], ids="+".join
)
def test_our_helpers_stand_beside_kernel_libs_on_dataflow_buffers(stack, ours):
    source = compute_source(ours)
    stack.check("centre", offset_noise(64, 64), compute=source, within=ARITHMETIC, golden=golden)
