"""The pytest plugin that chooses the stack and its tests, opens its one device, and gives each test a time-out."""

import importlib.util
import os
import sys
import zlib
from pathlib import Path

import pytest
import stack as tool

from .watchdog import Watchdog

ROOT = Path(__file__).resolve().parents[3]
MODULES = Path(os.environ.get("SLUICE_BUILD") or ROOT / "build").absolute() / "python"
SECONDS = {None: 120, "ttsim": 300, "wolfpine": 300}
GRACE = 5  # for the signal of pytest-timeout to work, before the watchdog ends the run
WATCHDOG = pytest.StashKey[Watchdog]()
LINES = pytest.StashKey[list]()


def pytest_addoption(parser):
    parser.addoption("--stack", choices=("emulator", "metalium", "ttnn"), default="emulator", help="where ops run")
    parser.addoption("--arch", choices=("wormhole", "blackhole"), help="default blackhole under ttnn, else wormhole")
    parser.addoption("--simulator", choices=("wolfpine", "ttsim", "card"), default="wolfpine", help="under tt-metal")
    parser.addoption("--full", action="store_true", help="add the full sweeps, and on Wolfpine the larger cases")
    parser.addoption("--half", action="store_true", help="leave half of the device's cases to the other chip")
    parser.addoption("--races", action="store_true", help="with the emulator: turn on its race check")
    parser.addoption("--fast-dispatch", action="store_true", help="with ttnn on ttsim: dispatch as on a card")
    parser.addoption("--seven-banks", action="store_true", help="with ttnn on ttsim: a Blackhole of seven DRAM banks")
    parser.addoption("--watcher", action="store_true", help="with ttnn on ttsim: turn on tt-metal's Watcher")
    parser.addoption("--mesh", action="store_true", help="with ttnn: open all chips as a mesh; on ttsim, two")


def simulator_of(config):
    chosen = config.option.simulator
    return None if config.option.stack == "emulator" or chosen == "card" else chosen


def setup_of(config):
    option = config.option
    nearer_a_card = (option.seven_banks, option.fast_dispatch, option.watcher)
    if (any(nearer_a_card) or option.mesh) and option.stack != "ttnn":
        raise ValueError("--seven-banks, --fast-dispatch, --watcher and --mesh need --stack ttnn")
    if option.stack == "metalium" and option.arch != "wormhole":
        raise ValueError("tt-metal 0.59 runs only on Wormhole")
    if option.stack == "metalium":  # it would misread the description of the chip that current tt-metal's Wormhole gets
        return tool.Setup(option.simulator)
    return tool.Setup(option.simulator, option.arch, *nearer_a_card, option.mesh and option.simulator != "card")


def pytest_configure(config):
    config.option.arch = config.option.arch or ("blackhole" if config.option.stack == "ttnn" else "wormhole")
    try:
        setup_of(config)
    except ValueError as error:
        raise pytest.UsageError(error) from None
    os.environ["SLUICE_FIXED_WIDTHS"] = "1"  # or the kernel that a test gets would depend on the tests before it
    sys.path.insert(0, str(MODULES))
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, (str(MODULES), os.environ.get("PYTHONPATH"))))
    config.stash[WATCHDOG], config.stash[LINES] = Watchdog(), []
    config.add_cleanup(config.stash[WATCHDOG].close)
    if config.option.stack != "emulator" and not config.option.maxfail:
        config.option.maxfail = 1  # a real device may be left in any state


def pytest_report_header(config):
    option = config.option
    return f"stack: {option.stack} on {option.arch if option.stack == 'emulator' else setup_of(config)}"


def pytest_make_parametrize_id(val):
    if type(val).__name__ == "Form":
        return str(val)
    if isinstance(val, tuple) and val and all(type(each) is int for each in val):
        return "x".join(map(str, val))
    return None


def chip_of(item):
    """The chip that takes this case under --half. Its name decides, so a new case moves no other."""
    return ("wormhole", "blackhole")[zlib.crc32(item.nodeid.encode()) % 2]


def is_wanted(item, option):
    if "stack" not in item.fixturenames:  # it would do the same in every run
        stacks = ("emulator",) if option.arch == "wormhole" else ()
    else:
        stacks = (option.stack,)
    if marker := item.get_closest_marker("stacks"):
        stacks = marker.args
    if option.stack not in stacks or (option.half and "stack" in item.fixturenames and chip_of(item) != option.arch):
        return False
    if item.get_closest_marker("mesh") and not option.mesh:
        return False
    only_small = simulator_of(item.config) == "wolfpine"
    return option.full or not (item.get_closest_marker("full") or (only_small and not item.get_closest_marker("small")))


def pytest_collection_modifyitems(config, items):
    config.hook.pytest_deselected(items=[item for item in items if not is_wanted(item, config.option)])
    items[:] = [item for item in items if is_wanted(item, config.option)]
    if config.option.timeout is None:
        for item in items:
            if not item.get_closest_marker("timeout"):
                item.add_marker(pytest.mark.timeout(SECONDS[simulator_of(config)]))


def pytest_timeout_set_timer(item, settings):
    item.config.stash[WATCHDOG].arm(item.nodeid, settings.timeout + GRACE)


def pytest_timeout_cancel_timer(item):
    item.config.stash[WATCHDOG].disarm()


def pytest_terminal_summary(terminalreporter, config):
    if config.stash[LINES] and config.option.verbose >= 0:
        terminalreporter.section("largest error, correlation, and time with compilation")
        terminalreporter.line("\n".join(config.stash[LINES]))


@pytest.fixture(scope="session")
def stack_settings(pytestconfig):
    """Points the environment at the chosen simulator, or skips if the stack is not there."""
    name, simulator = pytestconfig.option.stack, simulator_of(pytestconfig)
    if name == "ttnn" and "SLUICE_RUN" not in os.environ:  # which needs no SFPI
        ttnn = importlib.util.find_spec("ttnn")
        if ttnn is None:
            pytest.skip("ttnn is not installed: run tools/stack.py install")
        if not any(
            path.exists() for path in (Path(ttnn.origin).parent / "runtime/sfpi", Path("/opt/tenstorrent/sfpi"))
        ):
            pytest.skip("ttnn has no SFPI to compile kernels with: run tools/stack.py install --sfpi DIR")
    if simulator:
        setup = setup_of(pytestconfig)
        if not (setup.folder() if name == "ttnn" else tool.SIMULATORS / f"{simulator}-0.59").exists():
            pytest.skip(f"{simulator} is not set up for {name}: see tools/stack.py install --help")
        tool.enter(setup)
        os.environ.setdefault("SLUICE_METALIUM_TIMEOUT", str(SECONDS[simulator]))


@pytest.fixture(scope="session")
def stack(pytestconfig, stack_settings):
    from harness.stacks import SluiceStack, TtnnStack  # only now can sluice be imported

    option = pytestconfig.option
    name, simulator = option.stack, simulator_of(pytestconfig)
    if name == "ttnn":
        opened = TtnnStack(simulator, option.mesh, option.fast_dispatch)
    else:
        opened = SluiceStack(name, simulator, option.arch, option.races)
    opened.lines = pytestconfig.stash[LINES]
    yield opened
    pytestconfig.stash[WATCHDOG].arm("closing the device", 60)
    opened.close()
    pytestconfig.stash[WATCHDOG].disarm()
