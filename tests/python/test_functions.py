"""What a declaration gives a function: its signature, its checks, its documentation, its stub and its golden."""

import ast
import doctest
import inspect
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import sluice
import sluice_test_ops
import torch
from sluice_test_ops import echo

OPS = {name: function for name, function in vars(sluice).items() if hasattr(function, "_parameters")}
DOCUMENTED = [*OPS, "Device", "Tensor", "MemoryConfig", "create_sharded_memory_config"]
ONES = np.ones((2, 8), np.float32)


def arrived(*args, **kwargs):
    with pytest.raises(ValueError, match=r"^\{input = ") as raised:
        echo(*args, **kwargs)
    return str(raised.value)


def test_the_signature_is_the_structs():
    listed = [str(each.replace(annotation=each.empty)) for each in inspect.signature(echo).parameters.values()]
    assert ", ".join(listed) == (
        "input, size, weight=None, table=None, flag=False, count=-1, eps=1e-05, mode='nearest', scale=None, "
        "stride=(1, 2), layout='tile', dtype=None, memory_config=None, cores=None"
    )
    assert inspect.signature(sluice_test_ops.parrot) == inspect.signature(echo)
    assert (echo.__name__, echo.__module__, sluice.centralize_w.__module__) == ("echo", "sluice_test_ops", "sluice")


def test_defaults_and_arguments_reach_the_struct():
    assert arrived(ONES, 3).endswith(
        'size = [3], weight = none, table = none, flag = false, count = -1, eps = 1e-05, mode = "nearest", '
        "scale = none, stride = [1, 2], layout = tile, dtype = none}"
    )
    given = (None, None, True, np.int8(7), 2, "é", (1.5, 2), np.array([4, 5]), "row_major", torch.bfloat16)
    assert arrived(ONES, torch.Size([2, 3]), *given).endswith(
        'size = [2, 3], weight = none, table = none, flag = true, count = 7, eps = 2, mode = "é", '
        "scale = [1.5, 2], stride = [4, 5], layout = row_major, dtype = bfloat16}"
    )
    assert "dtype = float32" in arrived(ONES, 1, dtype=np.float32)


BAD_CALLS = [
    (lambda: echo(ONES), TypeError, "missing a required argument: 'size'"),
    (lambda: echo(ONES, 1, sizes=2), TypeError, "unexpected keyword argument 'sizes'"),
    (lambda: echo(ONES, None), TypeError, "size must be an int, not NoneType"),
    (lambda: echo(ONES, (1, 2.5)), TypeError, "each element of size must be an int, not float"),
    (lambda: echo(ONES, 2**63), ValueError, "size must be from"),
    (lambda: echo(ONES, 1, flag=1), TypeError, "flag must be a bool"),
    (lambda: echo(ONES, 1, count=True), TypeError, "count must be an int, not bool"),
    (lambda: echo(ONES, 1, eps="1"), TypeError, "eps must be a float, not str"),
    (lambda: echo(ONES, 1, eps=10**400), ValueError, "eps is too large"),
    (lambda: echo(ONES, 1, mode=b"x"), TypeError, "mode must be a str"),
    (lambda: echo(ONES, 1, mode="\ud800"), ValueError, "surrogates"),
    (lambda: echo(ONES, 1, layout="tiled"), ValueError, "layout must be one of 'row_major', 'tile'"),
    (lambda: echo(ONES, 1, dtype=torch.int8), ValueError, "dtype must be one of"),
    (lambda: echo(ONES, 1, weight=[1.0]), TypeError, "weight must be a NumPy array"),
    (lambda: echo(ONES, 1, sluice.Tensor(ONES, sluice.Device())), ValueError, "weight is a sluice.Tensor on another"),
    (lambda: echo(ONES, 1, cores=0), ValueError, "cores must be from 1"),
    (lambda: echo(ONES, 1, cores=65), ValueError, "the chip has 64 cores, not 65"),
    (lambda: echo(ONES, 1, memory_config="l1"), TypeError, "memory_config must be a sluice.MemoryConfig"),
    (lambda: sluice.centralize_w(None), TypeError, "input must be a NumPy array"),
    (lambda: sluice.centralize_w(np.ones(4, np.int64)), TypeError, "input has dtype int64"),
    (lambda: sluice.centralize_w(np.array(["a"])), TypeError, "input has dtype str"),
    (lambda: sluice.centralize_w(torch.ones(4, dtype=torch.complex64)), TypeError, "input has dtype complex64"),
    (lambda: sluice.centralize_w(np.ma.ones(4)), TypeError, "masked array"),
    (lambda: sluice.centralize_w(torch.ones(4, device="meta")), TypeError, "on the CPU"),
    (lambda: sluice.centralize_w(torch.ones(4).to_sparse()), TypeError, "dense"),
    (lambda: sluice.centralize_w(torch.tensor(1.0).bfloat16()), ValueError, "at least one dimension"),
    (lambda: sluice.centralize_w(np.ones((0, 4))), ValueError, "empty"),
    (lambda: sluice.centralize_w(np.broadcast_to(ONES[0, 0], (2**20, 2**20))), ValueError, "under 4 GiB"),
    (lambda: sluice.centralize_w(np.broadcast_to(ONES[0, 0], (2**15, 2**15))), ValueError, "under 4 GiB"),
    (lambda: sluice.Device("gpu"), ValueError, "kind must be one of"),
    (lambda: sluice.Device("metalium", arch="wormhole"), ValueError, "only the emulator"),
    (lambda: sluice.Tensor(ONES, "emulator"), TypeError, "device must be a sluice.Device"),
    (lambda: sluice.Tensor(ONES, dtype="bfloat8_b"), ValueError, "needs the tile layout"),
    (lambda: sluice.Tensor(ONES, dtype="uint32"), TypeError, "float32 cannot be converted to uint32"),
    (lambda: sluice.Tensor(ONES, memory_config=sluice.MemoryConfig("height", cores=(9, 1))), ValueError, "outside"),
    (lambda: sluice.Tensor(ONES, memory_config=sluice.MemoryConfig("height", "dram", (1, 2))), ValueError, "its banks"),
    (lambda: sluice.MemoryConfig("height", cores=8), TypeError, "cores must be .columns, rows."),
    (lambda: sluice.MemoryConfig("height", cores=(1, 1), shard_shape=(-1, 4)), ValueError, "shard_shape"),
    (lambda: sluice.MemoryConfig(cores=(1, 1)), ValueError, "interleaved memory config has no cores"),
    (lambda: sluice.create_sharded_memory_config((4, 4), (), "block"), ValueError, "at least one core"),
]


