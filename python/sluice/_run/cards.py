"""The files that tell tt-metal which cards there are, and how they are wired into a mesh."""

import json
from typing import Any, NamedTuple


class Shape(NamedTuple):
    rows: int
    columns: int

    @property
    def chips(self) -> int:
        return self.rows * self.columns

    def __str__(self) -> str:
        return f"{self.rows}x{self.columns}"


class _Card(NamedTuple):
    arch: str
    board: str
    first_board_id: int  # the driver reads the board's type from its upper bits
    harvested: dict[str, int]


# Each n150 has lost a row of cores. The p150 has all its cores, and lacks two Ethernet tiles and one for PCIe.
_CARDS = {
    "wormhole": _Card("wormhole_b0", "n150", 0x100018000000001, {"harvest_mask": 1}),
    "blackhole": _Card("blackhole", "p150", 0x40100000000, {"eth_harvesting_mask": 288, "pcie_harvesting_mask": 2}),
}
_MASKS = ("harvest_mask", *(f"{part}_harvesting_mask" for part in ("dram", "eth", "pcie", "l2cpu")))
_EAST, _WEST, _SOUTH, _NORTH = range(4)  # a chip's Ethernet channels

# The chips' L1 must share the lowest 4 GiB of the address space, which limits their number.
SHAPES = tuple(Shape(rows, chips // rows) for chips in (1, 2, 4, 8) for rows in (1, 2, 4, 8) if rows <= chips)


def _links(shape: Shape) -> list[list[dict[str, int]]]:
    """They carry nothing, but tt-metal places the chips in the mesh by them."""
    across = [(chip, _EAST, chip + 1, _WEST) for chip in range(shape.chips) if (chip + 1) % shape.columns]
    down = [(chip, _SOUTH, chip + shape.columns, _NORTH) for chip in range(shape.chips - shape.columns)]
    return [[{"chip": one, "chan": out}, {"chip": other, "chan": back}] for one, out, other, back in across + down]


def cluster_descriptor(arch: str, shape: Shape) -> str:
    """For tt-metal's driver, which reads YAML and so JSON too. Each chip is a card of its own on the PCI bus."""
    card, chips = _CARDS[arch], range(shape.chips)
    harvesting = {"noc_translation": True} | dict.fromkeys(_MASKS, 0) | card.harvested
    fields: dict[str, Any] = {
        "arch": dict.fromkeys(chips, card.arch),
        "chips": {chip: [chip % shape.columns, chip // shape.columns, 0, 0] for chip in chips if arch == "wormhole"},
        "chip_unique_ids": {chip: chip + 1 for chip in chips},
        "chips_with_mmio": list(chips),
        "ethernet_connections": _links(shape),
        "harvesting": dict.fromkeys(chips, harvesting),
        "boards": [
            [{"board_id": card.first_board_id + chip}, {"board_type": card.board}, {"chips": [chip]}] for chip in chips
        ],
    }
    return json.dumps(fields, indent=1)


def mesh_graph_descriptor(arch: str, shape: Shape) -> str:
    """For tt-metal, as a protocol buffer's text. Without it, tt-metal would choose the shape itself."""
    return (
        f'mesh_descriptors {{ name: "sluice" arch: {_CARDS[arch].arch.upper()}\n'
        f"  device_topology {{ dims: [{shape.rows}, {shape.columns}] }}\n"
        "  host_topology { dims: [1, 1] }\n"
        "  channels { count: 1 policy: RELAXED } }\n"
        'top_level_instance { mesh { mesh_descriptor: "sluice" mesh_id: 0 } }\n'
    )
