"""A hang ends, by a time-out or by Ctrl-C, and other threads run while a kernel does."""

import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest
import sluice
import sluice_test_ops

HERE = Path(__file__).parent
ONES = np.ones((2, 8), np.float32)
# It keeps moving pages, so the emulator sees no hang.
ENDLESS = """
void kernel_main() {
    for (;;) {
        cb_reserve_back(0, 1);
        cb_push_back(0, 1);
        cb_wait_front(0, 1);
        cb_pop_front(0, 1);
    }
}"""


def is_running(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


@pytest.mark.small
@pytest.mark.stacks("ttnn")
def test_kernel_lib_compiles_the_missing_pop_and_hangs_until_the_time_out(stack_settings, pytestconfig, tmp_path):
    started = tmp_path / "processes"
    command = [sys.executable, "-m", "pytest", "-v", HERE / "hanging/kernel_lib_twin.py", "--stack", "ttnn"]
    if pytestconfig.option.simulator == "card":
        pytest.skip("it would leave the card hanging")
    run = subprocess.run(
        [*command, "--simulator", pytestconfig.option.simulator, "--arch", pytestconfig.option.arch],
        env=os.environ | {"STARTED_PROCESSES": str(started)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=280,
    )
    assert run.returncode != 0
    assert "test_one_tile_row_compiles_and_passes PASSED" in run.stdout, run.stdout
    assert "::test_two_tile_rows_hang - Timeout" in run.stdout, run.stdout
    assert "in test_two_tile_rows_hang" in run.stdout, run.stdout
    time.sleep(0.5)
    assert started.read_text() and not any(map(is_running, started.read_text().split()))


def test_a_device_may_be_lenient_or_allow_a_rule(capfd):
    untidy = "void kernel_main() { cb_reserve_back(0, 1); cb_push_back(0, 1); }"
    with pytest.raises(sluice.KernelFault, match="imbalance"):
        sluice_test_ops.run_kernel(sluice.Tensor(ONES, device=sluice.Device()), untidy)
    for options, listed in ({"strict": False}, 1), ({"allow": ["imbalance"]}, 0):
        device = sluice.Device(**options)
        for _ in range(2):
            sluice_test_ops.run_kernel(sluice.Tensor(ONES, device=device), untidy)
        del device
        assert capfd.readouterr().err.count("sluice [imbalance]") == listed
    with pytest.raises(ValueError, match="names of rules"):
        sluice.Device(allow=["nothing"])


def test_a_device_may_check_for_races_and_take_a_seed():
    racy = """#line 1
    void kernel_main() {
        noc_async_read(get_noc_addr(MEM_ZEROS_BASE), get_write_ptr(0), 16);
        *reinterpret_cast<volatile int*>(get_write_ptr(0)) = 1;
        noc_async_read_barrier();
    }"""
    sluice_test_ops.run_kernel(sluice.Tensor(ONES, device=sluice.Device(seed=2**64 - 1)), racy)
    with pytest.raises(sluice.KernelFault, match=r"the store at \S+:3 races with the NoC read at \S+:2") as raised:
        sluice_test_ops.run_kernel(sluice.Tensor(ONES, device=sluice.Device(races=True, seed=0)), racy)
    assert raised.value.rule == "race"
    with pytest.raises(ValueError, match="seed must be from 0"):
        sluice.Device(seed=-1)
    with pytest.raises(ValueError, match="only the emulator"):
        sluice.Device("metalium", races=True)


def test_a_deadlock_on_the_emulator_raises_with_its_rule():
    with pytest.raises(sluice.KernelFault) as raised:
        sluice_test_ops.run_kernel(ONES, "void kernel_main() { cb_wait_front(0, 1); }")
    assert f"sluice [{raised.value.rule}]" in str(raised.value)
    assert np.array_equal(sluice_test_ops.duplicate(ONES), ONES)


@pytest.mark.parametrize("seconds", [0.02, 1.5], ids=["while_compiling", "while_running"])
def test_another_thread_runs_and_ctrl_c_interrupts(seconds, tmp_path, monkeypatch):
    monkeypatch.setenv("SLUICE_CACHE_DIR", str(tmp_path))
    device = sluice.Device()
    spare = [sluice.Tensor(ONES, device)]

    def press_ctrl_c():  # it can run only if the call has let go of the GIL
        time.sleep(seconds)
        os.kill(os.getpid(), signal.SIGINT)
        spare.clear()  # freeing a tensor waits for the device, and must not hold the GIL meanwhile

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    other = threading.Thread(target=press_ctrl_c)
    try:
        with pytest.raises(KeyboardInterrupt):
            other.start()
            sluice_test_ops.run_kernel(sluice.Tensor(ONES, device), ENDLESS)
    finally:
        other.join()
        signal.signal(signal.SIGINT, previous)
    assert np.array_equal(sluice_test_ops.duplicate(sluice.Tensor(ONES, device)).numpy(), ONES)
