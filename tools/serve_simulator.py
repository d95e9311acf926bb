"""What a simulator folder's run.sh starts: Wolfpine or ttsim, on the socket that tt-metal names."""

import ctypes
import importlib
import os
import struct
import sys
import threading
import time
from typing import Any

import pynng


def end_with_host() -> None:
    """tt-metal starts its simulator detached, so nothing else would end it if the host were killed."""
    host = os.getppid()

    def watch() -> None:
        while os.getppid() == host:
            time.sleep(0.2)
        time.sleep(2)  # after a proper close, a profile may still be on its way to the disk
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def listen_instead_of_dialling() -> None:
    """Wolfpine's transport dials, and so does tt-metal 0.59."""
    pair = pynng.Pair1

    def listener(dial: str) -> Any:
        return pair(listen=dial, recv_max_size=0)

    pynng.Pair1 = listener


def is_worker(core: tuple[int, int], chip: str = "wormhole") -> bool:
    """The other tiles hold DRAM, Ethernet and the like."""
    columns, rows = ((0, 8, 9), (0, 1)) if chip == "blackhole" else ((0, 5), (0, 6))
    return core[0] not in columns and core[1] not in rows


def count_noc1_from_the_far_corner() -> None:
    """Wolfpine builds a worker at its first use. Until then, another tile may answer to its coordinates on NoC 1."""
    device = importlib.import_module("framework.device.tt_device").TT_Device
    register = device._register_tile_internals

    def register_without_impostors(self: Any, tile: Any) -> None:
        register(self, tile)
        for key in list(self.noc_1_directory):
            meant = self.noc1_mirror(key)
            if is_worker(meant) and meant not in self.noc_0_directory:
                del self.noc_1_directory[key]

    device._register_tile_internals = register_without_impostors


def keep_the_source_row_between_unpacks() -> None:
    """Wolfpine moves 16 rows on in a source register after every unpack that keeps its bank.

    The chip does that only if Unpack_Src_Reg_Set_Upd is set. Wormhole's fast tilize depends on it, TT-NN's own too.
    """
    unpacker = importlib.import_module("framework.pe.tensix.backends.unpacker").UnPackerUnit
    finish = unpacker.flip_src_banks

    def finish_as_configured(self: Any, flips: bool, thread: int, *rest: Any) -> None:
        state = self.backend.getThreadConfigValue(thread, "CFG_STATE_ID_StateID")
        if flips or self.getConfigValue(state, f"THCON_SEC{self.unpacker_id}_REG2_Unpack_Src_Reg_Set_Upd"):
            finish(self, flips, thread, *rest)

    unpacker.flip_src_banks = finish_as_configured


