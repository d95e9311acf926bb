"""Each fault raises at the op's call, with its rule and its line, and the device works on."""

import pytest
import sluice
import torch
import ttnn
from doubling import double, line_of

pytestmark = pytest.mark.quick

RULES = {
    "one_short": ("deadlock", "reader has returned after pushing 7"),
    "no_barrier": ("missing-barrier", "CB 0 is pushed while the read"),
    "too_many": ("over-capacity", "3 pages of CB 0, which has room for 2"),
    "growing_wait": ("over-capacity", "(2 pushed, 0 popped); a wait also counts the earlier pages"),
    "misaligned": ("noc-alignment", "a read from DRAM"),
    "miscounted": ("deadlock", "waits for 3 answers, but the kernel's transfers bring 2"),
    "no_signal": ("deadlock", "a signal that no kernel sends"),
    "lost_signal": ("lost-signal", "erased the 1"),
    "undone_state": ("noc-state", "set the state again"),
    "wild": ("out-of-bounds", "0x300000"),
    "register_read": ("not-covered", "register at 0xffb12000"),
    "asserts": ("failed-assert", "fault != asserts"),
    "no_pop": ("deadlock", "No cb_pop_front follows"),
    "no_wait": ("use-without-wait", "page 0 of CB 0 is read with 0 waited for"),
    "no_commit": ("dest-order", "tile_regs_commit"),
    "stale_format": ("stale-format", "CB 16 holds bfloat16, but the packer is set up for float32"),
    "unknown_instruction": ("not-covered", "the Tensix instruction 0x29"),
}


def assert_doubles(device, fault="none"):
    given, result = double(device, fault)
    assert torch.equal(ttnn.to_torch(result), given * 2)


@pytest.mark.parametrize("fault", RULES)
def test_a_fault_is_named_at_the_call(device, fault):
    with pytest.raises(sluice.KernelFault) as raised:
        double(device, fault)
    rule, cause = RULES[fault]
    assert raised.value.rule == rule
    assert cause in str(raised.value)
    assert line_of(fault) in str(raised.value)
    assert_doubles(device)


def test_a_missing_release_is_named(device):
    with pytest.raises(sluice.KernelFault, match=r"\[dest-order\].*tile_regs_release"):
        double(device, "no_release")


def test_a_missing_pop_that_does_not_hang_is_named_too(device):
    with pytest.raises(sluice.KernelFault, match="the same pages again") as raised:
        double(device, "no_pop", tiles=2)
    assert line_of("no_pop") in str(raised.value)


def test_bare_addresses_and_divisions_by_zero_work_as_on_the_chip(device):
    assert_doubles(device, "oddities")


def test_a_dropped_call_warns_once(device, capfd):
    for _ in range(2):
        assert_doubles(device, "dropped")
    assert (
        capfd.readouterr().err.count(f"{line_of('dropped')}: current tt-metal has dropped binary_op_init_common") == 1
    )


def test_a_fault_outside_an_op_is_not_lost(device, monkeypatch):
    monkeypatch.setattr(ttnn, "generic_op", ttnn.generic_op.function)
    _, result = double(device, "one_short")
    with pytest.raises(RuntimeError, match=r"\[deadlock\]"):
        result.cpu()


def test_a_kernel_that_does_not_compile_says_why(device, tmp_path):
    broken = tmp_path / "broken.cpp"
    broken.write_text("void kernel_main() { undeclared(); }\n")
    with pytest.raises(sluice.CompileError, match=r"broken.cpp:1:.*undeclared"):
        double(device, compute=broken)
    assert_doubles(device)