@pytest.mark.parametrize(("call", "error", "cause"), BAD_CALLS, ids=[case[2] for case in BAD_CALLS])
def test_a_bad_call_names_its_cause(call, error, cause):
    with pytest.raises(error, match=cause):
        call()


def run_examples(name, text):
    examples = doctest.DocTestParser().get_doctest(text, {"sluice": sluice, "np": np, "torch": torch}, name, None, 0)
    outcome = doctest.DocTestRunner(verbose=False, optionflags=doctest.NORMALIZE_WHITESPACE).run(examples)
    assert outcome.attempted and not outcome.failed


@pytest.mark.parametrize("name", DOCUMENTED)
def test_the_docstring_has_an_example_that_holds(name):
    run_examples(name, getattr(sluice, name).__doc__)


def test_the_examples_of_the_manual_hold():
    run_examples("python.md", (Path(__file__).parents[2] / "docs/python.md").read_text().replace("```", ""))


@pytest.mark.parametrize("name", OPS)
def test_the_golden_has_the_signature_of_the_op(name):
    def outline(function):
        return [
            (each.name, each.kind, listed(each.default)) for each in inspect.signature(function).parameters.values()
        ]

    def listed(default):  # PyTorch writes a list of one as a number
        return default[0] if isinstance(default, tuple) and len(default) == 1 else default

    assert outline(getattr(sluice.golden, name)) == outline(OPS[name])


@pytest.mark.parametrize("module", [sluice._ops, sluice_test_ops], ids=lambda module: module.__name__)
def test_the_stub_declares_every_function(module):
    library = Path(module.__file__)
    stub = ast.parse(library.with_name(library.name.partition(".")[0] + ".pyi").read_text())
    declared = {
        node.name: [argument.arg for argument in (*node.args.args, *node.args.kwonlyargs)]
        for node in stub.body
        if isinstance(node, ast.FunctionDef)
    }
    functions = {name: each for name, each in vars(module).items() if inspect.isfunction(each)}
    assert declared == {name: list(inspect.signature(each).parameters) for name, each in functions.items()}


def test_importing_needs_neither_torch_nor_ttnn():
    script = "import sluice, sys; assert not {'torch', 'ttnn'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True, timeout=60)