def set_the_w_counter() -> None:
    """Wolfpine's SETADCZW puts the value for W into Z. Wormhole's fast and exact tilizes then move the wrong faces."""
    unit = importlib.import_module("framework.pe.tensix.backends.misc").MiscellaneousUnit

    def set_z_and_w(self: Any, _: Any, thread: int, fields: dict[str, int]) -> None:
        override, last = divmod(fields["Ch1_Y"], 8)
        counters = self.backend.getADC(override - 1 if override else thread)
        for which, target in enumerate((*counters.Unpacker, counters.Packers)):
            for bit, value in enumerate((fields["Ch0_X"], fields["Ch0_Y"], fields["Ch1_X"], last)):
                if fields["CntSetMask"] >> which & 1 and fields["BitMask"] >> bit & 1:
                    for name in (("Z", "Z_Cr"), ("W", "W_Cr"))[bit % 2]:
                        setattr(target.Channel[bit // 2], name, value)

    unit.handle_setadczw = set_z_and_w


def correct_the_multicast(chip: str) -> None:
    """Wolfpine also writes to a sender that lies in the rectangle, and its barrier then never ends.

    The chip does that only if NOC_CMD_BRCST_SRC_INCLUDE is set. It also passes over the tiles that are no Tensix,
    which in Wolfpine take the write and answer it. On Blackhole, Wolfpine takes the same coordinates on both NoCs, as a
    card does, but does not let NoC 1 start at the far corner, as a card needs it to.
    """
    noc: Any = importlib.import_module("framework.network.tt_noc")
    initiator, all_cells = noc.NUI.RequestInitiator, noc.rectangle_destinations
    multicast = initiator.handle_multicast_write_transfer

    def multicast_as_commanded(self: Any, *flags: Any) -> None:
        def cells(*corners: int) -> list[tuple[int, int]]:
            includes_sender = self.ctrl >> 17 & 1
            workers = [at for at in all_cells(*corners) if is_worker(self.nui.grid_cell_of_key(at), chip)]
            return [at for at in workers if includes_sender or self.nui.resolve_destination(at) is not self.nui]

        noc.rectangle_destinations = cells
        if chip == "blackhole":
            self.nui.broadcast_corners_descend = self.nui.noc_number == 1
        multicast(self, *flags)

    initiator.handle_multicast_write_transfer = multicast_as_commanded


class AddingMemory:
    """L1 as the packer sees it while it accumulates. It writes one float32 or bfloat16 at a time."""

    def __init__(self, memory: Any) -> None:
        self.memory = memory

    def write(self, address: int, data: bytes) -> None:
        terms = (bytes(each).rjust(4, b"\0") for each in (self.memory.read(address, len(data)), data))
        total = ctypes.c_float(sum(struct.unpack("<f", term)[0] for term in terms))
        bits = int.from_bytes(bytes(total), "little") + (0x8000 if len(data) == 2 else 0)
        self.memory.write(address, struct.pack("<Q", bits)[4 - len(data) : 4])


def let_the_packer_accumulate() -> None:
    """Wolfpine ignores Pack_L1_Acc, and overwrites what the chip adds to. TT-NN's matmul and attention need it too."""
    packer = importlib.import_module("framework.pe.tensix.backends.packer").PackerUnit
    pack = packer.handle_pacr

    def pack_as_configured(self: Any, instruction: Any, thread: int, fields: Any) -> None:
        memory = self.backend.addressable_memory
        state = self.backend.getThreadConfigValue(thread, "CFG_STATE_ID_StateID")
        if self.getConfigValue(state, "THCON_SEC0_REG1_Pack_L1_Acc"):
            self.backend.addressable_memory = AddingMemory(memory)
        pack(self, instruction, thread, fields)
        self.backend.addressable_memory = memory

    packer.handle_pacr = pack_as_configured


class Ttsim:
    """A simulated Wormhole behind its PCI interface, with the four calls that Wolfpine's transport makes."""

    WINDOW_BITS = 20
    WINDOW_REGISTER = 0x1FC00000
    SOFT_RESET = 0xFFB121B0
    CLOCKS_PER_POLL = 1000
    LARGEST_POLL = 16

    def __init__(self, path: str) -> None:
        self.library = ctypes.CDLL(path)
        self.library.libttsim_init()
        self.library.libttsim_pci_config_rd32.restype = ctypes.c_uint32
        self.load, self.store = self.library.libttsim_pci_mem_rd_bytes, self.library.libttsim_pci_mem_wr_bytes
        self.load.argtypes = self.store.argtypes = [ctypes.c_uint64, ctypes.c_char_p, ctypes.c_uint32]
        low, high = (self.library.libttsim_pci_config_rd32(0, offset) for offset in (0x10, 0x14))
        self.bar = high << 32 | low & ~0xF

    def aim(self, core: tuple[int, int], address: int) -> tuple[int, int]:
        """Points the first window at `address`. Returns where that shows, and how many bytes follow in the window."""
        window, offset = divmod(address, 1 << self.WINDOW_BITS)
        self.store(self.bar + self.WINDOW_REGISTER, struct.pack("<Q", window | (core[0] | core[1] << 6) << 16), 8)
        return self.bar + offset, (1 << self.WINDOW_BITS) - offset

    def write(self, core: tuple[int, int], address: int, data: bytes) -> None:
        while data:
            mapped, room = self.aim(core, address)
            self.store(mapped, data, min(room, len(data)))
            address, data = address + room, data[room:]

    def read(self, core: tuple[int, int], address: int, size: int) -> bytes:
        if size <= self.LARGEST_POLL:  # time passes only while the host waits for a core
            self.library.libttsim_clock(self.CLOCKS_PER_POLL)
        data = b""
        while len(data) < size:
            mapped, room = self.aim(core, address + len(data))
            part = ctypes.create_string_buffer(min(room, size - len(data)))
            self.load(mapped, part, len(part))
            data += part.raw
        return data

    def set_reset(self, core: tuple[int, int], bits: int) -> None:
        if is_worker(core):
            self.write(core, self.SOFT_RESET, struct.pack("<I", bits))

    def assert_reset(self, core: tuple[int, int]) -> None:
        self.set_reset(core, 0x47800)

    def deassert_reset(self, core: tuple[int, int]) -> None:
        self.set_reset(core, 0x47000)


def main(name: str, detail: str = "") -> None:
    """`detail` is the chip for Wolfpine under current tt-metal, and the library for ttsim."""
    end_with_host()
    if name.startswith("wolfpine"):
        correct_the_multicast(detail)
        let_the_packer_accumulate()
    if name == "wolfpine-current":
        if detail == "wormhole":
            keep_the_source_row_between_unpacks()
            set_the_w_counter()
        sys.exit(importlib.import_module(f"framework.sim.{detail}.__main__").main([]))
    listen_instead_of_dialling()
    if name == "wolfpine-0.59":
        os.environ["TT_SIM_NO_HOST_STOP"] = "1"
        count_noc1_from_the_far_corner()
        set_the_w_counter()
        sys.exit(importlib.import_module("framework.sim.wormhole.__main__").main([]))
    transport = importlib.import_module("framework.bridge.transport").Transport(os.environ["NNG_SOCKET_ADDR"])
    transport.serve(Ttsim(detail))


if __name__ == "__main__":
    main(*sys.argv[1:])
