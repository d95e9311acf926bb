"""The comparison that every op test relies on can fail."""

import pytest
import torch
from harness import ARITHMETIC, EXACT, SELECTION, Form, Tolerance, offset_noise
from harness.compare import block_step, compare, cut_to_tf32
from sluice_test_ops import duplicate


@pytest.mark.parametrize("wrong", [0.05, float("nan"), float("inf")])
def test_one_wrong_element_fails_though_the_correlation_hides_it(wrong):
    reference = offset_noise(256, 256)
    reference[-1, -1] = 1
    actual = reference.clone()
    actual[-1, -1] += wrong
    outcome = compare(actual, reference, ARITHMETIC, "float32")
    assert outcome.pcc > 0.9999 and "1 of 65536 elements are wrong, from [255, 255]" in outcome.fault


def test_a_shape_that_would_broadcast_fails():
    assert "shape" in compare(torch.ones(4, 1), torch.ones(4, 4), ARITHMETIC, "float32").fault


def test_bfloat4_gets_one_step_of_each_block():
    reference = torch.tensor([[1.0] * 16 + [0.25, 40.0]])
    step = block_step(reference, "bfloat4_b")
    assert step.tolist() == [[0.25] * 16 + [8.0] * 2]
    assert compare(reference + step, reference, EXACT, "bfloat4_b").fault is None
    assert compare(reference + 2 * step, reference, EXACT, "bfloat4_b").fault


def test_bfloat8_gets_one_step_of_each_block():
    reference = torch.tensor([5.0] + [1.0] * 15 + [1.0])
    step = block_step(reference, "bfloat8_b")
    assert step.tolist() == [1 / 16] * 16 + [1 / 64]
    assert compare(reference + step, reference, EXACT, "bfloat8_b").fault is None
    assert compare(reference + 2 * step, reference, EXACT, "bfloat8_b").fault


def test_a_case_that_doing_nothing_would_pass_is_rejected(stack):
    with pytest.raises(AssertionError, match="input would pass too"):
        stack.check("duplicate", offset_noise(4, 16), within=EXACT, golden=lambda x: x)
    with pytest.raises(AssertionError, match="zeros would pass too"):
        stack.check("duplicate", torch.zeros(4, 16), within=EXACT, golden=lambda x: x)


def test_only_a_tolerance_that_says_so_lets_float32_be_cut(stack):
    def cut(input):
        return stack.put(cut_to_tf32(stack.get(input).values), Form("float32"))

    cut._parameters = duplicate._parameters
    options = {"form": Form("float32"), "golden": lambda x: x, "rejects": ()}
    stack.check(cut, offset_noise(4, 16), within=Tolerance(0, 0, tf32=True), **options)
    for within in (EXACT, SELECTION):
        with pytest.raises(AssertionError, match="elements are wrong"):
            stack.check(cut, offset_noise(4, 16), within=within, **options)
