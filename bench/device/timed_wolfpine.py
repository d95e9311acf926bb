"""Wolfpine's Blackhole, which appends the cycles of each launch to the file that the first argument names.

Wolfpine's own total counts 100 cycles for each message from the host. Here a launch runs alone, from the host's go
signal until the firmware clears it, so the count holds the cores' work and nothing else. All its cores start together,
when the host first looks for its end.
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


def time_launches(log: Path) -> None:
    device_class = importlib.import_module("framework.bridge.device").Device
    write, read = device_class.write, device_class.read
    signals: list[tuple[tuple[int, int], int, bytes]] = []

    def timed_write(device: Any, core: tuple[int, int], address: int, data: bytes) -> None:
        if len(data) == 4 and data[3] == GO and device._brisc_running.get(core):
            signals.append((core, address, data))
        else:
            write(device, core, address, data)

    def timed_read(device: Any, *place: Any) -> Any:
        if signals:
            launch(device.tt_device)
        return read(device, *place)

    def launch(chip: Any) -> None:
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

    device_class.write, device_class.read = timed_write, timed_read


if __name__ == "__main__":
    time_launches(Path(sys.argv[1]))
    with contextlib.redirect_stderr(io.StringIO()):  # hides its greeting, but not an exception
        serve_simulator.main("wolfpine-current", "blackhole")
