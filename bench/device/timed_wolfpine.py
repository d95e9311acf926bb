"""Wolfpine's Blackhole, which appends the cycles of each launch to the file that the first argument names.

Wolfpine's own total counts 100 cycles for each message from the host. Here a launch runs alone, from the host's go
signal until the firmware clears it, so the count holds the cores' work and nothing else. The second argument says how
many cores each launch has. They start together.
"""

import contextlib
import importlib
import io
import sys
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).resolve().parents[2] / "tools"))
import serve_simulator

GO = 0x80
STEP = 4
LIMIT = 2_000_000


def time_launches(log: Path, cores: int) -> None:
    device_class = importlib.import_module("framework.bridge.device").Device
    write = device_class.write
    signals: list[tuple[tuple[int, int], int, bytes]] = []

    def timed_write(device: Any, core: tuple[int, int], address: int, data: bytes) -> None:
        chip = device.tt_device
        if len(data) != 4 or data[3] != GO or not device._brisc_running.get(core):
            write(device, core, address, data)
            return
        signals.append((core, address, data))
        if len(signals) < cores:
            return
        for signal in signals:
            chip.write(*signal)
        cycles = 0
        while any(chip.read(*signal[:2], 4)[3] == GO for signal in signals):
            if cycles > LIMIT:
                raise TimeoutError(f"a launch has not ended after {LIMIT} cycles")
            chip.run(STEP)
            cycles += STEP
        signals.clear()
        with log.open("a") as file:
            print(cycles, file=file)

    device_class.write = timed_write


if __name__ == "__main__":
    time_launches(Path(sys.argv[1]), int(sys.argv[2]))
    with contextlib.redirect_stderr(io.StringIO()):  # hides its greeting, but not an exception
        serve_simulator.main("wolfpine-current", "blackhole")
