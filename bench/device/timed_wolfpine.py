"""Wolfpine's Blackhole, which appends a line of JSON for each launch to the file that the first argument names. The
line has the launch's cycles, and those for which each unit was busy.

Wolfpine's own total counts 100 cycles for each message from the host. Here a launch runs alone, from the host's go
signal until the firmware clears it, so the count holds the cores' work and nothing else. All its cores start together,
when the host first looks for its end.
"""

import contextlib
import importlib
import io
import json
import sys
from collections import Counter
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).resolve().parents[2] / "tools"))
import serve_simulator

GO = 0x80
STEP = 4
LIMIT = 2_000_000
NOC_BYTES_A_CYCLE = 64
UNITS = {"Unpacker": "unpacker", "Matrix": "math", "Vector": "math", "Packer": "packer"}  # one thread feeds both "math"


def count_work() -> Counter[tuple[str, int]]:
    """From now on, adds up the busy cycles of each unit. A key has the unit's name, and tells it from its siblings."""
    busy: Counter[tuple[str, int]] = Counter()
    trace = importlib.import_module("framework.trace")
    unit_class = importlib.import_module("framework.pe.tensix.backends.backend_base").TensixBackendUnit
    tick, occupy = unit_class.clock_tick, unit_class.occupy_for

    def add(unit: Any, cycles: int) -> None:
        if name := UNITS.get(unit.unit_name):
            busy[name, id(unit.backend if name == "math" else unit)] += cycles

    def counted_tick(unit: Any, cycle: int) -> None:
        if unit.next_instruction:
            add(unit, len(unit.next_instruction))
        tick(unit, cycle)

    def counted_occupy(unit: Any, cycle: int, cycles: int, *group: Any) -> None:
        add(unit, max(cycles - 1, 0))
        occupy(unit, cycle, cycles, *group)

    def on_packet(event: Any) -> None:
        if (event.txn_type, event.phase) in (("read", "response"), ("write", "request")):
            core = event.dst if event.txn_type == "read" else event.src
            busy["NoC", hash((core, event.txn_type))] += -(-event.size_bytes // NOC_BYTES_A_CYCLE)

    unit_class.clock_tick, unit_class.occupy_for = counted_tick, counted_occupy
    bus = trace.get_bus()
    for category in trace.EventCategory:
        bus.set_category_enabled(category, category == trace.EventCategory.NOC)
    bus.subscribe(trace.EventCategory.NOC, on_packet)
    bus.enabled = True
    return busy


def time_launches(log: Path) -> None:
    device_class = importlib.import_module("framework.bridge.device").Device
    write, read = device_class.write, device_class.read
    signals: list[tuple[tuple[int, int], int, bytes]] = []
    busy = count_work()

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
        busy.clear()
        while any(chip.read(*signal[:2], 4)[3] == GO for signal in signals):
            if cycles > LIMIT:
                raise TimeoutError(f"a launch has not ended after {LIMIT} cycles")
            chip.run(STEP)
            cycles += STEP
        signals.clear()
        busiest = {name: count for (name, _), count in reversed(busy.most_common())}
        with log.open("a") as file:
            print(json.dumps({"cycles": cycles, "busy": busiest}), file=file)

    device_class.write, device_class.read = timed_write, timed_read


if __name__ == "__main__":
    time_launches(Path(sys.argv[1]))
    with contextlib.redirect_stderr(io.StringIO()):  # hides its greeting, but not an exception
        serve_simulator.main("wolfpine-current", "blackhole")
