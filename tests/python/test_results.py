"""Ops with several results, and results that are written in place."""

import inspect
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
import sluice
import sluice_test_ops
import torch
from harness import EXACT, Form, offset_noise
from sluice_test_ops import assign, exchange, swap

X, Y = (offset_noise(32, 64, seed=seed).bfloat16().float() for seed in (1, 2))


@pytest.mark.small
def test_each_result_is_checked_against_the_goldens(stack):
    results = stack.check("exchange", X, stack.put(Y), within=EXACT, golden=lambda x, y: (x, y), rejects=("zeros",))
    assert type(results) is tuple
    with pytest.raises(AssertionError, match=r"result 1: .* are wrong"):
        stack.check("exchange", X, stack.put(Y), within=EXACT, golden=lambda x, y: (x, x), rejects=())
    with pytest.raises(AssertionError, match="2 results, and the golden has 1"):
        stack.check("exchange", X, stack.put(Y), within=EXACT, golden=lambda x, y: x)


@pytest.mark.parametrize("form", [Form(), Form(layout="tile", memory="width", grid=(2, 1))])
def test_a_result_in_place_is_the_tensor_that_was_passed(stack, form):
    x, y = stack.put(X, form), stack.put(Y, form)
    for expected in (Y, X):  # the second call finds its plan in the cache
        first, second = swap(x, y)
        assert first is x
        assert second is y
        assert torch.equal(stack.get(x).values, expected)
    assert assign(x, y, memory_config=form.memory_config(X.shape)) is x
    assert torch.equal(stack.get(x).values, Y)


@pytest.mark.parametrize("dtype", ["bfloat16", "float32"])
def test_an_array_beside_a_device_tensor_gets_its_result(stack, dtype):
    array = Y.numpy().astype(np.float64)
    assert swap(stack.put(X, Form(dtype)), array)[1] is array
    np.testing.assert_array_equal(array, X.numpy())
    stack.check("swap", X, Y.clone(), form=Form(dtype), within=EXACT, golden=lambda x, y: (y, x), rejects=("zeros",))
    array.flags.writeable = False
    with pytest.raises(ValueError, match="other is written in place, but it is read-only"):
        swap(stack.put(X, Form(dtype)), array)


def test_one_tensor_may_be_passed_twice_unless_both_are_written(stack):
    x = stack.put(X)
    assert torch.equal(stack.get(assign(x, x)).values, X)
    with pytest.raises(ValueError, match="both written in place"):
        swap(x, x)


def test_a_memory_config_places_only_new_results(stack):
    x, y, l1 = stack.put(X), stack.put(Y), sluice.MemoryConfig(buffer_type="l1")
    with pytest.raises(ValueError, match="assign writes in place, so memory_config cannot move"):
        assign(x, y, memory_config=l1)
    assert [each.memory_config.buffer_type for each in stack.run("exchange", x, y, memory_config=l1)] == ["l1", "dram"]


def test_a_memory_config_may_leave_the_shards_of_a_result_in_place_open():
    shards = sluice.create_sharded_memory_config(X.shape, (2, 1), "width", layout="tile")
    x, y = (sluice.Tensor(each, dtype="bfloat16", layout="tile", memory_config=shards) for each in (X, Y))
    assert assign(x, y, memory_config=sluice.MemoryConfig("width")) is x
    for other in (sluice.MemoryConfig("height"), sluice.MemoryConfig("width", cores=(1, 2))):
        with pytest.raises(ValueError, match="memory_config cannot move"):
            assign(x, y, memory_config=other)


ARRAYS = {
    "float64": lambda x: x.numpy().astype(np.float64),
    "byte-swapped": lambda x: x.numpy().astype(">f4"),
    "bfloat16": lambda x: x.numpy().astype(ml_dtypes.bfloat16),
    "reversed": lambda x: x.numpy()[::-1].copy()[::-1],
    "torch-bfloat16": lambda x: x.bfloat16(),
    "torch-transposed": lambda x: x.T.contiguous().T,
}


@pytest.mark.parametrize("make", ARRAYS.values(), ids=ARRAYS)
def test_an_array_is_written_back_and_returned(make):
    x = make(X)
    old, new = exchange(x, make(Y))
    assert new is x
    assert type(old) is type(x)
    assert (old == make(X)).all()
    assert (x == make(Y)).all()


def test_views_of_one_array_are_written_unless_they_overlap():
    both = torch.cat([X, Y], dim=1)
    swap(both[:, :64], both[:, 64:])
    assert torch.equal(both, torch.cat([Y, X], dim=1))
    with pytest.raises(ValueError, match="input and other are both written in place, and share memory"):
        swap(both[:, :64], both.numpy()[:, 32:96])


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: np.frombuffer(X.numpy().tobytes(), np.float32).reshape(X.shape), "read-only"),
        (lambda: np.broadcast_to(X.numpy()[0], X.shape), "share memory"),
        (lambda: X[0].clone().expand(X.shape), "share memory"),
        (lambda: torch.arange(95.0).unfold(0, 64, 1), "share memory"),
        (lambda: X.clone().requires_grad_(), "requires a gradient"),
        (torch.inference_mode()(X.clone), "inference tensor"),
    ],
)
def test_an_array_that_cannot_be_written_is_refused_before_anything_runs(make, cause):
    x = sluice.Tensor(Y)
    with pytest.raises(ValueError, match=f"other is written in place, but .*{cause}"):
        swap(x, make())
    np.testing.assert_array_equal(x.numpy(), Y.numpy())


def test_a_parameter_is_written_under_no_grad():
    x = torch.nn.Parameter(X.clone())
    with torch.no_grad():
        assert assign(x, Y) is x
    assert torch.equal(x, Y)


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        ("undeclared", "adds 2 results, and the op declares 1. Fix: write `static constexpr std::size_t results = 2;`"),
        ("twice", "input 0 twice"),
        ("scratch", "takes one of the op's inputs"),
        ("description", "takes one of the op's inputs"),
    ],
)
def test_a_mistake_in_the_plan_is_explained(mistake, cause):
    with pytest.raises(sluice.Error, match=cause):
        assign(X.clone(), Y, mistake)


def test_the_stub_says_that_a_tuple_comes_back():
    stub = Path(sluice_test_ops.__file__).with_name("sluice_test_ops.pyi").read_text()
    assert f"def exchange{inspect.signature(exchange)}:" in stub
    assert str(inspect.signature(exchange)).endswith("-> tuple[AnyTensor, AnyTensor]")
