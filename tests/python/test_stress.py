"""Forks, exits, interrupts and scarce resources. Each case runs in a process of its own, which must end by itself."""

import os
import subprocess
import sys
import textwrap

import pytest
from test_time_outs import ENDLESS

PRELUDE = f"""
import gc, os, resource, signal, sys, threading, time
import numpy as np, sluice, sluice_test_ops

X = np.array([[1, 2, 6]], np.float32)

def works(x=X):
    y = sluice.centralize_w(x)
    return np.allclose(y if isinstance(y, np.ndarray) else y.numpy(), [[-2, -1, 3]], atol=0.02)

def raises(kind, cause, call, *args, **kwargs):
    try:
        call(*args, **kwargs)
    except kind as error:
        assert cause in str(error), error
    else:
        sys.exit(f"no {{kind}} that says {{cause}}")

def keep_busy(tensor):
    "Returns once another thread is in an op that never ends."
    threading.Thread(target=sluice_test_ops.run_kernel, args=(tensor, {ENDLESS!r}), daemon=True).start()
    time.sleep(1.5)

def megabytes(what):
    return next(int(line.split()[1]) for line in open("/proc/self/status") if line.startswith(what)) // 1024
"""


def run(script, **variables):
    command = (sys.executable, "-W", "ignore", "-c", PRELUDE + textwrap.dedent(script))
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, timeout=100, check=False)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("busy", [False, True], ids=["idle", "busy"])
@pytest.mark.parametrize(
    "child",
    [
        "pass",
        "del tensor, device; gc.collect(); assert works()",
        "raises(sluice.DeviceError, 'forked', works, tensor); raises(sluice.DeviceError, 'forked', tensor.numpy)",
        "raises(sluice.DeviceError, 'forked', sluice.Tensor, X, device); assert works(sluice.Tensor(X))",
    ],
    ids=["exits", "drops", "uses_a_tensor", "uses_the_device"],
)
def test_a_forked_child_ends(child, busy):
    run(f"""
        device = sluice.Device()
        tensor = sluice.Tensor(X, device)
        assert works() and works(tensor)
        if {busy}:
            keep_busy(tensor)
        if os.fork() == 0:
            signal.alarm(30)
            {child}
            sys.exit()
        assert os.wait()[1] == 0 and works() and ({busy} or works(tensor))
    """)


@pytest.mark.parametrize(
    "before_exit",
    [
        "keep_busy(tensor)",
        "keep_busy(tensor); keep_busy(tensor)",
        "threading.Thread(target=lambda: all(iter(works, None)), daemon=True).start(); time.sleep(1.5)",
        "threading.Thread(target=works, daemon=True).start(); time.sleep(0.1)",
    ],
    ids=["running", "waiting", "calling_often", "compiling"],
)
def test_the_interpreter_exits_while_a_daemon_thread_is_in_an_op(before_exit, tmp_path):
    run(f"tensor = sluice.Tensor(X)\n{before_exit}", SLUICE_CACHE_DIR=str(tmp_path))
    assert not list(tmp_path.glob("building/*"))


def test_an_exit_handler_may_use_threads_that_run_ops():
    run("""
        import atexit
        asked, results = threading.Event(), []
        helper = threading.Thread(target=lambda: results.append(asked.wait() and works()), daemon=True)
        helper.start()
        atexit.register(lambda: (asked.set(), helper.join(), results == [True] or os._exit(1)))
    """)


def test_ctrl_c_ends_the_wait_behind_another_threads_op():
    run("""
        tensor, spare = sluice.Tensor(X), sluice.Tensor(X)
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        keep_busy(tensor)
        for waits in (works, tensor.numpy, lambda: sluice.Tensor(X), lambda: tensor.device.program_cache_size):
            signal.setitimer(signal.ITIMER_REAL, 0.2)
            raises(KeyboardInterrupt, "", waits)
        del spare
    """)


@pytest.mark.parametrize("arch", ["wormhole", "blackhole"])
def test_a_device_takes_only_the_address_space_that_its_tensors_need(arch):
    run(f"""
        limit = (megabytes("VmSize") + 2048) << 20
        resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
        device = sluice.Device(arch="{arch}")
        small = sluice.Tensor(X, device)
        raises(sluice.DeviceError, "ulimit -v", sluice.Tensor, np.broadcast_to(X[0, 0], (800 << 10, 1024)), device)
        large = np.arange(1 << 24, dtype=np.float32).reshape(-1, 1024)
        assert np.array_equal(sluice.Tensor(large, device).numpy(), large) and works(small)
    """)


@pytest.mark.full
def test_many_calls_of_many_programs_do_not_use_up_the_mappings():
    run("""
        for batch in range(1, 66):
            pooled = sluice.multi_scale_pool2d(np.full((batch, 1, 1, 8), batch, np.float32), [1] * 64, "max")
            assert pooled.shape == (batch, 64, 8) and (pooled == batch).all()
            assert len(open("/proc/self/maps").readlines()) < 20000
    """)


def test_a_bad_call_is_refused_before_anything_large_is_copied():
    run("""
        import itertools, torch
        before = megabytes("VmHWM")
        image = np.ones((1, 4, 4, 8), np.float32)
        for huge in (np.broadcast_to(1.0, (1 << 19, 1024)), torch._neg_view(torch.ones(1).expand(1 << 19, 1024))):
            raises(ValueError, "[524288, 1024]", sluice.max_pool2d, huge, 2)
            raises(ValueError, "weight", sluice.layer_norm, X, weight=huge)
            raises(ValueError, "eps", sluice.layer_norm, huge, eps=-1)
            raises(ValueError, "tile layout", sluice.Tensor, huge, dtype="bfloat8_b")
            raises(sluice.DeviceError, "L1", sluice.Tensor, huge, memory_config=sluice.MemoryConfig(buffer_type="l1"))
        for endless in (range(2**40), range(2**80), np.broadcast_to(1, 2**40)):
            raises(ValueError, "kernel_size has more than", sluice.max_pool2d, image, kernel_size=endless)
        raises(ValueError, "cores has more than", sluice.MemoryConfig, "height", cores=range(2**40))
        shards = sluice.create_sharded_memory_config
        raises(ValueError, "shape has more than", shards, itertools.count(), (1, 1), "width")
        assert megabytes("VmHWM") - before < 200
    """)
