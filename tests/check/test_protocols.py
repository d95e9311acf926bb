"""Each protocol of real kernels in protocols/ is proved, and its faulty twin is refused under the right rule."""

import os
import re

import pytest
from compilers import HERE, HOSTS, TENSTORRENT, compile_kernel

LONG = os.environ.get("SLUICE_TEST_LONG", "0") != "0"
# The rule that the twin breaks, and for one with ranges, the rule under which it is refused without them.
PROTOCOLS = {
    "Causal": ("imbalance", None),
    "BlocksAndRest": ("imbalance", None),
    "Product": ("imbalance", "imbalance"),
    "ChosenCount": ("imbalance", None),
    "IndexArithmetic": ("imbalance", None),
    "OnOutputShard": ("deadlock", "deadlock"),
    "RowOfRunTimeWidth": ("imbalance", "unwritten"),
    "TokensOfAnExpert": ("imbalance", None),
    "OptionalBias": ("imbalance", None),
    "BiasReadOnce": ("imbalance", "deadlock"),
    "MatmulByBranches": ("imbalance", "imbalance"),
    "MatmulPeeled": ("imbalance", "imbalance"),
    "MatmulPeeledAtOneEnd": ("imbalance", None),
    "PingPong": ("imbalance", None),
    "SplitReader": ("deadlock", "undecidable"),
    "FlashAttention": ("imbalance", None),
    "MulticastMatmul": ("imbalance", "imbalance"),
}
ALL = HOSTS + TENSTORRENT


def verdict(compiler, protocol, variant):
    """The rule of the refusal, or None."""
    compiled, output = compile_kernel(
        compiler, "reader", "protocols/verdict.cpp", f"PROTOCOL={protocol}", f"VARIANT={variant}"
    )
    print(output)
    return None if compiled else re.search(r"error: .*sluice \[([a-z-]+)\]", output)[1]


def test_every_protocol_is_listed():
    declared = re.findall(
        r"^struct (\w+) \{\n    using Params", "".join(path.read_text() for path in HERE.glob("protocols/*.hpp")), re.M
    )
    assert sorted(declared) == sorted(PROTOCOLS)


@pytest.mark.parametrize("compiler", ALL if LONG else ("clang++",))  # Clang allows a proof the fewest steps.
@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_it_is_proved(protocol, compiler):
    assert verdict(compiler, protocol, "right") is None


@pytest.mark.parametrize("compiler", ALL if LONG else ("g++",))
@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_its_twin_is_refused(protocol, compiler):
    assert verdict(compiler, protocol, "faulty") == PROTOCOLS[protocol][0]


@pytest.mark.parametrize("compiler", ALL if LONG else ("g++",))
@pytest.mark.parametrize("protocol", [name for name, (_, rule) in PROTOCOLS.items() if rule])
def test_it_is_refused_without_its_ranges(protocol, compiler):
    assert verdict(compiler, protocol, "unranged") == PROTOCOLS[protocol][1]
